//! A slice seen as a matrix, and each lane's bounds-checked part of a block of it.

use super::packed;
use crate::arch::matrix::{self, PIECE, SIDE};
use crate::arch::{self, copy, lanes, memory};
use crate::memory::{AnySpace, GlobalSpace, Slice, Space};
use bytemuck::Pod;
use core::hint::cold_path;

/// A [`Slice`] of global memory or LDS, seen as a matrix.
///
/// It has as many rows as the slice holds. An element past the last column or past the end of the
/// slice loads as zero and is not stored, so the edges of a matrix need no code of their own.
///
/// ```no_run
/// use wavekit::matrix::{Matrix, Right};
/// use wavekit::prelude::*;
///
/// /// Rows 16 to 31 and columns 48 to 63 of a padded tile, transposed.
/// fn block(tile: Lds<f16>) -> Right<f16> {
///     Right::load(Matrix::with_stride(tile, 64, 72).at(16, 48).transposed())
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Matrix<T, S> {
    /// From the first element on. A *line* is a row as it lies in memory.
    pub(super) data: Slice<T, S>,
    /// The elements in a line.
    pub(super) width: usize,
    /// Below 2³², so that no offset in a block overflows.
    pub(super) stride: usize,
    /// Whether a line is a column. It is a constant after inlining.
    pub(super) transposed: bool,
}

/// The consecutive elements of one row that a lane loads or stores.
#[derive(Clone, Copy)]
pub(super) struct Run {
    /// The rows and the columns of a block that holds the runs of all lanes.
    pub block: (u32, u32),
    pub row: u32,
    pub first: u32,
    /// Whether each 16 lanes have the same `first`, a multiple of the run's length, and 16 rows in
    /// order that start at a multiple of 16.
    pub in_order: bool,
}

impl<T: Pod, S: AnySpace> Matrix<T, S> {
    /// The matrix whose rows of `columns` elements follow one another in `data`. It traps if
    /// `columns` is 2³² or more.
    #[inline(always)]
    pub fn new(data: Slice<T, S>, columns: usize) -> Self {
        Self::with_stride(data, columns, columns)
    }

    /// The matrix whose rows of `columns` elements start `stride` elements apart. With a stride of
    /// 0, every row is the first. It traps if `stride` is 2³² or more.
    #[doc(alias = "ldm")]
    #[inline(always)]
    pub fn with_stride(data: Slice<T, S>, columns: usize, stride: usize) -> Self {
        arch::check::stride_out_of_range(stride <= u32::MAX as usize, stride);
        Self {
            data,
            width: columns,
            stride,
            transposed: false,
        }
    }

    /// The part from `row` down and from `column` to the right. It may be empty.
    #[inline(always)]
    pub fn at(self, row: usize, column: usize) -> Self {
        let (line, place): (usize, usize) = self.in_memory(row, column);
        let start: usize = line.saturating_mul(self.stride).saturating_add(place);
        Self {
            data: self.data.slice(start.min(self.data.len())..),
            width: self.width.saturating_sub(place),
            ..self
        }
    }

    /// The same memory with rows and columns exchanged. It moves nothing.
    #[doc(alias = "col_major")]
    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self {
            transposed: !self.transposed,
            ..self
        }
    }

    /// A row and a column as a line and a place in it.
    #[inline(always)]
    pub(super) fn in_memory<I>(self, row: I, column: I) -> (I, I) {
        if self.transposed {
            (column, row)
        } else {
            (row, column)
        }
    }

    #[inline(always)]
    pub(super) fn offset(self, line: u32, place: u32) -> usize {
        line as usize * self.stride + place as usize
    }

    /// Whether the whole block exists. All lanes agree on it.
    #[inline(always)]
    pub(super) fn holds(self, (rows, columns): (u32, u32)) -> bool {
        let (lines, places): (u32, u32) = self.in_memory(rows, columns);
        (places as usize <= self.width) & (self.offset(lines - 1, places) <= self.data.len())
    }

    /// The data, cut off where a line ends.
    #[inline(always)]
    fn up_to_end_of(self, line: u32) -> Slice<T, S> {
        self.data
            .chunk(0, self.offset(line, 0).saturating_add(self.width))
    }

    /// The data, or none of it if lines are too short to have `place`.
    #[inline(always)]
    fn if_lines_have(self, place: u32) -> Slice<T, S> {
        self.data.chunk(
            0,
            if (place as usize) < self.width {
                usize::MAX
            } else {
                0
            },
        )
    }

    /// The caller's run, with zeros for the elements that do not exist.
    ///
    /// # Safety
    /// The run lies in its block, and `in_order` is true to its word.
    #[inline(always)]
    pub(super) unsafe fn load<const N: usize>(self, run: Run) -> [T; N] {
        if !self.holds(run.block) {
            cold_path();
            return self.load_at_edge(run);
        }
        // SAFETY: the caller's, and just checked.
        unsafe { self.load_inside(run) }
    }

    /// As [`load`](Self::load), with a check in each lane.
    #[inline(always)]
    pub(super) fn load_at_edge<const N: usize>(self, run: Run) -> [T; N] {
        let Run { row, first, .. } = run;
        if !self.transposed {
            return self
                .up_to_end_of(row)
                .load_items_or(self.offset(row, first), T::zeroed());
        }
        let (data, start) = (self.if_lines_have(row), self.offset(first, row));
        packed(inlined!(|item: u32| data
            .get(start + self.offset(item, 0))
            .unwrap_or(T::zeroed())))
    }

    /// # Safety
    /// As for [`load`](Self::load), and the matrix [`holds`](Self::holds) the block.
    #[inline(always)]
    pub(super) unsafe fn load_inside<const N: usize>(self, run: Run) -> [T; N] {
        let Run { row, first, .. } = run;
        // SAFETY: the block exists, and the caller keeps the run inside it. So is the piece of a
        // transposing read, which lies among the runs of the caller's 16 lanes.
        unsafe {
            if !self.transposed {
                self.data.load_items_unchecked(self.offset(row, first))
            } else if run.in_order && self.can_transpose(N) {
                let (down, across) = matrix::transposing_piece(lanes::lane(), size_of::<T>());
                let piece: usize = self.offset(first + down, across);
                let own: u32 = matrix::require_full_wave(copy::lds_address(
                    self.data.as_ptr().add(piece).cast(),
                ));
                let from: *const T = matrix::lds_pointer(own).cast();
                bytemuck::cast(matrix::transposing_read(
                    from.add((row / SIDE * SIDE) as usize),
                ))
            } else {
                packed(inlined!(|item: u32| self
                    .data
                    .load_items_unchecked::<1>(self.offset(first + item, row))[0]))
            }
        }
    }

    /// Whether a transposing read can load runs of `count` elements across the lines.
    #[inline(always)]
    fn can_transpose(self, count: usize) -> bool {
        S::NUMBER == memory::LDS
            && matrix::transposes::<T>(count)
            && (copy::lds_address(self.data.as_ptr().cast()) as usize
                | (self.stride * size_of::<T>()))
            .is_multiple_of(PIECE)
    }

    /// The same elements, for loads that need not know whether they can be written.
    ///
    /// # Safety
    /// Nothing is stored through the result.
    #[inline(always)]
    pub(super) unsafe fn in_global(self) -> Matrix<T, GlobalSpace> {
        const {
            assert!(
                S::NUMBER == memory::GLOBAL,
                "a stream's matrix must lie in global memory, and this one is in LDS"
            );
        }
        Matrix {
            // SAFETY: the same elements, in global memory, and the caller stores none.
            data: unsafe { Slice::from_raw_parts(self.data.as_ptr(), self.data.len()) },
            width: self.width,
            stride: self.stride,
            transposed: self.transposed,
        }
    }
}

impl<T: Pod, S: Space> Matrix<T, S> {
    /// Stores those elements of the caller's run that exist.
    ///
    /// # Safety
    /// The run lies in its block.
    #[inline(always)]
    pub(super) unsafe fn store<const N: usize>(self, run: Run, items: [T; N]) {
        let Run { row, first, .. } = run;
        // SAFETY: an access is unchecked only if the block exists, which the run is inside.
        unsafe {
            match (self.holds(run.block), self.transposed) {
                (true, false) => self
                    .data
                    .store_items_unchecked(self.offset(row, first), items),
                (false, false) => self
                    .up_to_end_of(row)
                    .store_items_within(self.offset(row, first), items),
                (true, true) => {
                    for item in 0..N {
                        let offset: usize = self.offset(first + item as u32, row);
                        self.data.store_items_unchecked(offset, [items[item]]);
                    }
                }
                (false, true) => {
                    let (data, start) = (self.if_lines_have(row), self.offset(first, row));
                    for item in 0..N {
                        data.store_items_within(start + item * self.stride, [items[item]]);
                    }
                }
            }
        }
    }
}
