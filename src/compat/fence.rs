//! The fences of OpenCL and HIP.

use crate::sync::{Memory, Ordering, Scope, fence};

/// The flag for LDS.
pub const CLK_LOCAL_MEM_FENCE: u32 = 1;
/// The flag for global memory.
pub const CLK_GLOBAL_MEM_FENCE: u32 = 2;
/// The flag for images, which lie in global memory.
pub const CLK_IMAGE_MEM_FENCE: u32 = 4;

/// [`Ordering::Relaxed`].
pub const MEMORY_ORDER_RELAXED: u32 = 0;
/// [`Ordering::Acquire`].
pub const MEMORY_ORDER_ACQUIRE: u32 = 2;
/// [`Ordering::Release`].
pub const MEMORY_ORDER_RELEASE: u32 = 3;
/// [`Ordering::AcqRel`].
pub const MEMORY_ORDER_ACQ_REL: u32 = 4;
/// [`Ordering::SeqCst`].
pub const MEMORY_ORDER_SEQ_CST: u32 = 5;

/// [`Scope::Thread`].
pub const MEMORY_SCOPE_WORK_ITEM: u32 = 0;
/// [`Scope::Workgroup`].
pub const MEMORY_SCOPE_WORK_GROUP: u32 = 1;
/// [`Scope::Device`].
pub const MEMORY_SCOPE_DEVICE: u32 = 2;
/// [`Scope::System`].
pub const MEMORY_SCOPE_ALL_SVM_DEVICES: u32 = 3;
/// [`Scope::Wave`].
pub const MEMORY_SCOPE_SUB_GROUP: u32 = 4;

/// OpenCL's numbers as wavekit's types. An unknown number is the strongest choice.
pub(crate) mod opencl {
    use super::*;

    /// The memory that fence flags name.
    #[inline(always)]
    pub const fn memory(flags: u32) -> Memory {
        if flags == CLK_LOCAL_MEM_FENCE {
            Memory::Lds
        } else if flags != 0 && flags & !(CLK_GLOBAL_MEM_FENCE | CLK_IMAGE_MEM_FENCE) == 0 {
            Memory::Global
        } else {
            Memory::All
        }
    }

    /// The ordering that a `memory_order` names.
    #[inline(always)]
    pub const fn ordering(order: u32) -> Ordering {
        match order {
            MEMORY_ORDER_RELAXED => Ordering::Relaxed,
            MEMORY_ORDER_ACQUIRE => Ordering::Acquire,
            MEMORY_ORDER_RELEASE => Ordering::Release,
            MEMORY_ORDER_ACQ_REL => Ordering::AcqRel,
            _ => Ordering::SeqCst,
        }
    }

    /// The scope that a `memory_scope` names.
    #[inline(always)]
    pub const fn scope(scope: u32) -> Scope {
        match scope {
            MEMORY_SCOPE_WORK_ITEM => Scope::Thread,
            MEMORY_SCOPE_SUB_GROUP => Scope::Wave,
            MEMORY_SCOPE_WORK_GROUP => Scope::Workgroup,
            MEMORY_SCOPE_DEVICE => Scope::Device,
            _ => Scope::System,
        }
    }
}

/// [`fence`] with OpenCL's numbers. No flag means both memories, and an unknown flag, order or scope
/// means the strongest.
///
/// ```no_run
/// use wavekit::compat::*;
///
/// atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, MEMORY_ORDER_RELEASE, MEMORY_SCOPE_DEVICE);
/// ```
#[inline(always)]
pub fn atomic_work_item_fence(flags: u32, order: u32, scope: u32) {
    fence(
        opencl::scope(scope),
        opencl::ordering(order),
        opencl::memory(flags),
    );
}

/// An acquire and release fence at workgroup scope.
#[inline(always)]
pub fn mem_fence(flags: u32) {
    fence(Scope::Workgroup, Ordering::AcqRel, opencl::memory(flags));
}

/// An acquire fence at workgroup scope.
#[inline(always)]
pub fn read_mem_fence(flags: u32) {
    fence(Scope::Workgroup, Ordering::Acquire, opencl::memory(flags));
}

/// A release fence at workgroup scope.
#[inline(always)]
pub fn write_mem_fence(flags: u32) {
    fence(Scope::Workgroup, Ordering::Release, opencl::memory(flags));
}

/// A sequentially consistent fence at workgroup scope.
#[inline(always)]
pub fn threadfence_block() {
    fence(Scope::Workgroup, Ordering::SeqCst, Memory::All);
}

/// A sequentially consistent fence at device scope.
#[inline(always)]
pub fn threadfence() {
    fence(Scope::Device, Ordering::SeqCst, Memory::All);
}

/// A sequentially consistent fence at system scope.
#[inline(always)]
pub fn threadfence_system() {
    fence(Scope::System, Ordering::SeqCst, Memory::All);
}
