//! Barriers and their fences.

linked! {
    pub safe fn release_wave();
    pub safe fn acquire_wave();
    pub safe fn release_workgroup();
    pub safe fn acquire_workgroup();
    pub safe fn release_lds();
    pub safe fn acquire_lds();
}

/// The workgroup barrier, with no fence.
#[inline(always)]
pub fn barrier() {
    device!(core::arch::amdgpu::s_barrier())
}

/// Keeps the compiler from moving memory accesses across; emits nothing.
#[inline(always)]
pub fn wave_barrier() {
    device!(core::arch::amdgpu::wave_barrier())
}
