//! Layer normalisation of each row, for rows of any length.

use core::array::from_fn;
use wavekit::prelude::*;

const THREADS: u32 = 256;
const ITEMS: usize = 4;
const CHUNK: usize = THREADS as usize * ITEMS;

type Items = [f32; ITEMS];

kernel! {
    /// One workgroup a row. The last chunk stays in registers, so a row of one chunk is loaded once.
    /// The variance is taken around the mean, because `E[x²] - E[x]²` loses its digits when the mean
    /// is large. It traps if a slice is too short.
    #[workgroup(THREADS)]
    fn layer_norm(wg, x: Global<f16>, weight: Global<f16>, bias: Global<f16>, y: Global<f32>, cols: usize, epsilon: f32) {
        if cols == 0 {
            return;
        }
        let start = wg.id_xyz()[0] as usize * cols;
        let (x, y) = (x.slice(start..start + cols), y.slice(start..start + cols));
        let per_value = fast::recip(cols as f32);

        // Measured from the row's first value, the sum stays small and a constant row is exact.
        let first = x.load(0);
        let offsets = |wg: &Workgroup<_>, chunk| -> Items {
            wg.load_or(chunk, first).map(|v| v.widen() - first.widen())
        };

        let (x, x_tail) = x.split_tail(CHUNK);
        let (y, y_tail) = y.split_tail(CHUNK);
        let (weight, weight_tail) = weight.slice(..cols).split_tail(CHUNK);
        let (bias, bias_tail) = bias.slice(..cols).split_tail(CHUNK);
        let tail = offsets(wg, x_tail);

        let mut sum: f32 = tail.iter().sum();
        for at in 0..x.len() / CHUNK {
            sum += offsets(wg, x.chunk(at, CHUNK)).iter().sum::<f32>();
        }
        let mean = wg.reduce(sum, Sum) * per_value;

        let inside = |i| wg.thread() * ITEMS as u32 + (i as u32) < x_tail.len() as u32;
        let mut squares = add_squares(0.0, from_fn(|i| if inside(i) { tail[i] - mean } else { 0.0 }));
        for at in 0..x.len() / CHUNK {
            squares = add_squares(squares, offsets(wg, x.chunk(at, CHUNK)).map(|v| v - mean));
        }
        let scale = fast::rsqrt(fast::fma(wg.reduce(squares, Sum), per_value, epsilon));

        let finish = |offsets: Items, weight, bias, y| {
            let weight: Items = wg.load_or(weight, f16::ZERO).widen();
            let bias: Items = wg.load_or(bias, f16::ZERO).widen();
            let normal = offsets.map(|v| fast::fma(v, scale, -mean * scale));
            wg.store::<f32, ITEMS>(y, from_fn(|i| fast::fma(normal[i], weight[i], bias[i])));
        };
        finish(tail, weight_tail, bias_tail, y_tail);
        for at in 0..x.len() / CHUNK {
            let [x, weight, bias] = [x, weight, bias].map(|row| row.chunk(at, CHUNK));
            let y = y.chunk(at, CHUNK);
            finish(offsets(wg, x), weight, bias, y);
        }
    }
}

fn add_squares(sum: f32, items: Items) -> f32 {
    items.iter().fold(sum, |sum, &v| fast::fma(v, v, sum))
}
