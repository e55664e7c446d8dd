//! A lane's reads and writes of each address space, and their way through the wait counters.

use super::{Address, Machine, Row, lanes_of};
use crate::Check;
use crate::check::banks;
use crate::check::races::{Access, Touch, copy_addresses};
use crate::check::waits::{Counter, Landing, Queue};
use crate::error::{Error, Result, bail, error};
use std::ops::Range;

fn by_lane(lane: usize, error: Error) -> Error {
    error.after(&format!("lane {lane} "))
}

fn verb(touch: Touch) -> &'static str {
    match touch {
        Touch::Read => "reads",
        Touch::Write => "writes",
        Touch::Copy => "copies to",
        Touch::Fetch { .. } => "atomically reads",
        Touch::AtomicWrite => "atomically writes",
    }
}

impl Machine<'_> {
    #[inline]
    pub fn read(
        &mut self,
        lane: usize,
        address: Address,
        to: &mut [u8],
        touch: Touch,
    ) -> Result<()> {
        match address {
            _ if to.is_empty() => {}
            Address::Global(address) => {
                self.reach_global(address, touch);
                self.memory
                    .read(address, to)
                    .map_err(|e| by_lane(lane, e))?;
            }
            Address::Lds(address) => {
                let range = self.reach_lds(lane, address, to.len(), touch, None)?;
                to.copy_from_slice(&self.group.lds[range]);
            }
            Address::Private(address) => {
                let range = self.reach_stack(lane, address, to.len(), touch)?;
                for (byte, at) in to.iter_mut().zip(range) {
                    *byte = self.wave.stack[at / 4][lane].to_le_bytes()[at % 4];
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub fn write(
        &mut self,
        lane: usize,
        address: Address,
        from: &[u8],
        touch: Touch,
    ) -> Result<()> {
        match address {
            _ if from.is_empty() => {}
            Address::Global(address) => {
                self.reach_global(address, touch);
                self.memory
                    .write(address, from)
                    .map_err(|e| by_lane(lane, e))?;
            }
            Address::Lds(address) => {
                let range = self.reach_lds(lane, address, from.len(), touch, Some(from))?;
                self.group.lds[range].copy_from_slice(from);
            }
            Address::Private(address) => {
                for (&byte, at) in
                    from.iter()
                        .zip(self.reach_stack(lane, address, from.len(), touch)?)
                {
                    bytemuck::bytes_of_mut(&mut self.wave.stack[at / 4][lane])[at % 4] = byte;
                }
            }
        }
        Ok(())
    }

    /// Claims the LDS that a copy of `rows` will fill.
    pub fn start_copy(&mut self, base: u32, rows: Vec<Row>) -> Result<Landing> {
        let lanes = self.wave.exec();
        for (lane, address) in copy_addresses(base, lanes, rows.len()) {
            self.reach_lds(lane, address, 4 * rows.len(), Touch::Copy, None)?;
        }
        Ok(Landing::Lds { base, lanes, rows })
    }

    pub fn count_bank_conflicts(&mut self, addresses: &[Address; 64], bytes: usize) {
        let exec = self.wave.exec();
        if lanes_of(exec)
            .next()
            .is_some_and(|lane| matches!(addresses[lane], Address::Lds(_)))
        {
            self.wave.counts.bank_conflicts +=
                banks::conflicts(self.wave.isa.lds_banks(), exec, addresses, bytes);
        }
    }

    /// Ends a memory instruction: its result is now in flight.
    pub fn issue(&mut self, queue: Queue, landing: Landing) {
        let reached = std::mem::take(&mut self.reached);
        let touch = if matches!(landing, Landing::Lds { .. }) {
            Touch::Copy
        } else {
            Touch::Write
        };
        let ticket = reached
            .contains(Counter::LDS)
            .then(|| self.group.races.issue(self.wave.id, touch));
        self.wave.counts.lds_operations +=
            u64::from(ticket.is_some() || matches!(queue, Queue::Lds));
        self.wave.in_flight.push(
            self.wave.isa,
            self.wave.line,
            queue,
            reached,
            (landing, ticket),
        );
        self.land();
    }

    /// Waits until `counter` has fallen to `count`.
    pub fn wait(&mut self, counter: Counter, count: usize) {
        self.wave.in_flight.pass(counter, count);
        self.land();
    }

    fn land(&mut self) {
        while let Some((landing, ticket)) = self.wave.in_flight.finished() {
            if let Some(ticket) = ticket {
                self.group.races.finish(ticket);
            }
            match landing {
                Landing::Nothing => {}
                Landing::Scalars { first, words } => {
                    self.wave.s[first..][..words.len()].copy_from_slice(&words)
                }
                Landing::Vectors {
                    first,
                    lanes,
                    bits,
                    rows,
                } => {
                    for (to, from) in self.wave.v[first..].iter_mut().zip(&rows) {
                        lanes_of(lanes)
                            .for_each(|lane| to[lane] = to[lane] & !bits | from[lane] & bits);
                    }
                }
                Landing::Lds { base, lanes, rows } => {
                    for (lane, address) in copy_addresses(base, lanes, rows.len()) {
                        let dwords = self.group.lds[address as usize..].chunks_exact_mut(4);
                        dwords
                            .zip(&rows)
                            .for_each(|(to, row)| to.copy_from_slice(&row[lane].to_le_bytes()));
                    }
                }
            }
        }
    }

    fn access(&self, touch: Touch) -> Access {
        Access {
            wave: self.wave.id,
            touch,
            line: self.wave.line as u32,
            phase: self.wave.counts.barriers as u32,
        }
    }

    #[inline]
    fn reach_global(&mut self, address: u64, mut touch: Touch) {
        self.reached |= Counter::VECTOR;
        if self
            .job
            .launch
            .atomic_global
            .iter()
            .any(|named| named.contains(&address))
        {
            touch = touch.made_atomic();
        }
        if !matches!(touch, Touch::Read | Touch::Write) {
            self.group.races.global_atomic(self.access(touch), address);
        }
    }

    fn reach_stack(
        &mut self,
        lane: usize,
        address: u32,
        len: usize,
        touch: Touch,
    ) -> Result<Range<usize>> {
        self.reached |= Counter::VECTOR;
        let (range, size) = (
            address as usize..address as usize + len,
            self.job.stack_bytes,
        );
        if range.end > size {
            bail!(
                OutOfBounds,
                "lane {lane} {} {len} bytes at {address} of its stack, which has {size}",
                verb(touch)
            );
        }
        while 4 * self.wave.stack.len() < range.end {
            self.wave.stack.extend(self.garbage.rows(16));
        }
        Ok(range)
    }

    /// Checks an LDS access, which writes `data` if there is any.
    #[inline]
    fn reach_lds(
        &mut self,
        lane: usize,
        address: u32,
        len: usize,
        mut touch: Touch,
        data: Option<&[u8]>,
    ) -> Result<Range<usize>> {
        self.reached |= Counter::LDS;
        let (range, lds) = (address as usize..address as usize + len, &self.group.lds);
        if range.end > lds.len() {
            bail!(
                OutOfBounds,
                "lane {lane} {} {len} bytes at {address} of LDS, which has {}",
                verb(touch),
                lds.len()
            );
        }
        let launch = self.job.launch;
        if launch
            .atomic_lds
            .iter()
            .any(|named| named.contains(&address))
        {
            touch = touch.made_atomic();
        }
        let (access, passed) = (self.access(touch), self.wave.barriers_passed);
        // Had the earlier access been waited for, program order or a barrier would cover it.
        let unwaited = |earlier: &Access| {
            if earlier.wave == access.wave {
                earlier.touch == Touch::Copy
            } else {
                earlier.phase < passed
            }
        };
        let excused = |earlier: &Access| {
            let same_value = earlier.touch == Touch::Write
                && touch == Touch::Write
                && data == Some(&lds[range.clone()]);
            same_value
                || !launch.checks(if unwaited(earlier) {
                    Check::MissingWait
                } else {
                    Check::LdsRace
                })
        };
        match self.group.races.access(access, range.start, len, excused) {
            None => Ok(range),
            Some((earlier, at)) => Err(by_lane(
                lane,
                self.conflict(touch, at, earlier, unwaited(&earlier)),
            )),
        }
    }

    #[cold]
    fn conflict(&self, touch: Touch, address: u32, earlier: Access, unwaited: bool) -> Error {
        let (wave, site) = (earlier.wave, self.job.site(earlier.line as usize));
        let both = format!(
            "{} LDS byte {address}, which wave {wave} {} at {site}",
            verb(touch),
            verb(earlier.touch)
        );
        match (unwaited, wave == self.wave.id) {
            (true, true) => error!(MissingWait, "{both}; wait for that copy first"),
            (true, false) => error!(
                MissingWait,
                "{both} and does not wait for before the barrier"
            ),
            (false, true) => error!(
                LdsRace,
                "{both}; a copy may overtake that access unless it is waited for"
            ),
            (false, false) => error!(LdsRace, "{both}, and no barrier or atomic orders the two"),
        }
    }
}
