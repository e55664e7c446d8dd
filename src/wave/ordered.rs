//! Reductions and scans with any associative operator, in lane order.
//!
//! The operator only ever gets the results of two neighbouring runs of active lanes, the earlier one
//! first. It never runs in whole-wave mode, where idle lanes would feed it garbage.

use super::segment::{Segment, last_lane};
use super::tree::unrolled;
use crate::arch::lanes;
use crate::mask::below;
use crate::op::Scan;
use crate::route::Shuffle;
use bytemuck::Pod;

impl Segment {
    #[inline(always)]
    pub fn reduce_by<T: Pod>(self, value: T, op: &impl Fn(T, T) -> T) -> T {
        if !self.full {
            return self.scan_by(value, value, op).total;
        }
        self.doubling(
            value,
            inlined!(|own: T, distance: u32| {
                let other: T = self.shuffle_constant(Shuffle::Xor, own, distance);
                let earlier: bool = Self::full(2 * distance).is_among(0, distance);
                let (a, b): (T, T) = if earlier { (own, other) } else { (other, own) };
                op(a, b)
            }),
        )
    }

    /// The first active lane gets `empty` as `exclusive`.
    #[inline(always)]
    pub fn scan_by<T: Pod>(self, value: T, empty: T, op: &impl Fn(T, T) -> T) -> Scan<T> {
        if !self.full {
            return self.scan_members(value, empty, self.members(), op);
        }
        let inclusive: T = self.doubling(
            value,
            inlined!(|own: T, distance: u32| {
                let earlier: T = self.shuffle_constant(Shuffle::Up, own, distance);
                if self.is_among(distance, self.width) {
                    op(earlier, own)
                } else {
                    own
                }
            }),
        );
        let previous: T = self.shuffle_constant(Shuffle::Up, inclusive, 1);
        Scan {
            inclusive,
            exclusive: if self.is_among(0, 1) { empty } else { previous },
            total: self.shuffle_constant(Shuffle::Index, inclusive, self.width - 1),
        }
    }

    /// Scans `members`, a mask of active lanes of the wave that is the same in each of them.
    ///
    /// Each lane points at the member before the run that it has combined. It takes over that lane's
    /// run and pointer, which doubles the run, until it points at no lane.
    #[inline(always)]
    pub fn scan_members<T: Pod>(
        self,
        value: T,
        empty: T,
        members: u64,
        op: &impl Fn(T, T) -> T,
    ) -> Scan<T> {
        const NONE: u32 = u32::MAX;
        let read =
            inlined!(|value: T, lane: u32| -> T { self.read(value, lane % crate::WAVE_SIZE) });
        let earlier: u64 = members & below(lanes::lane());
        let previous: u32 = if earlier == 0 {
            NONE
        } else {
            last_lane(earlier)
        };
        let (mut inclusive, mut pointer): (T, u32) = (value, previous);
        // Pointers only go down, so this ends even when the lanes disagree about `members`.
        while lanes::ballot(pointer != NONE) != 0 {
            let run: T = read(inclusive, pointer);
            let next: u32 = self.read(pointer, pointer % crate::WAVE_SIZE);
            if pointer != NONE {
                (inclusive, pointer) = (op(run, inclusive), next);
            }
        }
        let before: T = read(inclusive, previous);
        Scan {
            inclusive,
            exclusive: if previous == NONE { empty } else { before },
            total: read(inclusive, last_lane(members)),
        }
    }

    /// Applies `step` for the constant distances 1, 2, 4 and so on below the width.
    #[inline(always)]
    fn doubling<T>(self, value: T, step: impl Fn(T, u32) -> T) -> T {
        unrolled(
            value,
            self.width.ilog2(),
            inlined!(|value: T, number: u32| step(value, 1 << number)),
        )
    }
}
