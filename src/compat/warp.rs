//! The warp functions of CUDA and HIP.

use crate::arch::{self, lanes};
use crate::mask::below;
use crate::number::{Accumulator, Number};
use crate::op::{And, Max, Min, Operator, Or, Sum, Xor};
use crate::route::Shuffle;
use crate::target::WAVE_SIZE;
use crate::wave::{Segment, Wave, first_lane};
use bytemuck::Pod;

macro_rules! shuffles {
    ($($name:ident, $sync:ident, $argument:ident, $kind:ident, $method:literal;)*) => {$(
        #[doc = concat!("[`Lanes::", $method, "`](crate::Lanes::", $method, ") in groups of `width` lanes.")]
        ///
        /// A width above the wave size means the wave. One that is not a power of two traps.
        #[inline(always)]
        pub fn $name<T: Pod>(value: T, $argument: u32, width: u32) -> T {
            Segment::of_width(width).shuffle(Shuffle::$kind, value, $argument)
        }

        #[doc = concat!("[`", stringify!($name), "`]. The source lane should be in the mask, which is otherwise unused.")]
        #[inline(always)]
        pub fn $sync<T: Pod>(_mask: u64, value: T, $argument: u32, width: u32) -> T {
            $name(value, $argument, width)
        }
    )*};
}

shuffles! {
    shfl, shfl_sync, src_lane, Index, "shuffle";
    shfl_up, shfl_up_sync, delta, Up, "shuffle_up";
    shfl_down, shfl_down_sync, delta, Down, "shuffle_down";
    shfl_xor, shfl_xor_sync, lane_mask, Xor, "shuffle_xor";
}

/// The active lanes.
#[inline(always)]
pub fn activemask() -> u64 {
    Wave::new().active().to_bits()
}

/// The lanes of `mask` in which `predicate` holds.
#[inline(always)]
pub fn ballot_sync(mask: u64, predicate: bool) -> u64 {
    Wave::new().ballot(predicate).to_bits() & mask
}

/// Whether `predicate` holds in every active lane of `mask`.
#[inline(always)]
pub fn all_sync(mask: u64, predicate: bool) -> bool {
    !any_sync(mask, !predicate)
}

/// Whether `predicate` holds in any lane of `mask`.
#[inline(always)]
pub fn any_sync(mask: u64, predicate: bool) -> bool {
    ballot_sync(mask, predicate) != 0
}

/// The active lanes whose `value` has the same bits as the caller's.
#[inline(always)]
pub fn match_any<T: Pod>(value: T) -> u64 {
    Wave::new().match_any(value).to_bits()
}

/// The lanes of `mask` whose `value` has the same bits as the caller's.
#[inline(always)]
pub fn match_any_sync<T: Pod>(mask: u64, value: T) -> u64 {
    match_any(value) & mask
}

/// The active lanes and `true` if `value` has the same bits in all of them, or else 0 and `false`.
#[inline(always)]
pub fn match_all<T: Pod>(value: T) -> (u64, bool) {
    match_all_sync(u64::MAX, value)
}

/// As [`match_all`], among the active lanes of `mask`.
#[inline(always)]
pub fn match_all_sync<T: Pod>(mask: u64, value: T) -> (u64, bool) {
    let wave: Segment = Segment::WAVE;
    let members: u64 = wave.members() & mask;
    let first: T = if is_whole_wave(mask) {
        wave.first(value)
    } else {
        wave.read(value, first_lane(members))
    };
    let same: bool = wave.match_all(value, first, members);
    (wave.pin_mask(if same { members } else { 0 }), same)
}

/// Whether `mask` is a constant that names every lane.
#[inline(always)]
fn is_whole_wave(mask: u64) -> bool {
    let missing: u64 = !mask & below(WAVE_SIZE);
    let missing: u32 = missing as u32 | (missing >> 32) as u32;
    arch::is_constant(missing) && missing == 0
}

#[inline(always)]
fn reduce_sync<T: Number, O: Operator<T>>(mask: u64, value: T, op: O) -> T {
    let wave: Segment = Segment::WAVE;
    let members: u64 = wave.members() & mask;
    if is_whole_wave(mask) || lanes::ballot(members != wave.members()) == 0 {
        return Wave::new().reduce(value, op);
    }
    let value: T::Accumulator = value.to_accumulator();
    T::from_accumulator(
        wave.scan_members(value, value, members, &Accumulator::combine::<O>)
            .total,
    )
}

macro_rules! reductions {
    ($($name:ident, $op:ident;)*) => {$(
        #[doc = concat!("[`", stringify!($op), "`] over the active lanes of `mask`.")]
        ///
        /// It is one tree if the mask holds every active lane, and otherwise two permutes for each
        /// doubling of the largest group.
        #[inline(always)]
        pub fn $name<T: Number>(mask: u64, value: T) -> T
        where
            $op: Operator<T>,
        {
            reduce_sync(mask, value, $op)
        }
    )*};
}

reductions! {
    reduce_add_sync, Sum;
    reduce_min_sync, Min;
    reduce_max_sync, Max;
    reduce_and_sync, And;
    reduce_or_sync, Or;
    reduce_xor_sync, Xor;
}
