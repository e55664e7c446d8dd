//! Finds the lanes that hold the same bits.

use super::segment::{Segment, first_lane};
use crate::arch::lanes;
use crate::target::WAVE_SIZE;
use crate::words;
use bytemuck::Pod;

/// The bits compared between two checks. One round separates a few values, and two usually
/// separate a whole wave of them.
const ROUND: u32 = if WAVE_SIZE == 32 { 6 } else { 7 };

/// 2³² divided by the golden ratio. It is odd, so multiplying by it loses nothing, and it spreads
/// neighbouring values evenly over the top bits.
const SPREAD: u32 = 0x9E37_79B9;

/// The lanes known to differ from the caller, as the two words of a mask.
#[derive(Clone, Copy)]
struct Others([u32; 2]);

impl Others {
    /// Adds the lanes in which bit `bit` of `key` differs from the caller's.
    #[inline(always)]
    fn compare(&mut self, key: u32, bit: u32) {
        // Opaque, or LLVM tests the bit a second time for the ballot.
        let own: u32 = lanes::pin_to_lane(((key << (31 - bit)) as i32 >> 31) as u32);
        let set: u64 = lanes::ballot(own != 0);
        self.0[0] |= set as u32 ^ own;
        if WAVE_SIZE == 64 {
            self.0[1] |= (set >> 32) as u32 ^ own;
        }
    }

    /// The active lanes that are left.
    #[inline(always)]
    fn rest(self, active: u64) -> u64 {
        active & !(u64::from(self.0[1]) << 32 | u64::from(self.0[0]))
    }
}

#[inline(always)]
fn key_words<T: Pod>(value: T) -> [u32; 2] {
    const {
        assert!(
            size_of::<T>() <= 8,
            "a match compares values of at most 64 bits"
        )
    };
    [
        words::get(&value, 0),
        if size_of::<T>() > 4 {
            words::get(&value, 1)
        } else {
            0
        },
    ]
}

impl Segment {
    /// The active lanes of the wave that agree with the caller on the low `bits` bits of `key`.
    #[inline(always)]
    pub fn match_bits(self, key: u32, bits: u32) -> u64 {
        let mut others: Others = Others([0; 2]);
        for bit in 0..bits {
            others.compare(key, bit);
        }
        others.rest(lanes::ballot(true))
    }

    /// The active lanes of the wave that hold the caller's `value`.
    ///
    /// Each round compares the next bits of a reversible mix of the value. It ends once every lane
    /// equals the first lane of its candidates, at the latest when all bits were compared.
    #[inline(always)]
    pub fn match_any<T: Pod>(self, value: T) -> u64 {
        let wide: bool = size_of::<T>() > 4;
        let [low, high] = key_words(value);
        let mut key: [u32; 2] = [high, (low ^ high.wrapping_mul(SPREAD)).wrapping_mul(SPREAD)];
        let active: u64 = lanes::ballot(true);
        let mut others: Others = Others([0; 2]);
        loop {
            for bit in 32 - ROUND..32 {
                others.compare(key[1], bit);
            }
            let candidates: u64 = others.rest(active);
            // SAFETY: the caller is active, and agrees with itself.
            unsafe { core::hint::assert_unchecked(candidates != 0) };
            let leader: u32 = first_lane(candidates);
            // Never as a full wave: the loop must end even if the caller's promise of one is false.
            let differs = inlined!(|word: u32| lanes::freeze(lanes::permute(
                word, leader, WAVE_SIZE, false
            )) != word);
            if lanes::ballot(differs(low) | (wide && differs(high))) == 0 {
                return candidates;
            }
            key = [key[0] << ROUND, key[1] << ROUND | key[0] >> (32 - ROUND)];
        }
    }

    /// Whether all of `members`, a mask of the wave, hold `first`, the value of one of them.
    #[inline(always)]
    pub fn match_all<T: Pod>(self, value: T, first: T, members: u64) -> bool {
        let (own, first): ([u32; 2], [u32; 2]) = (key_words(value), key_words(first));
        let differing: u64 = lanes::ballot((own[0] != first[0]) | (own[1] != first[1])) & members;
        self.pin(u32::from(differing == 0)) != 0
    }
}
