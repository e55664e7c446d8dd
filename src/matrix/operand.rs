//! The two operands of a product.

use super::view::Run;
use super::{Factor, Matrix, WAVE, each};
use crate::arch::lanes;
use crate::arch::matrix::{self, FACTORS, LAYOUT, Operand, SIDE, SUMS};
use crate::memory::{AnySpace, Space};
use crate::route::Shuffle;
use crate::wave::Segment;
use core::marker::PhantomData;

/// A 16 x 16 matrix of `f16` or `bf16`, held by a wave as the left operand of
/// [`add_product`](super::Accumulator::add_product).
///
/// A lane holds a part of one row, so it loads with one wide access from a matrix that is not
/// transposed.
#[doc(alias = "matrix_a")]
#[derive(Clone, Copy, Debug)]
pub struct Left<T>(pub(super) Operand, PhantomData<T>);

/// A 16 x 16 matrix of `f16` or `bf16`, held by a wave as the right operand of
/// [`add_product`](super::Accumulator::add_product).
///
/// A lane holds a part of one column, so it loads with one wide access from a
/// [transposed](Matrix::transposed) matrix.
#[doc(alias = "matrix_b")]
#[derive(Clone, Copy, Debug)]
pub struct Right<T>(pub(super) Operand, PhantomData<T>);

/// The caller's part of a left operand, or of a right one that is transposed.
#[inline(always)]
fn run(is_left: bool) -> Run {
    let lane: u32 = lanes::lane();
    Run {
        block: (SIDE, SIDE),
        row: if is_left {
            LAYOUT.row(lane)
        } else {
            LAYOUT.column(lane)
        },
        first: LAYOUT.first_factor(lane),
        in_order: is_left || LAYOUT.columns_in_order(),
    }
}

impl<T: Factor> Left<T> {
    /// The top left 16 x 16 elements of `from`, with zeros for those that it lacks.
    #[doc(alias = "load_matrix_sync")]
    #[inline(always)]
    pub fn load(from: Matrix<T, impl AnySpace>) -> Self {
        // SAFETY: the layout keeps a run in its block.
        Self(
            bytemuck::cast(unsafe { from.load::<FACTORS>(run(true)) }),
            PhantomData,
        )
    }

    /// Replaces those of the top left 16 x 16 elements of `to` that exist.
    #[inline(always)]
    pub fn store(self, to: Matrix<T, impl Space>) {
        // SAFETY: the layout keeps a run in its block.
        unsafe { to.store::<FACTORS>(run(true), bytemuck::cast(self.0)) }
    }

    /// The transpose, as a right operand. It is free on CDNA and in gfx12's wave32, and one shuffle
    /// for each register elsewhere.
    #[inline(always)]
    pub fn transposed(self) -> Right<T> {
        if LAYOUT.columns_in_order() {
            return Right(self.0, PhantomData);
        }
        let source: u32 = matrix::require_full_wave(LAYOUT.column(lanes::lane()));
        Right(
            Segment::full(SIDE).shuffle(Shuffle::Index, self.0, source),
            PhantomData,
        )
    }

    /// The operand whose elements are spread as an accumulator's are.
    #[inline(always)]
    pub(super) fn from_sums(items: [T; SUMS]) -> Self {
        let own: [u32; SUMS / 2] = bytemuck::cast(items);
        let mut words: Operand = each(inlined!(|word: u32| own[word as usize % own.len()]));
        if const { FACTORS > SUMS } {
            words[0] = matrix::require_full_wave(words[0]);
            double(&mut words, SUMS / 2, SIDE);
        }
        if const { FACTORS > 2 * SUMS } {
            double(&mut words, SUMS, 2 * SIDE);
        }
        Self(words, PhantomData)
    }
}

/// Joins the first `count` words of two lanes that are `distance` apart, the lower lane's first.
#[inline(always)]
fn double(words: &mut Operand, count: usize, distance: u32) {
    let is_lower: bool = Segment::full(2 * distance).is_among(0, distance);
    for word in 0..count {
        let own: u32 = words[word];
        let other: u32 = WAVE.shuffle_constant(Shuffle::Xor, own, distance);
        (words[word], words[word + count]) = if is_lower { (own, other) } else { (other, own) };
    }
}

impl<T: Factor> Right<T> {
    /// The top left 16 x 16 elements of `from`, with zeros for those that it lacks.
    #[doc(alias = "load_matrix_sync")]
    #[inline(always)]
    pub fn load(from: Matrix<T, impl AnySpace>) -> Self {
        // SAFETY: the layout keeps a run in its block, and says whether the lanes are in order.
        let items: [T; FACTORS] = unsafe { from.transposed().load(run(false)) };
        Self(bytemuck::cast(items), PhantomData)
    }

    /// Replaces those of the top left 16 x 16 elements of `to` that exist.
    #[inline(always)]
    pub fn store(self, to: Matrix<T, impl Space>) {
        // SAFETY: the layout keeps a run in its block.
        unsafe {
            to.transposed()
                .store::<FACTORS>(run(false), bytemuck::cast(self.0))
        }
    }
}
