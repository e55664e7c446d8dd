//! The workgroup's verbs on several items, but for the sorts.

use super::storage::{AnyStorage, Room, check_fit};
use super::{Shape, Workgroup};
use crate::combine::Combine;
use crate::group::staging::Staging;
use crate::group::strided::Strided;
use crate::group::{extremes, histogram, segments};
use crate::key::{Order, SortKey};
use crate::memory::{AnySpace, Lds, Slice, Space};
use crate::number::Number;
use crate::op::{Max, Min, Operator, Scan};
use bytemuck::Pod;

/// The best items and their indices, in every thread. Every thread must make the call. Of equal
/// items, the one with the lower index wins.
///
/// | | thread 0 | thread 1 | thread 2 | thread 3 | Result |
/// | --- | --- | --- | --- | --- | --- |
/// | `arg_max(value, index)` | 4, 70 | 9, 50 | 9, 20 | 1, 10 | 9, 20 |
/// | `arg_min_items(items)` | 5, 3 | 9, 1 | 1, 7 | 8, 9 | 1, 3 |
/// | `top_k::<2, _, _>(keys, 8, Descending)` | 5, 3 | 9, 1 | 1, 7 | 8, 9 | \[9, 9\], \[2, 7\] |
///
/// The first four skip NaNs as [`Min`] and [`Max`] do, and take -0.0 and 0.0 to be equal. `top_k` has
/// the order of a [`SortKey`]. Each result takes two reductions, and so two barriers.
impl<S: Shape> Workgroup<S> {
    /// The least value, and the lowest `index` that came with it.
    #[doc(alias = "ArgMin")]
    #[inline(always)]
    pub fn arg_min<T: Number + PartialEq>(&self, value: T, index: u32) -> (T, u32)
    where
        Min: Operator<T>,
    {
        extremes::locate(self, [value], index, Min)
    }

    /// The greatest value, and the lowest `index` that came with it.
    #[doc(alias = "ArgMax")]
    #[inline(always)]
    pub fn arg_max<T: Number + PartialEq>(&self, value: T, index: u32) -> (T, u32)
    where
        Max: Operator<T>,
    {
        extremes::locate(self, [value], index, Max)
    }

    /// The least item, and its first place in the chunk.
    #[inline(always)]
    pub fn arg_min_items<T: Number + PartialEq, const N: usize>(&self, items: [T; N]) -> (T, u32)
    where
        Min: Operator<T>,
    {
        extremes::locate(self, items, self.thread() * N as u32, Min)
    }

    /// The greatest item, and its first place in the chunk.
    #[inline(always)]
    pub fn arg_max_items<T: Number + PartialEq, const N: usize>(&self, items: [T; N]) -> (T, u32)
    where
        Max: Operator<T>,
    {
        extremes::locate(self, items, self.thread() * N as u32, Max)
    }

    /// The first `K` keys that [`sort`](Self::sort) would give, and their places in the chunk. Past
    /// `len`, the place is `u32::MAX`. `K` is at most 64, and beyond about 20 a sort is cheaper.
    #[inline(always)]
    pub fn top_k<const K: usize, T: SortKey, const N: usize>(
        &self,
        keys: [T; N],
        len: usize,
        order: Order,
    ) -> ([T; K], [u32; K]) {
        extremes::top_k(self, keys, len, order)
    }
}

/// Striped chunks, in which thread `t` holds the places `t`, `t + size()` and so on. Neighbouring
/// threads then access neighbouring elements, whatever `N` is. The chunks of all other methods are
/// blocked: a thread's items are consecutive.
///
/// | | thread 0 | thread 1 | thread 2 |
/// | --- | --- | --- | --- |
/// | `load_striped_or(chunk, 0)` of 10 to 14 | 10, 13 | 11, 14 | 12, 0 |
/// | `striped_to_blocked` of those | 10, 11 | 12, 13 | 14, 0 |
/// | `scatter` of those, with ranks 4, 3, 2, 1, 0, 9 and a `len` of 5 | 14, 13 | 12, 11 | 10, any |
///
/// The load and the store involve no other thread, and take one access an item. Every thread must
/// call an exchange, which takes two barriers, and at most a store and a load of LDS for each item.
impl<S: Shape> Workgroup<S> {
    /// The caller's striped items of `chunk`, with `fill` in place of those past its end.
    #[doc(alias = "LoadDirectStriped")]
    #[inline(always)]
    pub fn load_striped_or<T: Pod, const N: usize>(
        &self,
        chunk: Slice<T, impl AnySpace>,
        fill: T,
    ) -> [T; N] {
        Strided::striped(self).load(chunk, Some(fill))
    }

    /// Stores those of the caller's striped items that fall inside `chunk`.
    #[doc(alias = "StoreDirectStriped")]
    #[inline(always)]
    pub fn store_striped<T: Pod, const N: usize>(
        &self,
        chunk: Slice<T, impl Space>,
        items: [T; N],
    ) {
        Strided::striped(self).store(chunk, items);
    }

    /// The striped items of a blocked chunk.
    #[doc(alias = "BlockExchange")]
    #[inline(always)]
    pub fn blocked_to_striped<T: Pod, const N: usize>(
        &self,
        items: [T; N],
        storage: Lds<impl AnyStorage>,
    ) -> [T; N] {
        self.staging(storage).blocked_to_striped(items)
    }

    /// The blocked items of a striped chunk.
    #[inline(always)]
    pub fn striped_to_blocked<T: Pod, const N: usize>(
        &self,
        items: [T; N],
        storage: Lds<impl AnyStorage>,
    ) -> [T; N] {
        self.staging(storage).striped_to_blocked(items)
    }

    /// Moves each item to the place of its rank in a blocked chunk. Each rank below `len` should occur
    /// once. Items with any other are dropped, and the places from `len` on are unspecified.
    #[doc(alias = "ScatterToBlocked")]
    #[inline(always)]
    pub fn scatter<T: Pod, const N: usize>(
        &self,
        items: [T; N],
        ranks: [u32; N],
        len: usize,
        storage: Lds<impl AnyStorage>,
    ) -> [T; N] {
        self.staging(storage).scatter(items, ranks, len, false)
    }

    /// As [`scatter`](Self::scatter), into a striped chunk.
    #[inline(always)]
    pub fn scatter_to_striped<T: Pod, const N: usize>(
        &self,
        items: [T; N],
        ranks: [u32; N],
        len: usize,
        storage: Lds<impl AnyStorage>,
    ) -> [T; N] {
        self.staging(storage).scatter(items, ranks, len, true)
    }

    #[inline(always)]
    fn staging<T: Pod, const N: usize, P: AnyStorage>(
        &self,
        storage: Lds<P>,
    ) -> Staging<&Self, T, N> {
        const { check_fit::<[T; N], P>() };
        Room::new(self, storage).staging()
    }
}

/// Histograms of the first `len` items of a chunk. Every thread must make the call, and can then read all
/// of `counts`. If two threads' items have the bins 0, 2 and 2, 7, four counts become 1, 0, 2, 0.
///
/// An item takes one atomic addition in LDS, and a comparison unless its range is known.
impl<S: Shape> Workgroup<S> {
    /// Sets `counts[b]` to the number of items whose `bin` is `b`. Bins past its end are not counted.
    /// It takes three barriers.
    #[doc(alias = "BlockHistogram")]
    #[inline(always)]
    pub fn histogram<T: Copy, const N: usize>(
        &self,
        items: [T; N],
        len: usize,
        counts: Lds<u32>,
        bin: impl Fn(T) -> u32,
    ) {
        histogram::clear(self, counts);
        histogram::add(self, items, len, counts, bin);
    }

    /// As [`histogram`](Self::histogram), but it adds to the counts that are there, and takes two
    /// barriers.
    #[doc(alias = "Composite")]
    #[inline(always)]
    pub fn add_to_histogram<T: Copy, const N: usize>(
        &self,
        items: [T; N],
        len: usize,
        counts: Lds<u32>,
        bin: impl Fn(T) -> u32,
    ) {
        histogram::add(self, items, len, counts, bin);
    }
}

/// Segments of a chunk in which each thread holds `N` consecutive items. A segment starts at the first
/// item, and at each that is a head. Every thread must make the call.
///
/// | | thread 0 | thread 1 | thread 2 |
/// | --- | --- | --- | --- |
/// | `items` | 2, 2 | 2, 5 | 5, 9 |
/// | `head_flags(items, None, ne)` | yes, no | no, yes | no, yes |
/// | `adjacent_difference(items, None, minus)` | 2, 0 | 0, 3 | 0, 4 |
/// | `segmented_scan(items, heads, Sum).inclusive` | 2, 4 | 6, 5 | 10, 9 |
/// | `segmented_scan(items, heads, Sum).exclusive` | 0, 2 | 4, 0 | 5, 0 |
/// | `segmented_reduce(items, heads, Sum)` | 6, 6 | 6, 10 | 10, 9 |
///
/// Each takes one barrier, and `segmented_reduce` two. In a partial chunk, make the first item past
/// the end a head. A closure must not start a collective of the workgroup.
impl<S: Shape> Workgroup<S> {
    /// `differ(earlier, item)` for each item and the one before it. The first item is compared with
    /// thread 0's `before`, such as the last of the chunk before, and without that is a head.
    #[doc(alias = "BlockDiscontinuity", alias = "FlagHeads")]
    #[inline(always)]
    pub fn head_flags<T: Pod, const N: usize>(
        &self,
        items: [T; N],
        before: Option<T>,
        differ: impl Fn(T, T) -> bool,
    ) -> [bool; N] {
        segments::with_previous(self, items, before, inlined!(|_| true), differ)
    }

    /// `op(earlier, item)` for each item and the one before it. The first item takes thread 0's
    /// `before`, and without that stays as it is.
    #[doc(alias = "BlockAdjacentDifference")]
    #[inline(always)]
    pub fn adjacent_difference<T: Pod, const N: usize>(
        &self,
        items: [T; N],
        before: Option<T>,
        op: impl Fn(T, T) -> T,
    ) -> [T; N] {
        segments::with_previous(self, items, before, inlined!(|item| item), op)
    }

    /// A scan that starts again at each head, whose `exclusive` is the result of no values. `total` is
    /// that of the last segment, which may go on in the next chunk.
    #[inline(always)]
    pub fn segmented_scan<T: Pod, const N: usize>(
        &self,
        items: [T; N],
        heads: [bool; N],
        op: impl Combine<T>,
    ) -> Scan<[T; N], T> {
        segments::scan(self, items, heads, &op)
    }

    /// For each item, all the items of its segment combined. They all get the same bits.
    #[inline(always)]
    pub fn segmented_reduce<T: Pod, const N: usize>(
        &self,
        items: [T; N],
        heads: [bool; N],
        op: impl Combine<T>,
    ) -> [T; N] {
        segments::reduce(self, items, heads, &op)
    }
}
