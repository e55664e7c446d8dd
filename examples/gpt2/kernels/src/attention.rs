//! Causal attention over a cache.

use crate::{Eight, dot};
use core::array::from_fn;
use wavekit::prelude::*;

const THREADS: u32 = 256;

kernel! {
    /// Attention for the last tokens of `cache`, one for each row of `y`. A row of `cache` has a
    /// token's queries, its keys and its values. The grid is `[heads, rows of y]`.
    ///
    /// Each group of `LANES` lanes takes one earlier token at a time, so a head has at most
    /// `8 * LANES` elements. The groups' results meet in LDS.
    #[workgroup(THREADS)]
    #[lds(results: [f32; 8 * THREADS as usize])]
    #[instances(attention_64 = <8>, attention_256 = <32>)]
    fn attention<const LANES: u32>(wg, cache: ReadOnly<f16>, y: Global<f16>, first: u32, head_size: u32, scale: f32) {
        assert!(head_size <= 8 * LANES, "the head is too large for this instance");
        let [head, row, _] = wg.id_xyz().map(|id| id as usize);
        let (size, groups) = (head_size as usize, (THREADS / LANES) as usize);
        let (width, query) = (size * wg.groups_xyz()[0] as usize, first as usize + row);
        let lanes = Lanes::<LANES>::new();
        let load = |token: usize, part: usize| -> Eight {
            let from = cache.slice((3 * token + part) * width + head * size..).slice(..size);
            from.load_items_or(8 * lanes.lane() as usize, f16::ZERO)
        };

        // Weights are relative to the group's greatest score so far.
        let (q, mut top, mut total, mut sums) = (load(query, 0), f32::MIN, 0.0, [0.0; 8]);
        for token in ((wg.thread() / LANES) as usize..query + 1).step_by(groups) {
            let (k, v) = (load(token, 1), load(token, 2));
            let score = scale * lanes.reduce(dot(q, k, 0.0), Sum);
            let [fade, weight] = [top, score].map(|it| fast::exp(it - top.max(score)));
            sums = from_fn(|i| v[i].widen().mul_add(weight, sums[i] * fade));
            (top, total) = (top.max(score), fast::fma(total, fade, weight));
        }

        let fade = fast::exp(top - wg.reduce(top, Max));
        let total = wg.reduce(total * fade, Sum) / LANES as f32;
        wg.store(results, sums.map(|sum| sum * fade));
        sync::lds_barrier();
        let at = wg.thread() as usize;
        if at < size {
            let sum: f32 = (0..groups).map(|group| results.load(group * 8 * LANES as usize + at)).sum();
            y.store(row * width + head * size + at, f16::narrow(sum / total));
        }
    }
}
