use core::array::from_fn;
use wavekit::{field, memory::Buffer, prelude::*};

#[derive(Clone, Copy)]
#[repr(C)]
struct Block {
    scale: u16,
    values: [u8; 32],
}

// SAFETY: it has no padding, and any bits are a value.
unsafe impl wavekit::bytemuck::Zeroable for Block {}
// SAFETY: as above.
unsafe impl wavekit::bytemuck::Pod for Block {}

fn sum<const N: usize>(rows: [[f16; 8]; N]) -> [f32; 8] {
    from_fn(|i| rows.iter().map(|row| row[i].widen()).sum())
}

kernel! {
    #[workgroup(64)]
    fn four_tiles(wg, a: Global<f16>, b: Global<f16>, c: Global<f16>, d: Global<f16>, y: Global<[f32; 8]>) {
        y.store(wg.thread() as usize, sum([a, b, c, d].map(|x| wg.load_or(x, f16::ZERO))));
    }

    #[workgroup(64)]
    fn four_buffers(wg, a: Global<f16>, b: Global<f16>, c: Global<f16>, d: Global<f16>, y: Global<[f32; 8]>) {
        y.store(wg.thread() as usize, sum([a, b, c, d].map(|x| Buffer::new(x).load_items(8 * wg.thread()))));
    }

    #[workgroup(64)]
    fn three_runs(wg, a: Global<u32>, b: Global<u32>, c: Global<u32>, y: Global<[u32; 4]>) {
        let [a, b, c]: [[u32; 4]; 3] = [a, b, c].map(|x| x.load_items_or(4 * wg.thread() as usize, 0));
        y.store(wg.thread() as usize, from_fn(|i| a[i] + b[i] + c[i]));
    }

    #[workgroup(256)]
    fn two_in_a_loop(wg, a: ReadOnly<f32>, b: ReadOnly<f32>, y: Global<f32>) {
        let mut sum = 0.0;
        for at in 0..b.len().div_ceil(1024) {
            let [a, b]: [[f32; 4]; 2] = [a, b].map(|x| wg.load_or(x.chunk(at, 1024), 0.0));
            sum += (0..4).map(|i| a[i] * b[i]).sum::<f32>();
        }
        y.store(wg.thread() as usize, sum);
    }

    #[workgroup(64)]
    fn read_only(wg, y: Global<f32>, w: ReadOnly<f32>) {
        for i in (0..4).map(|step| 64 * step + wg.thread() as usize) {
            y.store(i, y.load(i) * w.load(0) + w.load(1));
        }
    }

    #[workgroup(64)]
    fn loads_pass_stores(wg, x: ReadOnly<u32>, y: Global<u32>) {
        let (x, y) = (x.slice(..256), y.slice(..256));
        for i in (0..4).map(|step| 64 * step + wg.thread() as usize) {
            y.store(i, x.load(i) + 1);
        }
    }

    #[workgroup(64)]
    fn streaming(wg, x: ReadOnly<u32>, y: Global<u32>) {
        let items: [u32; 4] = wg.load_or(x.non_temporal(), 0);
        wg.store(y.non_temporal(), items.map(|item| item + 1));
    }

    /// The words lie across the two loads of a block.
    #[workgroup(64)]
    fn split_block(wg, x: Global<[u16; 9]>, y: Global<u32>) {
        let [first, rest @ ..] = x.load(wg.thread() as usize);
        let mut sum = u32::from(first);
        for (i, word) in wavekit::bytemuck::cast::<_, [u32; 4]>(rest).into_iter().enumerate() {
            sum += word >> i;
        }
        y.store(wg.thread() as usize, sum);
    }

    #[workgroup(32)]
    fn fields(wg, blocks: Global<Block>, y: Global<u32>, block: usize, first: usize) {
        let lane = wg.thread() as usize;
        let value = field!(blocks[block].values[first + lane]);
        y.store(lane, u32::from(field!(blocks[block].scale).load(0)) * u32::from(value.load(0)));
        value.store(0, 0);
    }
}
