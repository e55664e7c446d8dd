//! The simulator's estimate of a token's time.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use anyhow::Result;

use crate::Model;

/// What one new token is estimated to take. `Display` prints the report.
#[derive(Default)]
pub struct Estimate {
    product: &'static str,
    /// In bytes a second.
    bandwidth: f64,
    place: usize,
    bytes: usize,
    /// Each kernel's launches, and their time.
    kernels: BTreeMap<String, (u32, Duration)>,
}

impl Estimate {
    /// Profiles each launch of a simulated `model` for the token at `place`.
    pub fn of(model: &Model, place: usize) -> Result<Self> {
        let mut estimate = Self {
            place,
            bytes: model.bytes_for(place),
            ..Self::default()
        };
        for (call, groups) in model.pass(place..place + 1)? {
            let profile = call.profile(groups)?;
            (estimate.product, estimate.bandwidth) = (profile.product, profile.memory_bandwidth);
            let (launches, time) = estimate.kernels.entry(call.kernel().into()).or_default();
            *launches += 1;
            *time += profile.estimated_time;
        }
        Ok(estimate)
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let micros = |time: &Duration| time.as_secs_f64() * 1e6;
        let total: f64 = self.kernels.values().map(|(_, time)| micros(time)).sum();
        let (product, seen, bytes) = (self.product, self.place + 1, self.bytes as f64);
        writeln!(
            f,
            "estimated time for a token on {product}: {total:.0} µs, with {seen} tokens in the cache"
        )?;
        for (kernel, (launches, time)) in &self.kernels {
            writeln!(f, "  {:6.1} µs  {launches:3} x {kernel}", micros(time))?;
        }
        write!(
            f,
            "bound that memory bandwidth sets: {:.0} µs, to read {:.0} MB at {:.0} GB/s",
            bytes / self.bandwidth * 1e6,
            bytes / 1e6,
            self.bandwidth / 1e9
        )
    }
}
