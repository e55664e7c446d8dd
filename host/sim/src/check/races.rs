//! Finds LDS accesses that nothing orders, and reads of LDS that nobody wrote.
//!
//! Each wave is two agents: one for its LDS instructions and one for its copies. An agent numbers
//! its instructions, and each wave has a vector clock of the numbers that it knows to have
//! finished. A wait advances the wave's own entries; barriers and atomics pass clocks on. Every
//! dword remembers the accesses that a later one might still conflict with.

use crate::machine::lanes_of;
use std::collections::BTreeMap;

/// How an instruction touches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Touch {
    Read,
    Write,
    /// The write of a copy from global memory.
    Copy,
    /// An atomic load, or the read of a read-modify-write.
    Fetch {
        acquires: bool,
        needs_value: bool,
    },
    AtomicWrite,
}

impl Touch {
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Copy | Self::AtomicWrite)
    }

    fn is_atomic(self) -> bool {
        matches!(self, Self::Fetch { .. } | Self::AtomicWrite)
    }

    /// The same access, of a word that the launch names as atomic.
    pub fn made_atomic(self) -> Self {
        match self {
            Self::Read => Self::Fetch {
                acquires: true,
                needs_value: true,
            },
            Self::Write => Self::AtomicWrite,
            other => other,
        }
    }
}

/// An instruction's number in its agent's sequence.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ticket {
    agent: u8,
    number: u32,
}

/// One access, as reports name it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub wave: u8,
    pub touch: Touch,
    pub line: u32,
    /// How many barriers the wave had arrived at.
    pub phase: u32,
}

#[derive(Clone, Copy)]
struct Record {
    access: Access,
    number: u32,
    bytes: u8,
    next: u32,
}

#[derive(Clone, Copy, Default)]
struct Dword {
    /// The head of its list of records; zero ends a list.
    first: u32,
    written: u8,
}

/// For each agent, the last instruction known to have finished.
pub(crate) type Clock = Vec<u32>;

pub(crate) fn join(into: &mut Clock, from: &Clock) {
    into.resize(into.len().max(from.len()), 0);
    into.iter_mut()
        .zip(from)
        .for_each(|(into, &from)| *into = from.max(*into));
}

fn agent(wave: u8, touch: Touch) -> usize {
    2 * usize::from(wave) + usize::from(touch == Touch::Copy)
}

/// Global atomics order waves too. Their addresses share this many clocks, to bound memory.
const GLOBAL_CLOCKS: u64 = 61;

pub(crate) struct Races {
    dwords: Vec<Dword>,
    records: Vec<Record>,
    free: Vec<u32>,
    issued: Vec<u32>,
    pub clocks: Vec<Clock>,
    /// What each atomic word has been told: LDS dwords by index, then global words.
    released: BTreeMap<usize, Clock>,
    /// The first read of unwritten LDS. It is reported last, since a race may yet explain it.
    pub unwritten: Option<(Access, u32)>,
}

impl Races {
    pub fn new(lds_bytes: usize, waves: usize) -> Self {
        Self {
            dwords: vec![Dword::default(); lds_bytes.div_ceil(4)],
            records: Vec::new(),
            free: Vec::new(),
            issued: vec![0; 2 * waves],
            clocks: vec![vec![0; 2 * waves]; waves],
            released: BTreeMap::new(),
            unwritten: None,
        }
    }

    /// Ends an instruction whose accesses have been recorded.
    pub fn issue(&mut self, wave: u8, touch: Touch) -> Ticket {
        let agent = agent(wave, touch);
        self.issued[agent] += 1;
        Ticket {
            agent: agent as u8,
            number: self.issued[agent],
        }
    }

    pub fn finish(&mut self, Ticket { agent, number }: Ticket) {
        let known = &mut self.clocks[usize::from(agent / 2)][usize::from(agent)];
        *known = number.max(*known);
    }

    /// Records an access of `len` bytes, and offers `excused` each earlier one that it is not
    /// ordered after. Returns the first that is not excused, and where they meet.
    #[inline]
    pub fn access(
        &mut self,
        access: Access,
        address: usize,
        len: usize,
        excused: impl Fn(&Access) -> bool,
    ) -> Option<(Access, u32)> {
        for dword in address / 4..(address + len).div_ceil(4) {
            let (start, end) = (address.max(4 * dword), (address + len).min(4 * dword + 4));
            let bytes = ((1 << (end - start)) - 1) << (start % 4);
            if access.touch.is_atomic() {
                self.synchronize(access, dword, true);
            }
            let written = &mut self.dwords[dword].written;
            if access.touch.writes() {
                *written |= bytes;
            } else if *written & bytes == 0
                && !matches!(
                    access.touch,
                    Touch::Fetch {
                        needs_value: false,
                        ..
                    }
                )
            {
                self.unwritten.get_or_insert((access, start as u32));
            }
            if let Some(earlier) = self.record(access, dword, bytes, &excused) {
                return Some((earlier, start as u32));
            }
        }
        None
    }

    /// Lets an atomic in global memory pass on what its wave has waited for.
    pub fn global_atomic(&mut self, access: Access, address: u64) {
        if !self.dwords.is_empty() && self.clocks.len() > 1 {
            self.synchronize(
                access,
                self.dwords.len() + (address / 4 % GLOBAL_CLOCKS) as usize,
                false,
            );
        }
    }

    fn synchronize(&mut self, access: Access, word: usize, in_lds: bool) {
        let clock = &mut self.clocks[usize::from(access.wave)];
        if access.touch.writes() {
            let released = self.released.entry(word).or_default();
            join(released, clock);
            // LDS serves a wave in order: whoever sees this write comes after all before it.
            if in_lds {
                let agent = agent(access.wave, access.touch);
                released[agent] = self.issued[agent] + 1;
            }
        } else if let (Touch::Fetch { acquires: true, .. }, Some(released)) =
            (access.touch, self.released.get(&word))
        {
            join(clock, released);
        }
    }

    #[inline]
    fn record(
        &mut self,
        access: Access,
        dword: usize,
        bytes: u8,
        excused: &impl Fn(&Access) -> bool,
    ) -> Option<Access> {
        let (me, touch) = (agent(access.wave, access.touch), access.touch);
        let clock = &self.clocks[usize::from(access.wave)];
        let (mut previous, mut link) = (0, self.dwords[dword].first);
        while link != 0 {
            let Record {
                access: earlier,
                number,
                bytes: theirs,
                next,
            } = self.records[link as usize - 1];
            let them = agent(earlier.wave, earlier.touch);
            let ordered = them == me || number <= clock[them];
            let conflicts = (touch.writes() || earlier.touch.writes())
                && !(touch.is_atomic() && earlier.touch.is_atomic());
            if !ordered && conflicts && theirs & bytes != 0 && !excused(&earlier) {
                return Some(earlier);
            }
            // Whatever would conflict with the earlier access now conflicts with this one.
            let covers = touch == earlier.touch || touch.writes() && !touch.is_atomic();
            if ordered && covers && theirs & !bytes == 0 {
                self.free.push(link);
                match previous {
                    0 => self.dwords[dword].first = next,
                    _ => self.records[previous as usize - 1].next = next,
                }
            } else {
                previous = link;
            }
            link = next;
        }
        let record = Record {
            access,
            number: self.issued[me] + 1,
            bytes,
            next: self.dwords[dword].first,
        };
        self.dwords[dword].first = self.free.pop().unwrap_or_else(|| {
            self.records.push(record);
            self.records.len() as u32
        });
        self.records[self.dwords[dword].first as usize - 1] = record;
        None
    }
}

/// Each active lane's LDS address in a copy of `dwords` a lane. Three take the room of four.
pub(crate) fn copy_addresses(
    base: u32,
    lanes: u64,
    dwords: usize,
) -> impl Iterator<Item = (usize, u32)> {
    let stride = 4 * dwords.next_power_of_two();
    lanes_of(lanes).map(move |lane| (lane, base.wrapping_add((lane * stride) as u32)))
}
