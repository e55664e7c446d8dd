//! The counters of unfinished memory instructions, and how each generation encodes a wait for them.
//!
//! The build script reads this file too.

use crate::target::Generation;

/// A kind of memory instruction that a wave can wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    /// Vector loads from global memory.
    Loads,
    /// Vector stores to global memory.
    Stores,
    /// Accesses to LDS.
    Lds,
    /// Scalar loads.
    ScalarLoads,
}

/// The greatest count that any counter of any generation holds.
pub(crate) const MOST: u32 = 63;

/// A wait instruction and its immediate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoded {
    /// `s_waitcnt`, with a field for each counter.
    Combined(u32),
    /// `s_waitcnt_vscnt`.
    Vscnt(u32),
    /// `s_wait_NAME`.
    Separate(&'static str, u32),
}

const fn clamp(count: u32, most: u32) -> u32 {
    if count < most { count } else { most }
}

/// The number of the wait for `counter` to fall to `count`, among all such waits.
#[inline(always)]
pub(crate) const fn key(counter: Counter, count: u32) -> u32 {
    (counter as u32) << 8 | clamp(count, MOST)
}

/// The immediate of `s_waitcnt` before gfx12. A field at its maximum does not wait, and a greater
/// count is clamped to that.
pub(crate) const fn combined(generation: Generation, vmcnt: u32, lgkmcnt: u32) -> u32 {
    const EXPCNT: u32 = 7;
    let (vm_most, lgkm_most): (u32, u32) = match generation {
        Generation::Gfx8 => (15, 15),
        Generation::Gfx9 => (63, 15),
        _ => (63, 63),
    };
    let (vm, lgkm): (u32, u32) = (clamp(vmcnt, vm_most), clamp(lgkmcnt, lgkm_most));
    match generation {
        Generation::Gfx11 => vm << 10 | lgkm << 4 | EXPCNT,
        _ => (vm >> 4) << 14 | lgkm << 8 | EXPCNT << 4 | vm & 15,
    }
}

/// The instruction that waits until at most `count` instructions of a kind are unfinished.
pub(crate) const fn encode(generation: Generation, counter: Counter, count: u32) -> Encoded {
    use Generation::{Gfx10, Gfx11, Gfx12, Gfx12_5};
    let count: u32 = clamp(count, MOST);
    match (generation, counter) {
        (Gfx12 | Gfx12_5, Counter::Loads) => Encoded::Separate("loadcnt", count),
        (Gfx12 | Gfx12_5, Counter::Stores) => Encoded::Separate("storecnt", count),
        (Gfx12 | Gfx12_5, Counter::Lds) => Encoded::Separate("dscnt", count),
        (Gfx12 | Gfx12_5, Counter::ScalarLoads) => Encoded::Separate("kmcnt", clamp(count, 31)),
        (Gfx10 | Gfx11, Counter::Stores) => Encoded::Vscnt(count),
        (_, Counter::Loads | Counter::Stores) => {
            Encoded::Combined(combined(generation, count, MOST))
        }
        (_, Counter::Lds | Counter::ScalarLoads) => {
            Encoded::Combined(combined(generation, MOST, count))
        }
    }
}

/// The instructions that wait for every counter to reach zero.
pub(crate) const fn encode_all(generation: Generation) -> &'static [Encoded] {
    use Encoded::{Combined, Separate, Vscnt};
    match generation {
        Generation::Gfx8 | Generation::Gfx9 => &[Combined(0)],
        Generation::Gfx10 | Generation::Gfx11 => &[Combined(0), Vscnt(0)],
        Generation::Gfx12 => &[
            Separate("loadcnt", 0),
            Separate("storecnt", 0),
            Separate("dscnt", 0),
            Separate("kmcnt", 0),
            Separate("samplecnt", 0),
            Separate("bvhcnt", 0),
            Separate("expcnt", 0),
        ],
        Generation::Gfx12_5 => &[
            Separate("loadcnt", 0),
            Separate("storecnt", 0),
            Separate("dscnt", 0),
            Separate("kmcnt", 0),
            Separate("asynccnt", 0),
            Separate("tensorcnt", 0),
        ],
    }
}
