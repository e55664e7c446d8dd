//! Selection and partition, in one pass. A wave takes a row of consecutive items at a time, so those
//! that it keeps go to consecutive places.

use super::launch::{Algorithm, THREADS, claim};
use crate::arch::lanes;
use crate::group::strided::Strided;
use crate::group::{Group, each};
use crate::memory::{AnySpace, Global, Slice};
use crate::op::Sum;
use crate::target::WAVE_SIZE;
use crate::workgroup::{Fixed, Workgroup};
use bytemuck::Pod;

/// Marks above an item's rank.
const LEFT: u32 = 1 << 30;
const KEPT: u32 = 1 << 31;

/// `kept` starts with the items for which `keep(index, item)` holds, in their order, and the host gets
/// their number: 3, 0, 4 with `|_, x| x != 0` give 3, 4. It reads `x` once, in one launch.
#[doc(alias = "DeviceSelect", alias = "compact", alias = "filter")]
#[inline(always)]
pub fn select<T: Pod>(
    wg: &mut Workgroup<Fixed<256>>,
    x: Slice<T, impl AnySpace>,
    kept: Global<T>,
    state: Global<u64>,
    step: u32,
    keep: impl Fn(usize, T) -> bool,
) {
    partition(wg, x, kept, kept.slice(..0), state, step, keep);
}

/// As [`select`], and `rest` starts with the other items, in their order too.
#[doc(alias = "DevicePartition")]
#[inline(always)]
pub fn partition<T: Pod>(
    wg: &mut Workgroup<Fixed<256>>,
    x: Slice<T, impl AnySpace>,
    kept: Global<T>,
    rest: Global<T>,
    state: Global<u64>,
    step: u32,
    keep: impl Fn(usize, T) -> bool,
) {
    Algorithm::Select.options(step, x.len());
    sized!(size_of::<T>(), |N| {
        let ticket = claim(wg, state, x.len(), N);
        let (start, chunk) = (
            ticket.tile() * THREADS * N,
            x.chunk(ticket.tile(), THREADS * N),
        );
        let Some(last) = (chunk.len() as u32).checked_sub(1) else {
            return;
        };
        // SAFETY: the workgroup is whole waves.
        let order: Strided<N> = unsafe { Strided::in_pieces(&*wg, WAVE_SIZE) };
        let items: [T; N] = order.load(chunk, None);
        let keeps: [bool; N] = each(inlined!(|item: usize| {
            keep(start + order.place(item).min(last) as usize, items[item])
        }));

        // Each item's rank among those that its wave keeps, and its fate. Pinned, or LLVM holds a mask
        // for each item across the look-back, and runs out of scalar registers.
        let mut own: u32 = 0;
        let marks: [u32; N] = each(inlined!(|item: usize| {
            let exists: bool = order.place(item) <= last;
            let fate: u32 = match (exists, keeps[item]) {
                (false, _) => 0,
                (true, true) => KEPT,
                (true, false) => LEFT,
            };
            let keeping: u64 = lanes::ballot(exists & keeps[item]);
            let rank: u32 = own + lanes::count_below(keeping);
            own += keeping.count_ones();
            lanes::pin_to_lane(fate | rank)
        }));
        let (in_chunk, total) = wg.across_waves(own, false, 0, &u32::wrapping_add);
        let before: u32 = wg.look_back(ticket, total, Sum);

        for item in 0..N {
            let rank: usize = (before + in_chunk + marks[item] % LEFT) as usize;
            if marks[item] & KEPT != 0 {
                kept.store_items_within(rank, [items[item]]);
            } else if marks[item] & LEFT != 0 {
                let index: usize = start + order.place(item) as usize;
                rest.store_items_within(index.wrapping_sub(rank), [items[item]]);
            }
        }
        if start + chunk.len() == x.len() && wg.thread() == 0 {
            state.store(0, (before + total).into());
        }
    });
}
