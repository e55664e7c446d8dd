//! Attention for one new token of each sequence, over a paged cache.
//!
//! A wave takes the queries that share one head of keys, as the rows of a tile.
#![cfg(feature = "variants")]

use crate::online_softmax::OnlineSoftmax;
use wavekit::matrix::{self, LdsTile, Matrix, Tile, TileStream};
use wavekit::prelude::*;

/// The tokens of a page.
const PAGE: usize = 32;
/// The head size and the keys of a tile, in blocks of 16.
const HEAD: usize = 8;
const KEYS: usize = WAVE_SIZE as usize / 32;

type Queries = Tile<f16, 1, HEAD>;
/// Where operands take many registers, the queries wait in LDS.
const ARE_PARKED: bool = size_of::<Queries>() > 128;

type Keys = TileStream<f16, HEAD, KEYS>;
type Values = TileStream<f16, KEYS, HEAD>;

kernel! {
    /// `q` and `y` are `[sequences, heads, group, 128]`, with a group of at most 16. `k` and `v` are
    /// `[pages, heads, 32, 128]`. A sequence's row of `table`, of `pages` entries, lists its pages, and
    /// `lengths` has its tokens. The grid is the heads, and then the sequences.
    #[workgroup(WAVE_SIZE)]
    #[lds(k_lds: [f16; Keys::LDS_LEN], v_lds: [f16; Values::LDS_LEN])]
    #[lds(q_lds: [f16; if ARE_PARKED { 256 * HEAD } else { 0 }])]
    fn decode(
        wg, q: Global<f16>, k: Global<f16>, v: Global<f16>, y: Global<f32>,
        table: ReadOnly<u32>, lengths: ReadOnly<u32>, pages: u32, group: u32,
    ) {
        assert!(matches!(group, 1..=16), "a group has 1 to 16 queries");
        let [head, sequence, _] = wg.id_xyz().map(|id| id as usize);
        let heads = wg.groups_xyz()[0] as usize;
        let len: usize = group as usize * 16 * HEAD;
        let start: usize = (sequence * heads + head) * len;
        let (q, y) = (q.slice(start..start + len), y.slice(start..start + len));
        // The rows that the group lacks repeat its last query, and are not stored.
        let q = Queries::load(matrix::from_fn(|row, at| -> [f16; 8] {
            q.load_items(row.min(group as usize - 1) * 16 * HEAD + at)
        }));
        if ARE_PARKED {
            LdsTile::new(q_lds).store(q);
        }

        let (table, tokens) = (table.chunk(sequence, pages as usize), lengths.load(sequence) as usize);
        let [k, v] = [k, v].map(|all| Matrix::new(all, 16 * HEAD).at(head * PAGE, 0));
        let stride: usize = heads * PAGE * 16 * HEAD;
        let keys = Keys::right(k.transposed(), k_lds).paged(table, PAGE, stride, tokens);
        let values = Values::right(v, v_lds).paged(table, PAGE, stride, tokens);

        let mut softmax = OnlineSoftmax::<1, HEAD>::new();
        wg.for_each_tile((keys, values), |_, tile, (k, v)| {
            let q = if ARE_PARKED { Queries::load(LdsTile::new(q_lds)) } else { q };
            let mut scores = Tile::<f32, 1, KEYS>::splat(0.0).add_product(q, k);
            if tile == tokens / (16 * KEYS) {
                scores = scores.keep_columns(tokens % (16 * KEYS), f32::NEG_INFINITY);
            }
            softmax.absorb(scores, v);
        });
        softmax.finish().store(Matrix::new(y, 16 * HEAD));
    }
}
