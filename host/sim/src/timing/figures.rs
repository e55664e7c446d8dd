//! Every parameter of the model, for each chip. None may change to suit a kernel of ours.

use crate::error::{Result, bail};

/// In each unit.
pub(super) const SIMDS: usize = 4;

/// Where a figure comes from. docs/internals/simulator.md names each source in full.
#[allow(dead_code, reason = "the table names them, and nothing reads them")]
enum Source {
    /// AMD's documents, and its matrix instruction calculator.
    Amd,
    /// Thread traces of real chips, as tinygrad and AMD's trace decoder publish them.
    Trace,
    /// The measurements of RRZE-HPC's gpu-benches.
    Rrze,
    /// Other published measurements.
    Seen,
    /// The scheduling models of LLVM and Mesa.
    Llvm,
    /// No source was found. It is mostly the figure of the nearest chip that has one.
    Guess,
}

macro_rules! table {
    ($($(#[$doc:meta])* $name:ident: $($value:literal $source:ident),*;)*) => {
        /// A chip's figures. Those with no unit in their names are in cycles.
        pub(crate) struct Figures {
            pub product: &'static str,
            pub is_cdna: bool,
            $($(#[$doc])* pub $name: f64,)*
        }

        impl Figures {
            fn column(index: usize) -> Self {
                Self {
                    product: CHIPS[index].1,
                    is_cdna: CHIPS[index].0.starts_with("gfx9"),
                    $($name: [$(($value as f64, Source::$source)),*][index].0,)*
                }
            }
        }
    };
}

/// The table's columns, each with the product whose size and clock it has.
const CHIPS: [(&str, &str); 6] = [
    ("gfx90a", "MI210"),
    ("gfx942", "MI300X"),
    ("gfx950", "MI355X"),
    ("gfx1030", "RX 6900 XT"),
    ("gfx1100", "RX 7900 XTX"),
    ("gfx1201", "RX 9070 XT"),
];

#[rustfmt::skip]
table! {
    clock_ghz:         1.7 Rrze,   2.09 Rrze,  2.4 Seen,   2.56 Rrze,  2.5 Seen,   2.7 Guess;
    /// Each has four SIMDs: a compute unit, or on RDNA a pair of them.
    units:             104 Amd,    304 Amd,    256 Amd,    40 Amd,     48 Amd,     32 Trace;
    wave_slots:        8 Amd,      8 Amd,      8 Amd,      16 Amd,     16 Trace,   16 Trace;
    /// For each lane of a SIMD, in the chip's default wave size.
    registers:         512 Llvm,   512 Llvm,   512 Llvm,   1024 Llvm,  1536 Llvm,  1536 Llvm;
    register_step:     8 Llvm,     8 Llvm,     8 Llvm,     16 Llvm,    24 Llvm,    24 Llvm;
    /// For each unit.
    lds_kib:           64 Amd,     64 Amd,     160 Amd,    128 Amd,    128 Amd,    128 Amd;
    /// What a launch adds, among others back to back.
    launch_us:         2.1 Rrze,   2.1 Guess,  2.1 Guess,  3.3 Rrze,   3.3 Guess,  3.3 Guess;
    /// Between the starts of two workgroups on a unit.
    start_gap:         112 Guess,  112 Guess,  112 Trace,  112 Guess,  112 Guess,  112 Guess;

    /// Between two instructions of a wave, and of a SIMD to one pipe.
    issue:             4 Amd,      4 Trace,    4 Trace,    1 Llvm,     1 Trace,    1 Trace;
    /// From a vector instruction's last cycle to another that reads its result.
    vector_latency:    0 Amd,      0 Trace,    0 Trace,    4 Llvm,     4 Trace,    4 Trace;
    /// These are how long an instruction holds its pipe.
    conversion:        16 Llvm,    16 Llvm,    16 Llvm,    1 Llvm,     1 Llvm,     1 Llvm;
    multiply:          4 Guess,    4 Trace,    4 Guess,    4 Llvm,     4 Llvm,     4 Llvm;
    wide_shift:        4 Llvm,     4 Llvm,     4 Llvm,     2 Llvm,     2 Trace,    2 Trace;
    double:            4 Llvm,     4 Llvm,     4 Llvm,     16 Llvm,    16 Trace,   16 Trace;
    transcendental:    16 Llvm,    16 Llvm,    16 Llvm,    4 Llvm,     4 Trace,    4 Trace;
    /// From its issue to a reader.
    transcendental_latency: 16 Llvm, 16 Llvm,  16 Llvm,    10 Llvm,    10 Llvm,    10 Llvm;
    /// The multiplications of a SIMD's matrix unit in a cycle. gfx1030 has none.
    matrix_16_bits:    128 Amd,    256 Amd,    512 Llvm,   1 Guess,    128 Amd,    256 Trace;
    matrix_8_bits:     128 Amd,    512 Amd,    1024 Llvm,  1 Guess,    128 Amd,    512 Amd;
    matrix_f32:        32 Amd,     32 Trace,   32 Llvm,    1 Guess,    1 Guess,    1 Guess;
    matrix_f64:        32 Amd,     32 Amd,     16 Llvm,    1 Guess,    1 Guess,    1 Guess;

    /// From an instruction to one of another kind that needs its result.
    scalar_to_scalar:  4 Amd,      4 Trace,    4 Trace,    2 Llvm,     2 Trace,    2 Trace;
    scalar_to_memory:  4 Guess,    4 Guess,    4 Trace,    9 Guess,    9 Trace,    9 Trace;
    scalar_to_branch:  8 Guess,    8 Trace,    8 Guess,    10 Guess,   10 Guess,   10 Trace;
    vector_to_memory:  10 Guess,   10 Guess,   10 Trace,   18 Guess,   18 Trace,   18 Trace;
    vector_to_scalar:  24 Guess,   24 Trace,   24 Guess,   18 Guess,   18 Trace,   18 Trace;
    /// From a vector instruction to a wait that has nothing to wait for.
    vector_to_wait:    4 Amd,      4 Trace,    4 Trace,    3 Guess,    3 Trace,    3 Trace;
    branch_not_taken:  4 Guess,    4 Trace,    4 Trace,    3 Guess,    3 Trace,    3 Trace;
    branch_taken:      20 Guess,   20 Trace,   20 Guess,   10 Guess,   10 Trace,   10 Trace;
    /// To beyond the code that has been fetched.
    branch_far:        20 Guess,   20 Guess,   20 Guess,   27 Guess,   27 Trace,   10 Trace;
    /// From the last wave's arrival to the first instruction after it.
    barrier:           14 Guess,   14 Guess,   14 Guess,   14 Guess,   14 Trace,   13 Trace;

    /// From the issue of a 32-bit load or store to the end of its wait.
    lds_latency:       40 Guess,   40 Guess,   40 Trace,   32 Guess,   32 Trace,   32 Trace;
    permute_latency:   50 Guess,   50 Seen,    50 Guess,   32 Guess,   32 Guess,   32 Guess;
    /// For each compute unit in a cycle. Stores have 128.
    lds_read_bytes:    128 Amd,    128 Amd,    256 Seen,   128 Amd,    128 Amd,    128 Guess;
    scalar_latency:    20 Llvm,    20 Llvm,    20 Llvm,    20 Llvm,    20 Trace,   20 Guess;
    /// A launch's first scalar and vector loads, which also miss the page tables' caches.
    first_scalar:      760 Guess,  760 Guess,  760 Trace,  860 Guess,  860 Trace,  1700 Trace;
    first_vector:      1800 Guess, 1800 Guess, 1800 Trace, 1500 Guess, 1500 Trace, 2000 Trace;

    line_bytes:        64 Amd,     128 Amd,    128 Seen,   128 Guess,  128 Guess,  128 Guess;
    /// Each compute unit's own cache. Its rate is in bytes a cycle.
    first_kib:         16 Amd,     32 Amd,     32 Amd,     16 Amd,     32 Amd,     32 Guess;
    first_latency:     125 Rrze,   116 Rrze,   116 Guess,  73 Rrze,    73 Guess,   73 Guess;
    first_rate:        59 Rrze,    61 Rrze,    61 Guess,   110 Rrze,   110 Guess,  110 Guess;
    /// The cycles there for each lane of an access whose neighbours are elsewhere.
    scattered_lane:    1 Rrze,     1 Guess,    1 Guess,    0 Guess,    0 Guess,    0 Guess;
    /// The cache of a shader array, where there is one, and how many the chip has.
    array_kib:         0 Amd,      0 Amd,      0 Amd,      128 Amd,    256 Amd,    0 Guess;
    arrays:            1 Amd,      1 Amd,      1 Amd,      8 Guess,    12 Guess,   1 Guess;
    array_latency:     0 Amd,      0 Amd,      0 Amd,      123 Rrze,   123 Guess,  0 Guess;
    /// One L2, and how many the chip has. Rates from here on are the whole chip's.
    l2_mib:            8 Amd,      4 Amd,      4 Amd,      4 Amd,      6 Amd,      8 Guess;
    l2_copies:         1 Amd,      8 Amd,      8 Amd,      1 Amd,      1 Amd,      1 Guess;
    l2_latency:        250 Rrze,   213 Rrze,   213 Guess,  221 Rrze,   260 Guess,  260 Guess;
    l2_gb_s:           4550 Rrze,  12500 Rrze, 12500 Guess, 5200 Rrze, 5200 Guess, 5200 Guess;
    last_mib:          0 Amd,      256 Amd,    256 Amd,    128 Amd,    96 Amd,     64 Seen;
    last_latency:      0 Amd,      456 Rrze,   456 Guess,  423 Rrze,   375 Seen,   375 Guess;
    last_gb_s:         1 Amd,      5100 Rrze,  7800 Guess, 1950 Rrze,  2900 Guess, 1950 Guess;
    dram_latency:      587 Rrze,   880 Rrze,   880 Guess,  720 Guess,  720 Guess,  720 Guess;
    /// A guess here is the peak, times the share of it that the nearest chip reaches.
    dram_read_gb_s:    1370 Rrze,  4199 Rrze,  6460 Guess, 505 Rrze,   900 Guess,  600 Guess;
    dram_write_gb_s:   1511 Rrze,  4801 Rrze,  7390 Guess, 500 Rrze,   900 Guess,  600 Guess;
}

impl Figures {
    pub fn of(chip: &str) -> Result<Self> {
        let Some(index) = CHIPS.iter().position(|(name, _)| *name == chip) else {
            let known = CHIPS.map(|(name, _)| name).join(", ");
            bail!(
                Unsupported,
                "there is a model of time for {known}, and none for {chip}: build for the nearest of those"
            );
        };
        Ok(Self::column(index))
    }

    /// The lanes of a wave that takes one pass through a vector pipe.
    pub fn native_lanes(&self) -> usize {
        if self.is_cdna { 64 } else { 32 }
    }
}
