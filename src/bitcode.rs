//! What the bitcode library needs beyond the API: the parts of a `compat` shuffle, between which it
//! chooses only inside its caller.

use crate::arch::{self, lanes};
pub use crate::route::Shuffle;
use crate::target::WAVE_SIZE;
use crate::wave::Segment;

/// The width to pass to the two shuffles. One that is not a power of two traps.
#[inline(always)]
pub fn shuffle_width(width: u32) -> u32 {
    arch::require(width.is_power_of_two());
    width.min(WAVE_SIZE)
}

/// Right for any arguments, and fast only if they turn out to be constants.
#[inline(always)]
pub fn shuffle_constant(kind: Shuffle, word: u32, argument: u32, width: u32) -> u32 {
    segment(width).shuffle_constant(kind, word, argument)
}

/// One permute.
#[inline(always)]
pub fn shuffle_variable(kind: Shuffle, word: u32, argument: u32, width: u32) -> u32 {
    segment(width).read(word, kind.source(lanes::lane(), argument, width))
}

#[inline(always)]
fn segment(width: u32) -> Segment {
    Segment {
        width,
        ..Segment::WAVE
    }
}
