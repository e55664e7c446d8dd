//! Matrix products of any size.
//!
//! A workgroup makes one tile of the result, and each of its waves keeps a part of that in registers.
//! The matrices' edges need no code: what they lack loads as zeros, and is not stored.

use wavekit::bytemuck::Pod;
use wavekit::matrix::{Entry, MOST_SUM_BLOCKS, Matrix, Schedule, Tile, TileStream};
use wavekit::memory::GlobalSpace;
use wavekit::prelude::*;

/// The side of a workgroup's tile. Like all sizes of tiles, it counts blocks of 16.
const SIDE: usize = if MOST_SUM_BLOCKS >= 16 { 16 } else { 4 };
/// The rows and the columns of a wave's part.
const ROWS: usize = MOST_SUM_BLOCKS / COLUMNS;
const COLUMNS: usize = 1 << (MOST_SUM_BLOCKS.ilog2() / 2);
const WAVES: u32 = (SIDE * SIDE / MOST_SUM_BLOCKS) as u32;

/// A tile's depth is 128 bytes, a line of the cache.
const fn depth<T>() -> usize {
    128 / 16 / size_of::<T>()
}

/// Where fp8 may be widened first, its tiles are half as deep, to leave registers for that.
#[cfg(feature = "variants")]
const FP8_DEPTH: usize = if MOST_SUM_BLOCKS == 64 { 8 } else { 4 };

type A<T, const K: usize> = TileStream<T, SIDE, K>;
type B<T, const K: usize> = TileStream<T, K, SIDE>;

/// The workgroup's tile of `c = finish(a * b)`. `finish` also gets an element's row and column.
/// The result goes through `a_lds`, which must have the full [`depth`] for that.
#[inline(always)]
fn product<T: Entry, U: Pod, const K: usize>(
    wg: &mut Workgroup<impl Shape>,
    [a, b]: [Matrix<T, GlobalSpace>; 2],
    [a_lds, b_lds]: [Lds<T>; 2],
    c: Matrix<U, GlobalSpace>,
    finish: impl Fn(T::Sum, usize, usize) -> U,
) {
    let [down, across, band] = wg.id_xyz();
    let [top, left] =
        [band * wg.groups_xyz()[0] + down, across].map(|at| (16 * SIDE as u32 * at) as usize);
    let a = A::<T, K>::left(a.at(top, 0), a_lds);
    let b = B::<T, K>::right(b.at(0, left), b_lds);
    let wave = wg.wave_id() as usize;
    let (row, column) = (
        16 * ROWS * (wave / (SIDE / COLUMNS)),
        16 * COLUMNS * (wave % (SIDE / COLUMNS)),
    );

    let sums: Tile<T::Sum, ROWS, COLUMNS> = wg.multiply(a, b, [row, column], Schedule::Interleaved);
    let (top, left) = (top + row, left + column);
    let own = a_lds.chunk(wave, a_lds.len() / WAVES as usize);
    sums.store_through(own, c.at(top, left), |sum, row, column| {
        finish(sum, top + row, left + column)
    });
}

kernel! {
    /// `c = a * bᵀ`, where `a` is `[m, k]` and `b` is `[n, k]`. The work is `[m, n]`.
    ///
    /// The grid goes down a band of tiles, then across, and along its third axis from band to band.
    /// Bands of about 8 tiles keep what neighbours share in the cache.
    #[workgroup(WAVES * WAVE_SIZE)]
    #[covers(16 * SIDE, 16 * SIDE)]
    #[lds(a_lds: [f16; A::<f16, 4>::LDS_LEN], b_lds: [f16; B::<f16, 4>::LDS_LEN])]
    #[scratch(deny)]
    fn gemm(wg, a: Global<f16>, b: Global<f16>, c: Global<f32>, n: usize, k: usize) {
        let operands = [Matrix::new(a, k), Matrix::new(b, k).transposed()];
        product::<_, _, { depth::<f16>() }>(wg, operands, [a_lds, b_lds], Matrix::new(c, n), |sum, _, _| sum);
    }

    /// As `gemm`, with an epilogue: `c = max(a * bᵀ + bias, 0)` in `f16`. `bias` has a value for each column.
    #[cfg(feature = "variants")]
    #[workgroup(WAVES * WAVE_SIZE)]
    #[covers(16 * SIDE, 16 * SIDE)]
    #[lds(a_lds: [f16; A::<f16, 4>::LDS_LEN], b_lds: [f16; B::<f16, 4>::LDS_LEN])]
    fn gemm_relu(wg, a: Global<f16>, b: Global<f16>, c: Global<f16>, n: usize, k: usize, bias: Global<f32>) {
        let (operands, bias) = ([Matrix::new(a, k), Matrix::new(b, k).transposed()], wavekit::memory::Buffer::new(bias));
        let finish = |sum: f32, _, column: usize| f16::narrow((sum + bias.load(column as u32)).max(0.0));
        product::<_, _, { depth::<f16>() }>(wg, operands, [a_lds, b_lds], Matrix::new(c, n), finish);
    }

    /// As `gemm`, for another type, or with `b` as `[k, n]`.
    #[cfg(feature = "variants")]
    #[workgroup(WAVES * WAVE_SIZE)]
    #[covers(16 * SIDE, 16 * SIDE)]
    #[lds(a_lds: [T; 256 * SIDE * depth::<T>()], b_lds: [T; B::<T, K>::LDS_LEN])]
    #[instances(
        gemm_kn = <f16, 4, true>,
        gemm_bf16 = <bf16, 4, false>,
        gemm_i8 = <i8, 8, false>,
        gemm_e4m3 = <wavekit::fp8::E4M3, FP8_DEPTH, false>,
    )]
    fn gemm_of<T: Entry, const K: usize, const B_IS_KN: bool>(
        wg, a: Global<T>, b: Global<T>, c: Global<T::Sum>, n: usize, k: usize,
    ) {
        let b = if B_IS_KN { Matrix::new(b, n) } else { Matrix::new(b, k).transposed() };
        product::<T, _, K>(wg, [Matrix::new(a, k), b], [a_lds, b_lds], Matrix::new(c, n), |sum, _, _| sum);
    }
}
