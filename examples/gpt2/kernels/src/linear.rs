//! `y = finish(x * weightᵀ + bias)`: by tiles for the prompt, and by rows for one token.
//!
//! `weight` is `[outputs, inputs]`. `bias` has a value for each output, or for one token may be empty.

use crate::{Eight, dot};
use core::array::from_fn;
use wavekit::Element;
use wavekit::matrix::{Matrix, Schedule, Tile, TileStream};
use wavekit::prelude::*;

/// What becomes of a sum.
trait Finish {
    type Output: Element;
    /// Whether the sum starts from what `y` holds.
    const ADDS: bool = false;

    fn apply(sum: f32) -> f32 {
        sum
    }
}

struct Plain;
impl Finish for Plain {
    type Output = f16;
}

struct Gelu;
impl Finish for Gelu {
    type Output = f16;

    /// GPT-2's form, with `1 + tanh(u)` as `2 * sigmoid(2 * u)`.
    fn apply(x: f32) -> f32 {
        x * fast::sigmoid(1.595_769 * x * (x * x).mul_add(0.044_715, 1.0))
    }
}

struct Residual;
impl Finish for Residual {
    type Output = f32;
    const ADDS: bool = true;
}

struct Logits;
impl Finish for Logits {
    type Output = f32;
}

/// Tiles count blocks of 16, so two waves make 32 tokens by 64 outputs, 64 inputs at a time.
type Inputs = TileStream<f16, 2, 4>;
type Weights = TileStream<f16, 4, 4>;
type Sums = Tile<f32, 2, 2>;

/// For one token, each group of `LANES` lanes takes `ROWS` rows, with `LOADS` loads of each in flight.
const LANES: u32 = 32;
const ROWS: usize = 2;
const LOADS: usize = 3;
const STEP: usize = 8 * LANES as usize;

kernel! {
    /// The product for many tokens. The work is `[outputs, tokens]`.
    #[workgroup(2 * WAVE_SIZE)]
    #[covers(64, 32)]
    #[lds(x_lds: [f16; Inputs::LDS_LEN], weight_lds: [f16; Weights::LDS_LEN])]
    #[instances(gemm = <Plain>, gemm_gelu = <Gelu>, gemm_add = <Residual>)]
    fn gemm<F: Finish>(
        wg, x: ReadOnly<f16>, weight: ReadOnly<f16>, bias: ReadOnly<f32>, y: Global<F::Output>, inputs: usize,
    ) {
        let [across, down, _] = wg.id_xyz().map(|id| id as usize);
        let (top, left, own) = (32 * down, 64 * across, 32 * wg.wave_id() as usize);
        let x = Inputs::left(Matrix::new(x, inputs).at(top, 0), x_lds);
        let weight = Weights::right(Matrix::new(weight, inputs).transposed().at(0, left), weight_lds);
        let mut sums: Sums = wg.multiply(x, weight, [0, own], Schedule::Interleaved);

        // With a stride of 0, every row is the bias.
        let outputs = bias.len();
        sums = sums.zip(Sums::load(Matrix::with_stride(bias, outputs, 0).at(0, left + own)), |a, b| a + b);
        if F::ADDS {
            sums = sums.zip(Sums::load(Matrix::new(y.cast(), outputs).at(top, left + own)), |a, b| a + b);
        }
        sums.store_with(Matrix::new(y, outputs).at(top, left + own), |sum, _, _| F::Output::narrow(F::apply(sum)));
    }

    /// The product for one token. The work is the outputs.
    #[workgroup(2 * LANES)]
    #[covers(2 * ROWS)]
    #[instances(matvec = <Plain>, matvec_gelu = <Gelu>, matvec_add = <Residual>, matvec_logits = <Logits>)]
    fn matvec<F: Finish>(wg, x: ReadOnly<f16>, weight: ReadOnly<f16>, bias: ReadOnly<f32>, y: Global<F::Output>) {
        let lanes = wg.full_wave().tiles::<LANES>();
        let (first, lane) = (ROWS * (wg.grid_thread() / LANES as usize), lanes.lane() as usize);
        // Past the last row, the last is taken again.
        let row = |at: usize| weight.slice((first + at).min(y.len() - 1) * x.len()..).slice(..x.len());
        let rows: [ReadOnly<f16>; ROWS] = from_fn(row);

        let (mut sums, whole) = ([0.0; ROWS], x.len() / (LOADS * STEP));
        for part in 0..whole {
            let load = |from: ReadOnly<f16>| -> [Eight; LOADS] {
                from_fn(|i| from.chunk(part, LOADS * STEP).load_items(i * STEP + 8 * lane))
            };
            let (x, rows) = (load(x), rows.map(load));
            sums = from_fn(|row| (0..LOADS).fold(sums[row], |sum, i| dot(x[i], rows[row][i], sum)));
        }
        for start in (whole * LOADS * STEP..x.len()).step_by(STEP) {
            let load = |from: ReadOnly<f16>| from.load_items_or(start + 8 * lane, f16::ZERO);
            let (x, rows) = (load(x), rows.map(load));
            sums = from_fn(|row| dot(x, rows[row], sums[row]));
        }

        let sums = lanes.reduce_each(sums, Sum);
        let (at, sum) = (first + lane, if lane == 0 { sums[0] } else { sums[1] });
        if lane < ROWS && at < y.len() {
            let before = if F::ADDS { y.load(at).widen() } else { 0.0 };
            y.store(at, F::Output::narrow(F::apply(before + sum + bias.get(at).unwrap_or(0.0))));
        }
    }
}
