//! Where the partial results of a workgroup collective lie in the mailbox, and who reads which.

use super::exchange::Slots;
use crate::number::Accumulator;
use crate::op::Op;
use crate::target::WAVE_SIZE;
use crate::wave::Segment;

/// A column for each value, with a slot for each segment of threads.
#[derive(Clone, Copy)]
pub(super) struct Table {
    /// The slots in a column: a constant, no less than `segments`.
    pub stride: u32,
    pub segments: u32,
    /// The caller's number in the workgroup.
    pub thread: u32,
    /// The workgroup's size.
    pub size: u32,
    /// The lanes that make one partial.
    pub writers: Segment,
    /// The lanes that read a column together. If they are full, their number divides the stride.
    pub readers: Segment,
}

impl Table {
    /// The caller's segment.
    #[inline(always)]
    pub fn own(self) -> u32 {
        self.thread / self.writers.width
    }

    /// Stores the partial of the caller's segment. All its lanes store it, which saves a branch.
    ///
    /// # Safety
    /// The column lies inside `slots`.
    #[inline(always)]
    pub unsafe fn store<A: Accumulator>(self, slots: Slots<A>, column: u32, partial: A) {
        // SAFETY: the caller's segment is below the stride.
        unsafe { slots.store(column * self.stride + self.own(), partial) }
    }

    /// The caller's share of the first `count` partials of a column, combined.
    ///
    /// # Safety
    /// The column lies inside `slots`, and `count` is at most `segments`.
    #[inline(always)]
    pub unsafe fn gather<O: Op, A: Accumulator>(
        self,
        slots: Slots<A>,
        column: u32,
        count: u32,
    ) -> A {
        let load = inlined!(|segment: u32| -> A {
            // SAFETY: each call below passes a segment that exists.
            unsafe { slots.load(column * self.stride + segment) }
        });
        let lane: u32 = self.thread % self.readers.width;
        if !self.readers.full {
            // Every wave reads with the lanes that the last one has, so that all get the same bits.
            let lanes: u32 = self.size % WAVE_SIZE;
            let mut segment: u32 = if lane < lanes { lane } else { count };
            let mut result: A = A::identity::<O>();
            while segment < count {
                result = result.combine::<O>(load(segment));
                segment += lanes;
            }
            return result;
        }
        let share: u32 = self.stride / self.readers.width;
        let read = inlined!(|offset: u32| -> A {
            let segment: u32 = lane * share + offset;
            let partial: A = load(segment.min(self.segments - 1));
            if segment < count {
                partial
            } else {
                A::identity::<O>()
            }
        });
        match share {
            1 => read(0),
            2 => read(0).combine::<O>(read(1)),
            _ => read(0)
                .combine::<O>(read(1))
                .combine::<O>(read(2))
                .combine::<O>(read(3)),
        }
    }
}
