//! Barriers.

use super::{Memory, Ordering, Scope};
use crate::arch::sync;
use crate::scope;

#[inline(always)]
fn fence(scope: Scope, order: Ordering, memory: Memory) {
    sync::barrier_fence(scope::key(scope, order, memory));
}

/// The workgroup's barrier, between fences.
#[inline(always)]
fn meet(scope: Scope, memory: Memory) {
    sync::before_barrier();
    fenced(scope, memory, sync::barrier);
}

/// Runs `meet` between a release and an acquire fence.
#[inline(always)]
pub(crate) fn fenced<R>(scope: Scope, memory: Memory, meet: impl FnOnce() -> R) -> R {
    fence(scope, Ordering::Release, memory);
    let result: R = meet();
    fence(scope, Ordering::Acquire, memory);
    result
}

/// Waits for every thread of the workgroup. What any of them wrote before, to LDS or global memory,
/// all of them see after.
///
/// Every thread of the workgroup must reach the same call.
#[doc(alias = "__syncthreads")]
#[inline(always)]
pub fn barrier() {
    meet(Scope::Workgroup, Memory::All);
}

/// As [`barrier`], but it orders only LDS, so global loads and stores stay in flight.
#[inline(always)]
pub fn lds_barrier() {
    meet(Scope::Workgroup, Memory::Lds);
}

/// As [`barrier`], but it waits for no memory access and invalidates no cache. The compiler moves no
/// access across it.
///
/// It orders those accesses to LDS, and copies to it, that you [`wait`](super::wait)ed for before it.
/// Global memory needs a [`fence`](super::fence) on each side too, since from gfx10 on the waves of
/// a workgroup can have different caches.
///
/// Before gfx90a every barrier waits for everything, this one too.
#[doc(alias = "s_barrier")]
#[inline(always)]
pub fn bare_barrier() {
    meet(Scope::Wave, Memory::All);
}

/// Orders memory among the active lanes of the wave: what one wrote before, the others see after.
/// It emits no instruction.
#[doc(alias = "__syncwarp")]
#[inline(always)]
pub fn wave_barrier() {
    fenced(Scope::Wave, Memory::All, sync::wave_barrier);
}

/// The first half of a barrier: it publishes the caller's accesses to `memory`, and goes on.
///
/// Every thread of the workgroup must call it and then [`barrier_wait`], with no other barrier or
/// workgroup collective in between. From gfx12 on, the work in between overlaps the wait for other
/// waves. On earlier chips the waves meet at `barrier_wait`.
///
/// ```no_run
/// use wavekit::prelude::*;
///
/// fn swap_with_neighbour(shared: Lds<f32>, thread: usize, value: f32) -> f32 {
///     shared.store(thread, value);
///     sync::barrier_arrive(Memory::Lds);
///     let weight = fast::exp(value);
///     sync::barrier_wait(Memory::Lds);
///     weight * shared.load(thread ^ 64)
/// }
/// ```
#[doc(alias = "s_barrier_signal")]
#[inline(always)]
pub fn barrier_arrive(memory: Memory) {
    fence(Scope::Workgroup, Ordering::Release, memory);
    sync::barrier_arrive();
}

/// The second half of a barrier: it waits until every thread has called [`barrier_arrive`], and
/// then sees what they wrote to `memory` before that call.
#[doc(alias = "s_barrier_wait")]
#[inline(always)]
pub fn barrier_wait(memory: Memory) {
    sync::before_barrier();
    sync::barrier_wait();
    fence(Scope::Workgroup, Ordering::Acquire, memory);
}
