//! A wave's registers and private state.

use super::Address;
use super::garbage::Garbage;
use crate::Counts;
use crate::check::hazards::History;
use crate::check::scalar_hazards::ScalarHazards;
use crate::check::waits::InFlight;
use crate::isa::Isa;

/// Register numbers. The named scalar registers follow the ordinary ones.
pub(crate) mod reg {
    pub const VCC: usize = 106;
    pub const TTMP: usize = 108;
    pub const M0: usize = 124;
    pub const EXEC: usize = 126;
    pub const FLAT_SCRATCH: usize = 128;
    pub const SCC: usize = 130;
    /// Where writes to `null` go.
    pub const DISCARD: usize = 132;
    /// In the checks' one numbering of all registers, the number of `v0`.
    pub const VECTORS: usize = 160;
    /// Among the vector registers, the number of `a0`.
    pub const ACCUMULATORS: usize = 256;

    /// The name of a register in the checks' numbering.
    pub fn name(number: usize) -> String {
        match number {
            ..VCC => format!("s{number}"),
            VCC..TTMP => "vcc".into(),
            TTMP..M0 => format!("ttmp{}", number - TTMP),
            M0..EXEC => "m0".into(),
            EXEC..FLAT_SCRATCH => "exec".into(),
            FLAT_SCRATCH..VECTORS => "a special register".into(),
            _ if number < VECTORS + ACCUMULATORS => format!("v{}", number - VECTORS),
            _ => format!("a{}", number - VECTORS - ACCUMULATORS),
        }
    }
}

/// One vector register. Wave32 uses the first half.
pub(crate) type Row = [u32; 64];

/// The set bits of a lane mask.
#[inline]
pub(crate) fn lanes_of(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize & 63);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    Running,
    /// It sleeps or polls, and sits out this many of its turns.
    Dozing(u32),
    /// It waits until the barrier has opened more often than this.
    AtBarrier(u32),
    Ended,
}

pub(crate) struct Wave {
    pub isa: Isa,
    /// Its number in the workgroup.
    pub id: u8,
    pub state: State,
    /// The listing's line that is executing, and the one that follows.
    pub line: usize,
    pub next: usize,
    pub s: [u32; reg::VECTORS],
    pub v: Vec<Row>,
    /// The MODE register, whose low byte says how floats round and flush.
    pub mode: u32,
    /// The operands that `s_set_gpr_idx_on` made relative: three sources, then the destination.
    pub indexed: u8,
    /// The lanes that have a thread.
    pub launched: u64,
    /// The stack, one row for each dword. It grows as it is used.
    pub stack: Vec<Row>,
    /// A signal not yet waited for: the barrier's count of openings then, and the line.
    pub arrival: Option<(u32, usize)>,
    pub barriers_passed: u32,
    pub in_flight: InFlight,
    pub history: History,
    pub scalar_hazards: ScalarHazards,
    pub counts: Counts,
    last_load: Option<(usize, Address, u32)>,
}

impl Wave {
    /// A wave whose registers all hold garbage.
    pub(super) fn new(isa: Isa, id: u8, entry: usize, vgprs: usize, garbage: &mut Garbage) -> Self {
        let mut s = [0; reg::VECTORS];
        s.copy_from_slice(garbage.words(reg::VECTORS));
        s[reg::SCC] &= 1;
        Self {
            isa,
            id,
            state: State::Running,
            line: entry,
            next: entry,
            s,
            v: garbage.rows(vgprs).to_vec(),
            mode: 0,
            indexed: 0,
            launched: 0,
            stack: Vec::new(),
            arrival: None,
            barriers_passed: 0,
            in_flight: InFlight::new(reg::VECTORS + vgprs),
            history: History::new(isa, reg::VECTORS + vgprs),
            scalar_hazards: ScalarHazards::new(),
            counts: Counts::default(),
            last_load: None,
        }
    }

    #[inline]
    pub fn pair(&self, first: usize) -> u64 {
        u64::from(self.s[first + 1]) << 32 | u64::from(self.s[first])
    }

    #[inline]
    pub fn vector_pair(&self, first: usize, lane: usize) -> u64 {
        u64::from(self.v[first + 1][lane]) << 32 | u64::from(self.v[first][lane])
    }

    #[inline]
    pub fn set_scalar(&mut self, first: usize, wide: bool, value: u64) {
        self.s[first] = value as u32;
        if wide {
            self.s[first + 1] = (value >> 32) as u32;
        }
    }

    /// The lane mask in one or two scalar registers.
    #[inline]
    pub fn mask(&self, first: usize) -> u64 {
        self.pair(first) & self.isa.all_lanes()
    }

    #[inline]
    pub fn set_mask(&mut self, first: usize, mask: u64) {
        self.set_scalar(first, self.isa.lanes == 64, mask);
    }

    #[inline]
    pub fn exec(&self) -> u64 {
        self.mask(reg::EXEC)
    }

    /// Lets other waves run for a while.
    pub fn doze(&mut self) {
        self.state = State::Dozing(32);
    }

    /// Notes a load's first word. A wave that loads the same again is spinning, and dozes, so that
    /// its count of instructions says little about the schedule.
    pub fn note_poll(&mut self, address: Address, word: u32) {
        let load = Some((self.line, address, word));
        if !matches!(address, Address::Private(_))
            && std::mem::replace(&mut self.last_load, load) == load
        {
            self.doze();
        }
    }
}
