//! Random kernels of loads, stores and every form of barrier, against a serial model.
//!
//! No kernel has a race, so it has one right result. Each loaded value is used only in later
//! branches, which is what tempts LLVM to move the load.

mod generate;
mod model;
mod program;

use std::ops::Range;

use tests_host::suite::exhaustive;
use tests_host::{
    CodeObject, Device, Gpu, Launch, among, builder, each, each_simulated, full_tier, rng, root,
    simulated_rank, source_crate,
};
use wavekit_build::Builder;

use model::Memories;
use program::{Program, THREADS};

/// The seeds of the kernels. `WAVEKIT_SEED` gives others.
const SEEDS: Range<u64> = 0..48;

/// The targets take turns at a third of them.
fn seeds(gpu: Gpu) -> Range<u64> {
    let first = 16 * (simulated_rank(gpu) as u64 % 3);
    if exhaustive() {
        SEEDS
    } else {
        first..first + 16
    }
}

/// A line for each kernel that is wrong, or that the simulator stops.
fn faults(gpu: Gpu, seeds: Range<u64>, setting: impl Fn(Builder) -> Builder) -> Vec<String> {
    let programs = Vec::from_iter(seeds.map(generate::program));
    let kernels = String::from_iter(programs.iter().map(Program::to_string));
    let source = format!("{}{kernels}", program::PRELUDE);
    let built = setting(builder(&source_crate(&source, root()))).build(gpu);
    let object = CodeObject::load(built.unwrap_or_else(|e| panic!("{e}")).path()).unwrap();
    let fault = |program: &Program| {
        let what = (0..3).find_map(|run| run_once(program, &object, run).err())?;
        Some(format!("{what}\n{program}"))
    };
    programs.iter().filter_map(fault).collect()
}

fn run_once(program: &Program, object: &CodeObject, run: u64) -> Result<(), String> {
    let mut rng = rng(program.seed << 8 | run);
    // The first run takes every uniform branch.
    let dice: u32 = if run == 0 { u32::MAX } else { rng.u32(..) };
    let mut expected = Memories::new(&mut rng);
    let mut device = Device::new();
    let [global, out] = [&expected.global, &expected.out].map(|words| device.upload(words));
    let kernel = object.kernel(&program.name()).unwrap();
    let launch = Launch::new(kernel)
        .threads(THREADS)
        .with_all_checks()
        .seed(run);
    let launch = launch.slice(global).slice(out).value(dice);
    (device.launch(&launch.value(program.rounds))).map_err(|error| error.to_string())?;
    expected.run(program, dice);
    if device.download(global) == expected.global && device.download(out) == expected.out {
        Ok(())
    } else {
        Err(format!("wrong words in run {run}"))
    }
}

#[test]
fn no_access_crosses_what_orders_it() {
    each_simulated(|gpu| {
        let faults = faults(gpu, seeds(gpu), |builder| builder);
        assert!(faults.is_empty(), "{} wrong:\n{}", faults.len(), faults[0]);
    });
}

#[test]
fn the_kernels_catch_a_load_that_sinks() {
    if !full_tier() {
        return;
    }
    each(among(&["gfx942", "gfx1100"]), |gpu| {
        let faults = faults(gpu, SEEDS, |builder| {
            builder.without_library_guard("sinking")
        });
        println!("{gpu}: {} of {SEEDS:?}", faults.len());
        assert!(!faults.is_empty(), "no kernel needs the guard");
    });
}
