//! Causal flash attention in `f16`, for a head size of 64 and any number of tokens.

use core::array::from_fn;
use wavekit::matrix::{Accumulator, Left, Matrix, PerRow, Right};
use wavekit::prelude::*;

const HEAD: usize = 64;
/// The queries of a workgroup. Each wave has 16.
const QUERIES: usize = 64;
/// The keys, and the values, of a tile.
const KEYS: usize = 32;
/// Padding puts the rows of a tile in different LDS banks.
const PITCH: usize = HEAD + 8;
const STAGES: usize = 2;
/// `1 / sqrt(HEAD)`, and the change from `exp` to `exp2`.
const SCALE: f32 = 0.125 * core::f32::consts::LOG2_E;
const ZERO: Accumulator = Accumulator::splat(0.0);

kernel! {
    /// Each tensor is `[heads, tokens, HEAD]`. The grid has one workgroup for each `QUERIES` tokens
    /// along x, and one for each head along y.
    #[workgroup(QUERIES as u32 / 16 * WAVE_SIZE)]
    #[lds(k_tiles: [f16; STAGES * KEYS * PITCH], v_tiles: [f16; STAGES * KEYS * PITCH])]
    fn attention(wg, q: Global<f16>, k: Global<f16>, v: Global<f16>, y: Global<f32>, tokens: usize) {
        let [block, head, _] = wg.id_xyz().map(|id| id as usize);
        let [q, k, v] = [q, k, v].map(|x| x.chunk(head, tokens * HEAD));
        let query: usize = block * QUERIES + wg.wave_id() as usize * 16;
        let q = Matrix::new(q, HEAD).at(query, 0);
        let q: [Left<f16>; HEAD / 16] = from_fn(|d| Left::load(q.at(0, 16 * d)));

        // `sum` and `out` are relative to `max`, each row's greatest score so far.
        let (mut max, mut sum) = (PerRow::splat(f32::MIN), PerRow::splat(0.0));
        let mut out: [Accumulator; HEAD / 16] = [ZERO; _];

        // No query of the workgroup sees a key after its last.
        let seen: usize = (block + 1) * QUERIES * HEAD;
        let keys = Stream::<f16, HEAD, KEYS, PITCH>::new(k.chunk(0, seen), k_tiles);
        let values = Stream::<f16, HEAD, KEYS, PITCH>::new(v.chunk(0, seen), v_tiles);
        wg.pipeline::<STAGES, _>((keys, values), |_, tile, (k, v)| {
            let [k, v] = [k, v].map(|x| Matrix::with_stride(x, HEAD, PITCH));
            let mut scores: [Accumulator; KEYS / 16] = [ZERO; _];
            for j in 0..KEYS / 16 {
                for d in 0..HEAD / 16 {
                    scores[j] = scores[j].add_product(q[d], Right::load(k.at(16 * j, 16 * d).transposed()));
                }
            }
            if (tile + 1) * KEYS > query {
                for j in 0..KEYS / 16 {
                    let key: usize = tile * KEYS + 16 * j;
                    scores[j] = scores[j].map(|s, row, col| if key + col <= query + row { s } else { f32::NEG_INFINITY });
                }
            }

            let new_max: PerRow = max.zip(scores[0].zip(scores[1], f32::max).reduce_rows(Max), f32::max);
            let weight = |score: f32, max: f32| fast::exp2((score - max) * SCALE);
            let (p, fade) = (scores.map(|s| s.zip_rows(new_max, weight)), max.zip(new_max, weight));
            let new_sum: PerRow = p[0].zip(p[1], |a, b| a + b).reduce_rows(Sum);
            (max, sum) = (new_max, sum.zip(fade, |s, f| s * f).zip(new_sum, |a, b| a + b));

            let p: [Left<f16>; KEYS / 16] = p.map(Accumulator::narrow);
            for d in 0..HEAD / 16 {
                out[d] = out[d].scale_rows(fade);
                for j in 0..KEYS / 16 {
                    out[d] = out[d].add_product(p[j], Right::load(v.at(16 * j, 16 * d)));
                }
            }
        });

        let y = Matrix::new(y.chunk(head, tokens * HEAD), HEAD).at(query, 0);
        for d in 0..HEAD / 16 {
            out[d].scale_rows(sum.map(fast::recip)).store(y.at(0, 16 * d));
        }
    }
}
