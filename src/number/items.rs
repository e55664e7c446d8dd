//! The part of a collective over several items a thread that each thread does alone.

use super::{Accumulator, Number};
use crate::op::{Op, Scan};

/// The caller's items combined, before any rounding.
#[inline(always)]
pub fn fold_items<T: Number, O: Op, const N: usize>(items: [T; N]) -> T::Accumulator {
    const { assert!(N > 0, "a collective needs at least one item a thread") };
    let mut result: T::Accumulator = items[0].to_accumulator();
    for index in 1..N {
        result = result.combine::<O>(items[index].to_accumulator());
    }
    result
}

/// Scans the items of all threads. `scan` scans one value a thread, and gives the first thread the
/// identity; `first` is whether the caller is that thread.
#[inline(always)]
pub fn scan_items<T: Number, O: Op, const N: usize>(
    items: [T; N],
    first: bool,
    scan: impl FnOnce(T::Accumulator) -> Scan<T::Accumulator>,
) -> Scan<[T; N], T> {
    let threads: Scan<T::Accumulator> = scan(fold_items::<T, O, N>(items));
    let total: T = T::from_accumulator(threads.total);
    let mut result: Scan<[T; N], T> = Scan {
        inclusive: items,
        exclusive: items,
        total,
    };
    let mut running: T::Accumulator = threads.exclusive;
    for index in 0..N {
        result.exclusive[index] = T::from_accumulator(running);
        running = if N == 1 {
            threads.inclusive
        } else {
            running.combine::<O>(items[index].to_accumulator())
        };
        result.inclusive[index] = T::from_accumulator(running);
    }
    let empty: T::Accumulator = Accumulator::empty::<O>();
    if empty.split() != T::Accumulator::identity::<O>().split() && first {
        result.exclusive[0] = T::from_accumulator(empty);
    }
    result
}

/// As [`scan_items`] with the user's operator. `scan` gives the first thread its `empty` value.
#[inline(always)]
pub fn scan_items_by<T: Copy, F: Fn(T, T) -> T, const N: usize>(
    items: [T; N],
    first: bool,
    op: F,
    scan: impl FnOnce(T, &F) -> Scan<T>,
) -> Scan<[T; N], T> {
    const { assert!(N > 0, "a collective needs at least one item a thread") };
    let mut inclusive: [T; N] = items;
    for index in 1..N {
        inclusive[index] = op(inclusive[index - 1], items[index]);
    }
    let threads: Scan<T> = scan(inclusive[N - 1], &op);
    if !first {
        for index in 0..N - 1 {
            inclusive[index] = op(threads.exclusive, inclusive[index]);
        }
    }
    inclusive[N - 1] = threads.inclusive;
    let exclusive: [T; N] = core::array::from_fn(|index| {
        if index == 0 {
            threads.exclusive
        } else {
            inclusive[index - 1]
        }
    });
    Scan {
        inclusive,
        exclusive,
        total: threads.total,
    }
}
