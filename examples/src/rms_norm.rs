//! RMS normalisation of each row, quantised to 8-bit floats, for rows of any length.

use core::array::from_fn;
use wavekit::{Element, fp8, prelude::*};

const THREADS: u32 = 256;
const ITEMS: usize = 8;
const CHUNK: usize = THREADS as usize * ITEMS;

type Items = [f32; ITEMS];

kernel! {
    /// `y = x / sqrt(mean(x²) + epsilon) * weight * gain`, saturated, with one workgroup a row. The
    /// last chunk stays in registers, so a row of one chunk is loaded once. It traps if a slice is too
    /// short.
    #[workgroup(THREADS)]
    #[scratch(deny)]
    #[instances(rms_norm = <fp8::E4M3>, rms_norm_fnuz = <fp8::E4M3Fnuz>)]
    fn rms_norm<T: Element>(wg, x: ReadOnly<f16>, weight: ReadOnly<f16>, y: Global<T>, cols: usize, epsilon: f32, gain: f32) {
        let start = wg.id_xyz()[0] as usize * cols;
        let (x, x_tail) = x.slice(start..start + cols).split_tail(CHUNK);
        let (y, y_tail) = y.slice(start..start + cols).split_tail(CHUNK);
        let (weight, weight_tail) = weight.slice(..cols).split_tail(CHUNK);
        let load = |chunk| -> [f16; ITEMS] { wg.load_or(chunk, f16::ZERO) };
        let (tail, weight_tail) = (load(x_tail), load(weight_tail));

        let mut squares = add_squares(0.0, tail.widen());
        for at in 0..x.len() / CHUNK {
            squares = add_squares(squares, load(x.chunk(at, CHUNK)).widen());
        }
        let mean = wg.reduce(squares, Sum) * fast::recip(cols as f32);
        let scale = gain * fast::rsqrt(mean + epsilon);

        let finish = |x: Items, weight: Items, y| {
            let normal: Items = from_fn(|i| x[i] * scale * weight[i]);
            wg.store(y, T::narrow_items_saturating(normal));
        };
        finish(tail.widen(), weight_tail.widen(), y_tail);
        for at in 0..x.len() / CHUNK {
            let [x, weight] = [x, weight].map(|row| load(row.chunk(at, CHUNK)));
            finish(x.widen(), weight.widen(), y.chunk(at, CHUNK));
        }
    }
}

fn add_squares(sum: f32, items: Items) -> f32 {
    items.iter().fold(sum, |sum, &v| fast::fma(v, v, sum))
}
