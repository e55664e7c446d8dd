//! Compiles the manual's Rust for the host, as doc tests, and follows its links.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../../../", $path))]
            mod $name {}
        )*

        /// The pages that have Rust.
        pub const COMPILED: &[&str] = &[$($path),*];
    };
}

pages! {
    readme: "README.md",
    failures: "docs/guide/failures.md",
    first_kernel: "docs/guide/first-kernel.md",
    gemm: "docs/guide/gemm.md",
    launching: "docs/guide/launching.md",
    tuning: "docs/guide/tuning.md",
    algorithms: "docs/reference/algorithms.md",
    building: "docs/reference/building.md",
    collectives: "docs/reference/collectives.md",
    kernels: "docs/reference/kernels.md",
    math: "docs/reference/math.md",
    matrices: "docs/reference/matrices.md",
    memory: "docs/reference/memory.md",
    numbers: "docs/reference/numbers.md",
    profiling: "docs/reference/profiling.md",
    running: "docs/reference/running.md",
    simulator: "docs/reference/simulator.md",
    sorting: "docs/reference/sorting.md",
    synchronisation: "docs/reference/synchronisation.md",
}
