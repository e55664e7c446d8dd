//! Random control flow around simple collectives: every form of loop, and every way out of one.
//!
//! The other random kernels vary the collective. These vary what stands around it.

mod generate;
mod model;
mod syntax;

use std::ops::Range;

use tests_host::suite::exhaustive;
use tests_host::{
    CodeObject, Device, Gpu, Launch, Rng, builder, each_simulated, full_tier, gpu, root,
    simulated_rank, source_crate,
};

use wavekit_build::Builder;

use self::syntax::{COMMON, DICE, Kernel, VARIABLES};

/// The waves that run each kernel, each with other dice.
const WAVES: usize = 4;
const BATCH: usize = 100;

/// The seeds whose kernels disagree with the model, each with the first difference.
fn wrong(seeds: Range<u64>, gpu: Gpu, setting: impl Fn(Builder) -> Builder) -> Vec<String> {
    let kernels = Vec::from_iter(seeds.map(generate::kernel));
    let faults = kernels.chunks(BATCH).flat_map(|kernels| {
        let source = String::from_iter(kernels.iter().map(Kernel::to_string));
        let source = format!("#![allow(warnings)] use wavekit::prelude::*;\n{source}");
        let builder = setting(builder(&source_crate(&source, root())));
        let artifact = builder.build(gpu).unwrap();
        assert_eq!(artifact.warnings(), [""; 0]);
        let object = CodeObject::load(artifact.path()).unwrap();
        let fault = move |k: &Kernel| Some(format!("seed {}: {}", k.seed, run(k, &object).err()?));
        kernels.iter().filter_map(fault)
    });
    faults.collect()
}

fn run(kernel: &Kernel, object: &CodeObject) -> Result<(), String> {
    let compiled = object.kernel(&format!("k{}", kernel.seed)).unwrap();
    let (mut rng, lanes) = (Rng::with_seed(kernel.seed), compiled.wave_size() as usize);
    let dice = Vec::from_iter((0..WAVES * lanes).map(|_| rng.u32(..)));
    let expected = dice.chunks(lanes).flat_map(|dice| {
        let start = |&own: &u32| {
            let mut variables = [0; VARIABLES];
            (variables[DICE], variables[COMMON]) = (own, dice[0]);
            variables
        };
        model::run(kernel, dice.iter().map(start).collect())
    });
    let expected = Vec::from_iter(expected);

    let mut device = Device::new();
    let (from, to) = (
        device.upload(&dice),
        device.alloc::<[u32; VARIABLES]>(dice.len()),
    );
    let launch = Launch::new(compiled)
        .groups(WAVES as u32)
        .threads(lanes as u32);
    device
        .launch(&launch.slice(from).slice(to))
        .map_err(|error| error.to_string())?;
    let stored = device.download(to);
    match (0..stored.len()).find(|&at| stored[at] != expected[at]) {
        Some(at) => Err(format!(
            "thread {at} has {:x?}, not {:x?}",
            stored[at], expected[at]
        )),
        None => Ok(()),
    }
}

#[test]
fn random_shapes_agree_with_the_model() {
    let count = if exhaustive() { 40 } else { 20 };
    each_simulated(|gpu| {
        let first = 40 * simulated_rank(gpu) as u64;
        let seeds = crate::asked_seeds().unwrap_or(first..first + count);
        let wrong = wrong(seeds, gpu, |builder| builder);
        assert!(wrong.is_empty(), "wrong on {gpu}:\n{}", wrong.join("\n"));
    });
}

#[test]
fn they_catch_the_removal_of_the_guard() {
    if !full_tier() {
        return;
    }
    for guard in ["loops", "loop-tethers"] {
        let seeds = crate::asked_seeds().unwrap_or(0..20);
        let wrong = wrong(seeds.clone(), gpu("gfx942"), |builder| {
            builder.without_guard(guard)
        });
        println!("without {guard}: {} of {seeds:?}", wrong.len());
        assert!(!wrong.is_empty(), "no kernel needs {guard}");
    }
}
