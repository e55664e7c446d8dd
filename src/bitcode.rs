//! The two halves of a `compat` shuffle, for the bitcode library, which chooses between them only
//! inside its caller. `width` is a power of two, at most the wave size.

use crate::arch::lanes;
pub use crate::route::Shuffle;
use crate::wave::Segment;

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
