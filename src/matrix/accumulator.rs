//! The sum of products, and the work on its elements and rows between two products.

use super::view::Run;
use super::{Factor, Float, Left, Matrix, PerRow, Right, WAVE, each, packed};
use crate::arch::lanes;
use crate::arch::matrix::{self, LAYOUT, Operand, SIDE, SUMS};
use crate::memory::{AnySpace, Space};
use crate::number::{self, Accumulator as _};
use crate::op::Operator;
use crate::route::Shuffle;
use crate::target::WAVE_SIZE;

/// A 16 x 16 matrix of `f32`, held by a wave: four registers in wave64, and eight in wave32.
///
/// ```no_run
/// use wavekit::matrix::{Accumulator, Left, Right};
/// use wavekit::prelude::*;
///
/// /// The lower triangle of `a * b`, times `c`.
/// fn chain(a: Left<f16>, b: Right<f16>, c: Right<f16>) -> Accumulator {
///     let zero = Accumulator::splat(0.0);
///     let lower = zero.add_product(a, b).map(|x, row, column| if column <= row { x } else { 0.0 });
///     zero.add_product(lower.narrow(), c)
/// }
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Accumulator([f32; SUMS]);

/// The caller's part of an accumulator.
#[inline(always)]
fn run() -> Run {
    let lane: u32 = lanes::lane();
    Run {
        block: (SIDE, SIDE),
        row: LAYOUT.row(lane),
        first: LAYOUT.first_sum(lane),
        in_order: true,
    }
}

/// Loads, stores and products.
impl Accumulator {
    /// The matrix with `value` everywhere.
    #[doc(alias = "fill_fragment")]
    #[inline(always)]
    pub const fn splat(value: f32) -> Self {
        Self([value; SUMS])
    }

    /// The top left 16 x 16 elements of `from`, with zeros for those that it lacks.
    #[doc(alias = "load_matrix_sync")]
    #[inline(always)]
    pub fn load<T: Float>(from: Matrix<T, impl AnySpace>) -> Self {
        // SAFETY: the layout keeps a run in its block, and the lanes in order.
        let items: [T; SUMS] = unsafe { from.load(run()) };
        Self(each(inlined!(|at: u32| items[at as usize].to_sum())))
    }

    /// Replaces those of the top left 16 x 16 elements of `to` that exist. It rounds to the nearest
    /// `T`, ties to even.
    #[doc(alias = "store_matrix_sync")]
    #[inline(always)]
    pub fn store<T: Float>(self, to: Matrix<T, impl Space>) {
        // SAFETY: the layout keeps a run in its block.
        unsafe { to.store(run(), self.rounded()) }
    }

    /// `self + left * right`, summed in `f32`.
    ///
    /// It is one MFMA or WMMA instruction (two for `bf16` on gfx908), or on a chip with neither, 16
    /// fused multiply-adds for each element. Chips differ in the order and the rounding of the sum,
    /// and some read a subnormal operand as zero.
    #[doc(alias = "mma_sync", alias = "mfma", alias = "wmma")]
    #[inline(always)]
    pub fn add_product<T: Factor>(self, left: Left<T>, right: Right<T>) -> Self {
        let mut right: Operand = right.0;
        right[0] = matrix::require_full_wave(right[0]);
        // SAFETY: `right` has passed the check.
        Self(unsafe { matrix::multiply_add(T::IS_BF16, left.0, right, self.0) })
    }

    /// The matrix rounded to the nearest `T`, as the left operand of another product. On CDNA and
    /// gfx12 no value moves between lanes.
    #[inline(always)]
    pub fn narrow<T: Factor>(self) -> Left<T> {
        Left::from_sums(self.rounded())
    }

    #[inline(always)]
    fn rounded<T: Float>(self) -> [T; SUMS] {
        packed(inlined!(|at: u32| T::from_sum(self.0[at as usize])))
    }
}

/// Elements and rows. A closure is called once for each element, in the lane that holds it.
impl Accumulator {
    /// `f(element, row, column)` in place of each element.
    #[inline(always)]
    pub fn map(self, mut f: impl FnMut(f32, usize, usize) -> f32) -> Self {
        let Run { row, first, .. } = run();
        Self(each(inlined!(|at: u32| f(
            self.0[at as usize],
            row as usize,
            (first + at) as usize
        ))))
    }

    /// `f` of each element and the one in the same place of `other`.
    #[inline(always)]
    pub fn zip(self, other: Self, mut f: impl FnMut(f32, f32) -> f32) -> Self {
        Self(each(inlined!(|at: u32| f(
            self.0[at as usize],
            other.0[at as usize]
        ))))
    }

    /// `f` of each element and its row's value.
    #[inline(always)]
    pub fn zip_rows(self, rows: PerRow, f: impl FnMut(f32, f32) -> f32) -> Self {
        self.zip(Self::splat(rows.0), f)
    }

    /// Each row times its factor.
    #[inline(always)]
    pub fn scale_rows(self, factors: PerRow) -> Self {
        self.zip_rows(factors, |element, factor| element * factor)
    }

    /// The `Sum`, `Min` or `Max` of each row. It takes one shuffle in wave32, and two in wave64.
    #[inline(always)]
    pub fn reduce_rows<O: Operator<f32>>(self, _op: O) -> PerRow {
        let across = inlined!(|value: f32, distance: u32| -> f32 {
            let sent: u32 = matrix::require_full_wave(value.to_bits());
            let other: u32 = WAVE.shuffle_constant(Shuffle::Xor, sent, distance);
            f32::from_bits(sent).combine::<O>(f32::from_bits(other))
        });
        let half: f32 = across(number::fold_items::<f32, O, SUMS>(self.0), SIDE);
        PerRow(if WAVE_SIZE == 64 {
            across(half, 2 * SIDE)
        } else {
            half
        })
    }
}
