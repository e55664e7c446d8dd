//! Calls of the collectives: their device source, and a serial model of their results.
//!
//! A test describes a [`Call`], compiles [`Call::source`] in a kernel, and compares what each thread
//! got with [`Call::expect`]. The model shares no code with the library. Values travel as 64-bit
//! words, and a narrower one is padded with zeros.

mod call;
mod closure;
mod number;
mod sample;
mod serial;
mod source;

pub use call::{Call, Group, Input, Plain, Shuffle, Verb};
pub use closure::Closure;
pub use number::{Expect, Number, Op};
pub use sample::active_lanes;

/// What the source of a [`Call`] needs at the top of its crate.
pub const PRELUDE: &str = include_str!("../prelude.rs");

/// One of `choices`.
pub fn pick<T: Clone>(rng: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// The low `bits` bits, of at most 64.
pub fn low_bits(bits: u32) -> u64 {
    !u64::MAX.unbounded_shl(bits)
}
