//! The checks that run alongside a kernel.

pub(crate) mod banks;
pub(crate) mod barrier;
pub(crate) mod hazards;
pub(crate) mod races;
pub(crate) mod scalar_hazards;
pub(crate) mod waits;
