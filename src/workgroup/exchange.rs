//! Passes values between waves through the mailbox.
//!
//! A round writes one half of the mailbox, takes one barrier, and reads that half. The next round
//! writes the other half, so it need not wait for the readers. The round after that comes back to
//! the first half behind a barrier that every reader has reached. Both halves have a fixed size:
//! halves sized by the type would overlap when the type changes.

use super::{Shape, Workgroup};
use crate::arch::lanes;
use crate::arch::memory::{self, LDS};
use crate::layout::MAILBOX_HALF;
use crate::target::WAVE_SIZE;
use crate::{sync, words};
use bytemuck::Pod;
use core::marker::PhantomData;

/// One half of the mailbox, as slots of type `T`.
#[derive(Clone, Copy)]
pub(super) struct Slots<T> {
    start: *mut u8,
    of: PhantomData<T>,
}

impl<T: Pod> Slots<T> {
    /// The number of slots.
    pub const COUNT: u32 = match MAILBOX_HALF.checked_div(size_of::<T>()) {
        Some(count) => count as u32,
        None => MAILBOX_HALF as u32,
    };

    /// Every slot starts at a multiple of this, whatever the type's own alignment.
    const ALIGN: usize = 1 << (size_of::<T>() | 16).trailing_zeros();

    /// # Safety
    /// `index` is below [`Self::COUNT`].
    #[inline(always)]
    pub unsafe fn load(self, index: u32) -> T {
        // SAFETY: the slot is inside the half, which is aligned to 16 bytes.
        unsafe { memory::load(LDS, self.start.cast::<T>().add(index as usize), Self::ALIGN) }
    }

    /// # Safety
    /// `index` is below [`Self::COUNT`].
    #[inline(always)]
    pub unsafe fn store(self, index: u32, value: T) {
        // SAFETY: as for loading, and no reference points into the mailbox.
        unsafe {
            memory::store(
                LDS,
                self.start.cast::<T>().add(index as usize),
                Self::ALIGN,
                value,
            )
        }
    }
}

impl<S: Shape> Workgroup<S> {
    /// One round: runs `write`, waits for all threads, and returns the slots to read.
    #[inline(always)]
    pub(super) fn round<T: Pod>(&self, write: impl FnOnce(Slots<T>)) -> Slots<T> {
        let slots: Slots<T> = Slots {
            start: self.mailbox.wrapping_add(self.half.get() as usize),
            of: PhantomData,
        };
        self.half.set(self.half.get() ^ MAILBOX_HALF as u32);
        write(slots);
        sync::lds_barrier();
        slots
    }

    /// The `value` of the threads in which `source` holds, in as many rounds as its size needs.
    #[inline(always)]
    pub(super) fn share<T: Pod>(&self, mut value: T, source: bool) -> T {
        if const { Slots::<T>::COUNT > 0 } {
            let slots: Slots<T> = self.round(inlined!(|slots: Slots<T>| {
                if source {
                    // SAFETY: there is at least one slot.
                    unsafe { slots.store(0, value) }
                }
            }));
            // SAFETY: as above.
            return unsafe { slots.load(0) };
        }
        let capacity: usize = Slots::<u32>::COUNT as usize;
        for first in (0..words::count::<T>()).step_by(capacity) {
            let piece = (0..).zip(first..words::count::<T>().min(first + capacity));
            let slots: Slots<u32> = self.round(|slots| {
                for (slot, word) in piece.clone().filter(|_| source) {
                    // SAFETY: a piece has no more words than there are slots.
                    unsafe { slots.store(slot, words::get(&value, word)) }
                }
            });
            for (slot, word) in piece {
                // SAFETY: as above.
                words::set(&mut value, word, unsafe { slots.load(slot) });
            }
        }
        value
    }

    /// Combines one value from each wave, in order, in every thread. It returns the result of the
    /// waves before the caller's, which is meaningless in wave 0, and the result of all.
    ///
    /// It needs no other lane, so it suits any type and operator.
    #[inline(always)]
    pub(super) fn scan_waves<T: Pod>(&self, partial: T, op: &impl Fn(T, T) -> T) -> (T, T) {
        let (own, waves): (u32, u32) = (self.thread() / WAVE_SIZE, self.waves());
        let (mut before, mut total): (T, T) = (partial, partial);
        let mut visit = inlined!(|wave: u32, value: T| {
            if wave == own {
                before = total;
            }
            total = if wave == 0 { value } else { op(total, value) };
        });
        let capacity: u32 = Slots::<T>::COUNT;
        if capacity == 0 {
            for wave in 0..waves {
                visit(wave, self.share(partial, wave == own));
            }
            return (before, total);
        }
        let most_rounds: u32 = S::MOST.div_ceil(WAVE_SIZE).div_ceil(capacity);
        for round in 0..if most_rounds == 1 {
            1
        } else {
            waves.div_ceil(capacity)
        } {
            let first: u32 = round * capacity;
            let slots: Slots<T> = self.round(inlined!(|slots: Slots<T>| {
                if own.wrapping_sub(first) < capacity {
                    // SAFETY: just checked.
                    unsafe { slots.store(own - first, partial) }
                }
            }));
            let mut slot: u32 = 0;
            while slot < capacity.min(waves - first) {
                // SAFETY: the slot is below the capacity.
                visit(first + slot, unsafe { slots.load(slot) });
                // Hidden, or LLVM unrolls for the most waves and the kernel pays a register for each.
                slot = if S::AXES.is_some() {
                    slot + 1
                } else {
                    lanes::hide(slot + 1)
                };
            }
        }
        (before, total)
    }
}
