//! Reductions of runs of equal keys, in one pass. The head of each run stores its key, and the result
//! of the run before it.

use super::launch::{Algorithm, THREADS, Threads, claim};
use crate::combine::Combine;
use crate::group::{Group, each, runs, segments};
use crate::memory::{AnySpace, Global, Slice};
use crate::number::Tuple;
use crate::op::Sum;
use crate::words;
use crate::workgroup::{Fixed, Workgroup};
use bytemuck::Pod;

/// `from` is keys and their values. For each run of neighbouring keys that are the `same`, `to` gets its
/// first key and its values combined, and the host gets the number of runs. The keys 7, 7, 2, 7 with
/// the values 1, 2, 3, 4 give 7, 2, 7 and 3, 3, 4. It reads both arrays once, in one launch.
#[doc(alias = "ReduceByKey")]
#[inline(always)]
pub fn reduce_by_key<K: Pod, T: Pod>(
    wg: &mut Workgroup<Fixed<256>>,
    from: (Slice<K, impl AnySpace>, Slice<T, impl AnySpace>),
    to: (Global<K>, Global<T>),
    state: Global<u64>,
    step: u32,
    same: impl Fn(K, K) -> bool,
    op: impl Combine<T>,
) {
    Algorithm::ByKey.options(step, from.0.len());
    let values = from.1.slice(..from.0.len());
    sized!(size_of::<K>() + size_of::<T>(), |N| {
        let load = inlined!(|wg: &Threads, chunk: usize| -> [T; N] {
            let chunk = values.chunk(chunk, THREADS * N);
            wg.load_or(chunk, chunk.load(0))
        });
        reduce_runs(wg, from.0, load, to, state, &same, &op)
    });
}

/// As [`reduce_by_key`], with the length of each run as its value: 7, 7, 2, 7 give 7, 2, 7 and 2, 1, 1.
/// If the array of lengths is empty, it only drops each key that repeats the one before.
#[doc(alias = "DeviceRunLengthEncode", alias = "unique", alias = "dedup")]
#[inline(always)]
pub fn run_length_encode<K: Pod>(
    wg: &mut Workgroup<Fixed<256>>,
    keys: Slice<K, impl AnySpace>,
    to: (Global<K>, Global<u32>),
    state: Global<u64>,
    step: u32,
    same: impl Fn(K, K) -> bool,
) {
    Algorithm::ByKey.options(step, keys.len());
    sized!(size_of::<K>() + size_of::<u32>(), |N| {
        reduce_runs(
            wg,
            keys,
            inlined!(|_: &Threads, _| [1_u32; N]),
            to,
            state,
            &same,
            &Sum,
        )
    });
}

#[inline(always)]
fn reduce_runs<K: Pod, T: Pod, C: Combine<T>, const N: usize>(
    wg: &mut Threads,
    all: Slice<K, impl AnySpace>,
    load_values: impl FnOnce(&Threads, usize) -> [T; N],
    to: (Global<K>, Global<T>),
    state: Global<u64>,
    same: &impl Fn(K, K) -> bool,
    op: &C,
) {
    let ticket = claim(wg, state, all.len(), N);
    let (start, chunk) = (
        ticket.tile() * THREADS * N,
        all.chunk(ticket.tile(), THREADS * N),
    );
    if chunk.is_empty() {
        return;
    }
    let earlier: K = all.load(start.saturating_sub(1));
    let (keys, values): ([K; N], [T; N]) =
        (wg.load_or(chunk, earlier), load_values(wg, ticket.tile()));
    let exists: [bool; N] = wg.exists(chunk.len());
    let mut heads = wg.head_flags(keys, Some(earlier), inlined!(|a, b| !same(a, b)));
    heads[0] |= start == 0 && wg.thread() == 0;
    let heads: [bool; N] = each(inlined!(|item: usize| heads[item] & exists[item]));

    let join = inlined!(|a, b| op.join(a, b));
    let extend = inlined!(|running: C::Partial, item: usize| -> C::Partial {
        let value = words::select(exists[item], C::to_partial(values[item]), op.neutral());
        if heads[item] {
            value
        } else {
            op.join(running, value)
        }
    });
    let (mut own, mut count): (C::Partial, u32) = (op.neutral(), 0);
    for item in 0..N {
        (own, count) = (extend(own, item), count + u32::from(heads[item]));
    }
    let partials = segments::scan_members(&*wg, own, count > 0, op.neutral(), &join);
    let (counts, restarting) = (wg.scan(count, Sum), runs::restarting(&join));
    let total: Tuple<u32, C::Partial> = Tuple(counts.total, partials.total);
    let before = wg.look_back_by(ticket, total, Tuple(0, op.neutral()), &restarting);

    let Tuple(mut runs, mut running) =
        restarting(before, Tuple(counts.exclusive, partials.exclusive));
    // Before the first head, the index is past any end.
    let end_run = inlined!(|runs: u32, result: C::Partial| {
        to.1.store_items_within((runs as usize).wrapping_sub(1), [C::from_partial(result)]);
    });
    for item in 0..N {
        if heads[item] {
            end_run(runs, running);
            to.0.store_items_within(runs as usize, [keys[item]]);
            runs += 1;
        }
        running = extend(running, item);
    }
    if start + chunk.len() == all.len() && wg.thread() as usize == THREADS - 1 {
        end_run(runs, running);
        state.store(0, runs.into());
    }
}
