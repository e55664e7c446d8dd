//! Hints for the compiler's instruction scheduler and the chip's wave scheduler. They change speed,
//! never results.
//!
//! The constants name kinds of instruction. Join them with `|`.
//!
//! ```no_run
//! use wavekit::sync::schedule::{self, LDS_READ, MATRIX, SCALAR_ALU, VECTOR_ALU};
//!
//! // Of the code above, two LDS reads, then a matrix instruction, then two more reads.
//! schedule::group::<LDS_READ, 2, 0>();
//! schedule::group::<MATRIX, 1, 0>();
//! schedule::group::<LDS_READ, 2, 0>();
//! // Only arithmetic may move across this line.
//! schedule::barrier::<{ VECTOR_ALU | SCALAR_ALU }>();
//! ```

use crate::arch::sync;

/// No instruction.
pub const NONE: u32 = 0;
/// Every instruction that has no side effect and touches no memory.
pub const ALU: u32 = 1;
/// Vector arithmetic.
#[doc(alias = "VALU")]
pub const VECTOR_ALU: u32 = 1 << 1;
/// Scalar arithmetic.
#[doc(alias = "SALU")]
pub const SCALAR_ALU: u32 = 1 << 2;
/// Matrix multiplications.
#[doc(alias = "MFMA", alias = "WMMA")]
pub const MATRIX: u32 = 1 << 3;
/// Vector accesses to global memory.
#[doc(alias = "VMEM")]
pub const GLOBAL: u32 = 1 << 4;
/// Vector loads from global memory.
pub const GLOBAL_READ: u32 = 1 << 5;
/// Vector stores to global memory.
pub const GLOBAL_WRITE: u32 = 1 << 6;
/// Accesses to LDS.
#[doc(alias = "DS")]
pub const LDS: u32 = 1 << 7;
/// Loads from LDS.
pub const LDS_READ: u32 = 1 << 8;
/// Stores to LDS.
pub const LDS_WRITE: u32 = 1 << 9;
/// Exponentials, logarithms, reciprocals, roots and the like.
pub const TRANSCENDENTAL: u32 = 1 << 10;

const fn check_kinds(kinds: u32) {
    assert!(
        kinds < 2 * TRANSCENDENTAL,
        "unknown kind of instruction: join the constants of sync::schedule with `|`"
    );
}

/// Keeps the instruction scheduler from moving anything across, except the kinds in `MAY_CROSS`.
/// It emits no instruction.
#[doc(alias = "sched_barrier")]
#[inline(always)]
pub fn barrier<const MAY_CROSS: u32>() {
    const { check_kinds(MAY_CROSS) };
    sync::sched_barrier::<MAY_CROSS>();
}

/// Runs `code` between two [`barrier`]s that nothing may cross.
#[inline(always)]
pub fn isolate<R>(code: impl FnOnce() -> R) -> R {
    barrier::<NONE>();
    let result: R = code();
    barrier::<NONE>();
    result
}

/// Asks the instruction scheduler for a group of `SIZE` instructions of the `KINDS`, taken from the
/// code above. Groups with the same `SEQUENCE` run in the order of their calls. It emits no
/// instruction.
#[doc(alias = "sched_group_barrier")]
#[inline(always)]
pub fn group<const KINDS: u32, const SIZE: u32, const SEQUENCE: u32>() {
    const { check_kinds(KINDS) };
    sync::sched_group_barrier::<KINDS, SIZE, SEQUENCE>();
}

/// Sets the wave's priority over others that are ready to run, from 0, where waves start, to 3.
#[doc(alias = "s_setprio")]
#[inline(always)]
pub fn priority<const LEVEL: u32>() {
    const { assert!(LEVEL <= 3, "a wave's priority is 0, 1, 2 or 3") };
    sync::set_priority(LEVEL);
}

/// Lets other waves run for about `64 * UNITS` clock cycles. `UNITS` is at most 127.
#[doc(alias = "s_sleep", alias = "__nanosleep")]
#[inline(always)]
pub fn sleep<const UNITS: u32>() {
    const {
        assert!(
            UNITS <= 127,
            "a wave sleeps for at most 127 units; call it in a loop for more"
        )
    };
    sync::sleep::<UNITS>();
}
