//! The bitcode libraries, linked into kernels that clang compiles.

mod collectives;
mod header;
mod memory;
mod ockl;
mod recorded;
mod speed;
#[allow(dead_code, reason = "its half that builds Rust kernels is not needed")]
#[path = "../collectives/suite.rs"]
mod suite;
mod support;
mod sync;
mod targets;
mod values;
