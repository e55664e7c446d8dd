//! Sorts among lanes, in registers.

use super::network::{self, Before, ByValue, Comparator, Indexed, Partners};
use super::{Group, check_sorted_items, each};
use crate::arch::lanes;
use crate::key::{Bits, Order, SortKey, WideBits};
use crate::mask::below;
use crate::number::Tuple;
use crate::route::Shuffle;
use crate::wave::{Lanes, Segment};
use crate::words;
use bytemuck::Pod;

/// Sorts of the first `len` items of the chunk, where each active lane holds `N` consecutive ones. All
/// are stable. The items after those are unspecified, before and after, and `len` may be more than
/// there are.
///
/// They are those of a [`Workgroup`](crate::Workgroup#method.sort), but need no LDS. With four lanes:
///
/// | | lane 0 | lane 1 | lane 2 | lane 3 |
/// | --- | --- | --- | --- | --- |
/// | `keys` | 5, 1 | 9, 5 | 0, 7 | 3, any |
/// | `sort(keys, 7, Ascending)` | 0, 1 | 3, 5 | 5, 7 | 9, any |
/// | `rank_keys(keys, 7, Descending)` | 2, 5 | 0, 3 | 6, 1 | 4, 7 |
///
/// A network of `w` lanes has log₂`w` (log₂`w` + 1) / 2 steps. For each key of up to 32 bits a step is
/// one or two instructions, and about six with values or ranks. Where a group has idle lanes, each
/// step takes about fifty more.
impl<const WIDTH: u32, const FULL: bool> Lanes<WIDTH, FULL> {
    /// The keys in `order`.
    #[doc(alias = "WarpMergeSort", alias = "warp_sort")]
    #[inline(always)]
    pub fn sort<K: SortKey, const N: usize>(
        self,
        keys: [K; N],
        len: usize,
        order: Order,
    ) -> [K; N] {
        let sorted: [WideBits<K>; N] = self.network(self.encode(keys, len, order), &ByValue);
        each(inlined!(
            |item: usize| order.decode(Bits::narrow(sorted[item]))
        ))
    }

    /// The keys in `order`, and with each its value.
    #[inline(always)]
    pub fn sort_pairs<K: SortKey, V: Pod, const N: usize>(
        self,
        keys: [K; N],
        values: [V; N],
        len: usize,
        order: Order,
    ) -> ([K; N], [V; N]) {
        let sorted: [Indexed<WideBits<K>>; N] = self.sort_indexed(keys, len, order);
        let fetch = inlined!(|item: usize| -> V {
            let (lane, slot): (u32, u32) = (sorted[item].0 / N as u32, sorted[item].0 % N as u32);
            let mut value: V = self.shuffle(values[0], lane);
            for other in 1..N {
                let theirs: V = self.shuffle(values[other], lane);
                value = words::select(slot == other as u32, theirs, value);
            }
            value
        });
        let key = inlined!(|item: usize| order.decode(Bits::narrow(sorted[item].1)));
        (each(key), each(fetch))
    }

    /// The items in the order of `less`, which says whether its first argument must come before its
    /// second. It gets only items among the first `len`.
    #[inline(always)]
    pub fn sort_by<T: Pod, const N: usize>(
        self,
        items: [T; N],
        len: usize,
        less: impl Fn(T, T) -> bool,
    ) -> [T; N] {
        let (first, len): (u32, u32) =
            (self.member() * N as u32, len.min(u32::MAX as usize) as u32);
        // Both partners ask the same question, so no item is lost even if `less` is no order.
        let before = Before(inlined!(
            |Tuple(i, a): Tuple<u32, T>, Tuple(j, b): Tuple<u32, T>| {
                let (earlier, later): (T, T) =
                    (words::select(i < j, a, b), words::select(i < j, b, a));
                (i < j) != (i.max(j) < len && less(later, earlier))
            }
        ));
        let indexed = each(inlined!(|item: usize| Tuple(
            first + item as u32,
            items[item]
        )));
        let sorted: [Tuple<u32, T>; N] = self.network(indexed, &before);
        each(inlined!(|item: usize| sorted[item].1))
    }

    /// The place at which [`sort`](Self::sort) would put each key. An item past `len` has its own.
    #[inline(always)]
    pub fn rank_keys<K: SortKey, const N: usize>(
        self,
        keys: [K; N],
        len: usize,
        order: Order,
    ) -> [u32; N] {
        let sorted: [Indexed<WideBits<K>>; N] = self.sort_indexed(keys, len, order);
        // Sorting by the index takes each place back to where its key came from.
        let first: u32 = self.member() * N as u32;
        let places = each(inlined!(
            |item: usize| sorted[item].0 << 16 | (first + item as u32)
        ));
        let places: [u32; N] = self.network(places, &ByValue);
        each(inlined!(|item: usize| places[item] & 0xFFFF))
    }

    #[inline(always)]
    fn encode<K: SortKey, const N: usize>(
        self,
        keys: [K; N],
        len: usize,
        order: Order,
    ) -> [WideBits<K>; N] {
        let exists: [bool; N] = self.exists(len);
        each(inlined!(|item: usize| match exists[item] {
            true => order.encode(keys[item]).widen(),
            false => Bits::ONES,
        }))
    }

    /// The indices count idle lanes too.
    #[inline(always)]
    fn sort_indexed<K: SortKey, const N: usize>(
        self,
        keys: [K; N],
        len: usize,
        order: Order,
    ) -> [Indexed<WideBits<K>>; N] {
        let (bits, first) = (self.encode(keys, len, order), self.lane() * N as u32);
        let indexed = each(inlined!(|item: usize| Tuple(
            first + item as u32,
            bits[item]
        )));
        self.network(indexed, &network::by_key_and_index())
    }

    #[inline(always)]
    fn network<E: Pod, const N: usize>(self, items: [E; N], by: &impl Comparator<E>) -> [E; N] {
        const { check_sorted_items(N) };
        let items: [E; N] = network::sort_own(items, by);
        if const { !FULL } {
            let active: u64 = Self::LANES.own_part(lanes::ballot(true));
            if lanes::ballot(active != below(WIDTH)) != 0 {
                return self.merge_sparse(items, active, by);
            }
        }
        network::merge_all(Whole::<WIDTH>, items, by)
    }

    /// The same network as a loop, in which each step looks for its partner among the `active` lanes.
    #[inline(always)]
    fn merge_sparse<E: Pod, const N: usize>(
        self,
        mut items: [E; N],
        active: u64,
        by: &impl Comparator<E>,
    ) -> [E; N] {
        let (member, members): (u32, u32) = (Self::LANES.rank(active), active.count_ones());
        let (mut run, mut distance): (u32, u32) = (1, 1);
        while lanes::ballot(run < members) != 0 {
            let partner: u32 = member
                ^ if distance == run {
                    2 * run - 1
                } else {
                    distance
                };
            let nth: u32 = if partner < members { partner } else { member };
            let lane: u32 = Self::LANES.start() + nth_lane::<WIDTH>(active, nth);
            let other = each(inlined!(|item: usize| Self::LANES.read(items[item], lane)));
            if partner < members {
                items = network::keep_all(items, other, distance == run, partner < member, by);
            }
            distance /= 2;
            if distance == 0 {
                items = network::finish_stage(items, by);
                (run, distance) = (2 * run, 2 * run);
            }
        }
        items
    }
}

/// The lane of `mask` that has `count` of them below it.
#[inline(always)]
fn nth_lane<const WIDTH: u32>(mask: u64, mut count: u32) -> u32 {
    let mut lane: u32 = 0;
    for step in 1..WIDTH.ilog2() + 1 {
        let half: u32 = WIDTH >> step;
        let lower: u32 = ((mask >> lane & below(half)) as u32).count_ones();
        if count >= lower {
            (lane, count) = (lane + half, count - lower);
        }
    }
    lane
}

/// Groups of `WIDTH` lanes, each wholly active or wholly idle.
#[derive(Clone, Copy)]
struct Whole<const WIDTH: u32>;

impl<E: Pod, const WIDTH: u32> Partners<E> for Whole<WIDTH> {
    const COUNT: u32 = WIDTH;

    #[inline(always)]
    fn number(self) -> u32 {
        lanes::lane()
    }

    #[inline(always)]
    fn swap<const MASK: u32, const N: usize>(self, items: [E; N]) -> [E; N] {
        swap_in_wave::<E, MASK, N>(items)
    }
}

/// The items of the lane that differs in the bits of `MASK`, which is active.
#[inline(always)]
pub(crate) fn swap_in_wave<E: Pod, const MASK: u32, const N: usize>(items: [E; N]) -> [E; N] {
    let lanes: Segment = const { Segment::full((MASK + 1).next_power_of_two()) };
    each(inlined!(|item: usize| lanes.shuffle_constant(
        Shuffle::Xor,
        items[item],
        MASK
    )))
}
