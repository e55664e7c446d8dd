//! The kernels. host/build.rs compiles them for each GPU.
#![no_std]

use wavekit::prelude::*;

const THREADS: u32 = 256;
const ITEMS: usize = 4;
const CHUNK: usize = THREADS as usize * ITEMS;

kernel! {
    /// Sums each row of `x`. Launch one workgroup for each row.
    #[workgroup(THREADS)]
    fn row_sums(wg, x: Global<f32>, sums: Global<f32>, cols: usize) {
        let index = wg.id() as usize;
        let row = x.chunk(index, cols);

        let mut own = 0.0;
        for at in 0..chunks(row.len()) {
            let items: [f32; ITEMS] = wg.load_or(row.chunk(at, CHUNK), 0.0);
            own += items.iter().sum::<f32>();
        }
        let sum = wg.reduce(own, Sum);

        if wg.thread() == 0 {
            sums.store(index, sum);
        }
    }
}

fn chunks(len: usize) -> usize {
    len.div_ceil(CHUNK)
}

// Pure logic runs on the host too. The kernel's own test is in host/tests.
#[test]
fn a_partial_chunk_counts() {
    assert_eq!([0, 1, CHUNK, CHUNK + 1].map(chunks), [0, 1, 1, 2]);
}
