//! The machine that runs a grid.

mod access;
mod garbage;
mod job;
mod memory;
mod schedule;
mod wave;

pub(crate) use memory::{Address, PRIVATE_BASE, SHARED_BASE};
pub(crate) use schedule::run;
pub(crate) use wave::{Row, State, Wave, lanes_of, reg};

use crate::Check;
use crate::check::barrier::Barrier;
use crate::check::hazards::Hazard;
use crate::check::races::Races;
use crate::check::waits::Counter;
use crate::decode::{Class, Op};
use crate::error::{Result, bail};
use crate::ops::Lanes;
use garbage::Garbage;
use job::Job;
use memory::Memory;

/// What the waves of a workgroup share.
pub(crate) struct Group {
    pub id: [u32; 3],
    pub lds: Vec<u8>,
    pub races: Races,
    pub barrier: Barrier,
}

/// One wave's view of the machine, during its turn.
pub(crate) struct Machine<'a> {
    pub job: &'a Job<'a>,
    pub wave: &'a mut Wave,
    pub group: &'a mut Group,
    pub memory: Memory<'a>,
    /// Room for the operands of an instruction's one or two operations.
    pub lanes: &'a mut [Lanes; 2],
    garbage: &'a mut Garbage,
    /// The memories that the current instruction has reached, by their counters.
    reached: Counter,
}

impl Machine<'_> {
    /// Runs until the wave stops or has executed `steps` instructions, and says how many it did.
    fn run(&mut self, steps: u64) -> Result<u64> {
        let mut done = 0;
        while done < steps && self.wave.state == State::Running {
            self.step()?;
            done += 1;
        }
        Ok(done)
    }

    #[inline]
    fn step(&mut self) -> Result<()> {
        let (job, line) = (self.job, self.wave.next);
        let op = job.listing.op(job.isa, line);
        // Running off the end is blamed on the last instruction.
        self.wave.line = line.min(job.listing.len() - 1);
        self.wave.next = line + 1;
        let op = op?;
        if op.vgprs > self.wave.v.len() {
            bail!(
                OutOfBounds,
                "the kernel's descriptor allots only {} vector registers",
                self.wave.v.len()
            );
        }
        if job.launch.checks(Check::MissingWait)
            && let Some((register, load)) = self.wave.in_flight.blocker(op)
        {
            bail!(
                MissingWait,
                "{} is used before the wave waits for its load at {}",
                reg::name(register),
                job.site(load)
            );
        }
        if job.launch.checks(Check::Hazard) {
            self.check_hazards(op, line)?;
        }
        let counts = &mut self.wave.counts;
        *if op.class.contains(Class::PADDING) {
            &mut counts.padding
        } else {
            &mut counts.instructions
        } += 1;
        (op.run)(self)
    }

    #[inline]
    fn check_hazards(&mut self, op: &Op, line: usize) -> Result<()> {
        let job = self.job;
        if let Some(Hazard {
            register,
            producer_line,
            needed,
            found,
        }) = self.wave.history.step(op, line)
        {
            let (name, site) = (reg::name(register), job.site(producer_line));
            let unit = if job.isa.is_gfx9() {
                "wait states (`s_nop`)"
            } else {
                "vector ALU instructions"
            };
            bail!(
                Hazard,
                "{needed} {unit} must separate this from the write of {name} at {site}, but {found} do"
            );
        }

        if job.isa.is_gfx12()
            && let Some(read) = self.wave.scalar_hazards.step(op, line)
        {
            let (name, site, counter) = (
                reg::name(read.register),
                job.site(read.producer_line),
                read.counter,
            );
            bail!(
                Hazard,
                "`s_wait_alu depctr_{counter}(0)` must separate this from the write of {name} at {site}"
            );
        }
        Ok(())
    }
}
