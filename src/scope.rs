//! Whom and what a fence or an atomic orders.
//!
//! The build script reads this file too.

use core::sync::atomic::Ordering;

/// The threads that a fence or an atomic synchronises with. Both sides need a scope that holds the
/// other. A wider scope is never wrong, but costs more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// The calling thread alone.
    #[doc(alias = "work_item", alias = "singlethread")]
    Thread,
    /// The lanes of the wave.
    #[doc(alias = "sub_group", alias = "wavefront")]
    Wave,
    /// The threads of the workgroup.
    #[doc(alias = "block")]
    Workgroup,
    /// Every thread on this GPU.
    #[doc(alias = "agent")]
    Device,
    /// The host and other GPUs too.
    System,
}

/// The memory that a fence orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Memory {
    /// LDS alone. Global loads and stores stay in flight.
    #[doc(alias = "local", alias = "shared")]
    Lds,
    /// Global memory alone.
    Global,
    /// Both.
    All,
}

/// The number of a fence or an atomic among those of its kind.
#[inline(always)]
pub(crate) const fn key(scope: Scope, order: Ordering, memory: Memory) -> u32 {
    let order: u32 = match order {
        Ordering::Relaxed => 0,
        Ordering::Release => 1,
        Ordering::Acquire => 2,
        Ordering::AcqRel => 3,
        _ => 4,
    };
    (memory as u32) << 8 | (scope as u32) << 4 | order
}
