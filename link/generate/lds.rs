//! Static LDS, which Rust cannot declare: one global for each size, and the collectives' mailbox.
//!
//! A kernel is charged only for the globals that are left in it after inlining.

use super::{family, function};
use crate::layout::{LDS_ALIGN, LDS_STEP, MAILBOX_BYTES};
use crate::target::Chip;

pub fn functions(chip: &Chip) -> String {
    let steps = 1..=(chip.lds_bytes() / LDS_STEP) as u32;
    let mut ir: String = String::new();
    for step in steps.clone() {
        ir += &global(&format!("lds.{step}"), step as usize * LDS_STEP);
    }
    ir += &family(
        "ptr",
        "lds",
        "",
        steps.map(|step| (step, address(&format!("lds.{step}")))),
    );
    for name in ["mailbox", "spare_mailbox"] {
        ir += &global(&format!("{name}.bytes"), MAILBOX_BYTES);
        ir += &function("ptr", name, "", &address(&format!("{name}.bytes")));
    }
    // LLVM puts a global of no size after all the others.
    ir += &format!(
        "@wavekit.launch_lds.bytes = external addrspace(3) global [0 x i8], align {LDS_ALIGN}\n"
    );
    ir += &function("ptr", "launch_lds", "", &address("launch_lds.bytes"));
    // The assembler sees this statement only if the kernel uses its result.
    let refusal: String = format!(
        "%address = call i32 asm \".error \\22too much LDS: workgroup collectives need \
         {MAILBOX_BYTES} bytes beside the kernel's own, and {} has {} in all. Declare less\\22\", \
         \"=s\"() nounwind willreturn memory(none)\n\
         %lds = inttoptr i32 %address to ptr addrspace(3)\n\
         %flat = addrspacecast ptr addrspace(3) %lds to ptr\n\
         ret ptr %flat",
        chip.name(),
        chip.lds_bytes(),
    );
    ir + &function("ptr", "no_room_for_mailbox", "", &refusal)
}

fn global(name: &str, bytes: usize) -> String {
    format!(
        "@wavekit.{name} = internal addrspace(3) global [{bytes} x i8] undef, align {LDS_ALIGN}\n"
    )
}

fn address(name: &str) -> String {
    format!("ret ptr addrspacecast (ptr addrspace(3) @wavekit.{name} to ptr)")
}
