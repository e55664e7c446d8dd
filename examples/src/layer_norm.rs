//! Layer normalisation of each row, for rows of any length.

use wavekit::prelude::*;

const THREADS: u32 = 256;
const ITEMS: usize = 4;
const TILE: usize = THREADS as usize * ITEMS;

kernel! {
    /// One workgroup a row. The variance is taken around the mean, in a pass of its own, because
    /// `E[x²] - E[x]²` loses its digits when the mean is large.
    #[workgroup(THREADS)]
    fn layer_norm(wg, x: Global<f16>, weight: Global<f16>, bias: Global<f16>, y: Global<f32>, cols: usize, epsilon: f32) {
        let (x, y) = (x.chunk(wg.id() as usize, cols), y.chunk(wg.id() as usize, cols));
        let tiles: usize = x.len().div_ceil(TILE);
        let per_value: f32 = fast::recip(cols as f32);

        // Measured from the row's first value, the sum stays small and a constant row is exact.
        let first: f16 = x.get(0).unwrap_or(f16::ZERO);
        let offsets = |wg: &Workgroup<Fixed<THREADS>>, tile: usize| -> [f32; ITEMS] {
            wg.load_or(x.chunk(tile, TILE), first).widen().map(|v| v - first.widen())
        };

        let sum: f32 = (0..tiles).map(|tile| offsets(wg, tile).into_iter().sum::<f32>()).sum();
        let mean: f32 = wg.reduce(sum, Sum) * per_value;

        let mut squares: f32 = 0.0;
        for tile in 0..tiles {
            let inside: usize = x.chunk(tile, TILE).len().saturating_sub(wg.thread() as usize * ITEMS);
            for (item, v) in offsets(wg, tile).into_iter().enumerate() {
                let deviation: f32 = if item < inside { v - mean } else { 0.0 };
                squares = fast::fma(deviation, deviation, squares);
            }
        }
        let scale: f32 = fast::rsqrt(fast::fma(wg.reduce(squares, Sum), per_value, epsilon));

        for tile in 0..tiles {
            let v: [f32; ITEMS] = offsets(wg, tile);
            let w: [f32; ITEMS] = wg.load_or(weight.chunk(tile, TILE), f16::ZERO).widen();
            let b: [f32; ITEMS] = wg.load_or(bias.chunk(tile, TILE), f16::ZERO).widen();
            let result: [f32; ITEMS] = core::array::from_fn(|i| fast::fma((v[i] - mean) * scale, w[i], b[i]));
            wg.store(y.chunk(tile, TILE), result);
        }
    }
}
