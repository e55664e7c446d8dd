//! A workgroup as a group of members, whose waves pass values through the mailbox.

use super::exchange::Slots;
use super::{Shape, Workgroup};
use crate::arch::lanes;
use crate::group::{Group, runs};
use crate::number::{Number, Tuple};
use crate::op::Operator;
use crate::pattern::{Dpp, ROW};
use crate::target::WAVE_SIZE;
use crate::wave::{Segment, first_lane};
use crate::{sync, words};
use bytemuck::Pod;

impl<S: Shape> Workgroup<S> {
    const MOST_WAVES: u32 = S::MOST.div_ceil(WAVE_SIZE);

    /// Lanes that are enough to hold a value from each wave.
    const READERS: Segment = Segment::full(Self::MOST_WAVES.next_power_of_two());

    /// Whether each wave can hold a `T` from each wave, one in a lane, after one round.
    const fn gathers<T: Pod>() -> bool {
        Self::WAVE.full && Slots::<T>::COUNT >= Self::MOST_WAVES
    }

    /// Lane `l` of [`Self::READERS`] gets the `value` of wave `l`, or else that of the last wave.
    #[inline(always)]
    fn gather<T: Pod>(&self, value: T) -> T {
        assert!(const { Self::gathers::<T>() });
        let (own, other) = (
            self.thread() / WAVE_SIZE,
            self.thread() % Self::READERS.width,
        );
        // SAFETY: there is a slot for each wave.
        unsafe {
            let slots: Slots<T> = self.round(inlined!(|slots: Slots<T>| slots.store(own, value)));
            slots.load(other.min(Self::MOST_WAVES - 1))
        }
    }
}

impl<S: Shape> Group for &Workgroup<S> {
    const LANES: Segment = match Workgroup::<S>::ALONE {
        Some(lanes) => lanes,
        None => Workgroup::<S>::WAVE,
    };
    const MOST: u32 = S::MOST;

    #[inline(always)]
    fn member(self) -> u32 {
        self.thread()
    }

    #[inline(always)]
    fn members(self) -> u32 {
        self.size()
    }

    #[inline(always)]
    fn meet(self) {
        sync::lds_barrier();
    }

    #[inline(always)]
    fn combine<T: Number, O: Operator<T>, const N: usize>(self, items: [T; N], op: O) -> T {
        self.reduce_items(items, op)
    }

    #[inline(always)]
    fn previous<T: Pod>(self, value: T, first: Option<T>) -> T {
        let thread: u32 = self.thread();
        let earlier: T = if const { Self::IS_ONE_WAVE } {
            runs::previous(Self::LANES, value, value)
        } else if const { Self::LANES.full && Slots::<T>::COUNT >= S::MOST / ROW } {
            // A row's first lane has no source for the move, and so keeps the end of the row before.
            let (row, last): (u32, T) = (thread / ROW, runs::last(Segment::full(ROW), value));
            // SAFETY: there is a slot for each row.
            let before: T = unsafe {
                let slots = self.round(inlined!(|slots: Slots<T>| slots.store(row, last)));
                slots.load(row.saturating_sub(1))
            };
            let shift = inlined!(|old, word| lanes::dpp_update(Dpp::row_up(1), old, word));
            words::zip(
                before,
                value,
                inlined!(|old, word| lanes::freeze(lanes::unfused(shift(old, word)))),
            )
        } else {
            let last: T = runs::last(Self::LANES, value);
            let before: T = self.scan_waves(last, &inlined!(|_, later| later)).0;
            runs::previous(Self::LANES, value, before)
        };
        first.map_or(earlier, |first| words::select(thread == 0, first, earlier))
    }

    #[inline(always)]
    fn across_waves<T: Pod>(
        self,
        total: T,
        has_head: bool,
        identity: T,
        op: &impl Fn(T, T) -> T,
    ) -> (T, T) {
        if const { Self::IS_ONE_WAVE } {
            return (identity, total);
        }
        let (own, wave): (Tuple<u32, T>, u32) = (Tuple(has_head.into(), total), self.wave_id());
        let (before, total): (T, T) = if const { Workgroup::<S>::gathers::<Tuple<u32, T>>() } {
            let Tuple(heads, value) = self.gather(own);
            let running: T = runs::scan(Workgroup::<S>::READERS, value, heads != 0, op).0;
            let of_wave = inlined!(|wave: u32| Self::LANES.broadcast(running, wave));
            (of_wave(wave.wrapping_sub(1)), of_wave(self.waves() - 1))
        } else {
            let (before, total) = self.scan_waves(own, &runs::restarting(op));
            (before.1, total.1)
        };
        (words::select(wave == 0, identity, before), total)
    }

    #[inline(always)]
    fn in_waves_after<T: Pod>(self, value: T, head: bool, last: T) -> T {
        if const { Self::IS_ONE_WAVE } {
            return last;
        }
        let (heads, wave): (u64, u32) = (lanes::ballot(head), self.wave_id());
        let source: u32 = if heads == 0 { 0 } else { first_lane(heads) };
        // A wave with no head poses as wave 0, which comes after none.
        let number: u32 = if heads == 0 { 0 } else { wave };
        let own: Tuple<u32, T> = Tuple(number, Self::LANES.broadcast(value, source));
        if const { Workgroup::<S>::gathers::<Tuple<u32, T>>() } {
            let Tuple(number, value) = self.gather(own);
            let later: u64 = lanes::ballot(number > wave);
            return words::select(
                later == 0,
                last,
                Self::LANES.broadcast(value, first_lane(later)),
            );
        }
        let first_later = inlined!(|a: Tuple<u32, T>, b| words::select(a.0 > wave, a, b));
        let Tuple(number, value) = self.scan_waves(own, &first_later).1;
        words::select(number > wave, value, last)
    }
}
