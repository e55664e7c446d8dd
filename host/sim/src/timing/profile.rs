//! What the model says of a launch.

use super::occupancy::Limit;
use super::timeline::Timeline;
use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

/// What a launch spends most of its time on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bound {
    /// A vector, matrix, transcendental or scalar pipe.
    Arithmetic,
    /// LDS's bandwidth, with its bank conflicts.
    Lds,
    /// The bandwidth of a cache or of DRAM.
    Memory,
    /// None of those is busy for most of the time: the waves wait.
    Latency,
}

/// What all the grid's waves are estimated to spend on one line of the user's source, or without
/// line tables on one instruction.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Hotspot {
    /// The source file, or nothing.
    pub file: PathBuf,
    /// The line, or 0.
    pub line: u32,
    /// Such as `softmax.rs:24`, or the instruction with its address.
    pub label: String,
    /// Instructions, with their waits and nops.
    pub instructions: u64,
    /// Cycles of waves, which overlap.
    pub cycles: u64,
    /// The part of those in which an instruction could not issue.
    pub stalls: u64,
    /// Extra passes of LDS.
    pub bank_conflicts: u64,
}

/// An estimate of a launch's time and of where it goes, from
/// [`Device::profile`](crate::Device::profile). Nothing in it is measured. `Display` prints a report.
#[derive(Clone)]
#[non_exhaustive]
pub struct Profile {
    /// The product whose size and clock the estimate has, such as `MI300X`.
    pub product: &'static str,
    /// The bytes that the model lets that product read from DRAM in a second. A launch that reads
    /// some bytes once takes at least those over this.
    pub memory_bandwidth: f64,
    /// From the first wave's start to the last one's end.
    pub estimated_cycles: u64,
    /// Those at the product's clock, and the cost of a launch.
    pub estimated_time: Duration,
    /// The waves on each SIMD, on average.
    pub occupancy: f64,
    /// Why there are no more.
    pub limit: Limit,
    /// What the time goes to.
    pub bound: Bound,
    /// The part of the time that the busiest pipe, LDS, and the busiest level of memory are at work.
    pub utilisation: [(Bound, f64); 3],
    /// The instructions of all waves, for each class that has any, such as `"matrix"`.
    pub instructions: Vec<(&'static str, u64)>,
    /// The dearest comes first.
    pub hotspots: Vec<Hotspot>,
    /// The workgroups that were run.
    pub sampled_groups: u64,
    pub(super) kernel: String,
    pub(super) clock_ghz: f64,
    pub(super) timeline: Timeline,
    /// For each line of the listing that stalls in the timeline.
    pub(super) stall_names: HashMap<usize, String>,
}

/// The report shows this many lines.
const SHOWN: usize = 12;

impl Profile {
    /// The sampled waves and their long stalls, as JSON that Perfetto opens.
    pub fn timeline(&self) -> String {
        (self.timeline).json(self.clock_ghz, |line| self.stall_names[&line].clone())
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Arithmetic => "arithmetic",
            Self::Lds => "LDS",
            Self::Memory => "memory",
            Self::Latency => "latency",
        })
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kernel, product, groups) = (&self.kernel, self.product, self.sampled_groups);
        writeln!(
            f,
            "{kernel} ({product}): estimates, from a sample of {groups} workgroup(s)"
        )?;
        let (time, cycles) = (self.estimated_time, self.estimated_cycles);
        writeln!(f, "  time          {time:.2?}, with {cycles} cycles")?;
        let limit = match self.limit {
            Limit::Slots => "the chip's slots",
            Limit::Registers => "registers",
            Limit::Lds => "LDS",
            Limit::Grid => "the grid's size",
        };
        writeln!(
            f,
            "  occupancy     {:.1} waves a SIMD, limited by {limit}",
            self.occupancy
        )?;
        let busy = (self.utilisation).map(|(what, part)| format!("{what} {:.0}%", 100.0 * part));
        writeln!(
            f,
            "  bound by      {} (busy: {})",
            self.bound,
            busy.join(", ")
        )?;
        let classes = self
            .instructions
            .iter()
            .map(|(class, count)| format!("{count} {class}"));
        writeln!(f, "  instructions  {}", Vec::from_iter(classes).join(", "))?;

        writeln!(f, "\n  cycles  stalled  instructions  bank conflicts")?;
        let total = self.hotspots.iter().map(|it| it.cycles).sum::<u64>().max(1) as f64;
        for it in self.hotspots.iter().take(SHOWN) {
            let [cycles, stalls] = [it.cycles, it.stalls].map(|part| 100.0 * part as f64 / total);
            let (count, conflicts, label) = (it.instructions, it.bank_conflicts, &it.label);
            writeln!(
                f,
                "  {cycles:5.1}% {stalls:7.1}% {count:13} {conflicts:15}  {label}"
            )?;
        }
        Ok(())
    }
}

impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
