//! The instruction set. Each module decodes one family into closures.
//!
//! To add an opcode, add an arm to its family's `match`: `alu/integer.rs`, `alu/float.rs` and
//! `scalar.rs` hold nearly all arithmetic, keyed by the mnemonic without its prefix and types.

mod alu;
mod control;
mod dpp;
mod lanes;
mod matrix;
mod memory;
mod number;
mod scalar;

pub(crate) use alu::Lanes;

use crate::decode::{Class, Decoder, Run};
use crate::error::Result;

pub(crate) fn decode(d: &mut Decoder<'_>) -> Result<Run> {
    let (unit, name) = d.mnemonic.split_once('_').ok_or_else(|| d.unknown())?;
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    d.class = match unit {
        "s" => Class::SALU,
        "v" => Class::VALU,
        "ds" => Class::DS,
        _ => Class::VMEM,
    };
    match unit {
        "s" if starts(&["load_", "buffer_load_"]) => memory::scalar_load(d, name),
        "s" if name.contains("_f32") || name.contains("_f16") => alu::decode(d),
        "s" => control::decode(d, name).unwrap_or_else(|| scalar::decode(d, name)),
        "v" if starts(&["mfma_", "wmma_"]) => matrix::decode(d, name),
        "v" if starts(&["readlane", "readfirstlane", "writelane", "permlane"]) => {
            lanes::valu(d, name)
        }
        "v" => alu::decode(d),
        "ds" if starts(&["swizzle", "permute", "bpermute"]) => lanes::ds(d, name),
        "ds" => memory::ds(d, name),
        "global" | "flat" | "scratch" | "buffer" => memory::vector(d, unit, name),
        _ => Err(d.unknown()),
    }
}
