//! A trap that LLVM does not know to be the end of the road.
//!
//! After `llvm.trap` comes `unreachable`, which is one more exit from the kernel. LLVM then tracks
//! for each check which lanes have taken it, at about eight instructions a check. This trap is a
//! side effect that seems to return, so a check is a comparison and one branch.

use super::function;
use crate::target::{Chip, Generation};

/// The trap handler's code for an abort.
const TRAP: &str = "s_trap 2";

/// gfx11 can run kernels in a mode that ignores `s_trap`. The wave then does the handler's work: it
/// interrupts the host with its queue's doorbell and the abort flag, bit 10.
const INTERRUPT: &[&str] = &[
    "s_sendmsg_rtn_b32 s0, sendmsg(MSG_RTN_GET_DOORBELL)",
    "s_waitcnt lgkmcnt(0)",
    "s_and_b32 s0, s0, 0x3ff",
    "s_or_b32 m0, s0, 0x400",
    "s_sendmsg sendmsg(MSG_INTERRUPT)",
];

/// Keeps the wave from running on, whatever the handler did. The branch goes back to the halt.
const HALT: &[&str] = &["s_sethalt 5", "s_branch -2"];

/// The assembly that traps. It never returns, so it need not declare the registers that it
/// overwrites.
pub fn statements(chip: &Chip) -> String {
    let ending: Vec<&str> = match chip.generation {
        Generation::Gfx11 => [INTERRUPT, HALT].concat(),
        _ => vec!["s_endpgm"],
    };
    format!("{TRAP}\\0A{}", ending.join("\\0A"))
}

pub fn functions(chip: &Chip) -> String {
    let body: String = format!(
        "call void asm sideeffect \"{}\", \"\"() cold nounwind memory(inaccessiblemem: readwrite)\n\
         ret void",
        statements(chip)
    );
    function("void", "halt", "", &body)
}
