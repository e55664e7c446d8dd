//! Softmax of each row, for rows of any length.

use wavekit::prelude::*;

const THREADS: u32 = 256;
const ITEMS: usize = 8;
const TILE: usize = THREADS as usize * ITEMS;

kernel! {
    /// One workgroup a row. The first pass finds the maximum and the sum together, and the second
    /// writes the result.
    #[workgroup(THREADS)]
    fn softmax(wg, x: Global<f16>, y: Global<f32>, cols: usize) {
        let (x, y) = (x.chunk(wg.id() as usize, cols), y.chunk(wg.id() as usize, cols));
        let tiles: usize = x.len().div_ceil(TILE);

        // Each thread keeps its sum relative to the greatest value that it has seen.
        let (mut own_max, mut own_sum): (f32, f32) = (f32::MIN, 0.0);
        for tile in 0..tiles {
            let v: [f32; ITEMS] = wg.load_or(x.chunk(tile, TILE), f16::NEG_INFINITY).widen();
            let max: f32 = v.into_iter().fold(own_max, f32::max);
            own_sum = v.into_iter().fold(own_sum * fast::exp(own_max - max), |sum, v| sum + fast::exp(v - max));
            own_max = max;
        }

        let max: f32 = wg.reduce(own_max, Max);
        let scale: f32 = fast::recip(wg.reduce(own_sum * fast::exp(own_max - max), Sum));

        for tile in 0..tiles {
            let v: [f32; ITEMS] = wg.load_or(x.chunk(tile, TILE), f16::ZERO).widen();
            wg.store(y.chunk(tile, TILE), v.map(|v| fast::exp(v - max) * scale));
        }
    }
}
