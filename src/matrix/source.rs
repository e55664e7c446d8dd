//! What tiles and right operands are read from.

use super::Matrix;
use super::entry::Entry;
use super::view::Run;
use crate::arch::matrix::resized;
use crate::memory::AnySpace;
use core::marker::PhantomData;
pub(super) use sealed::{At, Piece, Split};

/// Something that has `ROWS` by `COLUMNS` blocks of 16 x 16 elements, for [`Tile::load`](super::Tile::load)
/// or as the right operand of [`Tile::add_product`](super::Tile::add_product). It cannot be
/// implemented elsewhere.
///
/// | Source | The elements |
/// | --- | --- |
/// | [`LdsTile`](super::LdsTile) | Its own. This is the fastest |
/// | [`Matrix`] | Its top left corner, with zeros for those that it lacks |
/// | [`from_fn`] | What a closure gives |
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a source of {ROWS} by {COLUMNS} blocks of `{T}`",
    note = "a source is a Matrix, a closure in `matrix::from_fn`, or an LdsTile of that size; `LdsTile::at` gives a part of one"
)]
pub trait TileSource<T, const ROWS: usize, const COLUMNS: usize>: sealed::Source<T> {}

pub(super) mod sealed {
    /// Up to 16 bytes of elements, and then zeros.
    pub type Piece = [u32; 4];

    /// A number, of which one part differs among lanes and the other is a constant.
    #[derive(Clone, Copy)]
    pub struct Split {
        pub lane: u32,
        pub fixed: u32,
    }

    impl Split {
        #[inline(always)]
        pub fn sum(self) -> u32 {
            self.lane + self.fixed
        }
    }

    /// Where a lane's piece starts. It runs along a row.
    #[derive(Clone, Copy)]
    pub struct At {
        pub row: Split,
        /// A multiple of the piece's length, and the same in each 16 lanes.
        pub column: Split,
        /// The `row.lane` of lane `4 * (l % 4)` among the caller's 16. It and the next three lanes
        /// have neighbouring rows, on a chip with transposing reads.
        pub quad: u32,
        /// The rows and the columns of all pieces together.
        pub extent: (u32, u32),
    }

    pub trait Source<T>: Copy {
        /// The right operand, with a column in each row.
        fn as_right(self) -> Self;

        /// Whether all elements of that many rows and columns exist.
        #[inline(always)]
        fn is_whole(self, _extent: (u32, u32)) -> bool {
            true
        }

        /// # Safety
        /// The piece lies in its extent, which is that of the public trait. `is_whole` is what that
        /// method gives.
        unsafe fn piece<const N: usize>(self, at: At, is_whole: bool) -> Piece;
    }
}

/// `$call`, with `$name` as the constant `$count`: 2, 4, 8 or 16.
macro_rules! with_count {
    ($count:expr, |$name:ident| $call:expr) => {
        with_count!($count, $name, $call, 2 4 8)
    };
    ($count:expr, $name:ident, $call:expr, $($case:literal)*) => {
        $(if const { $count == $case } {
            const $name: usize = $case;
            $call
        } else)* {
            const $name: usize = 16;
            $call
        }
    };
}
pub(super) use with_count;

impl<T: Entry, S: AnySpace, const R: usize, const C: usize> TileSource<T, R, C> for Matrix<T, S> {}
impl<T: Entry, S: AnySpace> sealed::Source<T> for Matrix<T, S> {
    #[inline(always)]
    fn as_right(self) -> Self {
        self.transposed()
    }

    #[inline(always)]
    fn is_whole(self, extent: (u32, u32)) -> bool {
        self.holds(extent)
    }

    #[inline(always)]
    unsafe fn piece<const N: usize>(self, at: At, is_whole: bool) -> Piece {
        let run: Run = Run {
            block: at.extent,
            row: at.row.sum(),
            first: at.column.sum(),
            in_order: false,
        };
        resized(if is_whole {
            // SAFETY: the caller's.
            unsafe { self.load_inside::<N>(run) }
        } else {
            self.load_at_edge::<N>(run)
        })
    }
}

/// An operand that a closure works out, such as one that is dequantised in registers.
///
/// `f(line, depth)` gives `N` elements that follow each other along the product's depth, from a
/// multiple of `N` on. `line` is their row in a left operand or a [`Tile`](super::Tile), and their
/// column in a right one. `N` is 1, 2, 4, 8 or 16, and up to 16 bytes are fastest.
///
/// Each lane calls `f` for what it needs, and several may ask for the same.
///
/// ```no_run
/// use wavekit::matrix::{self, Tile};
/// use wavekit::{packed, prelude::*};
///
/// /// `x` times 32 x 16 weights of four bits, which lie column by column.
/// fn layer(x: Tile<f16, 1, 2>, weights: Global<u32>, scale: f32) -> Tile<f32, 1, 1> {
///     let weights = matrix::from_fn(move |column, depth| {
///         let fields: [i8; 8] = packed::unpack_i4(weights.load(4 * column + depth / 8));
///         fields.map(|field| f16::narrow(f32::from(field) * scale))
///     });
///     Tile::splat(0.0).add_product(x, weights)
/// }
/// ```
#[inline(always)]
pub fn from_fn<T: Entry, const N: usize, F>(f: F) -> FromFn<T, N, F>
where
    F: Fn(usize, usize) -> [T; N] + Copy,
{
    const {
        assert!(
            N <= 16 && N.is_power_of_two(),
            "the closure gives 1, 2, 4, 8 or 16 elements"
        )
    };
    FromFn(f, PhantomData)
}

/// The source that [`from_fn`] makes.
#[derive(Clone, Copy)]
pub struct FromFn<T, const N: usize, F>(F, PhantomData<T>);

impl<T: Entry, const N: usize, F, const R: usize, const C: usize> TileSource<T, R, C>
    for FromFn<T, N, F>
where
    F: Fn(usize, usize) -> [T; N] + Copy,
{
}

impl<T: Entry, const GIVEN: usize, F> sealed::Source<T> for FromFn<T, GIVEN, F>
where
    F: Fn(usize, usize) -> [T; GIVEN] + Copy,
{
    #[inline(always)]
    fn as_right(self) -> Self {
        self
    }

    #[inline(always)]
    unsafe fn piece<const N: usize>(self, at: At, _is_whole: bool) -> Piece {
        let (line, first): (usize, usize) = (at.row.sum() as usize, at.column.sum() as usize);
        let mut items: [T; N] = [T::zeroed(); N];
        for call in 0..N.div_ceil(GIVEN) {
            let given: [T; GIVEN] = self.0(line, first / GIVEN * GIVEN + call * GIVEN);
            for index in 0..GIVEN {
                // Of more than it needs, a lane keeps its own part.
                let kept: &mut T = &mut items[(call * GIVEN + index) % N];
                let is_own: bool = GIVEN <= N || index / N == first % GIVEN / N;
                *kept = core::hint::select_unpredictable(is_own, given[index], *kept);
            }
        }
        resized(items)
    }
}
