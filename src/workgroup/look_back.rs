//! A scan across the workgroups of one launch. As in Merrill and Garland's decoupled look-back, chunks
//! publish totals and wait only for those of earlier chunks. Here the totals form a fixed tree, so the
//! grouping is the same in every launch, and no chunk waits for a chain of others.
//!
//! A node has as many children as a wave has lanes. Nobody needs a last child's total but for its
//! parent's, so each chunk publishes once: for the largest node that ends with it. It reads the earlier
//! siblings of itself and of each of its ancestors.
//!
//! The state is the ticket counter, and then the records, level by level. A record has a `u64` for each
//! word of the value, with a flag in its upper half. A word is one atomic access at device scope, and
//! nothing else is published, so no fence is needed and no cache is flushed.

use super::{Shape, Workgroup};
use crate::arch::{self, lanes};
use crate::memory::{Atomic, Global, GlobalSpace};
use crate::number::{self, Accumulator, Number};
use crate::op::Operator;
use crate::sync::{Ordering, Scope, schedule};
use crate::target::WAVE_SIZE;
use crate::wave::Wave;
use crate::words;
use bytemuck::Pod;

/// Marks a word of a record that has been written.
const PUBLISHED: u64 = 1 << 32;

/// A workgroup's place in a scan across the grid, from [`Workgroup::claim_tile`].
#[derive(Debug)]
#[must_use = "later chunks wait for this one until it is passed to `look_back`"]
pub struct Ticket {
    chunk: u32,
    records: Global<u64>,
}

impl Ticket {
    /// The number of the chunk to work on, below [`Workgroup::groups`].
    #[inline(always)]
    pub fn tile(&self) -> usize {
        self.chunk as usize
    }

    #[inline(always)]
    fn word<T>(&self, record: u32, word: usize) -> Atomic<u64, GlobalSpace> {
        let index: usize = record as usize * words::count::<T>() + word;
        self.records.atomic(index, Scope::Device)
    }

    #[inline(always)]
    fn publish<T: Pod>(&self, record: u32, value: T) {
        for word in 0..words::count::<T>() {
            let both: u64 = PUBLISHED | u64::from(words::get(&value, word));
            self.word::<T>(record, word).store(both, Ordering::Relaxed);
        }
    }

    /// The value of the caller's record, once those of all active lanes are there.
    #[inline(always)]
    fn wait_for<T: Pod>(&self, record: u32) -> T {
        loop {
            let (mut flags, mut value): (u64, T) = (PUBLISHED, T::zeroed());
            for word in 0..words::count::<T>() {
                let both: u64 = self.word::<T>(record, word).load(Ordering::Relaxed);
                words::set(&mut value, word, both as u32);
                flags &= both;
            }
            if lanes::ballot(flags == 0) == 0 {
                return value;
            }
            arch::log::end_if_another_failed();
            schedule::sleep::<1>();
        }
    }

    /// Publishes for the chunk, and gives lane 0 the total of the earlier ones, or else `empty`. A node
    /// has `1 << bits` children. One wave calls it, with at least as many lanes less one.
    #[inline(always)]
    fn climb<T: Pod>(
        &self,
        (chunks, bits): (u32, u32),
        total: T,
        empty: T,
        reduce: impl Fn(T) -> T,
        op: impl Fn(T, T) -> T,
    ) -> T {
        let (lane, last): (u32, u32) = (lanes::lane(), (1 << bits) - 1);
        let (mut node, mut whole_nodes): (u32, u32) = (self.chunk, chunks);
        let (mut before, mut has_earlier, mut has_published) = (empty, false, false);
        while node > 0 || !has_published {
            let place: u32 = node & last;
            // The levels below have a record for each whole node that is no last child.
            let first: u32 = (chunks - whole_nodes) + (node - place) - (node >> bits);
            if !has_published && place != last && lane == 0 {
                self.publish(
                    first + place,
                    if has_earlier {
                        op(before, total)
                    } else {
                        total
                    },
                );
            }
            if lane < place {
                let part: T = reduce(self.wait_for(first + lane));
                before = if has_earlier { op(part, before) } else { part };
            }
            has_earlier |= lane == 0 && place > 0;
            has_published |= place != last;
            (node, whole_nodes) = (node >> bits, whole_nodes >> bits);
        }
        before
    }
}

/// Scans across the whole grid in one launch. Every thread of every workgroup calls
/// [`claim_tile`](Self::claim_tile), works on that chunk, and passes the chunk's total to
/// [`look_back`](Self::look_back). Each of the two takes one barrier.
///
/// Chunks are handed out in the order in which workgroups start, so a workgroup waits only for ones
/// that are already running. Only the totals pass between workgroups: other memory is not ordered.
///
/// ```no_run
/// use wavekit::prelude::*;
///
/// kernel! {
///     /// The greatest value so far. `state` is `1 + groups` zeros.
///     #[workgroup(256)]
///     fn running_max(wg, x: Global<u32>, state: Global<u64>) {
///         let ticket = wg.claim_tile(state);
///         let chunk = x.chunk(ticket.tile(), 256 * 4);
///         let scan = wg.scan_items(wg.load_or::<_, 4>(chunk, 0), Max);
///         let before = wg.look_back(ticket, scan.total, Max);
///         wg.store(chunk, scan.inclusive.map(|max| max.max(before)));
///     }
/// }
/// ```
impl<S: Shape> Workgroup<S> {
    /// Takes the next chunk of the scan whose progress is kept in `state`.
    ///
    /// `state` must be all zeros before each launch. It needs one element, and then for each
    /// workgroup one for every four bytes of the scanned type. The kernel traps if `state` is too
    /// short, or was not cleared after the last launch.
    #[inline(always)]
    pub fn claim_tile(&mut self, state: Global<u64>) -> Ticket {
        let counter: Atomic<u64, GlobalSpace> = state.atomic(0, Scope::Device);
        let mut chunk: u32 = 0;
        if self.thread() == 0 {
            chunk = counter.fetch_add(1, Ordering::Relaxed) as u32;
        }
        chunk = lanes::read_first_lane(self.broadcast(chunk, 0));
        arch::check::state_was_not_cleared(
            chunk < self.groups(),
            chunk as usize,
            self.groups() as usize,
        );
        Ticket {
            chunk,
            records: state.slice(1..),
        }
    }

    /// The totals of all chunks before the ticket's, combined, in every thread. `total` is that of
    /// the ticket's own chunk, the same in every thread. Chunk 0 gets the
    /// [result of no values](crate::op).
    ///
    /// The grouping does not depend on timing, so a float sum has the same bits in every launch.
    #[doc(alias = "DeviceScan")]
    #[inline(always)]
    pub fn look_back<T: Number, O: Operator<T>>(&mut self, ticket: Ticket, total: T, op: O) -> T {
        self.look_back_with(
            ticket,
            total,
            T::from_accumulator(Accumulator::empty::<O>()),
            inlined!(|value: T| Wave::new().reduce(value, op)),
            inlined!(|a: T, b: T| T::from_accumulator(number::fold_items::<T, O, 2>([a, b]))),
        )
    }

    /// As [`look_back`](Self::look_back), with the associative `op` in the order of the chunks. Chunk 0
    /// gets `empty`, which is never combined.
    #[inline(always)]
    pub fn look_back_by<T: Pod>(
        &mut self,
        ticket: Ticket,
        total: T,
        empty: T,
        op: impl Fn(T, T) -> T,
    ) -> T {
        const {
            assert!(
                size_of::<T>() > 0,
                "cannot look back over a type of size zero"
            )
        };
        let reduce = inlined!(|value: T| Wave::new().reduce_by(value, &op));
        self.look_back_with(ticket, total, empty, reduce, &op)
    }

    #[inline(always)]
    fn look_back_with<T: Pod>(
        &mut self,
        ticket: Ticket,
        total: T,
        empty: T,
        reduce: impl Fn(T) -> T,
        op: impl Fn(T, T) -> T,
    ) -> T {
        let needed: usize = self.groups() as usize * words::count::<T>();
        let len: usize = ticket.records.len();
        arch::check::storage_is_too_short(len >= needed, len + 1, needed + 1);
        let tree: (u32, u32) = (self.groups(), (self.size().min(WAVE_SIZE) + 1).ilog2());
        let mut before: T = empty;
        if self.wave_id() == 0 {
            before = ticket.climb(tree, total, empty, reduce, op);
        }
        self.broadcast(before, 0)
    }
}
