//! Funnel shifts: shifts of the 64-bit value `hi:lo` that keep one of its words.
//!
//! They involve no other lane, and work on the host and in constants too.

const fn join(lo: u32, hi: u32) -> u64 {
    (hi as u64) << 32 | lo as u64
}

const fn clamp(count: u32) -> u32 {
    if count < 32 { count } else { 32 }
}

/// The upper word of `hi:lo` shifted left by `count` modulo 32.
///
/// ```
/// assert_eq!(wavekit::bits::funnel_left(0x89AB_CDEF, 0x0123_4567, 4), 0x1234_5678);
/// ```
#[doc(alias = "__funnelshift_l")]
#[inline(always)]
pub const fn funnel_left(lo: u32, hi: u32, count: u32) -> u32 {
    funnel_left_clamped(lo, hi, count % 32)
}

/// The upper word of `hi:lo` shifted left by `count`, at most 32.
///
/// ```
/// assert_eq!(wavekit::bits::funnel_left_clamped(7, 9, 100), 7);
/// ```
#[doc(alias = "__funnelshift_lc")]
#[inline(always)]
pub const fn funnel_left_clamped(lo: u32, hi: u32, count: u32) -> u32 {
    (join(lo, hi) << clamp(count) >> 32) as u32
}

/// The lower word of `hi:lo` shifted right by `count` modulo 32.
///
/// ```
/// assert_eq!(wavekit::bits::funnel_right(0x89AB_CDEF, 0x0123_4567, 4), 0x789A_BCDE);
/// ```
#[doc(alias = "__funnelshift_r")]
#[inline(always)]
pub const fn funnel_right(lo: u32, hi: u32, count: u32) -> u32 {
    funnel_right_clamped(lo, hi, count % 32)
}

/// The lower word of `hi:lo` shifted right by `count`, at most 32.
///
/// ```
/// assert_eq!(wavekit::bits::funnel_right_clamped(7, 9, 100), 9);
/// ```
#[doc(alias = "__funnelshift_rc")]
#[inline(always)]
pub const fn funnel_right_clamped(lo: u32, hi: u32, count: u32) -> u32 {
    (join(lo, hi) >> clamp(count)) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shifts_agree_with_moving_one_bit_at_a_time() {
        let (lo, hi) = (0x89AB_CDEF_u32, 0x0123_4567_u32);
        let left = |n| {
            (0..n)
                .fold((lo, hi), |(l, h), _| (l << 1, h << 1 | l >> 31))
                .1
        };
        let right = |n| {
            (0..n)
                .fold((lo, hi), |(l, h), _| (l >> 1 | h << 31, h >> 1))
                .0
        };
        for count in (0..70).chain([u32::MAX]) {
            assert_eq!(funnel_left(lo, hi, count), left(count % 32));
            assert_eq!(funnel_left_clamped(lo, hi, count), left(count.min(32)));
            assert_eq!(funnel_right(lo, hi, count), right(count % 32));
            assert_eq!(funnel_right_clamped(lo, hi, count), right(count.min(32)));
        }
    }
}
