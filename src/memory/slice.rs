//! Bounds-checked slices of shared memory.

use super::Space;
use crate::arch::memory;
use bytemuck::Pod;
use core::marker::PhantomData;
use core::ops::{Bound, RangeBounds};

/// Elements in memory that threads share: [`Global<T>`](super::Global) or [`Lds<T>`](super::Lds).
///
/// It behaves like `&[Cell<T>]`: it is `Copy`, any copy can store, and it hands out no reference.
/// A load that races with a store, or that reads what nobody wrote, gives some value of `T`. That is
/// a wrong answer but never undefined behaviour, so a bounds check on the value still holds.
///
/// The methods on items move `N` consecutive elements with the widest instructions, 16 bytes each.
///
/// ```no_run
/// use wavekit::prelude::*;
///
/// fn double(x: Global<f32>, y: Global<f32>, thread: usize) {
///     let items: [f32; 4] = x.load_items_or(4 * thread, 0.0);
///     y.store_items_within(4 * thread, items.map(|item| 2.0 * item));
/// }
/// ```
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Slice<T, S> {
    start: *mut T,
    len: usize,
    space: PhantomData<S>,
}

/// Parts and views.
impl<T: Pod, S: Space> Slice<T, S> {
    /// The `len` elements at `start`, a generic (flat) pointer.
    ///
    /// # Safety
    /// They lie in the space `S`, aligned for `T`, for as long as the slice is used, and no Rust
    /// reference points at them. They are writable if anything is stored.
    #[inline(always)]
    pub const unsafe fn from_raw_parts(start: *mut T, len: usize) -> Self {
        Self {
            start,
            len,
            space: PhantomData,
        }
    }

    /// A generic (flat) pointer to the first element.
    #[inline(always)]
    pub const fn as_ptr(self) -> *mut T {
        self.start
    }

    /// The number of elements.
    #[inline(always)]
    pub const fn len(self) -> usize {
        self.len
    }

    /// Whether there is no element.
    #[inline(always)]
    pub const fn is_empty(self) -> bool {
        self.len == 0
    }

    /// The elements in `range`. It traps if the range is not inside the slice.
    #[inline(always)]
    pub fn slice(self, range: impl RangeBounds<usize>) -> Self {
        let from: usize = match range.start_bound() {
            Bound::Included(&from) => from,
            Bound::Excluded(&before) => before.strict_add(1),
            Bound::Unbounded => 0,
        };
        let to: usize = match range.end_bound() {
            Bound::Included(&last) => last.strict_add(1),
            Bound::Excluded(&to) => to,
            Bound::Unbounded => self.len,
        };
        crate::arch::require(from <= to && to <= self.len);
        // SAFETY: the range is inside the slice.
        unsafe { Self::from_raw_parts(self.start.add(from), to - from) }
    }

    /// Piece `index` of the slice cut into pieces of `len` elements: a row of a matrix, or a tile.
    /// The last piece may be shorter, and those after it are empty.
    #[inline(always)]
    pub fn chunk(self, index: usize, len: usize) -> Self {
        let from: usize = index.saturating_mul(len).min(self.len);
        // SAFETY: both ends were clamped to the slice.
        unsafe { Self::from_raw_parts(self.start.add(from), len.min(self.len - from)) }
    }

    /// The same bytes as elements of type `U`, as many as fit. It traps if the slice does not start
    /// at a multiple of `U`'s alignment.
    #[inline(always)]
    pub fn cast<U: Pod>(self) -> Slice<U, S> {
        const { assert!(size_of::<U>() > 0, "cannot cast to a type of size zero") };
        let start: *mut U = self.start.cast();
        crate::arch::require(align_of::<U>() <= align_of::<T>() || start.is_aligned());
        // SAFETY: the same bytes, aligned, and any bits are both a `T` and a `U`.
        unsafe { Slice::from_raw_parts(start, self.len * size_of::<T>() / size_of::<U>()) }
    }

    /// Whether the `count` elements at `index` exist.
    #[inline(always)]
    fn holds(self, index: usize, count: usize) -> bool {
        // One comparison for each lane; the rest is the same in all lanes.
        if count == 0 {
            index <= self.len
        } else {
            index < self.len.saturating_sub(count - 1)
        }
    }
}

/// Loads and stores.
impl<T: Pod, S: Space> Slice<T, S> {
    /// The element at `index`, if there is one.
    #[inline(always)]
    pub fn get(self, index: usize) -> Option<T> {
        if index < self.len {
            Some(self.load(index))
        } else {
            None
        }
    }

    /// The element at `index`. It traps if there is none.
    #[inline(always)]
    pub fn load(self, index: usize) -> T {
        self.load_items::<1>(index)[0]
    }

    /// Replaces the element at `index`. It traps if there is none.
    #[inline(always)]
    pub fn store(self, index: usize, value: T) {
        self.store_items(index, [value]);
    }

    /// The `N` elements that start at `index`. It traps unless all exist.
    #[inline(always)]
    pub fn load_items<const N: usize>(self, index: usize) -> [T; N] {
        crate::arch::require(self.holds(index, N));
        // SAFETY: just checked.
        unsafe { self.load_items_unchecked(index) }
    }

    /// Replaces the `N` elements that start at `index`. It traps unless all exist.
    #[inline(always)]
    pub fn store_items<const N: usize>(self, index: usize, items: [T; N]) {
        crate::arch::require(self.holds(index, N));
        // SAFETY: just checked.
        unsafe { self.store_items_unchecked(index, items) }
    }

    /// The `N` elements that start at `index`, with `fill` in place of those past the end.
    #[inline(always)]
    pub fn load_items_or<const N: usize>(self, index: usize, fill: T) -> [T; N] {
        if self.holds(index, N) {
            return self.load_items(index);
        }
        let mut items: [T; N] = [fill; N];
        if N > 1 && index < self.len {
            let rest: Self = self.slice(index..);
            let last: u32 = (rest.len - 1) as u32;
            // Every item loads, from a clamped index, so that the loads need no branch each and are
            // all in flight together.
            for (offset, item) in (0..).zip(&mut items[..N - 1]) {
                // SAFETY: `last` is the index of an element of `rest`.
                let [loaded] = unsafe { rest.load_items_unchecked(last.min(offset) as usize) };
                *item = if offset <= last { loaded } else { fill };
            }
        }
        items
    }

    /// Stores those of `items` that fall inside the slice, starting at `index`.
    #[inline(always)]
    pub fn store_items_within<const N: usize>(self, index: usize, items: [T; N]) {
        if self.holds(index, N) {
            self.store_items(index, items);
        } else if N > 1 && index < self.len {
            let rest: Self = self.slice(index..);
            for (offset, &item) in (0..).zip(&items[..N - 1]) {
                if offset < rest.len as u32 {
                    // SAFETY: the offset is below the length, whose low bits are no greater.
                    unsafe { rest.store_items_unchecked(offset as usize, [item]) };
                }
            }
        }
    }

    /// As [`load_items`](Self::load_items), with no check.
    ///
    /// # Safety
    /// `index + N` is at most the length.
    #[inline(always)]
    pub unsafe fn load_items_unchecked<const N: usize>(self, index: usize) -> [T; N] {
        // SAFETY: the caller keeps the elements inside the slice, which is aligned and in `S`.
        unsafe { memory::load(S::NUMBER, self.start.add(index).cast(), align_of::<T>()) }
    }

    /// As [`store_items`](Self::store_items), with no check.
    ///
    /// # Safety
    /// `index + N` is at most the length.
    #[inline(always)]
    pub unsafe fn store_items_unchecked<const N: usize>(self, index: usize, items: [T; N]) {
        // SAFETY: as for loading, and no reference points into a slice.
        unsafe {
            memory::store(
                S::NUMBER,
                self.start.add(index).cast(),
                align_of::<T>(),
                items,
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Global;

    #[test]
    fn views_stay_inside_the_slice() {
        let mut data = [0_u32; 10];
        // SAFETY: the test does only arithmetic on the pointer.
        let all = unsafe { Global::from_raw_parts(data.as_mut_ptr(), 10) };
        let span =
            |part: Global<u32>| ((part.as_ptr().addr() - all.as_ptr().addr()) / 4, part.len());
        let chunks = [0, 2, 3, usize::MAX / 2 + 1].map(|index| span(all.chunk(index, 4)));
        assert_eq!(chunks, [(0, 4), (8, 2), (10, 0), (10, 0)]);
        assert_eq!(
            [span(all.slice(3..)), span(all.slice(..=9))],
            [(3, 7), (0, 10)]
        );
        assert_eq!(all.cast::<[u16; 6]>().len(), 3);
        assert!(
            all.holds(6, 4) && !all.holds(7, 4) && !all.holds(usize::MAX, 2) && !all.holds(0, 11)
        );
        assert!(std::panic::catch_unwind(|| all.slice(4..11)).is_err());
    }
}
