//! Builds kernel crates into code objects.

mod cache;
mod error;
mod process;
mod toolchain;

pub use error::{Error, ErrorKind};
pub use toolchain::Toolchain;

/// Shared with wavekit's own tools and tests. Not part of the stable API.
#[doc(hidden)]
pub mod internal {
    pub use crate::cache::{CondaPackages, lock};
    pub use crate::process::run;
}
