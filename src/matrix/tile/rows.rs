//! Reductions of a tile's rows and columns, and one value for each row.

use super::Tile;
use super::layout::Layout;
use crate::arch::{lanes, matrix};
use crate::matrix::WAVE;
use crate::matrix::entry::Entry;
use crate::memory::{AnySpace, Slice, Space};
use crate::number::{Accumulator, Number};
use crate::op::{Kind, Op, Operator};
use crate::route::Shuffle;
use crate::target::CHIP;
use crate::wave::Segment;
use bytemuck::cast;

/// One value for each row of a [`Tile`] of `ROWS` blocks' height. It takes a register for each
/// 16 or 32 rows.
///
/// ```no_run
/// use wavekit::matrix::Tile;
/// use wavekit::prelude::*;
///
/// fn softmax(x: Tile<f32, 2, 4>) -> Tile<f32, 2, 4> {
///     let e = x.zip_rows(x.reduce_rows(Max), |x, max| fast::exp(x - max));
///     e.zip_rows(e.reduce_rows(Sum).map(fast::recip), |e, scale| e * scale)
/// }
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Rows<T, const ROWS: usize>([T; ROWS]);

/// Several lanes call a closure for one row, and must get the same result.
impl<T: Entry, const ROWS: usize> Rows<T, ROWS> {
    const LAYOUT: Layout = Tile::<T, ROWS, 1>::LAYOUT;

    #[inline(always)]
    fn build(mut f: impl FnMut(usize) -> T) -> Self {
        let mut rows: Self = Self::splat(T::zeroed());
        for band in 0..const { Self::LAYOUT.bands as usize } {
            rows.0[band] = f(band);
        }
        rows
    }

    /// The caller's row of a band.
    #[inline(always)]
    fn row(band: usize) -> usize {
        Tile::<T, ROWS, 1>::place(band as u32, 0, 0).row.sum() as usize
    }

    /// `value` for every row.
    #[inline(always)]
    pub const fn splat(value: T) -> Self {
        Self([value; ROWS])
    }

    /// The first `16 * ROWS` elements of `from`, with zeros for those that it lacks.
    #[inline(always)]
    pub fn load(from: Slice<T, impl AnySpace>) -> Self {
        Self::build(inlined!(
            |band| from.load_items_or::<1>(Self::row(band), T::zeroed())[0]
        ))
    }

    /// Replaces those of the first `16 * ROWS` elements of `to` that exist.
    #[inline(always)]
    pub fn store(self, to: Slice<T, impl Space>) {
        if lanes::lane() < Self::LAYOUT.side {
            for band in 0..const { Self::LAYOUT.bands as usize } {
                to.store_items_within(Self::row(band), [self.0[band]]);
            }
        }
    }

    /// `f` of each row's value.
    #[inline(always)]
    pub fn map(self, mut f: impl FnMut(T) -> T) -> Self {
        Self::build(inlined!(|band: usize| f(self.0[band])))
    }

    /// `f` of each row's value in `self` and in `other`.
    #[inline(always)]
    pub fn zip(self, other: Self, mut f: impl FnMut(T, T) -> T) -> Self {
        Self::build(inlined!(|band: usize| f(self.0[band], other.0[band])))
    }

    /// Whether `f` holds for the value of any row. Every lane gets the same answer.
    #[inline(always)]
    pub fn any(self, mut f: impl FnMut(T) -> bool) -> bool {
        let mut found: bool = false;
        for band in 0..const { Self::LAYOUT.bands as usize } {
            found |= f(self.0[band]);
        }
        WAVE.any(found)
    }
}

const fn is_f32<A: Accumulator>() -> bool {
    A::FLOAT && !A::WIDE
}

/// As `Accumulator::combine`. wavekit-build knows that no product is a signalling NaN, so with it
/// `f32`'s own methods save the instruction that quietens each value.
#[inline(always)]
fn combine<A: Accumulator, O: Op>(a: A, b: A) -> A {
    match O::KIND {
        Kind::Max if const { cfg!(wavekit_build) && is_f32::<A>() } => {
            cast(f32::max(cast(a), cast(b)))
        }
        Kind::Min if const { cfg!(wavekit_build) && is_f32::<A>() } => {
            cast(f32::min(cast(a), cast(b)))
        }
        _ => a.combine::<O>(b),
    }
}

/// `value`, combined with that of the lane `distance` away.
#[inline(always)]
fn across<A: Accumulator, O: Op>(value: A, distance: u32) -> A {
    if const { CHIP.permlane_swaps && !A::WIDE } {
        let (lower, upper): (u32, u32) = lanes::both_sides(value.split()[0], distance);
        return combine::<A, O>(A::join([lower, 0]), A::join([upper, 0]));
    }
    combine::<A, O>(value, WAVE.shuffle_constant(Shuffle::Xor, value, distance))
}

/// Rows and columns.
impl<T: Entry, const ROWS: usize, const COLUMNS: usize> Tile<T, ROWS, COLUMNS> {
    /// `f` of each element and its row's value.
    #[inline(always)]
    pub fn zip_rows(self, rows: Rows<T, ROWS>, mut f: impl FnMut(T, T) -> T) -> Self {
        Self::build(inlined!(|band: u32, index| f(
            self.item(band, index),
            rows.0[band as usize % ROWS]
        )))
    }

    /// Each row reduced by a [built-in operator](crate::op). It takes one or two shuffles for each
    /// register of the result.
    #[inline(always)]
    pub fn reduce_rows<O: Operator<T>>(self, _op: O) -> Rows<T, ROWS>
    where
        T: Number,
    {
        let layout: Layout = const { Self::LAYOUT };
        Rows::build(inlined!(|band: usize| {
            let item = inlined!(|index: u32| self.item(band as u32, index).to_accumulator());
            let mut own: T::Accumulator = item(0);
            if const { matches!(O::KIND, Kind::Sum) && is_f32::<T::Accumulator>() } {
                let pair =
                    inlined!(|at: u32| -> [f32; 2] { cast([item(2 * at), item(2 * at + 1)]) });
                let mut sums: [f32; 2] = pair(0);
                for at in 1..layout.count / 2 {
                    sums = matrix::add_pair(sums, pair(at));
                }
                own = cast(sums[0] + sums[1]);
            } else {
                for index in 1..layout.count {
                    own = combine::<_, O>(own, item(index));
                }
            }
            let mut all: T::Accumulator = own;
            if layout.groups > 1 {
                all = across::<_, O>(all, layout.side);
            }
            if layout.groups > 2 {
                all = across::<_, O>(all, 2 * layout.side);
            }
            T::from_accumulator(all)
        }))
    }

    /// The tile in which each element is the reduction of its column, for [`zip`](Self::zip). Its rows
    /// share their registers, and each of those costs a reduction over 16 or 32 lanes.
    ///
    /// To store one row, give [`store`](Self::store) a matrix that has only one. To load the same
    /// row into all, give [`load`](Self::load) one with a stride of 0.
    #[inline(always)]
    pub fn reduce_columns<O: Operator<T>>(self, _op: O) -> Self
    where
        T: Number,
    {
        let layout: Layout = const { Self::LAYOUT };
        let first: Self = Self::build(inlined!(|band: u32, index: u32| {
            if band > 0 {
                return T::zeroed();
            }
            let mut own: T::Accumulator = self.item(0, index).to_accumulator();
            for other in 1..layout.bands {
                own = own.combine::<O>(self.item(other, index).to_accumulator());
            }
            let own: T::Accumulator = own.map(matrix::require_full_wave);
            T::from_accumulator(Segment::full(layout.side).reduce::<O, _>(own))
        }));
        Self::build(inlined!(|_, index| first.item(0, index)))
    }
}

impl<const ROWS: usize, const COLUMNS: usize> Tile<f32, ROWS, COLUMNS> {
    /// Each element times its row's factor, plus its row's term, rounded once. Where the chip has
    /// packed instructions, this takes half as many as [`zip_rows`](Self::zip_rows) does.
    #[inline(always)]
    pub fn mul_add_rows(mut self, factors: Rows<f32, ROWS>, terms: Rows<f32, ROWS>) -> Self {
        let pairs: u32 = const { Self::LAYOUT.count / 2 };
        for at in 0..Self::LEN / 2 {
            let (band, index): (u32, u32) = (at / pairs, at % pairs * 2);
            let (factor, term): (f32, f32) = (
                factors.0[band as usize % ROWS],
                terms.0[band as usize % ROWS],
            );
            // SAFETY: a band has an even number of elements.
            unsafe {
                let pair: [f32; 2] =
                    matrix::mul_add_pair(self.words(band, index, 2), [factor; 2], [term; 2]);
                self.set_words(band, index, 2, pair);
            }
        }
        self
    }
}
