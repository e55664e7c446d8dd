//! The workgroup barrier, and the ways to misuse it.

use super::races::{Clock, join};
use crate::Check;
use crate::error::{Result, bail};
use crate::machine::{Machine, State};

#[derive(Default)]
pub(crate) struct Barrier {
    /// How many times it has opened.
    pub opened: u32,
    /// The waves that have not ended.
    members: usize,
    arrived: usize,
    /// The first wave to arrive, and its line.
    first: Option<(u8, usize)>,
    /// The first wave to end, and its line.
    ended: Option<(u8, usize)>,
    /// What the arriving waves know to have finished, and what those of the last opening knew.
    gathering: Clock,
    released: Clock,
}

impl Barrier {
    pub fn new(members: usize) -> Self {
        Self {
            members,
            ..Self::default()
        }
    }

    fn open_if_full(&mut self) {
        if self.arrived > 0 && self.arrived >= self.members {
            join(&mut self.released, &self.gathering);
            (self.opened, self.arrived, self.first) = (self.opened + 1, 0, None);
        }
    }
}

impl Machine<'_> {
    /// Signals the barrier, and says whether this wave is the first to.
    pub fn arrive(&mut self) -> Result<bool> {
        let (wave, barrier) = (&mut *self.wave, &mut self.group.barrier);
        if self.job.launch.checks(Check::Barrier) {
            let off = wave.launched & !wave.exec();
            if off != 0 {
                bail!(
                    Barrier,
                    "the barrier is reached with lanes {off:#x} switched off; every thread must reach it"
                );
            }
            if let Some((_, line)) = wave.arrival {
                bail!(
                    Barrier,
                    "the wave arrives again without having waited for its arrival at {}",
                    self.job.site(line)
                );
            }
            if let Some((other, line)) = barrier.ended {
                bail!(
                    Barrier,
                    "wave {other} skipped this barrier and ended at {}; every thread must reach it",
                    self.job.site(line)
                );
            }
        }
        wave.arrival = Some((barrier.opened, wave.line));
        wave.counts.barriers += 1;
        join(
            &mut barrier.gathering,
            &self.group.races.clocks[usize::from(wave.id)],
        );
        barrier.first.get_or_insert((wave.id, wave.line));
        barrier.arrived += 1;
        let is_first = barrier.arrived == 1;
        barrier.open_if_full();
        Ok(is_first)
    }

    /// Blocks the wave until the barrier that it signalled has opened.
    pub fn await_barrier(&mut self) -> Result<()> {
        match self.wave.arrival.take() {
            Some((opened, _)) => self.wave.state = State::AtBarrier(opened),
            None if self.job.launch.checks(Check::Barrier) => bail!(
                Barrier,
                "the wave waits for a barrier at which it never arrived"
            ),
            None => self.wave.state = State::AtBarrier(self.group.barrier.opened),
        }
        Ok(())
    }

    /// Resumes a wave whose barrier has opened.
    pub fn leave_barrier(&mut self) {
        join(
            &mut self.group.races.clocks[usize::from(self.wave.id)],
            &self.group.barrier.released,
        );
        self.wave.state = State::Running;
        self.wave.barriers_passed += 1;
    }

    /// Ends the wave. The hardware then no longer waits for it at barriers.
    pub fn end(&mut self) -> Result<()> {
        self.wait(super::waits::Counter::all(), 0);
        let barrier = &mut self.group.barrier;
        if self.job.launch.checks(Check::Barrier) {
            if let Some((_, line)) = self.wave.arrival {
                bail!(
                    Barrier,
                    "the wave ends without having waited for its arrival at {}",
                    self.job.site(line)
                );
            }
            if let Some((other, line)) = barrier.first {
                bail!(
                    Barrier,
                    "the wave ends, but wave {other} waits for it at {}; every thread must reach a barrier",
                    self.job.site(line)
                );
            }
        }
        self.wave.state = State::Ended;
        join(
            &mut barrier.gathering,
            &self.group.races.clocks[usize::from(self.wave.id)],
        );
        barrier.ended.get_or_insert((self.wave.id, self.wave.line));
        barrier.members -= 1;
        barrier.open_if_full();
        Ok(())
    }
}
