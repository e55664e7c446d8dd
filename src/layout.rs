//! How a kernel's LDS is laid out, and how the key of an access is.
//!
//! The build script reads this file too.

/// A kernel's own LDS is rounded up to a multiple of this many bytes.
pub const LDS_STEP: usize = 256;

/// The alignment of each array in LDS, which is that of the widest access.
pub const LDS_ALIGN: usize = 16;

/// The bytes that one round of a workgroup collective can exchange.
pub const MAILBOX_HALF: usize = 512;

/// The LDS that a kernel pays if it uses a workgroup collective.
pub const MAILBOX_BYTES: usize = 2 * MAILBOX_HALF;

/// Added to the address space of a load from memory that the kernel does not change.
pub const READ_ONLY: u32 = 0x10;

/// Added to the address space of an access whose data the caches need not keep.
pub const NON_TEMPORAL: u32 = 0x20;
