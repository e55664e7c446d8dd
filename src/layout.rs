//! How a kernel's LDS is laid out.
//!
//! The build script reads this file too.

/// A kernel's own LDS is rounded up to a multiple of this many bytes.
pub const LDS_STEP: usize = 256;

/// The alignment of each array in LDS, which is that of the widest access.
pub const LDS_ALIGN: usize = 16;

/// The bytes that one round of a workgroup collective can exchange.
pub const SCRATCH_HALF: usize = 512;

/// The LDS that a kernel pays if it uses a workgroup collective.
pub const SCRATCH_BYTES: usize = 2 * SCRATCH_HALF;
