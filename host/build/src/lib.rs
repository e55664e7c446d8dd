#![doc = include_str!("../README.md")]

mod backend;
mod builder;
mod cache;
mod cargo;
mod check;
// A link to the device crate's table, of which the builder needs only a part.
#[allow(dead_code)]
mod chips;
mod error;
mod exports;
mod gpu;
mod process;
mod sysroot;
mod toolchain;
mod unknown;

pub use builder::{Artifact, Builder};
pub use error::{Error, ErrorKind};
pub use gpu::Gpu;
pub use toolchain::Toolchain;

/// Shared with wavekit's own tools and tests. Not part of the stable API.
#[doc(hidden)]
pub mod internal {
    pub use crate::cache::{CondaPackages, directory as cache_directory, lock};
    pub use crate::process::run;
}
