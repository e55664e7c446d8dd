//! Flash attention for any number of tokens, causal or not, with grouped queries.
//!
//! Each wave keeps its queries in registers, and the workgroup streams the keys and values past them
//! through LDS. Tokens past the end load as zeros and are not stored.

use crate::online_softmax::OnlineSoftmax;
use wavekit::bytemuck::Pod;
use wavekit::matrix::{Entry, Factor, MOST_SUM_BLOCKS, Matrix, Tile, TileStream};
use wavekit::memory::GlobalSpace;
use wavekit::prelude::*;

/// The keys of a tile. Like all sizes of tiles, it counts blocks of 16.
const KEYS: usize = if MOST_SUM_BLOCKS >= 16 { 4 } else { 1 };

type Keys<T, const HEAD: usize> = TileStream<T, HEAD, KEYS>;
type Values<T, const HEAD: usize> = TileStream<T, KEYS, HEAD>;

/// The queries of a wave, whose results take a quarter of the registers that sums may.
const fn own(head: usize) -> usize {
    if MOST_SUM_BLOCKS > 4 * head {
        MOST_SUM_BLOCKS / 4 / head
    } else {
        1
    }
}

/// Where one workgroup of large waves fills a compute unit, more of them share the tiles of a large head.
const fn threads(head: usize) -> u32 {
    if MOST_SUM_BLOCKS == 64 {
        64 * head as u32
    } else {
        256
    }
}

/// The queries of a workgroup.
const fn queries(head: usize) -> usize {
    16 * own(head) * (threads(head) / WAVE_SIZE) as usize
}

/// The elements of LDS for the two streams, and at least 64 bytes a thread, through which the result goes.
const fn lds_len<T: Entry, const HEAD: usize>() -> usize {
    let streams: usize = Keys::<T, HEAD>::LDS_LEN + Values::<T, HEAD>::LDS_LEN;
    let result: usize = 32 * threads(HEAD) as usize;
    if streams > result { streams } else { result }
}

/// One head of a tensor, with a row for each token. It traps if the tensor is too short.
#[inline(always)]
fn of_head<T: Pod, const HEAD: usize>(
    all: Global<T>,
    head: u32,
    tokens: u32,
) -> Matrix<T, GlobalSpace> {
    let (len, size) = (tokens as usize, 16 * HEAD);
    let start: usize = head as usize * len;
    Matrix::new(all.slice(start * size..(start + len) * size), size)
}

/// The workgroup's queries, with a head size of `HEAD` blocks.
#[inline(always)]
fn attend<T: Factor + Entry<Sum = f32>, const HEAD: usize, const OWN: usize, const CAUSAL: bool>(
    wg: &mut Workgroup<impl Shape>,
    [q, k, v]: [Global<T>; 3],
    y: Global<f32>,
    tokens: u32,
    lds: Lds<T>,
) {
    let ([member, shared, block], [group, _, blocks]) = (wg.id_xyz(), wg.groups_xyz());
    let (head, wave) = (shared * group + member, wg.wave_id() as usize);
    // The last queries see the most keys, so they start first.
    let queries: usize = 16 * OWN * wg.waves() as usize;
    let first: usize = (blocks - 1 - block) as usize * queries;
    let query: usize = first + wave * 16 * OWN;
    let q = Tile::<T, OWN, HEAD>::load(of_head::<_, HEAD>(q, head, tokens).at(query, 0));

    let [k, v] = [k, v].map(|all| of_head::<_, HEAD>(all, shared, tokens));
    let [k_lds, v_lds] = [0, 1].map(|half| lds.chunk(half, lds.len() / 2));
    let tiles: usize = if CAUSAL {
        (first + queries) / (16 * KEYS)
    } else {
        usize::MAX
    };
    let keys = Keys::<T, HEAD>::right(k.transposed(), k_lds)
        .across()
        .take(tiles);
    let values = Values::<T, HEAD>::right(v, v_lds).take(tiles);

    // A wave's first query sees this many whole tiles, and its last none from `unseen` on.
    let whole = (if CAUSAL { query + 1 } else { tokens as usize } / (16 * KEYS)) as u32;
    let unseen = (query + 16 * OWN).div_ceil(16 * KEYS) as u32;
    let mut softmax = OnlineSoftmax::<OWN, HEAD>::new();
    wg.for_each_tile((keys, values), |_, tile, (k, v)| {
        if CAUSAL && tile as u32 >= unseen {
            return;
        }
        let mut scores = Tile::<f32, OWN, KEYS>::splat(0.0).add_product(q, k);
        if tile as u32 >= whole {
            let key: usize = tile * 16 * KEYS;
            scores = match CAUSAL {
                true => scores.keep_lower(query as isize - key as isize, f32::NEG_INFINITY),
                false => scores.keep_columns(tokens as usize - key, f32::NEG_INFINITY),
            };
        }
        softmax.absorb(scores, v);
    });
    let own = lds.chunk(wave, lds.len() / wg.waves() as usize);
    let y = of_head::<_, HEAD>(y, head, tokens).at(query, 0);
    softmax.finish().store_through(own, y, |mean, _, _| mean);
}

kernel! {
    /// Causal attention. `q` and `y` are `[heads, tokens, 64]`, and `k` and `v` may have fewer heads,
    /// each for a group of those. The work is the size of a group, the heads of `k`, and the tokens.
    #[workgroup(threads(4))]
    #[covers(1, 1, queries(4))]
    #[lds(lds: [f16; lds_len::<f16, 4>()])]
    #[scratch(deny)]
    fn attention(wg, q: Global<f16>, k: Global<f16>, v: Global<f16>, y: Global<f32>, tokens: u32) {
        attend::<f16, 4, { own(4) }, true>(wg, [q, k, v], y, tokens, lds);
    }

    /// As `attention`, for other types, head sizes and masks.
    #[cfg(feature = "variants")]
    #[workgroup(threads(HEAD))]
    #[covers(1, 1, queries(HEAD))]
    #[lds(lds: [T; lds_len::<T, HEAD>()])]
    #[instances(
        attention_bf16_64_full = <bf16, 4, { own(4) }, false>,
        attention_f16_128_causal = <f16, 8, { own(8) }, true>,
        attention_bf16_128_full = <bf16, 8, { own(8) }, false>,
    )]
    fn attention_of<T: Factor + Entry<Sum = f32>, const HEAD: usize, const OWN: usize, const CAUSAL: bool>(
        wg, q: Global<T>, k: Global<T>, v: Global<T>, y: Global<f32>, tokens: u32,
    ) {
        attend::<T, HEAD, OWN, CAUSAL>(wg, [q, k, v], y, tokens, lds);
    }
}
