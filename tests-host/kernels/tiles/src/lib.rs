//! Kernels of the tests of tiles.
#![no_std]
#![forbid(unsafe_code)]

use wavekit::fp8::{E4M3, E4M3Fnuz, E5M2, E5M2Fnuz};
use wavekit::matrix::{self, Entry, LdsTile, Matrix, Rows, Schedule, Tile, TileStream};
use wavekit::memory::GlobalSpace;
use wavekit::prelude::*;

/// `rows` by `columns` elements, whose lines in memory have `gap` more. If it is `turned`, a line is a column.
#[inline(always)]
fn view<T: Entry>(
    data: Global<T>,
    [rows, columns]: [usize; 2],
    gap: usize,
    turned: bool,
) -> Matrix<T, GlobalSpace> {
    match turned {
        true => Matrix::with_stride(data, rows, rows + gap).transposed(),
        false => Matrix::with_stride(data, columns, columns + gap),
    }
}

type Keys = TileStream<f16, 2, 1>;
type Values = TileStream<f16, 1, 2>;

kernel! {
    /// `c = a * b`. Four waves make `M` by `N` blocks of it, `R` by `C` each. The name of an instance has its
    /// type, `M`, `N` and `K`, and for `a` and `b` whether rows or columns lie together.
    #[workgroup(4 * WAVE_SIZE)]
    #[lds(a_lds: [T; 256 * M * K], b_lds: [T; 256 * K * N])]
    #[instances(
        f16_4_4_4_rc = <f16, f32, 4, 4, 4, 2, 2, false, true, false>,
        f16_4_4_4_cr = <f16, f32, 4, 4, 4, 2, 2, true, false, true>,
        bf16_2_6_3_rr = <bf16, f32, 2, 6, 3, 1, 3, false, false, false>,
        i8_4_2_4_cr = <i8, i32, 4, 2, 4, 2, 1, true, false, true>,
        e4m3_4_2_4_rc = <E4M3, f32, 4, 2, 4, 2, 1, false, true, false>,
        e5m2_2_2_1_rr = <E5M2, f32, 2, 2, 1, 1, 1, false, false, false>,
        e4m3fnuz_2_2_2_cc = <E4M3Fnuz, f32, 2, 2, 2, 1, 1, true, true, false>,
        e5m2fnuz_4_2_1_rc = <E5M2Fnuz, f32, 4, 2, 1, 2, 1, false, true, false>,
        f32_4_2_1_cc = <f32, f32, 4, 2, 1, 2, 1, true, true, true>,
        f64_2_2_1_rr = <f64, f64, 2, 2, 1, 1, 1, false, false, false>,
    )]
    fn product<
        T: Entry<Sum = S>, S: Entry, const M: usize, const N: usize, const K: usize, const R: usize, const C: usize,
        const TURNS_A: bool, const TURNS_B: bool, const TAKES_TURNS: bool,
    >(wg, a: Global<T>, b: Global<T>, c: Global<S>, m: usize, n: usize, k: usize, gap: usize) {
        let [down, across, _] = wg.id_xyz().map(|id| 16 * id as usize);
        let (top, left) = (down * M, across * N);
        let a = TileStream::<T, M, K>::left(view(a, [m, k], gap, TURNS_A).at(top, 0), a_lds);
        let b = TileStream::<T, K, N>::right(view(b, [k, n], gap, TURNS_B).at(0, left), b_lds);
        let wave = wg.wave_id() as usize;
        let (row, column) = (wave / 2 * 16 * R, wave % 2 * 16 * C);
        let schedule = if TAKES_TURNS { Schedule::PingPong } else { Schedule::Interleaved };
        let sums: Tile<S, R, C> = wg.multiply(a, b, [row, column], schedule);
        sums.store(view(c, [m, n], gap, TURNS_A).at(top + row, left + column));
    }

    /// Each operation on elements and rows, of the top left corner of `x`. `y` gets one below the other.
    #[workgroup(WAVE_SIZE)]
    #[instances(rows_1_1 = <1, 1>, rows_2_3 = <2, 3>)]
    fn rows<const R: usize, const C: usize>(wg, x: Global<f32>, y: Global<f32>, each: Global<f32>, columns: usize, edge: isize) {
        let x = Tile::<f32, R, C>::load(Matrix::new(x, columns));
        let y = Matrix::new(y.slice(..5 * 256 * R * C), 16 * C);
        let (given, most) = (Rows::<f32, R>::load(each), x.reduce_rows(Max));
        x.zip_rows(x.reduce_rows(Sum), |x, sum| sum - x).store(y);
        x.zip(x.reduce_columns(Min), |x, least| x - least).store(y.at(16 * R, 0));
        x.mul_add_rows(given, most).store(y.at(32 * R, 0));
        x.keep_lower(edge, 99.0).store(y.at(48 * R, 0));
        let placed = x.map(|x, row, column| x + (100 * row + 10_000 * column) as f32);
        placed.keep_columns(edge.max(0) as usize, 77.0).store(y.at(64 * R, 0));
        let is_reached: bool = most.any(|most| most == edge as f32);
        most.zip(given, |most, given| if is_reached { most + given } else { most }).store(each);
    }

    /// `y = (x * xᵀ) * w + 1`, where `x` is 32 x 16, and `w` is 32 x 48 fields of four bits, column by column.
    #[workgroup(WAVE_SIZE)]
    #[lds(lds: [f16; 2048])]
    fn chain(wg, x: ReadOnly<f16>, w: Global<u32>, y: Global<f16>, columns: usize) {
        let (x, parked) = (Tile::<f16, 2, 1>::load(Matrix::new(x, 16)), LdsTile::<f16, 2, 1>::new(lds));
        parked.store(x);
        sync::barrier();
        let gram = Tile::<f32, 2, 2>::splat(0.0).add_product(x, parked.transposed());
        let w = matrix::from_fn(move |column, depth| {
            wavekit::packed::unpack_i4(w.load(4 * column + depth / 8)).map(|field| f16::narrow(f32::from(field)))
        });
        let sums = Tile::<f32, 2, 3>::splat(0.0).add_product(gram.narrow::<f16>(), w);
        sums.store_through(lds, Matrix::new(y, columns), |sum, _, _| f16::narrow(sum + 1.0));
    }

    /// Copies `rows` rows of 32 from their pages to `y`, and by way of their transpose to `z`.
    #[workgroup(WAVE_SIZE)]
    #[lds(k_lds: [f16; Keys::LDS_LEN], v_lds: [f16; Values::LDS_LEN])]
    fn gather(wg, x: ReadOnly<f16>, table: ReadOnly<u32>, y: Global<f16>, z: Global<f16>, page: usize, stride: usize, rows: usize) {
        let x = Matrix::new(x, 32);
        let values = Values::left(x, v_lds).paged(table, page, stride, rows);
        let keys = Keys::left(x.transposed(), k_lds).paged(table, page, stride, rows);
        wg.for_each_tile((values, keys), |_, tile, (v, k)| {
            Tile::load(v).store(Matrix::new(y, 32).at(16 * tile, 0));
            Tile::load(k).store(Matrix::new(z, 32).at(16 * tile, 0).transposed());
        });
    }

    /// Uses `len` elements of LDS from `start` on, a part from `row` down, and `lanes` of the lanes.
    #[workgroup(WAVE_SIZE)]
    #[lds(lds: [f16; 1024])]
    fn misuse(wg, y: Global<f32>, start: usize, len: usize, row: usize, lanes: u32) {
        let part = LdsTile::<f16, 2, 1>::new(lds.slice(start..start + len)).at::<1, 1>(row, 0);
        part.store(Tile::splat(f16::ONE));
        sync::barrier();
        if wg.thread() < lanes {
            Tile::<f32, 1, 1>::splat(0.0).add_product(Tile::load(part), part).store(Matrix::new(y, 16));
        }
    }
}
