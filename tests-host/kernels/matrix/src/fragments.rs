//! Fragments. A kernel has one wave, unless it says otherwise.

use crate::stage;
use wavekit::bytemuck::Pod;
use wavekit::matrix::{Accumulator, Left, Matrix, PerRow, Right};
use wavekit::memory::{Slice, Space};
use wavekit::prelude::*;

/// `fields` are the columns, the stride, a row and a column to start at, and whether to transpose.
#[inline(always)]
fn view<T: Pod, S: Space>(data: Slice<T, S>, fields: Global<usize>) -> Matrix<T, S> {
    let [columns, stride, row, column, transposed] = fields.load_items(0);
    let matrix: Matrix<T, S> = Matrix::with_stride(data, columns, stride);
    if transposed != 0 {
        matrix.transposed()
    } else {
        matrix
    }
    .at(row, column)
}

macro_rules! copies {
    ($($name:ident: $fragment:ty, $type:ty;)*) => {$(kernel! {
        #[workgroup(WAVE_SIZE)]
        fn $name(wg, x: Global<$type>, y: Global<$type>, from: Global<usize>, to: Global<usize>) {
            <$fragment>::load(view(x, from)).store(view(y, to));
        }
    })*};
}

copies! {
    copy_left: Left<f16>, f16;
    copy_right: Right<bf16>, bf16;
    copy_sums: Accumulator, f32;
}

kernel! {
    /// From LDS to LDS, where the fragment lands beside what was there.
    #[workgroup(WAVE_SIZE)]
    #[lds(x_copy: [f16; 1024], y_copy: [f16; 1024])]
    fn copy_in_lds(wg, x: Global<f16>, y: Global<f16>, from: Global<usize>, to: Global<usize>) {
        let (x_copy, y_copy) = (x_copy.slice(..x.len()), y_copy.slice(..y.len()));
        stage(wg, x, x_copy);
        stage(wg, y, y_copy);
        Right::load(view(x_copy, from)).store(view(y_copy, to));
        sync::barrier();
        stage(wg, y_copy, y);
    }
}

macro_rules! products {
    ($($name:ident, $chain:ident: $type:ty;)*) => {$(kernel! {
        /// `c += a * b` of any size. Each of two waves makes one block.
        #[workgroup(2 * WAVE_SIZE)]
        fn $name(wg, a: Global<$type>, b: Global<$type>, c: Global<f32>, depth: usize, cols: usize) {
            let (a, b, c) = (Matrix::new(a, depth), Matrix::new(b, cols), Matrix::new(c, cols));
            let [x, y, _] = wg.id_xyz();
            let (row, col) = (16 * y as usize, 16 * (2 * x + wg.wave_id()) as usize);
            let mut sum = Accumulator::load(c.at(row, col));
            for k in (0..depth).step_by(16) {
                sum = sum.add_product(Left::load(a.at(row, k)), Right::load(b.at(k, col)));
            }
            sum.store(c.at(row, col));
        }

        /// With `p = a * b`, it stores `p * b`, `a * pᵀ` and `p`, from operands in LDS.
        #[workgroup(WAVE_SIZE)]
        #[lds(lds: [$type; 512])]
        fn $chain(wg, ab: Global<$type>, wide: Global<f32>, narrow: Global<$type>) {
            stage(wg, ab, lds);
            let (ab, zero) = (Matrix::new(lds, 16), Accumulator::splat(0.0));
            let (a, b) = (Left::load(ab), Right::load(ab.at(16, 0)));
            let (p, wide) = (zero.add_product(a, b), Matrix::new(wide, 16));
            zero.add_product(p.narrow(), b).store(wide);
            zero.add_product(a, p.narrow().transposed()).store(wide.at(16, 0));
            p.store(Matrix::new(narrow, 16));
        }
    })*};
}

products! {
    product_f16, chain_f16: f16;
    product_bf16, chain_bf16: bf16;
}

kernel! {
    /// Stores each row's sum, least and greatest value, and its sum less its factor; and then
    /// `x * factor + 100 * row + column` less `bias`.
    #[workgroup(WAVE_SIZE)]
    fn rows(wg, x: Global<f32>, factors: Global<f16>, bias: Global<bf16>, by_row: Global<f32>, y: Global<f32>) {
        let (x, factors) = (Accumulator::load(Matrix::new(x, 16)), PerRow::load(factors));
        x.reduce_rows(Sum).store(by_row);
        x.reduce_rows(Min).store(by_row.slice(16..));
        x.reduce_rows(Max).store(by_row.slice(32..));
        x.reduce_rows(Sum).zip(factors.map(|factor| -factor), |sum, less| sum + less).store(by_row.slice(48..));
        x.scale_rows(factors)
            .map(|x, row, column| x + (100 * row + column) as f32)
            .zip(Accumulator::load(Matrix::with_stride(bias, 16, 0)), |x, bias| x - bias)
            .store(Matrix::new(y, 16));
    }

    /// Squares `x`, adds the square again in the first `multiply` lanes, and sums the rows in the
    /// first `reduce`.
    #[workgroup(WAVE_SIZE)]
    fn some_lanes(wg, x: Global<f16>, y: Global<f32>, multiply: u32, reduce: u32) {
        let x = Matrix::new(x, 16);
        let mut sum = Accumulator::splat(0.0).add_product(Left::load(x), Right::load(x));
        if wg.thread() < multiply {
            sum = sum.add_product(Left::load(x), Right::load(x));
        }
        if wg.thread() < reduce {
            sum.reduce_rows(Sum).store(y);
        }
    }
}
