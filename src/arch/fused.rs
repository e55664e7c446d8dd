//! Tree steps in inline assembly, and what must surround a run of them.
//!
//! LLVM pads its own instructions against hazards, but does not look inside assembly. A value
//! therefore enters a run through [`enter`] or [`quieten`], and leaves through [`leave`].

use super::lanes;
use crate::pattern::{Dpp, Form, Opcode, fused_key};
use crate::target::{CHIP, Generation};

mod ir {
    linked! {
        pub safe fn fused(key: u32, a: u32, b: u32) -> u32;
        pub safe fn drain_vector_results(value: u32) -> u32;
        pub safe fn two_wait_states(value: u32) -> u32;
        pub safe fn quieten(value: f32) -> f32;
    }
}

/// One instruction with a DPP operand.
#[inline(always)]
pub fn step(opcode: Opcode, form: Form, pattern: Dpp, a: u32, b: u32) -> u32 {
    ir::fused(fused_key(opcode, form, pattern), a, b)
}

/// Makes `value` safe for assembly to read and overwrite, whichever instruction made it.
#[inline(always)]
pub fn enter(value: u32) -> u32 {
    if const { CHIP.matrix_hazards } {
        // A move that LLVM sees, and so pads, but cannot drop.
        lanes::dpp_move(Dpp::OWN, value)
    } else if const { matches!(CHIP.generation, Generation::Gfx11) } {
        // The result of a transcendental instruction is not interlocked.
        ir::drain_vector_results(value)
    } else {
        value
    }
}

/// As [`enter`] for float min and max, whose instructions drop the partner of a signalling NaN.
#[inline(always)]
pub fn quieten(value: u32) -> u32 {
    if const { CHIP.min_max_skip_snan } {
        enter(value)
    } else {
        ir::quieten(f32::from_bits(value)).to_bits()
    }
}

/// Makes the result of assembly safe for lane reads, swaps and matrix instructions.
#[inline(always)]
pub fn leave(value: u32) -> u32 {
    if const { matches!(CHIP.generation, Generation::Gfx8 | Generation::Gfx9) } {
        ir::two_wait_states(value)
    } else {
        value
    }
}
