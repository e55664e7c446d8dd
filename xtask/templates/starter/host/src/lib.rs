//! The compiled kernels.

/// Each GPU's name and code object, for HIP's `hipModuleLoadData` or for the simulator.
pub const KERNELS: [(&str, &[u8]); 2] = [
    ("gfx942", include_bytes!(env!("KERNELS_gfx942"))),
    ("gfx1100", include_bytes!(env!("KERNELS_gfx1100"))),
];
