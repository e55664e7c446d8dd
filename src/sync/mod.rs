//! Barriers.

use crate::arch::sync;

/// Waits for every thread of the workgroup. What any of them wrote before, to LDS or global memory,
/// all of them see after.
///
/// Every thread of the workgroup must reach the same call.
#[doc(alias = "__syncthreads")]
#[inline(always)]
pub fn barrier() {
    sync::release_workgroup();
    sync::barrier();
    sync::acquire_workgroup();
}

/// As [`barrier`], but it orders only LDS, so global loads and stores stay in flight.
#[inline(always)]
pub fn lds_barrier() {
    sync::release_lds();
    sync::barrier();
    sync::acquire_lds();
}

/// Orders memory among the active lanes of the wave: what one wrote before, the others see after.
/// It emits no instruction.
#[doc(alias = "__syncwarp")]
#[inline(always)]
pub fn wave_barrier() {
    sync::release_wave();
    sync::wave_barrier();
    sync::acquire_wave();
}
