//! Layer normalisation.

use core::array::from_fn;
use wavekit::prelude::*;

const CHUNK: usize = 256 * 4;

type Items = [f32; 4];

kernel! {
    /// Normalises each row of `x`, which is as long as `weight`. It takes a workgroup for each row.
    #[workgroup(256)]
    fn layer_norm(wg, x: ReadOnly<f32>, weight: ReadOnly<f32>, bias: ReadOnly<f32>, y: Global<f16>, epsilon: f32) {
        let (row, width) = (wg.id() as usize, weight.len());
        let (x, y) = (x.chunk(row, width), y.chunk(row, width));
        let chunks = || 0..width.div_ceil(CHUNK);

        let items = chunks().flat_map(|at| -> Items { wg.load_or(x.chunk(at, CHUNK), 0.0) });
        let sum: f32 = items.sum();
        let mean = wg.reduce(sum, Sum) / width as f32;

        // Past the end, a value is the mean, and adds nothing.
        let items = chunks().flat_map(|at| -> Items { wg.load_or(x.chunk(at, CHUNK), mean) });
        let squares: f32 = items.map(|item| (item - mean).powi(2)).sum();
        let scale = fast::rsqrt(wg.reduce(squares, Sum) / width as f32 + epsilon);

        for at in chunks() {
            let [x, weight, bias]: [Items; 3] = [x, weight, bias].map(|it| wg.load_or(it.chunk(at, CHUNK), 0.0));
            let normal: Items = from_fn(|i| ((x[i] - mean) * scale).mul_add(weight[i], bias[i]));
            wg.store(y.chunk(at, CHUNK), normal.map(f16::narrow));
        }
    }
}
