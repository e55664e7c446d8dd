//! The workgroup's sorts, as users call them.

use super::storage::{AnyStorage, Room, check_fit};
use super::{Shape, Workgroup, merge, radix};
use crate::group::network::{self, ByValue, Partners};
use crate::group::sort::swap_in_wave;
use crate::group::{Group, check_sorted_items, each};
use crate::key::{Bits, Order, SortKey};
use crate::memory::Lds;
use crate::target::WAVE_SIZE;
use bytemuck::Pod;

/// Sorts of the first `len` items of a chunk, where each thread holds `N` consecutive ones, at most 32.
/// All are stable. The items after those are unspecified, before and after, and `len` may be more than
/// there are. Every thread must make the call, with the same `len` and `order`.
///
/// | | thread 0 | thread 1 | thread 2 | thread 3 |
/// | --- | --- | --- | --- | --- |
/// | `keys` | 5, 1 | 9, 5 | 0, 7 | 3, any |
/// | `values` | a, b | c, d | e, f | g, any |
/// | `sort(keys, 7, Ascending, storage)` | 0, 1 | 3, 5 | 5, 7 | 9, any |
/// | the values of `sort_pairs(keys, values, 7, Ascending, storage)` | e, b | g, a | d, f | c, any |
/// | `rank_keys(keys, 7, Descending, storage)` | 2, 5 | 0, 3 | 6, 1 | 4, 7 |
///
/// ```no_run
/// use wavekit::prelude::*;
///
/// kernel! {
///     /// Sorts each row of up to 2048 scores, the best first.
///     #[workgroup(256)]
///     #[lds(storage: [Storage<f32, 8>; 256])]
///     fn sort_rows(wg, scores: Global<f32>, cols: usize) {
///         let row = scores.chunk(wg.id() as usize, cols);
///         let keys: [f32; 8] = wg.load_or(row, 0.0);
///         wg.store(row, wg.sort(keys, row.len(), Descending, storage));
///     }
/// }
/// ```
///
/// Keys are sorted by radix, and only by the bits in which they differ. A pass takes about 15
/// instructions a key, and seven barriers. Its digit has 6 bits with a [`Storage`](crate::Storage) of 4
/// words of items, 7 with 8, and 8 with 16; fewer, if the workgroup is no multiple of 16 threads.
impl<S: Shape> Workgroup<S> {
    /// The keys in `order`.
    ///
    /// Keys of 32 bits, in a workgroup whose size is fixed at a power of two, go through a sorting
    /// network instead, which needs far less of LDS's time. The result is the same.
    #[doc(alias = "BlockRadixSort")]
    #[inline(always)]
    pub fn sort<K: SortKey, const N: usize>(
        &self,
        keys: [K; N],
        len: usize,
        order: Order,
        storage: Lds<impl AnyStorage>,
    ) -> [K; N] {
        if const { size_of::<K>() != 4 || S::AXES.is_none() || !S::MOST.is_power_of_two() } {
            return self.sort_pairs(keys, [(); N], len, order, storage).0;
        }
        let (room, exists) = (self.room_to_sort::<K, N, _>(storage), self.exists::<N>(len));
        let bits: [K::SortBits; N] = each(inlined!(|item: usize| match exists[item] {
            true => order.encode(keys[item]),
            false => Bits::ONES,
        }));
        let bits = network::merge_all(&room, network::sort_own(bits, &ByValue), &ByValue);
        each(inlined!(|item: usize| order.decode(bits[item])))
    }

    /// The keys in `order`, and with each its value. The storage must hold the larger of the two.
    #[inline(always)]
    pub fn sort_pairs<K: SortKey, V: Pod, const N: usize, P: AnyStorage>(
        &self,
        keys: [K; N],
        values: [V; N],
        len: usize,
        order: Order,
        storage: Lds<P>,
    ) -> ([K; N], [V; N]) {
        const { check_fit::<[V; N], P>() };
        let room: Room<S> = self.room_to_sort::<K, N, P>(storage);
        let bits = each(inlined!(|item: usize| order.encode(keys[item])));
        let (bits, mut values, places) = radix::find_places(&room, bits, values, len);
        let bits: [K::SortBits; N] = room.permute(bits, places);
        if const { size_of::<V>() > 0 } {
            values = room.permute(values, places);
        }
        (
            each(inlined!(|item: usize| order.decode(bits[item]))),
            values,
        )
    }

    /// The items in the order of `less`, which says whether its first argument must come before its
    /// second. It gets only items among the first `len`. If it is no order, the result is unspecified.
    ///
    /// This is a merge sort. Each doubling of the threads takes two barriers, a bisection, and about
    /// 12 instructions an item.
    #[doc(alias = "BlockMergeSort")]
    #[inline(always)]
    pub fn sort_by<T: Pod, const N: usize>(
        &self,
        items: [T; N],
        len: usize,
        storage: Lds<impl AnyStorage>,
        less: impl Fn(T, T) -> bool,
    ) -> [T; N] {
        merge::sort(&self.room_to_sort::<T, N, _>(storage), items, len, &less)
    }

    /// The place at which [`sort`](Self::sort) would put each key, for [`scatter`](Self::scatter). An
    /// item past `len` has its own. The storage must hold `N` keys, and `N` of `u32`.
    #[doc(alias = "BlockRadixRank")]
    #[inline(always)]
    pub fn rank_keys<K: SortKey, const N: usize, P: AnyStorage>(
        &self,
        keys: [K; N],
        len: usize,
        order: Order,
        storage: Lds<P>,
    ) -> [u32; N] {
        const { check_fit::<[u32; N], P>() };
        let room: Room<S> = self.room_to_sort::<K, N, P>(storage);
        let bits: [_; N] = each(inlined!(|item: usize| order.encode(keys[item])));
        let origins = each(inlined!(
            |item: usize| self.thread() * N as u32 + item as u32
        ));
        let (_, origins, places) = radix::find_places(&room, bits, origins, len);
        room.permute(places, origins)
    }

    #[inline(always)]
    fn room_to_sort<T, const N: usize, P: AnyStorage>(&self, storage: Lds<P>) -> Room<'_, S> {
        const { check_sorted_items(N) };
        const { check_fit::<[T; N], P>() };
        Room::new(self, storage)
    }
}

impl<S: Shape> Room<'_, S> {
    /// Moves the items to their places, and returns the caller's consecutive ones.
    #[inline(always)]
    fn permute<T: Pod, const N: usize>(&self, items: [T; N], places: [u32; N]) -> [T; N] {
        let staging = self.staging::<T, N>();
        staging.put_at(items, places);
        staging.blocked()
    }
}

/// For a workgroup whose size is fixed at a power of two.
impl<S: Shape, E: Pod> Partners<E> for &Room<'_, S> {
    const COUNT: u32 = S::MOST;

    #[inline(always)]
    fn number(self) -> u32 {
        self.wg.thread()
    }

    #[inline(always)]
    fn swap<const MASK: u32, const N: usize>(self, items: [E; N]) -> [E; N] {
        if const { MASK < WAVE_SIZE } {
            return swap_in_wave::<E, MASK, N>(items);
        }
        let (staging, thread) = (self.staging::<E, N>(), self.wg.thread());
        self.wg.meet();
        // SAFETY: both threads exist, and each has a place in each stripe.
        unsafe {
            for item in 0..N {
                staging.set(item as u32 * S::MOST + thread, items[item]);
            }
            self.wg.meet();
            each(inlined!(
                |item: usize| staging.get(item as u32 * S::MOST + (thread ^ MASK))
            ))
        }
    }
}
