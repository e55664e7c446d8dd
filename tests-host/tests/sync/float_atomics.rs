//! The atomic updates of floats: their values under contention, and their instructions.

use bytemuck::{Pod, bytes_of};
use half::{bf16, f16};
use tests_host::{Device, Gpu, Launch, built, each, each_simulated, rng};
use wavekit_sim::ErrorKind;

use crate::support::{generation, instructions, kernel};

const THREADS: usize = 80;

/// Runs the kernels of a type, whose cells are updated by `operations`. Some order of the threads
/// must explain all that they saw. Every sum must be exact.
fn check<T: Pod>(gpu: Gpu, name: &str, operations: &[fn(T, T) -> T], start: T, values: &[T]) {
    let cells = operations.len();
    for (space, groups) in [("global", 2), ("lds", 1)] {
        let mut device = Device::new();
        let (end, operands) = (device.upload(&vec![start; cells]), device.upload(values));
        let old = device.alloc::<T>(cells * THREADS);
        let launch = Launch::new(kernel(&format!("{space}_{name}"), gpu));
        let launch = launch.groups(groups).threads(THREADS as u32 / groups);
        let launch = launch.atomic_lds(0..64).slice(end).slice(operands);
        device
            .launch(&launch.pointer(old).value(THREADS as u64))
            .unwrap();

        let (end, old) = (device.download(end), device.download(old));
        let bits = |value: T| bytes_of(&value).to_vec();
        for (cell, operation) in operations.iter().enumerate() {
            let seen = (0..THREADS).map(|t| old[t * cells + cell]);
            let written = seen
                .clone()
                .zip(values)
                .map(|(old, &value)| operation(old, value));
            let mut written = Vec::from_iter(written.chain([start]).map(bits));
            let mut replaced = Vec::from_iter(seen.chain([end[cell]]).map(bits));
            written.sort();
            replaced.sort();
            assert_eq!(written, replaced, "{space}_{name}, cell {cell}");
            let serial = values.iter().copied().fold(start, operation);
            assert_eq!(bits(end[cell]), bits(serial), "{space}_{name}, cell {cell}");
        }
    }
}

/// Small integers, of which any sum fits even a `bf16`.
fn small(seed: u64) -> Vec<f32> {
    let mut rng = rng(seed);
    Vec::from_iter((0..THREADS).map(|_| f32::from(rng.i8(-3..=3))))
}

macro_rules! check_floats {
    ($gpu:ident, $($type:ident),*) => {$({
        let (add, sub): (fn($type, $type) -> $type, fn($type, $type) -> $type) = (|a, b| a + b, |a, b| a - b);
        let operations = [add, add, sub, $type::min, $type::min, $type::max, $type::max];
        for unit in [0.25, $type::from_bits(2)] {
            let values = small(1).into_iter().enumerate();
            let values = Vec::from_iter(values.map(|(t, v)| (v * t as f32) as $type * unit + 0.0));
            check($gpu, stringify!($type), &operations, unit / 2.0, &values);
        }
    })*};
}

#[test]
fn float_updates_are_atomic_and_keep_subnormals() {
    each_simulated(|gpu| {
        check_floats!(gpu, f32, f64);
    });
}

macro_rules! check_pairs {
    ($gpu:ident, $($type:ident),*) => {$({
        type Pair = [$type; 2];
        let add: fn(Pair, Pair) -> Pair = |a, b| [a[0] + b[0], a[1] + b[1]];
        let sub: fn(Pair, Pair) -> Pair = |a, b| [a[0] - b[0], a[1] - b[1]];
        // The second half is subnormal.
        let pair = |a: f32, b: f32| [$type::from_f32(a), $type::from_f32(b) * $type::from_bits(1)];
        let values = Vec::from_iter(small(2).into_iter().zip(small(3)).map(|(a, b)| pair(a, b)));
        check($gpu, stringify!($type), &[add, add, sub], pair(5.0, -2.0), &values);
    })*};
}

#[test]
fn a_pair_adds_each_half() {
    each_simulated(|gpu| {
        check_pairs!(gpu, f16, bf16);
    });
}

#[test]
fn a_minimum_or_maximum_skips_a_nan_and_orders_the_zeros() {
    let (nan, signalling) = (f32::NAN, f32::from_bits(0x7f80_0001));
    let cases = [
        (nan, [-2.0, 3.0], [-2.0, 3.0]),
        (1.0, [nan, -nan], [1.0, 1.0]),
        (1.0, [signalling, 4.0], [1.0, 4.0]),
        (0.0, [-0.0, -0.0], [-0.0, 0.0]),
        (-0.0, [0.0, 0.0], [-0.0, 0.0]),
    ];
    each_simulated(|gpu| {
        for name in ["global_f32", "lds_f32"] {
            for (start, values, [min, max]) in cases {
                let mut device = Device::new();
                let cells = device.upload(&[start; 7]);
                let values = device.upload(&values.repeat(4));
                let launch = Launch::new(kernel(name, gpu)).threads(8).atomic_lds(0..64);
                let launch = launch
                    .slice(cells)
                    .slice(values)
                    .slice(device.alloc::<[f32; 7]>(8));
                device.launch(&launch).unwrap();
                let ends = Vec::from_iter(device.download(cells).into_iter().map(f32::to_bits));
                assert_eq!(
                    ends[3..],
                    [min, min, max, max].map(f32::to_bits),
                    "{name}, from {start}"
                );
            }
        }
    });
}

#[test]
fn a_misaligned_pair_traps() {
    each_simulated(|gpu| {
        let mut device = Device::new();
        let (halves, values) = (device.alloc::<f16>(8), device.alloc::<[f16; 2]>(1));
        let launch = Launch::new(kernel("global_f16", gpu)).threads(1);
        let launch = launch.pointer(halves.range(1..7)).value(3u64).slice(values);
        let launch = launch.slice(device.alloc::<[u32; 3]>(1));
        assert_eq!(device.launch(&launch).unwrap_err().kind(), ErrorKind::Trap);
    });
}

/// The table of docs/reference/synchronisation.md.
#[test]
fn each_update_is_one_instruction_where_the_chip_has_a_right_one() {
    each(built(), |gpu| {
        let (chip, generation) = (gpu.chip(), generation(gpu));
        let (cdna2, cdna3) = (chip == "gfx90a", ["gfx942", "gfx950"].contains(&chip));
        let (newest, since_gfx12) = (generation == 13, generation >= 12);
        // Whether the update has one in any memory, in coarse-grained memory alone, and in LDS.
        let sums = [
            ("f32", [cdna3 || since_gfx12, generation == 11, true]),
            ("f64", [cdna3 || newest, cdna2, cdna2 || cdna3 || newest]),
            ("f16", [cdna3 || since_gfx12, cdna2, cdna3 || since_gfx12]),
            ("bf16", [cdna3 || since_gfx12, false, cdna3 || since_gfx12]),
        ];
        let extremes = [
            ("f32", [since_gfx12, matches!(generation, 10 | 11), true]),
            ("f64", [cdna3 || newest, cdna2 || generation == 10, true]),
        ];
        let sums = sums.map(|row| (row, "add", 3));
        let extremes = ["min", "max"].map(|name| extremes.map(|row| (row, name, 2)));
        for ((ty, [anywhere, coarse, lds]), operation, methods) in
            sums.into_iter().chain(extremes.concat())
        {
            let count = |space: &str, prefix: &str| {
                let code = instructions(kernel(&format!("{space}_{ty}"), gpu));
                let mnemonics = code.iter().filter_map(|line| line.split(' ').next());
                let own = mnemonics.filter(|it| it.starts_with(prefix) && it.contains(operation));
                // LLVM may copy a block.
                own.count().min(methods)
            };
            let in_global = if anywhere { methods } else { coarse.into() };
            assert_eq!(
                count("global", "global_atomic"),
                in_global,
                "{operation} of {ty}"
            );
            assert_eq!(
                count("lds", "ds_"),
                if lds { methods } else { 0 },
                "{operation} of {ty} in LDS"
            );
        }
    });
}
