//! A histogram of an array. Each workgroup counts its share in LDS, if the bins fit there.

use super::launch::{Algorithm, Storage, THREADS, Threads, room, share};
use super::vectors::Vectors;
use crate::group::{Group, each, histogram as counts};
use crate::memory::{AnySpace, Global, Lds, Slice, Space};
use crate::sync::{Ordering, Scope};
use crate::workgroup::{Fixed, Workgroup};
use bytemuck::Pod;

/// Adds 1 to `counts[bin(item)]` for each item, if there is such a bin. With four counts of 0, the bins
/// 0, 2, 2, 7 give 1, 0, 2, 0.
///
/// It reads `x` once, in one launch. Up to 4352 bins are counted in LDS, and more with an atomic
/// addition in global memory for each item.
#[doc(alias = "DeviceHistogram")]
#[inline(always)]
pub fn histogram<T: Pod>(
    wg: &mut Workgroup<Fixed<256>>,
    storage: Lds<Storage>,
    x: Slice<T, impl AnySpace>,
    counts: Global<u32>,
    step: u32,
    bin: impl Fn(T) -> u32,
) {
    Algorithm::Histogram.options(step, x.len());
    let words: Lds<u32> = room(wg, storage).words();
    let (chunk, part, parts) = (
        sized!(size_of::<T>(), |N| THREADS * N),
        wg.id(),
        wg.groups(),
    );
    let chunks = share(x.len(), chunk, part, parts);
    let own = x.slice(
        (chunks.start as usize * chunk).min(x.len())..(chunks.end as usize * chunk).min(x.len()),
    );
    if counts.len() > words.len() {
        return count(wg, own, counts, Scope::Device, &bin);
    }
    let local: Lds<u32> = words.slice(..counts.len());
    count_in_lds(wg, own, local, &bin);
    for bin in (wg.thread() as usize..local.len()).step_by(THREADS) {
        add(counts, bin, local.load(bin));
    }
}

/// Sets `local` to the histogram of `x`, for all threads to read.
#[inline(always)]
pub(super) fn count_in_lds<T: Pod>(
    wg: &Threads,
    x: Slice<T, impl AnySpace>,
    local: Lds<u32>,
    bin: &impl Fn(T) -> u32,
) {
    counts::clear(wg, local);
    wg.meet();
    count(wg, x, local, Scope::Workgroup, bin);
    wg.meet();
}

/// Adds a workgroup's count to the grid's.
#[inline(always)]
pub(super) fn add(counts: Global<u32>, bin: usize, count: u32) {
    if count != 0 {
        counts
            .atomic(bin, Scope::Device)
            .fetch_add(count, Ordering::Relaxed);
    }
}

#[inline(always)]
fn count<T: Pod>(
    wg: &Threads,
    x: Slice<T, impl AnySpace>,
    counts: Slice<u32, impl Space>,
    scope: Scope,
    bin: &impl Fn(T) -> u32,
) {
    sized!(size_of::<T>(), |N, V| {
        type Rows = Vectors<N, V>;
        let mut number: usize = wg.wave_id() as usize;
        while number * Rows::PIECE < x.len() {
            let piece = x.chunk(number, Rows::PIECE);
            let items: [T; N] = Rows::load(piece);
            let bins: [u32; N] = each(inlined!(|item: usize| {
                let exists: bool = Rows::place(item) < piece.len() as u32;
                core::hint::select_unpredictable(exists, bin(items[item]), u32::MAX)
            }));
            counts::count(bins, counts, scope);
            number += wg.waves() as usize;
        }
    });
}
