//! Bounds-checked slices of shared memory.

use super::{AnySpace, NonTemporal, Space};
use crate::arch::{self, memory};
use bytemuck::Pod;
use core::hint::select_unpredictable;
use core::marker::PhantomData;
use core::ops::{Bound, RangeBounds};

/// Elements in memory that threads share: [`Global<T>`](super::Global),
/// [`ReadOnly<T>`](super::ReadOnly) or [`Lds<T>`](super::Lds).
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
impl<T: Pod, S: AnySpace> Slice<T, S> {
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
        arch::check::range_out_of_bounds(from <= to && to <= self.len, self.len, from, to);
        // SAFETY: the range is inside the slice.
        unsafe { Self::from_raw_parts(self.start.add(from), to - from) }
    }

    /// Piece `index` of the slice cut into pieces of `len` elements: a row of a matrix, or a
    /// workgroup's share.
    ///
    /// The last piece may be shorter, and those after it are empty.
    ///
    /// With a constant `len`, in a loop over `0..self.len() / len`, the pieces need no checks.
    #[inline(always)]
    pub fn chunk(self, index: usize, len: usize) -> Self {
        if arch::is_constant(len as u32) && len != 0 && index < self.len / len {
            // SAFETY: `index + 1` whole pieces fit.
            return unsafe { Self::from_raw_parts(self.start.add(index * len), len) };
        }
        let from: usize = index.saturating_mul(len).min(self.len);
        // SAFETY: both ends were clamped to the slice.
        unsafe { Self::from_raw_parts(self.start.add(from), len.min(self.len - from)) }
    }

    /// Cuts off the last [`chunk`](Self::chunk) of `len` elements that is not empty. Returns the
    /// whole pieces before it, and that piece. It traps if `len` is 0.
    ///
    /// A kernel can so stream over whole chunks with no checks, and keep the last in registers.
    ///
    /// ```no_run
    /// # fn example(ten: wavekit::Global<f32>) {
    /// let (body, tail) = ten.split_tail(4);
    /// assert!(body.len() == 8 && tail.len() == 2);
    /// let (body, tail) = ten.split_tail(10);
    /// assert!(body.is_empty() && tail.len() == 10);
    /// # }
    /// ```
    #[inline(always)]
    pub fn split_tail(self, len: usize) -> (Self, Self) {
        arch::check::length_is_zero(len != 0);
        // With no branch here, LLVM splits slices of one length only once.
        let last: usize = self.len.wrapping_sub(1);
        let body: usize = select_unpredictable(self.is_empty(), 0, last / len * len);
        let tail: usize = select_unpredictable(self.is_empty(), 0, last % len + 1);
        // SAFETY: the two lengths add up to the slice's.
        unsafe {
            (
                Self::from_raw_parts(self.start, body),
                Self::from_raw_parts(self.start.add(body), tail),
            )
        }
    }

    /// The same bytes as elements of type `U`, as many as fit. It traps if the slice does not start
    /// at a multiple of `U`'s alignment.
    #[inline(always)]
    pub fn cast<U: Pod>(self) -> Slice<U, S> {
        const { assert!(size_of::<U>() > 0, "cannot cast to a type of size zero") };
        let start: *mut U = self.start.cast();
        arch::check::slice_is_misaligned(
            align_of::<U>() <= align_of::<T>() || start.is_aligned(),
            start.addr(),
            align_of::<U>(),
        );
        // SAFETY: the same bytes, aligned, and any bits are both a `T` and a `U`.
        unsafe { Slice::from_raw_parts(start, self.len * size_of::<T>() / size_of::<U>()) }
    }

    /// The same elements of global memory, with a hint on each load and store that the caches need
    /// not keep them. It suits data that is touched once, and changes no result or ordering.
    ///
    /// ```no_run
    /// # fn example(x: wavekit::ReadOnly<f32>, y: wavekit::Global<f32>, at: usize) {
    /// y.non_temporal().store_items::<4>(at, x.non_temporal().load_items(at));
    /// # }
    /// ```
    #[doc(
        alias = "__builtin_nontemporal_load",
        alias = "__ldcs",
        alias = "__stcs"
    )]
    #[inline(always)]
    pub fn non_temporal(self) -> Slice<T, NonTemporal<S>>
    where
        NonTemporal<S>: AnySpace,
    {
        // SAFETY: the same elements, in the same memory.
        unsafe { Slice::from_raw_parts(self.start, self.len) }
    }

    /// Traps unless the `count` elements at `index` exist.
    #[inline(always)]
    fn check(self, index: usize, count: usize) {
        let last: usize = index.wrapping_add(count.saturating_sub(1));
        arch::check::index_out_of_bounds(self.holds(index, count), self.len, last);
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

/// Loads.
impl<T: Pod, S: AnySpace> Slice<T, S> {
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

    /// The `N` elements that start at `index`. It traps unless all exist.
    #[inline(always)]
    pub fn load_items<const N: usize>(self, index: usize) -> [T; N] {
        self.check(index, N);
        // SAFETY: just checked.
        unsafe { self.load_items_unchecked(index) }
    }

    /// The `N` elements that start at `index`, with `fill` in place of those past the end.
    #[inline(always)]
    pub fn load_items_or<const N: usize>(self, index: usize, fill: T) -> [T; N] {
        let at_the_end = inlined!(|| if N > 1 && index < self.len {
            let rest: Self = self.slice(index..);
            // SAFETY: `rest` has an element, and fewer than `N`.
            unsafe { rest.load_ragged(0, rest.len as u32, fill) }
        } else {
            [fill; N]
        });
        // SAFETY: it runs only if the elements exist.
        let inside = inlined!(|| unsafe { self.load_items_unchecked(index) });
        memory::load_or_else(self.holds(index, N), inside, at_the_end)
    }

    /// The slice from `index` on, reached by an offset of 32 bits, which a load or a store adds to
    /// a scalar base at no cost.
    ///
    /// # Safety
    /// `index` is at most the length, and the elements before it take less than 4 GiB.
    #[inline(always)]
    pub(crate) unsafe fn near(self, index: u32) -> Self {
        let offset: u32 = index.wrapping_mul(size_of::<T>() as u32);
        // SAFETY: the caller's.
        unsafe {
            Self::from_raw_parts(
                self.start.byte_add(offset as usize),
                self.len - index as usize,
            )
        }
    }

    /// The elements `from..to`, followed by `fill`.
    ///
    /// # Safety
    /// `from..to` is inside the slice, within its first 4 GiB, not empty, and shorter than `N`.
    #[inline(always)]
    pub(crate) unsafe fn load_ragged<const N: usize>(self, from: u32, to: u32, fill: T) -> [T; N] {
        let last: u32 = to - from - 1;
        let mut items: [T; N] = [fill; N];
        // Every item loads, from a clamped index, so that the loads need no branch each and are all
        // in flight together.
        for item in 0..N - 1 {
            let index: u32 = (from + item as u32).min(to - 1);
            // SAFETY: the index is below `to`.
            let [loaded] = unsafe { self.near(index).load_items_unchecked(0) };
            items[item] = if item as u32 <= last { loaded } else { fill };
        }
        // No choice above has used the first.
        if const { size_of::<T>() >= 4 } {
            items[0] = memory::landed(items[0]);
        }
        items
    }

    /// As [`load_items`](Self::load_items), with no check.
    ///
    /// # Safety
    /// `index + N` is at most the length.
    #[inline(always)]
    pub unsafe fn load_items_unchecked<const N: usize>(self, index: usize) -> [T; N] {
        // SAFETY: the caller keeps the elements inside the slice, which is aligned and in `S`.
        unsafe { memory::load(S::ACCESS, self.start.add(index).cast(), align_of::<T>()) }
    }
}

/// Stores.
impl<T: Pod, S: Space> Slice<T, S> {
    /// Replaces the element at `index`. It traps if there is none.
    #[inline(always)]
    pub fn store(self, index: usize, value: T) {
        self.store_items(index, [value]);
    }

    /// Replaces the `N` elements that start at `index`. It traps unless all exist.
    #[inline(always)]
    pub fn store_items<const N: usize>(self, index: usize, items: [T; N]) {
        self.check(index, N);
        // SAFETY: just checked.
        unsafe { self.store_items_unchecked(index, items) }
    }

    /// Stores those of `items` that fall inside the slice, starting at `index`.
    #[inline(always)]
    pub fn store_items_within<const N: usize>(self, index: usize, items: [T; N]) {
        if self.holds(index, N) {
            self.store_items(index, items);
        } else if N > 1 && index < self.len {
            let rest: Self = self.slice(index..);
            // SAFETY: `rest` has an element, and fewer than `N`.
            unsafe { rest.store_ragged(0, rest.len as u32, items) };
        }
    }

    /// Replaces the elements `from..to` with the first of `items`.
    ///
    /// # Safety
    /// As for [`load_ragged`](Self::load_ragged).
    #[inline(always)]
    pub(crate) unsafe fn store_ragged<const N: usize>(self, from: u32, to: u32, items: [T; N]) {
        let last: u32 = to - from - 1;
        for item in 0..N - 1 {
            if item as u32 <= last {
                // SAFETY: the index is below `to`.
                unsafe { self.near(from).store_items_unchecked(item, [items[item]]) };
            }
        }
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
                S::ACCESS,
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
        let split = |part: Global<u32>, len| <[_; 2]>::from(part.split_tail(len)).map(span);
        assert_eq!(split(all, 4), [(0, 8), (8, 2)]);
        assert_eq!(split(all, 5), [(0, 5), (5, 5)]);
        assert_eq!(split(all, usize::MAX), [(0, 0), (0, 10)]);
        assert_eq!(split(all.slice(3..3), 4), [(3, 0), (3, 0)]);
        assert_eq!(all.cast::<[u16; 6]>().len(), 3);
        assert!(
            all.holds(6, 4) && !all.holds(7, 4) && !all.holds(usize::MAX, 2) && !all.holds(0, 11)
        );
        assert!(std::panic::catch_unwind(|| all.slice(4..11)).is_err());
    }
}
