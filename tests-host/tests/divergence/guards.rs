//! Shows that the random kernels catch the removal of each guard against LLVM's faults.
//!
//! With `WAVEKIT_KERNELS`, each test tries those seeds on every target, and prints the ones that
//! catch it. That is how to find new ones after a change to the library or to the generator.

use tests_host::{each_simulated, full_tier, gpu};
use wavekit_build::Builder;

use crate::batch::{self, Fault};

/// Asserts that some of `seeds` store a wrong word without the guard, and that none does with it.
fn caught(name: &str, target: &str, seeds: &[u64]) {
    if !full_tier() {
        return;
    }
    // The marks on loops happen to hide the fault behind this guard, and plain cargo has none.
    let guarded = |builder: Builder| match name {
        "result-pin" => builder.without_guard("loops"),
        _ => builder,
    };
    let unguarded = |builder| guarded(builder).without_library_guard(name);
    let wrong = |faults: Vec<Fault>| {
        Vec::from_iter(
            faults
                .iter()
                .filter(|fault| !fault.stopped)
                .map(|fault| fault.seed),
        )
    };
    if let Some(asked) = crate::asked_seeds() {
        return each_simulated(|gpu| {
            let seeds = wrong(batch::faults(asked.clone(), unguarded, gpu));
            println!("{name} on {gpu}: {} of {asked:?}: {seeds:?}", seeds.len());
        });
    }
    let (gpu, seeds) = (gpu(target), || seeds.iter().copied());
    batch::assert_right(&batch::faults(seeds(), guarded, gpu), gpu);
    assert!(
        !wrong(batch::faults(seeds(), unguarded, gpu)).is_empty(),
        "no known seed needs the guard any more; docs/internals/testing.md says how to find others"
    );
}

#[test]
fn an_output_that_is_not_tied() {
    caught("tied-output", "gfx942", &[0, 4, 14, 21, 22, 23]);
}

#[test]
fn an_identity_that_is_not_hidden() {
    caught("hidden-identity", "gfx942", &[40, 75, 89]);
}

#[test]
fn a_result_that_is_not_pinned() {
    caught("result-pin", "gfx942", &[1_000_017]);
}

#[test]
fn a_swizzle_that_is_not_pinned() {
    caught("swizzle-pin", "gfx942", &[5, 29, 99]);
}

/// Seed 337 is here for another hazard of this target: it reads the result of assembly at once.
#[test]
fn a_uniform_value_that_is_not_pinned_for_idle_lanes() {
    caught("entry-pin", "gfx1100-w64", &[36, 51, 88, 337]);
}
