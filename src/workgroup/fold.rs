//! Workgroup reductions and scans with a built-in operator.
//!
//! Each segment of threads, a row of 16 or a wave, stores its partial result. After one barrier
//! every segment reads all the partials and combines them with a tree of its own, so there is no
//! leader and no broadcast. A workgroup that does not divide into segments goes wave by wave.

use super::exchange::Slots;
use super::{Shape, Workgroup};
use crate::number::Accumulator;
use crate::op::{Op, Scan};
use crate::pattern::ROW;
use crate::target::WAVE_SIZE;
use crate::wave::Segment;

impl<S: Shape> Workgroup<S> {
    /// The lanes of a workgroup that is a single wave.
    pub(super) const ALONE: Option<Segment> = if S::MOST <= WAVE_SIZE {
        Some(Segment {
            width: S::MOST.next_power_of_two(),
            full: S::MOST.is_power_of_two(),
        })
    } else {
        None
    };

    /// The threads of the caller's wave.
    pub(super) const WAVE: Segment = Segment {
        width: WAVE_SIZE,
        full: S::AXES.is_some() && S::MOST.is_multiple_of(WAVE_SIZE),
    };

    /// The number of rows, if the size is fixed.
    const ROWS: u32 = S::MOST / ROW;

    /// The width of the segments: rows where they are cheaper, or where waves are not whole.
    const fn segment_width(rows_are_cheaper: bool) -> u32 {
        if S::AXES.is_some() && (rows_are_cheaper || !Self::WAVE.full) {
            ROW
        } else {
            WAVE_SIZE
        }
    }

    #[inline(always)]
    pub(super) fn fold<O: Op, A: Accumulator, const N: usize>(&mut self, values: [A; N]) -> [A; N] {
        if let Some(wave) = Self::ALONE {
            return wave.reduce_each::<O, A, N>(values);
        }
        let width: u32 = const {
            let one_round: bool = Self::ROWS as usize * N <= Slots::<A>::COUNT as usize;
            Self::segment_width(one_round && (Self::ROWS <= ROW || Self::ROWS.is_power_of_two()))
        };
        if self.size().is_multiple_of(width) {
            self.fold_segments::<O, A, N>(
                Segment::full(width).reduce_each::<O, A, N>(values),
                width,
            )
        } else {
            self.fold_ragged::<O, A, N>(Segment::WAVE.reduce_each::<O, A, N>(values))
        }
    }

    /// Combines one value from each wave.
    #[inline(always)]
    pub(super) fn fold_waves<O: Op, A: Accumulator>(&mut self, partial: A) -> A {
        if self.size().is_multiple_of(WAVE_SIZE) {
            self.fold_segments::<O, A, 1>([partial], WAVE_SIZE)[0]
        } else {
            self.fold_ragged::<O, A, 1>([partial])[0]
        }
    }

    #[inline(always)]
    fn fold_ragged<O: Op, A: Accumulator, const N: usize>(&mut self, partials: [A; N]) -> [A; N] {
        let each = inlined!(|a: [A; N], b: [A; N]| -> [A; N] {
            core::array::from_fn(|index| a[index].combine::<O>(b[index]))
        });
        self.scan_waves(partials, &each).1
    }

    /// Combines the `partials` of all segments of `width` threads.
    #[inline(always)]
    fn fold_segments<O: Op, A: Accumulator, const N: usize>(
        &mut self,
        mut partials: [A; N],
        width: u32,
    ) -> [A; N] {
        let table: Table = self.table(width, S::AXES.is_some() && S::MOST.is_power_of_two());
        let per_round: usize = (Slots::<A>::COUNT / table.stride) as usize;
        for round in 0..N.div_ceil(per_round) {
            let first: usize = round * per_round;
            let columns: usize = per_round.min(N - first);
            let slots: Slots<A> = self.round(inlined!(|slots: Slots<A>| {
                for column in 0..columns {
                    // SAFETY: a round has no more columns than fit.
                    unsafe { table.store(slots, column as u32, partials[first + column]) };
                }
            }));
            for column in 0..columns {
                // SAFETY: as above.
                partials[first + column] =
                    unsafe { table.gather::<O, A>(slots, column as u32, table.segments) };
            }
        }
        table.readers.reduce_each::<O, A, N>(partials)
    }

    /// Scans the threads' values. Thread 0 gets the identity as `exclusive`.
    #[inline(always)]
    pub(super) fn fold_running<O: Op, A: Accumulator>(&mut self, value: A) -> Scan<A> {
        if let Some(wave) = Self::ALONE {
            return wave.scan::<O, A>(value);
        }
        let width: u32 = const { Self::segment_width(Self::ROWS <= ROW) };
        let (own, before, total): (Scan<A>, A, A);
        if self.size().is_multiple_of(width) {
            own = Segment::full(width).scan::<O, A>(value);
            let table: Table = self.table(width, false);
            // SAFETY: one column always fits: at most 64 segments of 8 bytes.
            let slots: Slots<A> = self.round(
                #[inline(always)]
                |slots| unsafe { table.store(slots, 0, own.total) },
            );
            let first = inlined!(|count: u32| -> A {
                // SAFETY: as above.
                table
                    .readers
                    .reduce::<O, A>(unsafe { table.gather::<O, A>(slots, 0, count) })
            });
            (before, total) = (first(table.own), first(table.segments));
        } else {
            own = Segment::WAVE.scan::<O, A>(value);
            let waves: (A, A) = self.scan_waves(own.total, &A::combine::<O>);
            (before, total) = (
                if self.thread() < WAVE_SIZE {
                    A::identity::<O>()
                } else {
                    waves.0
                },
                waves.1,
            );
        }
        let inclusive: A = before.combine::<O>(own.inclusive);
        let exclusive: A = inclusive
            .remove::<O>(value)
            .unwrap_or(before.combine::<O>(own.exclusive));
        Scan {
            inclusive,
            exclusive,
            total,
        }
    }

    /// The table for segments of `width` threads. `takes_all` says that readers want every slot, so
    /// that one wide load serves a reader better than a wider tree.
    #[inline(always)]
    fn table(&self, width: u32, takes_all: bool) -> Table {
        let stride: u32 = (S::MOST / width).next_power_of_two();
        Table {
            stride,
            segments: self.size() / width,
            own: self.thread() / width,
            thread: self.thread(),
            readers: Segment::full(stride.min(if takes_all { ROW } else { width })),
        }
    }
}

/// Where the partials lie in the scratch: a column for each value, with a slot for each segment.
#[derive(Clone, Copy)]
struct Table {
    /// The slots in a column: a constant power of two, no less than `segments`.
    stride: u32,
    segments: u32,
    /// The caller's segment.
    own: u32,
    thread: u32,
    /// The lanes that read a column together. They lie in one segment or share one result.
    readers: Segment,
}

impl Table {
    /// Stores the partial of the caller's segment. All its lanes store it, which saves a branch.
    ///
    /// # Safety
    /// The column lies inside `slots`.
    #[inline(always)]
    unsafe fn store<A: Accumulator>(self, slots: Slots<A>, column: u32, partial: A) {
        // SAFETY: the caller's segment is below the stride.
        unsafe { slots.store(column * self.stride + self.own, partial) }
    }

    /// The caller's share of the first `count` partials of a column, combined.
    ///
    /// # Safety
    /// The column lies inside `slots`.
    #[inline(always)]
    unsafe fn gather<O: Op, A: Accumulator>(self, slots: Slots<A>, column: u32, count: u32) -> A {
        let share: u32 = self.stride / self.readers.width;
        let read = inlined!(|offset: u32| -> A {
            let segment: u32 = self.thread % self.readers.width * share + offset;
            // SAFETY: the segment is below the stride. Clamped, it is also one that was written.
            let partial: A =
                unsafe { slots.load(column * self.stride + segment.min(self.segments - 1)) };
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
