//! Softmax of each row, for rows of any length.

use core::f32::consts::LOG2_E;
use wavekit::prelude::*;

const THREADS: u32 = 256;
const ITEMS: usize = 8;
const CHUNK: usize = THREADS as usize * ITEMS;

kernel! {
    /// One workgroup a row. The last chunk stays in registers, so a row of one chunk is loaded once.
    /// A logit of minus infinity gives 0. It traps if a row is not all inside `x` and `y`.
    #[workgroup(THREADS)]
    fn softmax(wg, x: Global<f16>, y: Global<f32>, cols: usize) {
        if cols == 0 {
            return;
        }
        let start = wg.id_xyz()[0] as usize * cols;
        let (x, x_tail) = x.slice(start..start + cols).split_tail(CHUNK);
        let (y, y_tail) = y.slice(start..start + cols).split_tail(CHUNK);

        let mut own = Running { max: f32::MIN, sum: 0.0 };
        for at in 0..x.len() / CHUNK {
            own.add(wg.load_or(x.chunk(at, CHUNK), f16::NEG_INFINITY).widen());
        }
        let tail = own.add(wg.load_or(x_tail, f16::NEG_INFINITY).widen());

        let max = wg.reduce(own.max, Max);
        let rescale = fast::exp2(own.max - max);
        let scale = fast::recip(wg.reduce(own.sum * rescale, Sum));

        wg.store(y_tail, tail.map(|power| power * (rescale * scale)));
        for at in 0..x.len() / CHUNK {
            let (x, y) = (x.chunk(at, CHUNK), y.chunk(at, CHUNK));
            let logits = wg.load_or(x, f16::NEG_INFINITY).widen();
            wg.store(y, powers(logits, max).map(|power| power * scale));
        }
    }
}

/// One thread's greatest logit so far, times log2(e), and the sum of its [`powers`] below that.
struct Running {
    max: f32,
    sum: f32,
}

impl Running {
    /// Takes in more logits, and returns their powers.
    fn add(&mut self, logits: [f32; ITEMS]) -> [f32; ITEMS] {
        let greatest = logits.into_iter().fold(f32::NAN, f32::max);
        let max = self.max.max(greatest * LOG2_E);
        let powers = powers(logits, max);
        let decay = fast::exp2(self.max - max);
        let sum = fast::fma(decay, self.sum, powers.iter().rev().sum());
        *self = Self { max, sum };
        powers
    }
}

/// `exp(logit) / exp2(max)` for each logit. The fused product keeps the digits of large logits.
fn powers(logits: [f32; ITEMS], max: f32) -> [f32; ITEMS] {
    logits.map(|logit| fast::exp2(fast::fma(logit, LOG2_E, -max)))
}
