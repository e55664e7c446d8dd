//! Pipelines whose closures write their tiles back out.

use wavekit::bytemuck::Pod;
use wavekit::prelude::*;

/// Writes the rows of a tile to its place in `out`. Threads take elements that other waves copied.
#[inline(always)]
fn dump<T: Pod>(
    wg: &Workgroup<impl Shape>,
    [cols, rows, pitch]: [u32; 3],
    tile: Lds<T>,
    index: usize,
    out: Global<T>,
) {
    let out = out.chunk(index, (rows * cols) as usize);
    let mut at = wg.size() - 1 - wg.thread();
    while at < rows * cols {
        out.store(
            at as usize,
            tile.load((at / cols * pitch + at % cols) as usize),
        );
        at += wg.size();
    }
}

macro_rules! kernels {
    ($($(#[workgroup $size:tt])? $name:ident: $type:ty, $stages:literal, $cols:literal, $rows:literal, $pitch:literal;)*) => {kernel! {$(
        $(#[workgroup $size])?
        #[lds(lds: [$type; $stages * $rows * $pitch])]
        fn $name(wg, from: Global<$type>, out: Global<$type>) {
            let stream = Stream::<$type, $cols, $rows, $pitch>::new(from, lds);
            wg.pipeline::<$stages, _>(stream, |wg, index, tile| {
                dump(wg, [$cols, $rows, $pitch], tile, index, out);
            });
        }
    )*}};
}

kernels! {
    #[workgroup(128)] flat: u32, 2, 1024, 1, 1024;
    #[workgroup(128)] three_stages: u32, 3, 256, 1, 256;
    #[workgroup(128)] tiny_tiles: u32, 4, 12, 1, 12;
    #[workgroup(100)] partial_wave: u32, 2, 6, 70, 10;
    #[workgroup(32)] large_tiles: u32, 2, 1100, 1, 1100;
    #[workgroup(128)] halves: u16, 2, 64, 8, 72;
    #[workgroup(96)] bytes: u8, 3, 12, 40, 20;
    any_size: u32, 2, 300, 1, 300;
}

kernel! {
    #[workgroup(128)]
    #[lds(lds: [u16; 2 * 24 * 24])]
    fn strided(wg, from: Global<u16>, out: Global<u16>, row: usize, step: usize, tiles: usize) {
        let stream = Stream::<u16, 16, 24, 24>::new(from, lds).strided(row, step).take(tiles);
        wg.pipeline::<2, _>(stream, |wg, index, tile| dump(wg, [16, 24, 24], tile, index, out));
    }

    /// Two sources of different types and lengths. The closure loads, stores, changes its tile and
    /// reduces, and the stages are used before and after. Runs twice.
    #[workgroup(128)]
    #[lds(a_lds: [u32; 2 * 512], b_lds: [u16; 2 * 128])]
    fn busy(wg, a: Global<u32>, b: Global<u16>, table: Global<u32>, out: Global<u32>) {
        let t = wg.thread() as usize;
        let streams = (Stream::<u32, 512>::new(a, a_lds), Stream::<u16, 128>::new(b, b_lds));
        for pass in 0..2 {
            a_lds.store(127 - t, 7);
            wg.pipeline::<2, _>(streams, |wg, index, (a, b)| {
                let items: [u32; 4] = a.load_items(4 * (127 - t));
                a.store(4 * (127 - t), 0);
                let mut value = items.iter().fold(u32::from(b.load(127 - t)), |sum, item| sum ^ item);
                if value % 3 == 0 {
                    value ^= table.load(value as usize % 16);
                    out.store(4096 + t, value);
                }
                out.store((index * 2 + pass) * 128 + t, value ^ wg.reduce(value, Max));
            });
        }
    }

    /// A loop that does nothing else with global memory.
    #[workgroup(256)]
    #[lds(a_lds: [u32; 2 * 1024], b_lds: [u32; 2 * 1024])]
    fn dot(wg, a: Global<u32>, b: Global<u32>, out: Global<u32>, room: usize) {
        let a = Stream::<u32, 1024>::new(a, a_lds);
        let b = Stream::<u32, 1024>::new(b, b_lds.chunk(0, room));
        let mut sums = [0_u32; 4];
        wg.pipeline::<2, _>((a, b), |wg, _, (a, b)| {
            let at = 4 * (255 - wg.thread() as usize);
            let (a, b): ([u32; 4], [u32; 4]) = (a.load_items(at), b.load_items(at));
            for i in 0..4 {
                sums[i] = sums[i].wrapping_add(a[i].wrapping_mul(b[i]));
            }
        });
        out.store(0, wg.reduce_items(sums, Sum));
    }
}
