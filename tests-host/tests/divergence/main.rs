//! Random kernels with collectives in nested branches and in loops that lanes leave early.
//!
//! `WAVEKIT_KERNELS=500` runs the seeds below 500 on each target, and `WAVEKIT_KERNELS=17..18` a
//! range of them.

mod batch;
mod generate;
mod interpret;
mod program;

use std::env;
use std::ops::Range;

use tests_host::{Gpu, SIMULATED, each_simulated, root};

use batch::{Batch, assert_right};

/// The kernels of each target's quick set.
const QUICK: u64 = 24;

/// The most kernels in a crate.
const BATCH: usize = 100;

/// The seeds that were asked for, or else a quick set that no other target has.
fn seeds(gpu: Gpu) -> Range<u64> {
    let Ok(asked) = env::var("WAVEKIT_KERNELS") else {
        let target = SIMULATED.iter().position(|name| *name == gpu.to_string());
        let first = QUICK * target.unwrap_or_default() as u64;
        return first..first + QUICK;
    };
    let (first, end) = asked.split_once("..").unwrap_or(("0", &asked));
    let number = |text: &str| {
        text.parse()
            .expect("WAVEKIT_KERNELS must be a count, or FIRST..END")
    };
    number(first)..number(end)
}

#[test]
fn random_kernels_agree_with_the_model() {
    each_simulated(|gpu| {
        let seeds = Vec::from_iter(seeds(gpu));
        let batches = seeds
            .chunks(BATCH)
            .map(|seeds| Batch::new(seeds.to_vec(), gpu));
        let faults = batches.flat_map(|batch| batch.build_and_run(root(), gpu));
        assert_right(&Vec::from_iter(faults), gpu);
    });
}
