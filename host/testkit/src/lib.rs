//! What wavekit's tests, benchmark and commands share.
//!
//! | Variable | Effect |
//! | --- | --- |
//! | `WAVEKIT_TIER=all` | runs every test on every target |
//! | `WAVEKIT_GPUS=gfx942,gfx1100` | tests only these targets |
//! | `WAVEKIT_SEED=7` | gives other random values |
//! | `CI` | a test that lacks a tool fails, and is not left out |

/// The example kernels' methods. A test keeps them as wavekit-build writes them.
pub mod bindings {
    include!("bindings.rs");
}
mod checkout;
mod clang;
mod commands;
mod crates;
mod device;
mod hardware;
pub mod manual;
pub mod products;
pub mod quantised;
mod random;
mod remember;
mod runner;
pub mod scans;
mod staged;
mod targets;
mod tools;
mod triton;

pub use checkout::{data, root};
pub use clang::{Clang, Compilation, Language};
pub use commands::{assert_has, commit_all, fails, printed, script, snapshot, succeeds};
pub use crates::{build_crate, builder, built_once, examples};
pub use device::Device;
pub use fastrand::Rng;
pub use hardware::{HARDWARE_LOG, Hardware, hardware, use_hardware};
pub use random::rng;
pub use runner::{Cost, Runner};
pub use targets::{
    BUILT_ONLY, EVERYDAY, SIMULATED, TIER, among, built, built_only, each, each_simulated,
    full_tier, gpu, simulated, simulated_rank,
};
pub use tools::{LEFT_OUT_FILE, conda_packages, debian_package, left_out, toolchain};
pub use triton::{Triton, TritonKernel, TritonSpec};
pub use wavekit_build::Gpu;
pub use wavekit_sim::{Buffer, CodeObject, Kernel, Launch};
