//! Where a thread is in its launch.

#[cfg(target_arch = "amdgpu")]
use core::arch::amdgpu;

linked! {
    /// One of the first six words of the hidden kernel arguments.
    unsafe fn hidden_word(index: u32) -> u32;
}

/// The thread's coordinates in its workgroup.
#[inline(always)]
pub fn thread() -> [u32; 3] {
    device!([
        amdgpu::workitem_id_x(),
        amdgpu::workitem_id_y(),
        amdgpu::workitem_id_z()
    ])
}

/// The workgroup's coordinates in the grid.
#[inline(always)]
pub fn workgroup() -> [u32; 3] {
    device!([
        amdgpu::workgroup_id_x(),
        amdgpu::workgroup_id_y(),
        amdgpu::workgroup_id_z()
    ])
}

/// The number of whole workgroups along each axis.
#[inline(always)]
pub fn whole_workgroups() -> [u32; 3] {
    // SAFETY: the hidden arguments start with these three words.
    unsafe { [hidden_word(0), hidden_word(1), hidden_word(2)] }
}

/// Six 16-bit fields: the size of a whole workgroup along each axis, and then the size of the
/// smaller one that ends each axis, or 0 if there is none.
#[inline(always)]
pub fn packed_sizes() -> [u32; 3] {
    // SAFETY: these three words follow the counts of workgroups.
    unsafe { [hidden_word(3), hidden_word(4), hidden_word(5)] }
}
