//! Barriers and fences at work.

use tests_host::{Device, Gpu, Launch, built, each, each_simulated};
use wavekit_sim::{Error, ErrorKind};

use crate::support::{generation, instructions, kernel, position};

const RIGHT: [&str; 6] = [
    "barrier",
    "lds_barrier",
    "syncthreads",
    "split",
    "counted",
    "isolated",
];
const LDS_WAITS: [&str; 2] = ["lgkmcnt(0)", "dscnt 0x0"];

fn reverse(gpu: Gpu, name: &str, seed: u64, numbers: &[u32]) -> Result<(), Error> {
    let mut device = Device::new();
    let out = device.alloc::<u32>(128);
    let launch = Launch::new(kernel(&format!("reverse_{name}"), gpu)).threads(128);
    let launch = numbers
        .iter()
        .fold(launch.seed(seed).slice(out), |l, &n| l.value(n));
    assert_eq!(device.launch(&launch)?.slowest_wave().barriers, 1);
    assert_eq!(device.download(out), Vec::from_iter((1..=128).rev()));
    Ok(())
}

fn assert_lds_is_in_flight(gpu: Gpu, name: &str, numbers: &[u32]) {
    // On gfx906 the compiler waits before every barrier. Before gfx12, a wait for an argument is a
    // wait for LDS too.
    if gpu.chip() == "gfx906" || (!numbers.is_empty() && generation(gpu) < 12) {
        return;
    }
    let expected = Some(ErrorKind::MissingWait);
    let error = reverse(gpu, name, 0, numbers).err();
    assert_eq!(error.map(|error| error.kind()), expected, "{numbers:?}");
}

#[test]
fn each_barrier_orders_lds() {
    each_simulated(|gpu| {
        for (name, seed) in RIGHT
            .into_iter()
            .flat_map(|name| (0..4).map(move |seed| (name, seed)))
        {
            reverse(gpu, name, seed, &[]).unwrap();
        }
    });
}

#[test]
fn half_a_barrier_is_reported() {
    each_simulated(|gpu| {
        let kind = |name| reverse(gpu, name, 0, &[]).map_err(|error| error.kind());
        assert_eq!(kind("without_barrier"), Err(ErrorKind::LdsRace));
        assert_lds_is_in_flight(gpu, "without_wait", &[]);
        if generation(gpu) >= 12 {
            assert_eq!(kind("without_arrive"), Err(ErrorKind::Barrier));
        }
    });
}

#[test]
fn the_wait_for_lds_stands_between_the_store_and_the_barrier() {
    each(
        built().into_iter().chain([tests_host::gpu("gfx1200")]),
        |gpu| {
            for name in RIGHT {
                let lines = instructions(kernel(&format!("reverse_{name}"), gpu));
                let lines = &lines[position(&lines, &["ds_write", "ds_store"])..];
                let barrier = position(lines, &["s_barrier"]);
                assert!(position(lines, &LDS_WAITS) < barrier, "{name}: {lines:#?}");
                let parts = lines.iter().filter(|line| line.starts_with("s_barrier"));
                let expected: &[&str] = match generation(gpu) {
                    12.. => &["s_barrier_signal", "s_barrier_wait"],
                    _ => &["s_barrier"],
                };
                let parts = Vec::from_iter(parts.filter_map(|line| line.split(' ').next()));
                assert_eq!(parts, expected, "{name}");
            }
        },
    );
}

#[test]
fn a_barrier_between_two_branches_stays_one() {
    each(built(), |gpu| {
        let lines = instructions(kernel("copy_around_barrier", gpu));
        let is_barrier =
            |line: &&String| *line == "s_barrier" || line.starts_with("s_barrier_signal");
        assert_eq!(lines.iter().filter(is_barrier).count(), 1);
    });
    each_simulated(|gpu| {
        let mut device = Device::new();
        let (from, to) = (
            device.upload(&Vec::from_iter(1..=70u32)),
            device.alloc::<u32>(128),
        );
        let launch = Launch::new(kernel("copy_around_barrier", gpu)).threads(128);
        device.launch(&launch.slice(from).slice(to)).unwrap();
        assert_eq!(
            device.download(to),
            Vec::from_iter((1..=70).rev().chain([0; 58]))
        );
    });
}

#[test]
fn a_wave_barrier_orders_a_tree_in_lds() {
    each_simulated(|gpu| {
        let lanes = gpu.wave_size();
        let item = |at: u32| if at / lanes == at % lanes { 2u32 } else { 9 };
        let mut device = Device::new();
        let values = device.upload(&Vec::from_iter((0..lanes * lanes).map(item)));
        let launch = Launch::new(kernel("wave_tree_min", gpu))
            .groups(lanes)
            .threads(lanes);
        assert_eq!(
            device
                .launch(&launch.slice(values))
                .unwrap()
                .total()
                .barriers,
            0
        );
        assert_eq!(device.download(values), vec![2; values.len()]);
    });
}

#[test]
fn the_last_group_sees_every_partial() {
    each_simulated(|gpu| {
        let mut device = Device::new();
        let [partials, tickets, total] = [512, 1, 1].map(|len| device.alloc::<u32>(len));
        let launch = Launch::new(kernel("last_group_sums", gpu))
            .groups(512)
            .threads(64);
        device
            .launch(&launch.slice(partials).slice(tickets).slice(total))
            .unwrap();
        assert_eq!(device.download(total), [512]);
    });
}

/// The simulator has no caches. An acquire does not invalidate the scalar one, so the load that
/// follows must be a vector load.
#[test]
fn a_load_after_an_acquire_misses_stale_caches() {
    each(built(), |gpu| {
        for (name, flag) in [
            ("last_group_sums", "_atomic_add"),
            ("read_after_flag", "s_sleep"),
        ] {
            let lines = instructions(kernel(name, gpu));
            let lines = &lines[position(&lines, &[flag])..];
            let invalidate = position(lines, &["_inv", "wbinvl1"]);
            assert!(
                invalidate < position(lines, &["global_load", "flat_load"]),
                "{lines:#?}"
            );
        }
    });
}

#[test]
fn a_fence_takes_its_arguments_at_run_time() {
    each_simulated(|gpu| {
        // OpenCL's flags, order and scope.
        for orders_lds in [[1, 3, 1], [0, 4, 2], [3, 5, 3], [8, 9, 9]] {
            reverse(gpu, "any_fence", 0, &orders_lds).unwrap();
        }
        for does_not in [[2, 3, 1], [4, 3, 1], [1, 0, 1], [1, 3, 0], [1, 3, 4]] {
            assert_lds_is_in_flight(gpu, "any_fence", &does_not);
        }
    });
}

#[test]
fn fences_in_two_branches_keep_their_own_memory() {
    each_simulated(|gpu| {
        reverse(gpu, "either_fence", 0, &[0]).unwrap();
        assert_lds_is_in_flight(gpu, "either_fence", &[1]);
    });
}
