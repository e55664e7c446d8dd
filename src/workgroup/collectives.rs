//! The workgroup's collectives, as users call them.

use super::{Shape, Workgroup};
use crate::arch::{self, lanes};
use crate::number::{self, Number};
use crate::op::{Operator, Scan, Sum};
use crate::target::WAVE_SIZE;
use bytemuck::Pod;

/// Collectives. Every thread of the workgroup must make the same calls in the same order, and every
/// thread gets the result.
///
/// Each takes one barrier, or none if the workgroup is fixed at a single wave, and any sequence of
/// them is safe with no barrier in between. Values too large for the mailbox take a barrier for each
/// 512 bytes. These barriers are for the collective alone: to order your own memory, call
/// [`barrier`](crate::sync::barrier).
///
/// The operators and closures are those of [`Lanes`](crate::Lanes), in thread order. A method with a
/// closure takes `&mut self`, so that the closure cannot start another collective.
///
/// ```no_run
/// use wavekit::prelude::*;
///
/// kernel! {
///     #[workgroup(96)]
///     fn ones(wg) {
///         let scan = wg.scan(1_u32, Sum); // inclusive t + 1, exclusive t, total 96
///         let largest = wg.reduce(scan.exclusive, Max); // 95
///         let odd = wg.count(wg.thread() % 2 == 1); // 48
///     }
/// }
/// ```
impl<S: Shape> Workgroup<S> {
    /// The values of all threads, combined.
    #[doc(alias = "BlockReduce")]
    #[inline(always)]
    pub fn reduce<T: Number, O: Operator<T>>(&self, value: T, op: O) -> T {
        self.reduce_items([value], op)
    }

    /// All the items of all threads, combined into one value.
    #[inline(always)]
    pub fn reduce_items<T: Number, O: Operator<T>, const N: usize>(
        &self,
        items: [T; N],
        _op: O,
    ) -> T {
        T::from_accumulator(self.fold::<O, _, 1>([number::fold_items::<T, O, N>(items)])[0])
    }

    /// `N` separate reductions, which share their barrier and the steps of their trees.
    #[inline(always)]
    pub fn reduce_each<T: Number, O: Operator<T>, const N: usize>(
        &self,
        values: [T; N],
        _op: O,
    ) -> [T; N] {
        self.fold::<O, _, N>(values.map(T::to_accumulator))
            .map(T::from_accumulator)
    }

    /// The values of all threads, combined by the associative `op` in thread order.
    #[inline(always)]
    pub fn reduce_by<T: Pod>(&mut self, value: T, op: impl Fn(T, T) -> T) -> T {
        match Self::ALONE {
            Some(wave) => wave.reduce_by(value, &op),
            None => self.scan_waves(Self::WAVE.reduce_by(value, &op), &op).1,
        }
    }

    /// The running result up to the caller, before it, and over all threads.
    #[doc(alias = "BlockScan")]
    #[inline(always)]
    pub fn scan<T: Number, O: Operator<T>>(&self, value: T, op: O) -> Scan<T> {
        self.scan_items([value], op).only_item()
    }

    /// A scan in which each thread holds `N` consecutive items.
    #[inline(always)]
    pub fn scan_items<T: Number, O: Operator<T>, const N: usize>(
        &self,
        items: [T; N],
        _op: O,
    ) -> Scan<[T; N], T> {
        number::scan_items::<T, O, N>(
            items,
            self.thread() == 0,
            inlined!(|own: T::Accumulator| self.fold_running::<O, _>(own)),
        )
    }

    /// A scan with the associative `op`. Thread 0 gets `empty` as its `exclusive`; `empty` is never
    /// combined, so it is in no other result.
    #[inline(always)]
    pub fn scan_by<T: Pod>(&mut self, value: T, empty: T, op: impl Fn(T, T) -> T) -> Scan<T> {
        if let Some(wave) = Self::ALONE {
            return wave.scan_by(value, empty, &op);
        }
        let own: Scan<T> = Self::WAVE.scan_by(value, empty, &op);
        let (before, total): (T, T) = self.scan_waves(own.total, &op);
        if self.thread() < WAVE_SIZE {
            return Scan { total, ..own };
        }
        let starts_wave: bool = self.thread().is_multiple_of(WAVE_SIZE);
        let exclusive: T = if starts_wave {
            before
        } else {
            op(before, own.exclusive)
        };
        Scan {
            inclusive: op(before, own.inclusive),
            exclusive,
            total,
        }
    }

    /// As [`scan_by`](Self::scan_by), where each thread holds `N` consecutive items.
    #[inline(always)]
    pub fn scan_items_by<T: Pod, const N: usize>(
        &mut self,
        items: [T; N],
        empty: T,
        op: impl Fn(T, T) -> T,
    ) -> Scan<[T; N], T> {
        number::scan_items_by(
            items,
            self.thread() == 0,
            op,
            inlined!(|own: T, op: &_| self.scan_by(own, empty, op)),
        )
    }

    /// The value of thread `thread`, which all threads name alike. It traps if there is none.
    #[inline(always)]
    pub fn broadcast<T: Pod>(&self, value: T, thread: u32) -> T {
        arch::check::no_such_thread(thread < self.size(), thread as usize, self.size() as usize);
        match Self::ALONE {
            Some(_) => Self::WAVE.broadcast(value, thread),
            None => self.share(value, self.thread() == thread),
        }
    }

    /// The number of threads in which `condition` holds.
    #[doc(alias = "__syncthreads_count")]
    #[inline(always)]
    pub fn count(&self, condition: bool) -> u32 {
        let in_wave: u32 = lanes::ballot(condition).count_ones();
        match Self::ALONE {
            Some(_) => in_wave,
            None => self.fold_waves::<Sum, u32>(in_wave),
        }
    }

    /// Whether `condition` holds in any thread.
    #[inline(always)]
    pub fn any(&self, condition: bool) -> bool {
        self.count(condition) != 0
    }

    /// Whether `condition` holds in every thread.
    #[inline(always)]
    pub fn all(&self, condition: bool) -> bool {
        !self.any(!condition)
    }
}
