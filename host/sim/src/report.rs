//! What a launch executed.

/// What one wave, or all the waves of a launch, executed. These are counts, not times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Instructions, without padding. A dual-issue pair is one.
    pub instructions: u64,
    /// Nops, delays, waits and clause markers.
    pub padding: u64,
    /// `ds_*` instructions, permutes and swizzles included, and copies to LDS.
    pub lds_operations: u64,
    /// Extra passes that LDS accesses need because lanes meet in a bank.
    pub bank_conflicts: u64,
    /// Workgroup barriers. An arrive with its wait is one.
    pub barriers: u64,
}

/// The counts of a launch that finished without a finding.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    total: Counts,
    slowest_wave: Counts,
    waves: u64,
}

impl Report {
    /// The sum over all waves.
    pub fn total(&self) -> Counts {
        self.total
    }

    /// The counts of the wave that executed the most instructions.
    pub fn slowest_wave(&self) -> Counts {
        self.slowest_wave
    }

    /// How many waves ran.
    pub fn waves(&self) -> u64 {
        self.waves
    }

    pub(crate) fn add_wave(&mut self, wave: Counts) {
        self.waves += 1;
        self.total.instructions += wave.instructions;
        self.total.padding += wave.padding;
        self.total.lds_operations += wave.lds_operations;
        self.total.bank_conflicts += wave.bank_conflicts;
        self.total.barriers += wave.barriers;
        // Ties break on the other counts, so that the order of the waves does not show.
        let rank = |c: Counts| {
            (
                c.instructions,
                c.padding,
                c.lds_operations,
                c.bank_conflicts,
            )
        };
        if rank(wave) > rank(self.slowest_wave) {
            self.slowest_wave = wave;
        }
    }
}
