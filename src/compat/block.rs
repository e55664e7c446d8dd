//! The barriers of CUDA and HIP.

use crate::sync::{self, Memory, Scope};
use crate::workgroup::{Dynamic, Workgroup, with_workgroup};

/// [`sync::wave_barrier`]. The active lanes already run together, so the mask changes nothing.
#[inline(always)]
pub fn syncwarp(_mask: u64) {
    sync::wave_barrier();
}

/// [`sync::barrier`].
#[inline(always)]
pub fn syncthreads() {
    sync::barrier();
}

/// [`syncthreads`], and the number of threads in which `predicate` holds. It takes two barriers;
/// [`Workgroup::count`](crate::Workgroup::count) takes one.
#[inline(always)]
pub fn syncthreads_count(predicate: bool) -> u32 {
    let count =
        inlined!(|| with_workgroup(inlined!(|wg: &mut Workgroup<Dynamic>| wg.count(predicate))));
    sync::fenced(Scope::Workgroup, Memory::All, count)
}

/// [`syncthreads`], and whether `predicate` holds in every thread.
#[inline(always)]
pub fn syncthreads_and(predicate: bool) -> bool {
    syncthreads_count(!predicate) == 0
}

/// [`syncthreads`], and whether `predicate` holds in any thread.
#[inline(always)]
pub fn syncthreads_or(predicate: bool) -> bool {
    syncthreads_count(predicate) != 0
}
