//! Guards against the compiler's faults: rewrites of the IR, and flags for LLVM's tools.
//!
//! docs/internals/compiler-faults.md lists them. Each has a name, by which a test switches it off.

mod arithmetic;
mod branches;
mod hardware;
pub(crate) mod loops;
mod settings;

pub(crate) use hardware::finish_object;
pub(crate) use settings::Settings;

use crate::ir::Module;

/// Rewrites the module as rustc left it, with all of `core` that it needs.
pub(crate) fn before_optimising(module: &Module, settings: &Settings) {
    arithmetic::before_optimising(module, settings);
    hardware::before_optimising(module, settings);
}

/// Rewrites the inlined and simplified module, before the last round.
pub(crate) fn before_vectorising(module: &Module, settings: &Settings) {
    arithmetic::before_vectorising(module, settings);
}

/// Rewrites the optimised module.
pub(crate) fn before_codegen(module: &Module, settings: &Settings) {
    loops::release(module);
    arithmetic::before_codegen(module, settings);
    if !settings.is_library {
        hardware::before_codegen(module, settings);
        keep_traps_apart(module);
    }
}

/// Rewrites the module as llc's passes over IR leave it, before its branches are structured.
/// Returns a flag that the rest of llc needs for it.
pub(crate) fn before_structuring(module: &Module, settings: &Settings) -> Option<&'static str> {
    if settings.is_on("else-values") {
        branches::keep_values_in_their_arms(module);
    }
    branches::flags_for_calls(module).filter(|_| settings.is_on("indirect-calls"))
}

/// Merged, the traps of several panics would have no line, and an error could not say which failed.
fn keep_traps_apart(module: &Module) {
    let traps = module.function("llvm.trap").map(|trap| trap.users());
    traps
        .into_iter()
        .flatten()
        .for_each(|trap| trap.add("nomerge", 0));
}

pub(crate) fn opt_flags(settings: &Settings) -> Vec<&'static str> {
    arithmetic::opt_flags(settings)
}

pub(crate) fn llc_flags(settings: &Settings) -> Vec<&'static str> {
    [
        arithmetic::llc_flags(settings),
        hardware::llc_flags(settings),
    ]
    .concat()
}
