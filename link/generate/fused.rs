//! Inline assembly for the steps of a tree in which LLVM does not fuse the DPP move.
//!
//! LLVM does not look inside assembly, so the wait states around it are written here.

use super::{family, function, pure_call};
use crate::pattern::{Dpp, Form, Opcode, fused_key};
use crate::target::{Chip, Generation};

/// Ties the output to the first input. In whole-wave mode an output of its own gets an ordinary
/// register, and overwrites what idle lanes keep there.
const OUTPUT: &str = "=v,0";

/// On gfx11, waits until every vector instruction has written its result.
const DRAIN: &str = "s_waitcnt_depctr 0xfff";

/// Every step that a tree takes.
pub const STEPS: &[(Form, Dpp)] = &[
    (Form::InPlace, Dpp::XOR_1),
    (Form::InPlace, Dpp::XOR_2),
    (Form::InPlace, Dpp::XOR_7),
    (Form::InPlace, Dpp::XOR_8),
    (Form::InPlace, Dpp::XOR_15),
    (Form::InPlace, Dpp::row_up(1)),
    (Form::InPlace, Dpp::row_up(2)),
    (Form::InPlace, Dpp::row_up(4)),
    (Form::InPlace, Dpp::row_up(8)),
    (Form::InPlace, Dpp::PREVIOUS_ROW),
    (Form::InPlace, Dpp::PREVIOUS_HALF),
    (Form::InPlace, Dpp::PREVIOUS_ROW.odd_rows()),
    (Form::InPlace, Dpp::PREVIOUS_HALF.upper_rows()),
    (Form::Absorb, Dpp::OWN),
    (Form::Absorb, Dpp::OWN.odd_rows()),
    (Form::Absorb, Dpp::OWN.upper_rows()),
    (Form::Replace, Dpp::XOR_7.odd_banks()),
    (Form::Replace, Dpp::XOR_8.upper_banks()),
];

pub fn functions(chip: &Chip, wave_size: u32) -> String {
    let mut cases: Vec<(u32, String)> = Vec::new();
    for (opcode, mnemonic) in mnemonics(chip.generation) {
        for &(form, pattern) in STEPS {
            let (operands, second, argument): (&str, &str, &str) = match form {
                Form::InPlace => ("$0, $0, $0", "", ""),
                Form::Absorb => ("$0, $2, $0", ",v", ", i32 %b"),
                Form::Replace => ("$0, $2, $2", ",v", ", i32 %b"),
            };
            let text: String = format!(
                "{}{mnemonic}_dpp {operands} {}",
                padding(chip, wave_size, form),
                modifiers(pattern)
            );
            let call: String = format!("asm \"{text}\", \"{OUTPUT}{second}\"(i32 %a{argument})");
            cases.push((fused_key(opcode, form, pattern), pure_call("i32", &call)));
        }
    }
    let tied = |name: &str, text: &str| -> String {
        let call: String = format!("asm \"{text}\", \"{OUTPUT}\"(i32 %a)");
        function("i32", name, "i32 %a", &pure_call("i32", &call))
    };
    [
        family("i32", "fused", "i32 %a, i32 %b", cases),
        tied("drain_vector_results", DRAIN),
        tied("two_wait_states", "s_nop 1"),
    ]
    .concat()
}

/// What must stand before a fused instruction.
fn padding(chip: &Chip, wave_size: u32, form: Form) -> String {
    match chip.generation {
        // DPP may not read a register within two wait states of a vector write to it.
        Generation::Gfx8 | Generation::Gfx9 => "s_nop 1\\0A".into(),
        // Two operands written on either side of a change to EXEC can be forwarded wrongly.
        Generation::Gfx11 if wave_size == 64 && form == Form::Absorb => format!("{DRAIN}\\0A"),
        _ => String::new(),
    }
}

fn mnemonics(generation: Generation) -> [(Opcode, &'static str); 11] {
    let old: bool = matches!(generation, Generation::Gfx8 | Generation::Gfx9);
    let new: bool = matches!(generation, Generation::Gfx12 | Generation::Gfx12_5);
    [
        (Opcode::AddF32, "v_add_f32"),
        (
            Opcode::MinF32,
            if new { "v_min_num_f32" } else { "v_min_f32" },
        ),
        (
            Opcode::MaxF32,
            if new { "v_max_num_f32" } else { "v_max_f32" },
        ),
        (
            Opcode::AddU32,
            if old { "v_add_u32" } else { "v_add_nc_u32" },
        ),
        (Opcode::MinU32, "v_min_u32"),
        (Opcode::MaxU32, "v_max_u32"),
        (Opcode::MinI32, "v_min_i32"),
        (Opcode::MaxI32, "v_max_i32"),
        (Opcode::And, "v_and_b32"),
        (Opcode::Or, "v_or_b32"),
        (Opcode::Xor, "v_xor_b32"),
    ]
}

fn modifiers(
    Dpp {
        control,
        rows,
        banks,
    }: Dpp,
) -> String {
    let control: String = match control {
        ..0x100 => format!(
            "quad_perm:{:?}",
            [0, 2, 4, 6].map(|shift| control >> shift & 3)
        ),
        0x111..=0x11F => format!("row_shr:{}", control - 0x110),
        0x121..=0x12F => format!("row_ror:{}", control - 0x120),
        0x140 => "row_mirror".into(),
        0x141 => "row_half_mirror".into(),
        0x142 => "row_bcast:15".into(),
        0x143 => "row_bcast:31".into(),
        _ => unreachable!("no tree uses DPP control {control:#x}"),
    };
    format!("{control} row_mask:{rows:#x} bank_mask:{banks:#x}")
}
