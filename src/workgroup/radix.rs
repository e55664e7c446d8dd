//! A stable radix sort in LDS, from the lowest digit.
//!
//! A row of up to 16 neighbouring threads ranks its items one from each thread at a time, and has a
//! word of the table for each digit. Each thread adds 1 to the upper half of its digit's word, and its
//! own bit to the lower half. The word then says how many came before, and which of the row's threads
//! have that digit now. So the result does not depend on the order in which LDS does the additions.
//! A scan of the table, by digit and then by row, gives the start of each run.

use super::storage::Room;
use super::{Shape, Workgroup};
use crate::arch::lanes;
use crate::group::strided::Strided;
use crate::group::{Group, each};
use crate::key::Bits;
use crate::memory::Lds;
use crate::op::{Or, Sum};
use crate::pattern::ROW;
use crate::sync::{self, Ordering, Scope};
use crate::words;
use bytemuck::Pod;

/// A count of 1. The bits below it are a row's.
const ONE: u32 = 1 << ROW;

/// The most words of the table that a thread scans. With whole rows, a digit then has 8 bits.
const MOST_SHARE: u32 = 16;

/// A word for each digit and row. A gap follows each thread's share, so that shares start in different
/// banks.
pub(crate) struct Counters<'a, S> {
    wg: &'a Workgroup<S>,
    words: Lds<u32>,
    /// A constant power of two, from 2 on.
    share: u32,
    /// The threads in a row: a power of two that divides the workgroup's size.
    row: u32,
}

/// The result of ranking a chunk by one digit.
pub(crate) struct Ranked<const N: usize> {
    pub places: [u32; N],
    /// The first place and the number of the items in the caller's share of the table.
    pub start: u32,
    pub count: u32,
}

impl<'a, S: Shape> Counters<'a, S> {
    #[inline(always)]
    pub fn new(room: &Room<'a, S>) -> Self {
        Self {
            wg: room.wg,
            words: room.words(),
            share: MOST_SHARE.min(1 << (room.bytes as u32 / 4 - 1).ilog2()),
            row: 1 << (room.wg.size() | ROW).trailing_zeros(),
        }
    }

    /// The bits of a digit.
    #[inline(always)]
    pub fn bits(&self) -> u32 {
        (self.share * self.row).trailing_zeros()
    }

    /// The order in which [`Self::rank`] takes the items.
    #[inline(always)]
    pub fn order<const N: usize>(&self) -> Strided<N> {
        // SAFETY: a row is such a width.
        unsafe { Strided::in_pieces(self.wg, self.row) }
    }

    /// The place of each item after a stable sort by the low bits of `digits`. It starts with a
    /// barrier, and others may still read the table when it ends.
    #[inline(always)]
    pub fn rank<const N: usize>(&self, digits: [u32; N]) -> Ranked<N> {
        let Self {
            wg,
            words,
            share,
            row,
        } = *self;
        let (rows, own_row) = (
            wg.size() >> row.trailing_zeros(),
            wg.thread() >> row.trailing_zeros(),
        );
        let lane: u32 = wg.thread() & (row - 1);
        // SAFETY: there are `size * share` counters, and with the gaps `size * (share + 1)` words,
        // which the storage has. Each offset below is that of a counter.
        let word = inlined!(|offset: u32| unsafe {
            Lds::from_raw_parts(words.as_ptr().byte_add(offset as usize), 1)
        });
        let own = inlined!(|at: u32| word(4 * (wg.thread() * (share + 1) + at)));
        let counters: [u32; N] = each(inlined!(|item: usize| {
            let digit: u32 = digits[item] & (share * row - 1);
            if S::AXES.is_some() && rows.is_multiple_of(share) {
                digit * (4 * (rows + rows / share)) + 4 * (own_row + own_row / share)
            } else {
                4 * (digit * rows + own_row + (digit * rows + own_row) / share)
            }
        }));

        wg.meet();
        for at in 0..share {
            own(at).store(0, 0);
        }
        wg.meet();
        let seen: [u32; N] = each(inlined!(|item: usize| {
            let counter: Lds<u32> = word(counters[item]);
            counter
                .atomic(0, Scope::Wave)
                .fetch_add(ONE | 1 << lane, Ordering::Relaxed);
            sync::wave_barrier();
            let seen: u32 = counter.load(0);
            sync::wave_barrier();
            counter.cast::<u16>().store(0, 0);
            sync::wave_barrier();
            seen
        }));
        wg.meet();

        let mut counts: [u32; MOST_SHARE as usize] = [0; _];
        for at in 0..share {
            counts[at as usize] = own(at).load(0) / ONE;
        }
        let scan = wg.scan_items(counts, Sum);
        for at in 0..share {
            own(at).store(0, scan.exclusive[at as usize]);
        }
        wg.meet();
        let place = inlined!(|item: usize| -> u32 {
            // The count has the lanes from the caller's on that share its digit. Adding those that do
            // not and taking away all is shorter, once the pin has kept LLVM from sorting the terms.
            let others: u32 = (!seen[item] & (ONE - (1 << lane))).count_ones();
            let rank: u32 = lanes::pin_to_lane(seen[item] / ONE + others);
            word(counters[item])
                .load(0)
                .wrapping_add(rank)
                .wrapping_add(lane.wrapping_sub(ROW))
        });
        Ranked {
            places: each(place),
            start: scan.exclusive[0],
            count: scan.inclusive[MOST_SHARE as usize - 1].wrapping_sub(scan.exclusive[0]),
        }
    }
}

/// Sorts blocked pairs but for the last move: it returns them in some order, with their places. Keys
/// past `len` become all ones.
#[inline(always)]
pub(super) fn find_places<S: Shape, B: Bits, V: Pod, const N: usize>(
    room: &Room<S>,
    keys: [B; N],
    mut values: [V; N],
    len: usize,
) -> ([B; N], [V; N], [u32; N]) {
    let (wg, counters): (&Workgroup<S>, Counters<S>) = (room.wg, Counters::new(room));
    let exists: [bool; N] = wg.exists(len);
    let (mut shift, end): (u32, u32) = differing_bits(wg, keys, exists);
    let mut keys: [B; N] = each(inlined!(|item: usize| if exists[item] {
        keys[item]
    } else {
        B::ONES
    }));
    let mut places: [u32; N] = each(inlined!(|item: usize| wg.thread() * N as u32 + item as u32));
    loop {
        keys = into_rows(room, &counters, keys, places);
        if const { size_of::<V>() > 0 } {
            values = into_rows(room, &counters, values, places);
        }
        places = counters
            .rank(each(inlined!(|item: usize| keys[item].word_at(shift))))
            .places;
        shift += counters.bits();
        if shift >= end {
            return (keys, values, places);
        }
    }
}

/// Moves the items to their places, and returns the caller's in the order of a ranking.
#[inline(always)]
fn into_rows<S: Shape, T: Pod, const N: usize>(
    room: &Room<S>,
    counters: &Counters<S>,
    items: [T; N],
    places: [u32; N],
) -> [T; N] {
    let (staging, order) = (room.staging::<T, N>(), counters.order::<N>());
    staging.put_at(items, places);
    // SAFETY: the order is one of the chunk's places.
    each(inlined!(|item: usize| unsafe {
        staging.get(order.place(item))
    }))
}

/// The range of bits outside which all keys agree.
#[inline(always)]
fn differing_bits<B: Bits, const N: usize>(
    wg: &Workgroup<impl Shape>,
    keys: [B; N],
    exists: [bool; N],
) -> (u32, u32) {
    let (mut start, mut end, any): (u32, u32, B) = (0, 0, wg.broadcast(keys[0], 0));
    for word in 0..words::count::<B>() {
        let own: [u32; N] = each(inlined!(|item: usize| match exists[item] {
            true => words::get(&keys[item], word) ^ words::get(&any, word),
            false => 0,
        }));
        let (differing, first) = (
            lanes::read_first_lane(wg.reduce_items(own, Or)),
            32 * word as u32,
        );
        if differing != 0 {
            if end == 0 {
                start = first + differing.trailing_zeros();
            }
            end = first + differing.ilog2() + 1;
        }
    }
    (start, end)
}
