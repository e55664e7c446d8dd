//! Times on a real GPU.

/// How many times a timed kernel applies its operation.
pub(crate) const ROUNDS: u32 = 256;
