//! Memory instructions in flight. What they load lands only when a wait forces it to.

use super::races::Ticket;
use crate::decode::{Class, Op, WHOLE};
use crate::isa::Isa;
use crate::machine::{Row, reg};
use std::ops::Range;

bitflags::bitflags! {
    /// The hardware's counters of outstanding instructions. Before gfx12 the last two are one.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Counter: u8 {
        const VECTOR = 1;
        const LDS = 2;
        const SCALAR = 4;
    }
}

/// The path that an instruction takes to memory.
#[derive(Clone, Copy)]
pub(crate) enum Queue {
    Vector { returns: bool },
    Flat { returns: bool },
    Lds,
    Scalar,
}

impl Queue {
    /// The counters that it raises, and whether it finishes in the order of issue.
    fn counters(self, isa: Isa) -> (Counter, bool) {
        // From gfx10 on, stores have a counter of their own, on which nothing here depends.
        let vector = |returns| {
            if returns || isa.is_gfx9() {
                Counter::VECTOR
            } else {
                Counter::empty()
            }
        };
        match self {
            Self::Vector { returns } => (vector(returns), true),
            Self::Flat { returns } => (vector(returns) | Counter::LDS, !isa.is_gfx9()),
            Self::Lds => (Counter::LDS, true),
            Self::Scalar => (Counter::SCALAR, false),
        }
    }
}

/// What an instruction delivers when it finishes.
pub(crate) enum Landing {
    Nothing,
    Scalars {
        first: usize,
        words: Vec<u32>,
    },
    Vectors {
        first: usize,
        lanes: u64,
        bits: u32,
        rows: Vec<Row>,
    },
    Lds {
        base: u32,
        lanes: u64,
        rows: Vec<Row>,
    },
}

impl Landing {
    /// The registers that it writes, and which halves of them.
    fn registers(&self) -> (Range<usize>, u8) {
        match *self {
            Self::Scalars { first, ref words } => (first..first + words.len(), WHOLE),
            Self::Vectors {
                first,
                lanes: 1..,
                bits,
                ref rows,
            } => {
                let first = reg::VECTORS + first;
                (
                    first..first + rows.len(),
                    u8::from(bits & 1 != 0) | u8::from(bits >> 31 != 0) << 1,
                )
            }
            _ => (0..0, 0),
        }
    }
}

struct Entry {
    line: usize,
    /// The counters that still count it.
    counted: Counter,
    /// The counters that must still pass it before it lands. A flat access needs only those of
    /// the memory that it reached.
    needed: Counter,
    in_order: bool,
    result: Option<(Landing, Option<Ticket>)>,
}

/// One wave's unfinished memory instructions, oldest first.
pub(crate) struct InFlight {
    entries: Vec<Entry>,
    /// How many entries will write each register.
    writers: Vec<u16>,
}

impl InFlight {
    pub fn new(registers: usize) -> Self {
        Self {
            entries: Vec::new(),
            writers: vec![0; registers],
        }
    }

    /// Adds an instruction that reached the memory behind the counters `reached`.
    pub fn push(
        &mut self,
        isa: Isa,
        line: usize,
        queue: Queue,
        reached: Counter,
        result: (Landing, Option<Ticket>),
    ) {
        let (counted, in_order) = queue.counters(isa);
        if counted.is_empty() {
            return;
        }
        let needed = if matches!(queue, Queue::Flat { .. }) {
            counted & reached
        } else {
            counted
        };
        self.writers[result.0.registers().0]
            .iter_mut()
            .for_each(|count| *count += 1);
        self.entries.push(Entry {
            line,
            counted,
            needed,
            in_order,
            result: Some(result),
        });

        // A full counter stalls the wave until there is room.
        if self.entries.len() > 15 {
            self.pass(Counter::VECTOR, 63);
            self.pass(Counter::LDS, if isa.is_gfx9() { 15 } else { 63 });
        }
        if self.entries.len() > 255 {
            (self.entries[0].counted, self.entries[0].needed) = Default::default();
        }
    }

    /// Lets `counter` fall to `count`. Unless that is zero, it proves nothing about instructions
    /// that finish out of order.
    pub fn pass(&mut self, counter: Counter, count: usize) {
        let mut younger = 0;
        for entry in self
            .entries
            .iter_mut()
            .rev()
            .filter(|entry| entry.counted.intersects(counter))
        {
            if count == 0 || entry.in_order && younger >= count {
                entry.counted -= counter;
                entry.needed -= counter;
            }
            younger += usize::from(entry.in_order);
        }
    }

    /// Takes the result of the oldest instruction that has finished.
    pub fn finished(&mut self) -> Option<(Landing, Option<Ticket>)> {
        let ready = self
            .entries
            .iter_mut()
            .filter(|entry| entry.needed.is_empty())
            .find_map(|entry| entry.result.take());
        match &ready {
            Some((landing, _)) => self.writers[landing.registers().0]
                .iter_mut()
                .for_each(|count| *count -= 1),
            None => self.entries.retain(|entry| !entry.counted.is_empty()),
        }
        ready
    }

    /// A register of `op` that a load has yet to write, and that load's line.
    #[inline]
    pub fn blocker(&self, op: &Op) -> Option<(usize, usize)> {
        if self.entries.is_empty() {
            return None;
        }
        let busy = op.uses.iter().filter(|used| {
            self.writers[used.registers.clone()]
                .iter()
                .any(|&count| count != 0)
        });
        for used in busy {
            for entry in &self.entries {
                let Some((registers, halves)) =
                    entry.result.as_ref().map(|result| result.0.registers())
                else {
                    continue;
                };
                let first = registers.start.max(used.registers.start);
                let overlaps =
                    first < registers.end.min(used.registers.end) && halves & used.halves != 0;
                // A later load in the same queue may reuse the register.
                let queue = if entry.needed == Counter::LDS {
                    Class::DS
                } else {
                    Class::VMEM
                };
                if overlaps && !(used.writes && entry.in_order && op.class.contains(queue)) {
                    return Some((first, entry.line));
                }
            }
        }
        None
    }
}
