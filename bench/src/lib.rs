//! The benchmark behind `cargo xtask bench`: wavekit beside its peers, in the simulator.
//! docs/reference/performance.md has the method.
//!
//! A suite is a module with a [`Suite`], and an entry in [`SUITES`]. The command and the tests take
//! everything else from there.

mod blocks;
mod collectives;
mod cost;
mod kernels;
mod math;
mod page;
mod peers;
mod record;
mod row;
pub mod simulator;
mod suite;
mod text;

pub use cost::Cost;
pub use peers::install_peers;
pub use row::{Peer, Row, Section};
pub use suite::{Load, Peers, Suite};

/// Every suite that compares wavekit with peers. The first is the default.
pub const SUITES: &[&Suite] = &[
    &collectives::SUITE,
    &math::SUITE,
    &blocks::SUITE,
    &kernels::SUITE,
];
