//! Sets of lanes.

use core::fmt;
use core::iter::FusedIterator;
use core::ops::{BitAnd, BitOr, BitXor, Sub};

/// A set of lanes: bit `i` stands for lane `i` of the group that made it.
///
/// It has 64 bits on every target, so one source serves both wave sizes. `&`, `|` and `^` work as
/// on bits, and `a - b` is the lanes of `a` that are not in `b`.
///
/// ```
/// let mask = wavekit::LaneMask::from_bits(0x8000_0100_0000_0008);
/// assert_eq!(mask.count(), 3);
/// assert_eq!(mask.rank(63), 2);
/// assert!(mask.into_iter().eq([3, 40, 63]));
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct LaneMask(u64);

// SAFETY: a transparent `u64`, for which every bit pattern is a set of lanes.
unsafe impl bytemuck::Zeroable for LaneMask {}
// SAFETY: as above, and it has no padding.
unsafe impl bytemuck::Pod for LaneMask {}

impl LaneMask {
    /// The lanes whose bits are set in `bits`.
    #[inline(always)]
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// One bit for each lane.
    #[inline(always)]
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// Whether the set holds no lane.
    #[inline(always)]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether the set holds `lane`.
    #[inline(always)]
    pub const fn contains(self, lane: u32) -> bool {
        self.0.unbounded_shr(lane) & 1 == 1
    }

    /// The number of lanes in the set.
    #[doc(alias = "__popc")]
    #[inline(always)]
    pub const fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// The number of lanes in the set that are below `lane`.
    ///
    /// For the calling lane, [`Lanes::rank`](crate::Lanes::rank) costs less.
    #[inline(always)]
    pub const fn rank(self, lane: u32) -> u32 {
        (self.0 & below(lane)).count_ones()
    }

    /// The lowest lane in the set.
    #[doc(alias = "__ffs")]
    #[inline(always)]
    pub const fn first(self) -> Option<u32> {
        if self.is_empty() {
            None
        } else {
            Some(self.0.trailing_zeros())
        }
    }

    /// The highest lane in the set.
    #[inline(always)]
    pub const fn last(self) -> Option<u32> {
        self.0.checked_ilog2()
    }
}

/// The bits of lanes `0..lane`.
#[inline(always)]
pub(crate) const fn below(lane: u32) -> u64 {
    !u64::MAX.unbounded_shl(lane)
}

/// The bits of lanes `from..to` of every segment of `width` lanes, a power of two.
#[inline(always)]
pub(crate) const fn in_each_segment(from: u32, to: u32, width: u32) -> u64 {
    (below(to) & !below(from)) * (u64::MAX / below(width))
}

macro_rules! set_operations {
    ($($trait:ident, $method:ident, |$a:ident, $b:ident| $bits:expr;)*) => {$(
        impl $trait for LaneMask {
            type Output = Self;

            #[inline(always)]
            fn $method(self, Self($b): Self) -> Self {
                let $a: u64 = self.0;
                Self($bits)
            }
        }
    )*};
}

set_operations! {
    BitAnd, bitand, |a, b| a & b;
    BitOr, bitor, |a, b| a | b;
    BitXor, bitxor, |a, b| a ^ b;
    Sub, sub, |a, b| a & !b;
}

impl fmt::Debug for LaneMask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "LaneMask({:#x})", self.0)
    }
}

/// The lanes of a [`LaneMask`], lowest first.
#[derive(Clone, Debug)]
pub struct LaneIter(LaneMask);

impl IntoIterator for LaneMask {
    type Item = u32;
    type IntoIter = LaneIter;

    #[inline(always)]
    fn into_iter(self) -> LaneIter {
        LaneIter(self)
    }
}

impl Iterator for LaneIter {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        let lane: u32 = self.0.first()?;
        self.0.0 &= self.0.0 - 1;
        Some(lane)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let count: usize = self.0.count() as usize;
        (count, Some(count))
    }
}

impl ExactSizeIterator for LaneIter {}
impl FusedIterator for LaneIter {}

#[cfg(test)]
mod tests {
    use super::*;
    use std::vec::Vec;

    #[test]
    fn queries_agree_with_a_list_of_lanes() {
        for bits in [0, 1, 1 << 63, u64::MAX, 0x8000_0100_0000_0008, 0xAAAA_5555] {
            let mask = LaneMask::from_bits(bits);
            let lanes: Vec<u32> = (0..64).filter(|lane| bits >> lane & 1 == 1).collect();
            assert_eq!(mask.into_iter().collect::<Vec<_>>(), lanes);
            assert_eq!(mask.into_iter().len(), lanes.len());
            assert_eq!(mask.first(), lanes.first().copied());
            assert_eq!(mask.last(), lanes.last().copied());
            for lane in 0..70 {
                assert_eq!(mask.contains(lane), lanes.contains(&lane));
                let rank = lanes.iter().filter(|&&other| other < lane).count();
                assert_eq!(mask.rank(lane) as usize, rank);
            }
        }
    }

    #[test]
    fn set_operations_work_on_bits() {
        let (a, b) = (LaneMask(0b1100), LaneMask(0b1010));
        let bits = [a & b, a | b, a ^ b, a - b].map(LaneMask::to_bits);
        assert_eq!(bits, [0b1000, 0b1110, 0b0110, 0b0100]);
    }

    #[test]
    fn segment_masks_repeat() {
        assert_eq!(in_each_segment(1, 4, 4), 0xEEEE_EEEE_EEEE_EEEE);
        assert_eq!(in_each_segment(32, 64, 64), 0xFFFF_FFFF_0000_0000);
        assert_eq!(in_each_segment(0, 1, 1), u64::MAX);
    }
}
