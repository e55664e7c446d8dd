//! What a launch asks of the checks.

use std::ops::Range;

/// A check that [`Launch::with`](crate::Launch::with) switches on, and
/// [`Launch::without`](crate::Launch::without) off. Each reports the [`ErrorKind`](crate::ErrorKind)
/// of the same name. The first five are on by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Check {
    /// Use of a register or an LDS byte whose load or copy is still in flight.
    MissingWait,
    /// Conflicting LDS accesses that nothing orders.
    LdsRace,
    /// Reads of LDS that nobody wrote.
    UnwrittenLds,
    /// Barriers that some threads skip, and unpaired arrives and waits.
    Barrier,
    /// Missing wait states.
    Hazard,
    /// Conflicting accesses to global memory that lack a barrier, a release, an acquire or a wide
    /// enough scope.
    GlobalRace,
    /// Reads of a buffer from [`Device::alloc`](crate::Device::alloc) where nobody has written.
    UnwrittenGlobal,
    /// wavekit's workgroup collectives that threads of a one-wave workgroup skip, and `FullWave`
    /// with idle lanes.
    Collective,
    /// Use of a value that a shuffle took from an idle lane.
    IdleLane,
    /// A stack beyond [`Launch::stack_limit`](crate::Launch::stack_limit).
    Stack,
    /// Dual-issue pairs whose sources gfx11 may not wait for. LLVM 22 makes such pairs.
    DualIssue,
}

impl Check {
    /// Every check.
    pub(crate) const ALL: &[Self] = &[
        Self::MissingWait,
        Self::LdsRace,
        Self::UnwrittenLds,
        Self::Barrier,
        Self::Hazard,
        Self::GlobalRace,
        Self::UnwrittenGlobal,
        Self::Collective,
        Self::IdleLane,
        Self::Stack,
        Self::DualIssue,
    ];
}

/// The checks up to `Hazard`.
const DEFAULT: u32 = (2 << Check::Hazard as u32) - 1;
/// HIP's `hipLimitStackSize`, unless a program sets it.
const HIP_STACK_BYTES: u32 = 1024;

#[derive(Clone, Debug)]
pub(crate) struct Options {
    /// The memory whose loads and stores are atomic.
    pub atomic_lds: Vec<Range<u32>>,
    pub atomic_global: Vec<Range<u64>>,
    pub stack_limit: u32,
    on: u32,
    /// The checks that were switched off by name.
    refused: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            atomic_lds: Vec::new(),
            atomic_global: Vec::new(),
            stack_limit: HIP_STACK_BYTES,
            on: DEFAULT,
            refused: 0,
        }
    }
}

impl Options {
    #[inline]
    pub fn checks(&self, check: Check) -> bool {
        self.on >> check as u32 & 1 != 0
    }

    /// Whether any check is on that is off by default.
    pub fn asks_more(&self) -> bool {
        self.on & !DEFAULT != 0
    }

    pub fn switch_on(&mut self, check: Check) {
        self.on |= 1 << check as u32 & !self.refused;
    }

    pub fn switch_off(&mut self, check: Check) {
        self.refused |= 1 << check as u32;
        self.on &= !self.refused;
    }

    #[inline]
    pub fn names_lds(&self, address: u64) -> bool {
        self.atomic_lds
            .iter()
            .any(|named| named.contains(&(address as u32)))
    }

    #[inline]
    pub fn names_global(&self, address: u64) -> bool {
        self.atomic_global
            .iter()
            .any(|named| named.contains(&address))
    }
}
