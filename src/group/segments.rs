//! Neighbouring items, and scans and reductions that start again at each head.

use super::{Group, each, runs};
use crate::arch::lanes;
use crate::combine::Combine;
use crate::op::Scan;
use crate::words;
use bytemuck::{Pod, Zeroable};

/// `with(earlier, item)` for each item. The chunk's first takes `before`, or else gives `alone(item)`.
#[inline(always)]
pub(crate) fn with_previous<T: Pod, U: Zeroable + Copy, const N: usize>(
    group: impl Group,
    items: [T; N],
    before: Option<T>,
    alone: impl Fn(T) -> U,
    with: impl Fn(T, T) -> U,
) -> [U; N] {
    const { assert!(N > 0, "a collective needs at least one item a thread") };
    let earlier: T = group.previous(items[N - 1], before);
    each(inlined!(|item: usize| match item {
        0 if before.is_none() && group.member() == 0 => alone(items[0]),
        0 => with(earlier, items[0]),
        _ => with(items[item - 1], items[item]),
    }))
}

/// A scan of one value in each member, which starts again at each `head`. `exclusive` is the result of
/// the member before, whether or not the caller is a head.
#[inline(always)]
pub(crate) fn scan_members<G: Group, T: Pod>(
    group: G,
    value: T,
    head: bool,
    identity: T,
    op: &impl Fn(T, T) -> T,
) -> Scan<T> {
    let (mut inclusive, is_open): (T, bool) = runs::scan(G::LANES, value, head, op);
    let (own, has_head): (T, bool) = (runs::last(G::LANES, inclusive), lanes::ballot(head) != 0);
    let (before, total): (T, T) = group.across_waves(own, has_head, identity, op);
    if !G::IS_ONE_WAVE && is_open {
        inclusive = op(before, inclusive);
    }
    Scan {
        inclusive,
        exclusive: runs::previous(G::LANES, inclusive, before),
        total,
    }
}

/// Before any rounding: the inclusive results, and what [`scan_members`] gives.
#[inline(always)]
fn scan_partials<T: Pod, C: Combine<T>, const N: usize>(
    group: impl Group,
    items: [T; N],
    heads: [bool; N],
    op: &C,
) -> ([C::Partial; N], Scan<C::Partial>) {
    const { assert!(N > 0, "a collective needs at least one item a thread") };
    let join = inlined!(|a, b| op.join(a, b));
    let step = inlined!(|running: C::Partial, item: usize| -> C::Partial {
        let value: C::Partial = C::to_partial(items[item]);
        if heads[item] {
            value
        } else {
            op.join(running, value)
        }
    });
    let (mut own, mut head): (C::Partial, bool) = (C::to_partial(items[0]), heads[0]);
    for item in 1..N {
        (own, head) = (step(own, item), head | heads[item]);
    }
    let members: Scan<C::Partial> = scan_members(group, own, head, op.neutral(), &join);
    let (mut inclusive, mut running) = ([members.inclusive; N], members.exclusive);
    for item in 0..N - 1 {
        running = step(running, item);
        inclusive[item] = running;
    }
    (inclusive, members)
}

#[inline(always)]
pub(crate) fn scan<T: Pod, C: Combine<T>, const N: usize>(
    group: impl Group,
    items: [T; N],
    heads: [bool; N],
    op: &C,
) -> Scan<[T; N], T> {
    let (inclusive, members) = scan_partials(group, items, heads, op);
    let exclusive = inlined!(|item: usize| match item {
        0 => words::select(
            heads[0] | (group.member() == 0),
            op.of_none(),
            members.exclusive
        ),
        _ => words::select(heads[item], op.of_none(), inclusive[item - 1]),
    });
    Scan {
        inclusive: each(inlined!(|item: usize| C::from_partial(inclusive[item]))),
        exclusive: each(inlined!(|item: usize| C::from_partial(exclusive(item)))),
        total: C::from_partial(members.total),
    }
}

/// A segment's total is the running result just before the next head, which hands it back.
#[inline(always)]
pub(crate) fn reduce<G: Group, T: Pod, C: Combine<T>, const N: usize>(
    group: G,
    mut items: [T; N],
    heads: [bool; N],
    op: &C,
) -> [T; N] {
    let (inclusive, members) = scan_partials(group, items, heads, op);
    let before = inlined!(|item: usize| match item {
        0 => members.exclusive,
        _ => inclusive[item - 1],
    });
    let (mut ended, mut head): (C::Partial, bool) = (before(N - 1), heads[N - 1]);
    for step in 1..N {
        let item: usize = N - 1 - step;
        (ended, head) = (
            words::select(heads[item], before(item), ended),
            head | heads[item],
        );
    }
    let beyond: C::Partial = group.in_waves_after(ended, head, members.total);
    let (next, is_in_wave): (C::Partial, bool) = runs::next_head(G::LANES, ended, head);
    let mut total: C::Partial = words::select(is_in_wave, next, beyond);
    for step in 0..N {
        let item: usize = N - 1 - step;
        items[item] = C::from_partial(total);
        total = words::select(heads[item], before(item), total);
    }
    items
}
