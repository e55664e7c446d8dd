//! The GPUs that tests cover.

use std::sync::Mutex;
use std::{env, thread};

use wavekit_build::Gpu;

/// The targets whose code runs in the simulator.
pub const SIMULATED: [&str; 9] = [
    "gfx906",
    "gfx90a",
    "gfx942",
    "gfx950",
    "gfx1030",
    "gfx1100",
    "gfx1100-w64",
    "gfx1201",
    "gfx1201-w64",
];

/// The targets whose code is only built and read.
pub const BUILT_ONLY: [&str; 6] = [
    "gfx803", "gfx900", "gfx908", "gfx1010", "gfx1151", "gfx1250",
];

/// The GPU of that name, which must be supported.
pub fn gpu(name: &str) -> Gpu {
    name.parse().unwrap_or_else(|error| panic!("{error}"))
}

/// [`SIMULATED`], or else the GPUs in `WAVEKIT_GPUS` that are not built only.
pub fn simulated() -> Vec<Gpu> {
    let built_only = built_only();
    let mut gpus = built();
    gpus.retain(|gpu| !built_only.contains(gpu));
    gpus
}

/// The place of `gpu` in [`SIMULATED`], or 0. With it, a test gives each target other cases.
pub fn simulated_rank(gpu: Gpu) -> usize {
    let name = gpu.to_string();
    let rank = SIMULATED.iter().position(|other| *other == name);
    rank.unwrap_or_default()
}

/// [`BUILT_ONLY`], narrowed by `WAVEKIT_GPUS`. A chip that is present as hardware is not among them.
pub fn built_only() -> Vec<Gpu> {
    let mut gpus = built();
    gpus.retain(|gpu| BUILT_ONLY.contains(&&*gpu.to_string()));
    gpus.retain(|gpu| crate::hardware().is_none_or(|present| present.chip() != gpu.chip()));
    gpus
}

/// Both lists, or else the GPUs in `WAVEKIT_GPUS`.
pub fn built() -> Vec<Gpu> {
    match env::var("WAVEKIT_GPUS") {
        Ok(names) if !names.is_empty() => names.split(',').map(|name| gpu(name.trim())).collect(),
        _ => SIMULATED.into_iter().chain(BUILT_ONLY).map(gpu).collect(),
    }
}

/// Calls `test` for each of [`simulated`].
pub fn each_simulated(test: impl Fn(Gpu) + Sync) {
    each(simulated(), test);
}

/// Calls `test` for each GPU, on all cores. A panic's message has the GPU as its thread's name.
pub fn each(gpus: impl IntoIterator<Item = Gpu>, test: impl Fn(Gpu) + Sync) {
    let queue = Mutex::new(Vec::from_iter(gpus).into_iter());
    let failed = Mutex::new(Vec::new());
    let next = || queue.lock().unwrap().next();
    let test = &test;
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(gpu) = next() {
                    let named = thread::Builder::new().name(gpu.to_string());
                    let run = named.spawn_scoped(scope, move || test(gpu));
                    if run.expect("starting a thread").join().is_err() {
                        failed.lock().unwrap().push(gpu);
                    }
                }
            });
        }
    });
    let failed = failed.into_inner().unwrap();
    assert!(failed.is_empty(), "failed on {failed:?}");
}
