//! The model's two ends: from tokens to activations, and from logits to a token.

use core::array::from_fn;
use wavekit::prelude::*;

kernel! {
    /// Sets each row of `x` to its token's row of `words` plus its own row of `places`. The work is
    /// `[width, tokens]`.
    #[workgroup(256)]
    #[covers(1024)]
    fn embed(wg, ids: ReadOnly<u32>, words: ReadOnly<f16>, places: ReadOnly<f32>, x: Global<f32>, width: usize) {
        let [part, row, _] = wg.id_xyz().map(|id| id as usize);
        let word = words.slice(ids.load(row) as usize * width..).slice(..width);
        let word: [f32; 4] = wg.load_or(word.chunk(part, 1024), f16::ZERO).widen();
        let place: [f32; 4] = wg.load_or(places.chunk(row, width).chunk(part, 1024), 0.0);
        wg.store::<f32, 4>(x.chunk(row, width).chunk(part, 1024), from_fn(|i| word[i] + place[i]));
    }

    /// Stores the index of the first of the greatest logits, or `u32::MAX` if that is not finite.
    /// It takes one workgroup.
    #[workgroup(1024)]
    fn arg_max(wg, logits: ReadOnly<f32>, id: Global<u32>) {
        let (mut best, mut index) = (f32::NEG_INFINITY, u32::MAX);
        for first in (8 * wg.thread()..logits.len() as u32).step_by(8 * 1024) {
            let items: [f32; 8] = logits.load_items_or(first as usize, f32::NEG_INFINITY);
            for (at, item) in (first..).zip(items) {
                if item > best {
                    (best, index) = (item, at);
                }
            }
        }
        let (best, index) = wg.arg_max(best, index);
        if wg.thread() == 0 {
            id.store(0, if best.is_finite() { index } else { u32::MAX });
        }
    }
}
