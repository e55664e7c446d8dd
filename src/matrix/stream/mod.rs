//! The tiles of a matrix in global memory, on their way through LDS.
//!
//! Registers hold the next tile, so LDS holds only one, at addresses that never change. No chip's direct
//! copies are wider than that, and gfx950's take more instructions.

mod copy;
mod cursor;
mod multiply;
mod pipeline;

pub use multiply::Schedule;
pub use pipeline::TileStreams;

use super::entry::Entry;
use super::swizzle::Swizzle;
use super::tile::layout::BLOCK;
use super::{LdsTile, Matrix, lds};
use crate::arch;
use crate::memory::{AnySpace, GlobalSpace, Lds, ReadOnly};

/// The tiles of a [`Matrix`] in global memory, each of `ROWS` by `COLUMNS` blocks of 16 x 16 elements,
/// and the LDS through which [`Workgroup::for_each_tile`](crate::Workgroup::for_each_tile) or
/// [`Workgroup::multiply`](crate::Workgroup::multiply) brings them.
///
/// The first tile is the matrix's top left corner. What the matrix lacks of a tile is zeros. The
/// matrix may be transposed: the stream turns its elements on the way, where that is needed.
///
/// Any size is right. Tiles move 16 bytes at a time with no check of their own, unless
///
/// - the slice's start, its end or the stride is not a multiple of 4 bytes, or
/// - the matrix's last column ends inside the tile, and inside 16 bytes.
///
/// Such a tile is copied element by element, while nothing else runs.
#[derive(Clone, Copy, Debug)]
pub struct TileStream<T, const ROWS: usize, const COLUMNS: usize> {
    from: Matrix<T, GlobalSpace>,
    lds: *mut u8,
    /// These two are constants after inlining, as is whether there are `pages`.
    is_right: bool,
    goes_down: bool,
    /// No tile from this one on is read.
    limit: usize,
    pages: Option<Pages>,
}

#[derive(Clone, Copy, Debug)]
struct Pages {
    table: ReadOnly<u32>,
    /// In a page.
    tiles: u32,
    /// From one page to the next, in elements.
    stride: usize,
    /// In all pages.
    lines: usize,
}

impl<T: Entry, const ROWS: usize, const COLUMNS: usize> TileStream<T, ROWS, COLUMNS> {
    /// The elements of LDS that it needs.
    pub const LDS_LEN: usize = LdsTile::<T, ROWS, COLUMNS>::LEN;

    /// Left operands, which go across the matrix.
    ///
    /// It traps unless `lds` has [`LDS_LEN`](Self::LDS_LEN) elements, and starts at a multiple of
    /// 16 bytes, as every `#[lds]` array does.
    #[inline(always)]
    pub fn left(from: Matrix<T, impl AnySpace>, lds: Lds<T>) -> Self {
        const { assert!(ROWS > 0 && COLUMNS > 0, "a tile cannot be empty") };
        Self {
            // SAFETY: a stream only loads.
            from: unsafe { from.in_global() },
            lds: lds::checked(lds, Self::LDS_LEN),
            is_right: false,
            goes_down: false,
            limit: usize::MAX,
            pages: None,
        }
    }

    /// Right operands, which go down the matrix. `lds` is as for [`left`](Self::left).
    #[inline(always)]
    pub fn right(from: Matrix<T, impl AnySpace>, lds: Lds<T>) -> Self {
        Self {
            is_right: true,
            ..Self::left(from, lds).down()
        }
    }

    /// Puts each tile below the one before.
    #[inline(always)]
    pub fn down(self) -> Self {
        Self {
            goes_down: true,
            ..self
        }
    }

    /// Puts each tile to the right of the one before.
    #[inline(always)]
    pub fn across(self) -> Self {
        Self {
            goes_down: false,
            ..self
        }
    }

    /// Ends the stream after at most `tiles` tiles.
    #[inline(always)]
    pub fn take(self, tiles: usize) -> Self {
        Self {
            limit: self.limit.min(tiles),
            ..self
        }
    }

    /// Goes through `rows` rows that lie in pages of `page_rows` each. Rows are meant as they lie in
    /// memory, so they are the columns of a transposed matrix. This decides the direction.
    ///
    /// Page `i` starts `table[i] * page_stride` elements into the matrix. What the last page has
    /// after the last row arrives as zeros.
    ///
    /// It traps unless a page is a whole number of tiles, its rows do not overlap, and the table has
    /// enough entries. The pipeline traps on a page that is not all inside the matrix.
    #[inline(always)]
    pub fn paged(
        self,
        table: ReadOnly<u32>,
        page_rows: usize,
        page_stride: usize,
        rows: usize,
    ) -> Self {
        let lines: usize = self.in_memory().0 as usize;
        let is_whole: bool =
            page_rows.is_multiple_of(lines) & (page_rows.wrapping_sub(1) < 1 << 24);
        let is_apart: bool = self.from.stride >= self.from.width.max(1);
        arch::check::pages_do_not_suit_the_tiles(is_whole & is_apart, page_rows);
        arch::check::stride_out_of_range(page_stride <= u32::MAX as usize, page_stride);
        let count: usize = rows.div_ceil(page_rows);
        arch::check::page_table_is_too_short(count <= table.len(), table.len(), count);
        let tiles: u32 = (page_rows / lines) as u32;
        Self {
            pages: Some(Pages {
                table,
                tiles,
                stride: page_stride,
                lines: rows,
            }),
            ..self
        }
    }

    /// A tile's lines in global memory, and their length.
    #[inline(always)]
    fn in_memory(self) -> (u32, u32) {
        self.from
            .in_memory(ROWS as u32 * BLOCK, COLUMNS as u32 * BLOCK)
    }

    /// Whether each tile has the lines after those of the one before.
    #[inline(always)]
    fn follows_lines(self) -> bool {
        self.pages.is_some() || self.goes_down != self.from.transposed
    }

    /// Whether the lines in LDS run across those in global memory. They should run along the depth,
    /// unless reads can transpose.
    #[inline(always)]
    fn turns(self) -> bool {
        self.is_right != self.from.transposed && !lds::transposes::<T>()
    }

    #[inline(always)]
    fn swizzle(self) -> Swizzle {
        let (lines, len): (u32, u32) = self.in_memory();
        if self.turns() {
            lds::swizzle::<T>(len, lines)
        } else {
            lds::swizzle::<T>(lines, len)
        }
    }

    #[inline(always)]
    fn tile(self) -> LdsTile<T, ROWS, COLUMNS> {
        // SAFETY: the constructor checked the LDS.
        unsafe { LdsTile::from_raw_parts(self.lds, self.from.transposed != self.turns()) }
    }
}
