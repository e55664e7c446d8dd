//! Interleaves workgroups and waves in an order that the seed picks.

use super::garbage::Garbage;
use super::job::Job;
use super::memory::Memory;
use super::{Group, Machine, State, Wave};
use crate::check::waits::Counter;
use crate::error::{Error, Result, error};
use crate::ops::Lanes;
use crate::{Check, Device, Launch, Report};
use fastrand::Rng;

/// How many workgroups run at once. The largest lets a look-back go further than a wave sees.
const RESIDENT_GROUPS: [usize; 4] = [8, 8, 16, 96];
const MAX_RESIDENT_WAVES: usize = 512;

struct Resident {
    group: Group,
    /// The waves that have not ended.
    waves: Vec<Wave>,
    /// It takes one in this many of its turns, so that some workgroups lag far behind.
    slowness: u32,
}

pub(crate) fn run(device: &mut Device, launch: &Launch<'_>) -> Result<Report> {
    let job = Job::new(launch)?;
    let packet = job.packet();
    let (mut random, mut garbage) = (Rng::with_seed(launch.seed), Garbage::new(launch.seed));
    let mut order = shuffled(
        job.dispatch.groups.iter().map(|&n| u128::from(n)).product(),
        &mut random,
    );
    let room =
        RESIDENT_GROUPS[random.u32(..4) as usize].min(MAX_RESIDENT_WAVES / job.waves_in_group());
    let mut residents = Vec::new();
    let mut lanes: [Lanes; 2] = Default::default();
    let (mut report, mut steps) = (Report::default(), 0);
    loop {
        for index in order.by_ref().take(room - residents.len()) {
            let (group, waves) = job.start_group(index, &mut garbage);
            residents.push(Resident {
                group,
                waves,
                slowness: 1 << random.u32(..6).saturating_sub(2),
            });
        }
        if residents.is_empty() {
            return Ok(report);
        }
        // When none has finished for long, favour the oldest, so that many long workgroups do not
        // look like a hang.
        let hurry = steps > launch.step_budget / 16 && random.u32(..8) != 0;
        let chosen = if hurry {
            0
        } else {
            random.u32(..residents.len() as u32) as usize
        };
        let Resident {
            group,
            waves,
            slowness,
        } = &mut residents[chosen];
        if !hurry && random.u32(..*slowness) != 0 {
            continue;
        }
        let Some(index) = pick(waves, group, &mut random) else {
            let stuck = error!(
                Hang,
                "deadlock: every wave of the workgroup waits at a barrier that cannot open"
            );
            return Err(blame(&job, group, &waves[0], stuck));
        };
        let wave = &mut waves[index];
        if let State::Dozing(turns) = wave.state {
            wave.state = if turns == 0 {
                State::Running
            } else {
                State::Dozing(turns - 1)
            };
            continue;
        }

        let memory = Memory {
            device,
            image: &launch.kernel.image,
            packet: &packet,
        };
        let (lanes, garbage) = (&mut lanes, &mut garbage);
        let mut machine = Machine {
            job: &job,
            wave,
            group,
            memory,
            lanes,
            garbage,
            reached: Counter::empty(),
        };
        if machine.wave.state != State::Running {
            machine.leave_barrier();
        }
        let longest = 1 << random.u32(..10);
        let turn = machine.run(random.u64(1..=longest));
        steps += turn.map_err(|error| blame(&job, group, wave, error))?;
        if steps > launch.step_budget {
            let budget = launch.step_budget;
            let spent = error!(
                Hang,
                "no workgroup finished in {budget} instructions; if the kernel needs more, raise `Launch::step_budget`"
            );
            return Err(blame(&job, group, wave, spent));
        }
        if wave.state == State::Ended {
            report.add_wave(waves.swap_remove(index).counts);
        }
        if waves.is_empty() {
            unwritten(&job, group).map_or(Ok(()), Err)?;
            residents.remove(chosen);
            steps = 0;
        }
    }
}

/// A wave that is not held by the barrier.
fn pick(waves: &[Wave], group: &Group, random: &mut Rng) -> Option<usize> {
    let first = random.u32(..waves.len() as u32) as usize;
    (first..waves.len())
        .chain(0..first)
        .find(|&index| waves[index].state != State::AtBarrier(group.barrier.opened))
}

/// Places a wave's error. A fault after a read of garbage is put down to that read.
fn blame(job: &Job<'_>, group: &Group, wave: &Wave, error: Error) -> Error {
    use crate::ErrorKind::{Hang, OutOfBounds, Trap};
    let cause = matches!(error.kind(), Hang | OutOfBounds | Trap)
        .then(|| unwritten(job, group))
        .flatten();
    cause.unwrap_or_else(|| job.locate(error, group, wave.id, wave.line))
}

fn unwritten(job: &Job<'_>, group: &Group) -> Option<Error> {
    let (access, address) = group
        .races
        .unwritten
        .filter(|_| job.launch.checks(Check::UnwrittenLds))?;
    let error = error!(
        UnwrittenLds,
        "reads LDS byte {address}, which nobody has written"
    );
    Some(job.locate(error, group, access.wave, access.line as usize))
}

/// Each number below `count` once, in constant memory: a walk with a stride coprime to `count`.
fn shuffled(count: u128, random: &mut Rng) -> impl Iterator<Item = u128> + use<> {
    fn gcd(a: u128, b: u128) -> u128 {
        if b == 0 { a } else { gcd(b, a % b) }
    }
    let mut stride = random.u128(1..=count.max(1));
    while gcd(stride, count) != 1 {
        stride += 1;
    }
    let mut index = random.u128(..count.max(1));
    (0..count).map(move |_| {
        index = (index + stride) % count;
        index
    })
}
