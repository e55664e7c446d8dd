//! Fences, barriers, waits and hints for the scheduler. For atomics, see
//! [`Slice::atomic`](crate::Slice::atomic).
//!
//! Most kernels need only [`barrier`]. A tuned inner loop composes the smaller parts:
//!
//! ```no_run
//! use wavekit::sync::{self, schedule, wait};
//!
//! // A wait.
//! wait::loads::<2>();
//!
//! // A wait and a barrier.
//! wait::loads::<2>();
//! sync::bare_barrier();
//!
//! // The same, with a scheduling barrier on each side.
//! schedule::isolate(|| {
//!     wait::loads::<2>();
//!     sync::bare_barrier();
//! });
//! ```

mod barriers;
pub(crate) mod counted;
pub mod schedule;
pub mod wait;

pub use crate::scope::{Memory, Scope};
pub use barriers::*;
#[doc(no_inline)]
pub use core::sync::atomic::Ordering;

use crate::{arch, scope};

/// Orders the caller's accesses to `memory`, as the threads of `scope` see them.
///
/// It pairs as [`core::sync::atomic::fence`] does: what a thread wrote before a release fence and an
/// atomic store, another sees after an atomic load of that value and an acquire fence.
///
/// With constant arguments it is just the waits and cache operations that the chip needs. A relaxed
/// fence, and one of thread or wave scope, emits nothing. One for LDS waits for no global access.
///
/// ```no_run
/// use wavekit::prelude::*;
///
/// fn publish(data: Global<f32>, ready: Global<u32>) {
///     data.store(0, 1.5);
///     sync::fence(Scope::Device, Ordering::Release, Memory::Global);
///     ready.atomic(0, Scope::Device).store(1, Ordering::Relaxed);
/// }
/// ```
#[doc(alias = "__threadfence", alias = "atomic_work_item_fence")]
#[inline(always)]
pub fn fence(scope: Scope, order: Ordering, memory: Memory) {
    arch::sync::fence(scope::key(scope, order, memory));
}
