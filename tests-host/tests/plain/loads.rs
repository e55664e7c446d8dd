//! Loads that are in flight together, read-only slices, fields, and the non-temporal hint.

use half::f16;
use tests_host::{Device, Gpu, Launch, built, each, each_simulated};
use wavekit_sim::ErrorKind;

use crate::{code, count, kernel, map};

fn is_wide_load(line: &str) -> bool {
    !line.starts_with("s_") && (line.contains("load_dwordx4") || line.contains("load_b128"))
}

/// A wave skips each block with a narrow load, unless a lane is at the end of a slice. Of the other
/// blocks, only the one that uses the values may wait.
#[test]
fn independent_loads_are_in_flight_together() {
    let is_edge = |it: &String| {
        it.contains("branch")
            || it == "s_endpgm"
            || it.starts_with("s_or_b") && it.contains(" exec")
    };
    let is_narrow =
        |it: &String| it.contains("_load_") && !it.starts_with("s_") && !is_wide_load(it);
    let waits = |it: &String| it.contains("vmcnt") || it.contains("loadcnt");
    each_simulated(|gpu| {
        for (name, loads) in [
            ("four_tiles", 4),
            ("four_buffers", 4),
            ("three_runs", 3),
            ("two_in_a_loop", 2),
        ] {
            let code = code(name, gpu);
            let usual = code
                .split(is_edge)
                .filter(|block| !block.iter().any(is_narrow));
            let (waiting, others): (Vec<_>, Vec<_>) =
                usual.partition(|block| block.iter().any(waits));
            let started = others.concat().iter().filter(|it| is_wide_load(it)).count();
            assert_eq!((started, waiting.len()), (loads, 1), "{name}: {code:#?}");
        }
    });
}

#[test]
fn those_loads_are_right_at_every_end() {
    each_simulated(|gpu| {
        for lens in [[512, 512, 600, 512], [0, 1, 7, 8], [509, 263, 256, 9]] {
            let value = |which: usize, at: usize| {
                if at < lens[which] {
                    (at % 100 + which) as u16
                } else {
                    0
                }
            };
            for name in ["four_tiles", "four_buffers"] {
                let (mut device, mut launch) = (Device::new(), Launch::new(kernel(name, gpu)));
                for which in 0..4 {
                    let x = (0..lens[which]).map(|at| f16::from_f32(value(which, at).into()));
                    launch = launch.slice(device.upload(&Vec::from_iter(x)));
                }
                let y = device.alloc::<[f32; 8]>(64);
                device.launch(&launch.slice(y).threads(64)).unwrap();
                let want =
                    (0..512).map(|at| (0..4).map(|which| f32::from(value(which, at))).sum::<f32>());
                assert_eq!(
                    device.download(y).concat(),
                    Vec::from_iter(want),
                    "{name} {lens:?}"
                );
            }
        }
    });
}

#[test]
fn a_read_only_value_is_loaded_once_by_a_scalar_load() {
    each(built(), |gpu| {
        assert_eq!(
            count("read_only", gpu, "global_load") + count("read_only", gpu, "flat_load"),
            4
        );
    });
    each_simulated(|gpu| {
        let mut device = Device::new();
        let y = device.upload(&Vec::from_iter((0..256).map(|at| at as f32)));
        let launch = Launch::new(kernel("read_only", gpu)).threads(64);
        let launch = launch.slice(y).slice(device.upload(&[3.0_f32, 0.5]));
        device.launch(&launch).unwrap();
        assert_eq!(
            device.download(y),
            Vec::from_iter((0..256).map(|at| at as f32 * 3.0 + 0.5))
        );
    });
}

/// Runs a kernel that adds 1 to each of `len` words.
fn increments(name: &str, gpu: Gpu, len: u32) {
    let mut device = Device::new();
    let (x, y) = (
        device.upload(&Vec::from_iter(0..len)),
        device.alloc::<u32>(len as usize),
    );
    let launch = Launch::new(kernel(name, gpu)).threads(64);
    device.launch(&launch.slice(x).slice(y)).unwrap();
    assert_eq!(device.download(y), Vec::from_iter(1..=len));
}

#[test]
fn read_only_loads_pass_stores() {
    each_simulated(|gpu| {
        let code = code("loads_pass_stores", gpu);
        let before = code.iter().take_while(|it| !it.contains("global_store"));
        assert_eq!(
            before.filter(|it| it.contains("global_load")).count(),
            4,
            "{code:#?}"
        );
        increments("loads_pass_stores", gpu, 256);
    });
}

#[test]
fn every_access_of_a_non_temporal_slice_has_the_hint() {
    each_simulated(|gpu| {
        let mut accesses = code("streaming", gpu);
        accesses.retain(|it| it.starts_with("global_"));
        let is_hinted = |it: &String| [" nt", " slc", "_NT"].iter().any(|hint| it.contains(hint));
        assert!(
            accesses.len() >= 2 && accesses.iter().all(is_hinted),
            "{accesses:#?}"
        );
        increments("streaming", gpu, 255);
    });
}

#[test]
fn a_field_is_loaded_and_stored_alone() {
    each_simulated(|gpu| {
        let accesses = ["global_load", "global_store"].map(|it| count("fields", gpu, it));
        assert_eq!((accesses, kernel("fields", gpu).lds_bytes()), ([2, 2], 0));
        let blocks: [[u8; 34]; 3] =
            [0, 1, 2].map(|block| std::array::from_fn(|at| 50 * block + at as u8));
        let run = |block: usize, first: usize| {
            let mut device = Device::new();
            let (x, y) = (device.upload(&blocks), device.alloc::<u32>(32));
            let launch = Launch::new(kernel("fields", gpu))
                .threads(32)
                .slice(x)
                .slice(y);
            let result = device.launch(&launch.value(block).value(first));
            result
                .map(|_| (device.download(x), device.download(y)))
                .map_err(|error| error.kind())
        };
        let mut after = blocks;
        after[1][2..].fill(0);
        let products = Vec::from_iter((52..84).map(|value| (50 + 51 * 256) * value));
        assert_eq!(run(1, 0), Ok((after.into(), products)));
        assert_eq!(
            [run(3, 0), run(1, 1)],
            [Err(ErrorKind::Trap), Err(ErrorKind::Trap)]
        );
    });
}

#[test]
fn a_block_that_is_cast_in_part_stays_in_registers() {
    each_simulated(|gpu| {
        let x: Vec<[u16; 9]> = (0..64)
            .map(|block| std::array::from_fn(|at| 9 * block + at as u16))
            .collect();
        let sum = |block: &[u16; 9]| {
            let word = |i: usize| u32::from(block[2 * i + 1]) + 65536 * u32::from(block[2 * i + 2]);
            (0..4).fold(u32::from(block[0]), |sum, i| sum + (word(i) >> i))
        };
        assert_eq!(
            map::<_, u32>("split_block", gpu, &x),
            Vec::from_iter(x.iter().map(sum))
        );
        assert_eq!(kernel("split_block", gpu).lds_bytes(), 0);
    });
}
