//! Serial models, in `f64`, of the examples that multiply matrices, and the grids that those take.

use wavekit_sim::Kernel;

/// The work of one workgroup of an example that has `#[covers(..)]`.
pub fn covers(kernel: &Kernel) -> [usize; 3] {
    kernel.covers().expect("the example says what it covers")
}

/// The height, in tiles, of the bands in which a `gemm` example's grid goes.
pub const BAND: usize = 8;

/// The grid of a `gemm` example, for a result of `m` rows and `n` columns.
pub fn gemm_grid(kernel: &Kernel, m: usize, n: usize) -> [u32; 3] {
    let [down, across] = [m, n].map(|size| size.div_ceil(covers(kernel)[0]));
    [down.min(BAND), across, down.div_ceil(BAND)].map(|groups| groups as u32)
}

/// The sum of the products of `a` and `b`, as far as both go.
pub fn dot(a: impl IntoIterator<Item = f64>, b: impl IntoIterator<Item = f64>) -> f64 {
    a.into_iter().zip(b).map(|(a, b)| a * b).sum()
}

/// One query's attention to `keys` and `values`, whose rows are as long as it. No key gives zeros.
pub fn attend(query: &[f64], keys: &[f64], values: &[f64]) -> Vec<f64> {
    let size = query.len();
    let score =
        |key: &[f64]| dot(key.iter().copied(), query.iter().copied()) / (size as f64).sqrt();
    let scores = Vec::from_iter(keys.chunks(size).map(score));
    let max = scores.iter().copied().fold(f64::MIN, f64::max);
    let weights = Vec::from_iter(scores.iter().map(|score| (score - max).exp()));
    let (total, mut mean): (f64, _) = (weights.iter().sum(), vec![0.0; size]);
    for (row, weight) in values.chunks(size).zip(weights) {
        (mean.iter_mut().zip(row)).for_each(|(sum, value)| *sum += value * weight / total);
    }
    mean
}
