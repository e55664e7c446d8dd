//! The lanes' verbs on several items, but for the sorts.

use super::staging::Staging;
use super::strided::Strided;
use super::{Group, extremes, histogram, segments};
use crate::combine::Combine;
use crate::key::{Order, SortKey};
use crate::memory::{AnySpace, Lds, Slice, Space};
use crate::number::Number;
use crate::op::{Max, Min, Operator, Scan};
use crate::sync;
use crate::wave::{Lanes, Segment};
use bytemuck::Pod;

impl<const WIDTH: u32, const FULL: bool> Group for Lanes<WIDTH, FULL> {
    const LANES: Segment = Segment {
        width: WIDTH,
        full: FULL,
    };
    const MOST: u32 = WIDTH;

    #[inline(always)]
    fn member(self) -> u32 {
        if FULL {
            self.lane()
        } else {
            self.rank(self.active())
        }
    }

    #[inline(always)]
    fn members(self) -> u32 {
        if FULL { WIDTH } else { self.active().count() }
    }

    #[inline(always)]
    fn meet(self) {
        sync::wave_barrier();
    }

    #[inline(always)]
    fn combine<T: Number, O: Operator<T>, const N: usize>(self, items: [T; N], op: O) -> T {
        self.reduce_items(items, op)
    }
}

/// The best items and their indices, in every active lane. They have the rules of a
/// [`Workgroup`](crate::Workgroup#method.arg_max)'s, and an index counts only the active lanes' items.
///
/// | | lane 0 | lane 1 | lane 2 | lane 3 | Result |
/// | --- | --- | --- | --- | --- | --- |
/// | `arg_max(value, index)` | 4, 70 | 9, 50 | 9, 20 | 1, 10 | 9, 20 |
/// | `arg_min_items(items)` | 5, 3 | 9, 1 | 1, 7 | 8, 9 | 1, 3 |
/// | `top_k::<2, _, _>(keys, 8, Descending)` | 5, 3 | 9, 1 | 1, 7 | 8, 9 | \[9, 9\], \[2, 7\] |
///
/// Each result takes two reductions.
impl<const WIDTH: u32, const FULL: bool> Lanes<WIDTH, FULL> {
    /// The least value, and the lowest `index` that came with it.
    #[inline(always)]
    pub fn arg_min<T: Number + PartialEq>(self, value: T, index: u32) -> (T, u32)
    where
        Min: Operator<T>,
    {
        extremes::locate(self, [value], index, Min)
    }

    /// The greatest value, and the lowest `index` that came with it.
    #[inline(always)]
    pub fn arg_max<T: Number + PartialEq>(self, value: T, index: u32) -> (T, u32)
    where
        Max: Operator<T>,
    {
        extremes::locate(self, [value], index, Max)
    }

    /// The least item, and its first place in the chunk.
    #[inline(always)]
    pub fn arg_min_items<T: Number + PartialEq, const N: usize>(self, items: [T; N]) -> (T, u32)
    where
        Min: Operator<T>,
    {
        extremes::locate(self, items, self.member() * N as u32, Min)
    }

    /// The greatest item, and its first place in the chunk.
    #[inline(always)]
    pub fn arg_max_items<T: Number + PartialEq, const N: usize>(self, items: [T; N]) -> (T, u32)
    where
        Max: Operator<T>,
    {
        extremes::locate(self, items, self.member() * N as u32, Max)
    }

    /// The first `K` keys that [`sort`](Self::sort) would give, and their places in the chunk. Past
    /// `len`, the place is `u32::MAX`.
    #[inline(always)]
    pub fn top_k<const K: usize, T: SortKey, const N: usize>(
        self,
        keys: [T; N],
        len: usize,
        order: Order,
    ) -> ([T; K], [u32; K]) {
        extremes::top_k(self, keys, len, order)
    }
}

/// Striped chunks and exchanges, among the active lanes. They are those of a
/// [`Workgroup`](crate::Workgroup#method.load_striped_or). With three active lanes:
///
/// | | first | second | third |
/// | --- | --- | --- | --- |
/// | `load_striped_or(chunk, 0)` of 10 to 14 | 10, 13 | 11, 14 | 12, 0 |
/// | `striped_to_blocked` of those | 10, 11 | 12, 13 | 14, 0 |
/// | `scatter` of those, with ranks 4, 3, 2, 1, 0, 9 and a `len` of 5 | 14, 13 | 12, 11 | 10, any |
///
/// An exchange takes a store and a load of LDS for each item, and no barrier. `room` must be the
/// lane group's own, such as a [`chunk`](Slice::chunk) of an array. It traps unless that has `WIDTH * N`
/// elements.
impl<const WIDTH: u32, const FULL: bool> Lanes<WIDTH, FULL> {
    /// The caller's striped items of `chunk`, with `fill` in place of those past its end.
    #[inline(always)]
    pub fn load_striped_or<T: Pod, const N: usize>(
        self,
        chunk: Slice<T, impl AnySpace>,
        fill: T,
    ) -> [T; N] {
        Strided::striped(self).load(chunk, Some(fill))
    }

    /// Stores those of the caller's striped items that fall inside `chunk`.
    #[inline(always)]
    pub fn store_striped<T: Pod, const N: usize>(self, chunk: Slice<T, impl Space>, items: [T; N]) {
        Strided::striped(self).store(chunk, items);
    }

    /// The striped items of a chunk of which each lane has consecutive ones.
    #[doc(alias = "WarpExchange")]
    #[inline(always)]
    pub fn blocked_to_striped<T: Pod, const N: usize>(self, items: [T; N], room: Lds<T>) -> [T; N] {
        Staging::within(self, room).blocked_to_striped(items)
    }

    /// The opposite of [`blocked_to_striped`](Self::blocked_to_striped).
    #[inline(always)]
    pub fn striped_to_blocked<T: Pod, const N: usize>(self, items: [T; N], room: Lds<T>) -> [T; N] {
        Staging::within(self, room).striped_to_blocked(items)
    }

    /// Moves each item to the place of its rank, and gives the caller consecutive places. Each rank
    /// below `len` should occur once. Items with any other are dropped.
    #[inline(always)]
    pub fn scatter<T: Pod, const N: usize>(
        self,
        items: [T; N],
        ranks: [u32; N],
        len: usize,
        room: Lds<T>,
    ) -> [T; N] {
        Staging::within(self, room).scatter(items, ranks, len, false)
    }

    /// As [`scatter`](Self::scatter), but it gives the caller striped places.
    #[inline(always)]
    pub fn scatter_to_striped<T: Pod, const N: usize>(
        self,
        items: [T; N],
        ranks: [u32; N],
        len: usize,
        room: Lds<T>,
    ) -> [T; N] {
        Staging::within(self, room).scatter(items, ranks, len, true)
    }
}

/// Histograms of the first `len` items of the active lanes, each of which can then read all of `counts`.
/// That must be the lane group's own. If two lanes' items have the bins 0, 2 and 2, 7, four counts become
/// 1, 0, 2, 0.
///
/// An item takes one atomic addition in LDS.
impl<const WIDTH: u32, const FULL: bool> Lanes<WIDTH, FULL> {
    /// Sets `counts[b]` to the number of items whose `bin` is `b`. Bins past its end are not counted.
    #[inline(always)]
    pub fn histogram<T: Copy, const N: usize>(
        self,
        items: [T; N],
        len: usize,
        counts: Lds<u32>,
        bin: impl Fn(T) -> u32,
    ) {
        histogram::clear(self, counts);
        histogram::add(self, items, len, counts, bin);
    }

    /// As [`histogram`](Self::histogram), but it adds to the counts that are there.
    #[inline(always)]
    pub fn add_to_histogram<T: Copy, const N: usize>(
        self,
        items: [T; N],
        len: usize,
        counts: Lds<u32>,
        bin: impl Fn(T) -> u32,
    ) {
        histogram::add(self, items, len, counts, bin);
    }
}

/// Segments of a chunk in which each active lane holds `N` consecutive items. They are those of a
/// [`Workgroup`](crate::Workgroup#method.head_flags). With three lanes:
///
/// | | lane 0 | lane 1 | lane 2 |
/// | --- | --- | --- | --- |
/// | `items` | 2, 2 | 2, 5 | 5, 9 |
/// | `head_flags(items, None, ne)` | yes, no | no, yes | no, yes |
/// | `adjacent_difference(items, None, minus)` | 2, 0 | 0, 3 | 0, 4 |
/// | `segmented_scan(items, heads, Sum).inclusive` | 2, 4 | 6, 5 | 10, 9 |
/// | `segmented_reduce(items, heads, Sum)` | 6, 6 | 6, 10 | 10, 9 |
///
/// The first two take one shuffle. In a [`FullWave`](crate::FullWave), the others take about four
/// instructions for each doubling of the width, and elsewhere those of [`scan_by`](Self::scan_by).
impl<const WIDTH: u32, const FULL: bool> Lanes<WIDTH, FULL> {
    /// `differ(earlier, item)` for each item and the one before it. The first item is compared with
    /// `before`, and without that is a head.
    #[inline(always)]
    pub fn head_flags<T: Pod, const N: usize>(
        self,
        items: [T; N],
        before: Option<T>,
        differ: impl Fn(T, T) -> bool,
    ) -> [bool; N] {
        segments::with_previous(self, items, before, inlined!(|_| true), differ)
    }

    /// `op(earlier, item)` for each item and the one before it. The first item takes `before`, and
    /// without that stays as it is.
    #[inline(always)]
    pub fn adjacent_difference<T: Pod, const N: usize>(
        self,
        items: [T; N],
        before: Option<T>,
        op: impl Fn(T, T) -> T,
    ) -> [T; N] {
        segments::with_previous(self, items, before, inlined!(|item| item), op)
    }

    /// A scan that starts again at each head. `total` is that of the last segment.
    #[inline(always)]
    pub fn segmented_scan<T: Pod, const N: usize>(
        self,
        items: [T; N],
        heads: [bool; N],
        op: impl Combine<T>,
    ) -> Scan<[T; N], T> {
        segments::scan(self, items, heads, &op)
    }

    /// For each item, all the items of its segment combined.
    #[doc(alias = "HeadSegmentedReduce")]
    #[inline(always)]
    pub fn segmented_reduce<T: Pod, const N: usize>(
        self,
        items: [T; N],
        heads: [bool; N],
        op: impl Combine<T>,
    ) -> [T; N] {
        segments::reduce(self, items, heads, &op)
    }
}
