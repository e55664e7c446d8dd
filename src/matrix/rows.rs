//! One number for each row of a fragment.

use super::Float;
use crate::arch::lanes;
use crate::arch::matrix::{LAYOUT, SIDE};
use crate::memory::{AnySpace, Slice, Space};

/// One `f32` for each of the 16 rows of an [`Accumulator`](super::Accumulator). It takes one
/// register, and its methods involve no other lane.
///
/// ```no_run
/// use wavekit::matrix::Accumulator;
/// use wavekit::prelude::*;
///
/// fn softmax(x: Accumulator) -> Accumulator {
///     let e = x.zip_rows(x.reduce_rows(Max), |x, max| fast::exp(x - max));
///     e.scale_rows(e.reduce_rows(Sum).map(fast::recip))
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct PerRow(pub(super) f32);

impl PerRow {
    /// `value` for every row.
    #[inline(always)]
    pub const fn splat(value: f32) -> Self {
        Self(value)
    }

    /// `f` of each row's value. Several lanes call `f` for one row, and must get the same result.
    #[inline(always)]
    #[must_use]
    pub fn map(self, f: impl FnOnce(f32) -> f32) -> Self {
        Self(f(self.0))
    }

    /// As [`map`](Self::map), with each row's value in `self` and in `other`.
    #[inline(always)]
    #[must_use]
    pub fn zip(self, other: Self, f: impl FnOnce(f32, f32) -> f32) -> Self {
        Self(f(self.0, other.0))
    }

    /// The first 16 elements of `from`, with zeros for those that it lacks.
    #[inline(always)]
    pub fn load<T: Float>(from: Slice<T, impl AnySpace>) -> Self {
        let [value] = from.load_items_or(LAYOUT.row(lanes::lane()) as usize, T::zeroed());
        Self(value.to_sum())
    }

    /// Replaces those of the first 16 elements of `to` that exist.
    #[inline(always)]
    pub fn store<T: Float>(self, to: Slice<T, impl Space>) {
        let rows: Slice<T, _> = to.chunk(0, SIDE as usize);
        rows.store_items_within(lanes::lane() as usize, [T::from_sum(self.0)]);
    }
}
