//! The look-back in the library.

use std::fmt::Debug;

use bytemuck::Pod;
use tests_host::{Device, Gpu, Launch, built, each, each_simulated, examples, rng};
use wavekit_sim::ErrorKind;

use crate::support::{generation, instructions, kernel};

/// More than the simulator runs at once, and than a wave reads at once.
const TILES: usize = 150;

fn check<T: Pod + PartialEq + Debug>(
    gpu: Gpu,
    name: &str,
    threads: usize,
    totals: &[T],
    empty: T,
    op: fn(T, T) -> T,
) {
    let before = |tile| totals[..tile].iter().copied().reduce(op).unwrap_or(empty);
    let expected = Vec::from_iter((0..TILES).flat_map(|tile| vec![before(tile); threads]));
    for seed in 0..8 {
        let mut device = Device::new();
        let (totals, out) = (device.upload(totals), device.alloc::<T>(expected.len()));
        let state = device.alloc::<u64>(1 + TILES * size_of::<T>() / 4);
        let launch = Launch::new(kernel(name, gpu))
            .groups(TILES as u32)
            .threads(threads as u32);
        device
            .launch(&launch.seed(seed).slice(totals).slice(out).slice(state))
            .unwrap();
        assert!(
            device.download(out) == expected,
            "{name}, {threads} threads, seed {seed}"
        );
    }
}

#[test]
fn every_thread_gets_the_earlier_tiles_in_any_order_of_workgroups() {
    each_simulated(|gpu| {
        let mut rng = rng(2);
        let wide = [(); TILES].map(|()| rng.u64(..));
        for threads in [1, 3, 100] {
            check(gpu, "sums_before", threads, &wide, 0, u64::wrapping_add);
        }
        let maps = [(); TILES].map(|()| [rng.u32(..) | 1, rng.u32(..)]);
        check(gpu, "maps_before", 20, &maps, [7, 7], |[a, b], [c, d]| {
            [a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d)]
        });
        let floats = Vec::from_iter((0..TILES).map(|tile| tile as f32 - 200.0 + 20.0 * rng.f32()));
        check(gpu, "max_before", 128, &floats, f32::NEG_INFINITY, f32::max);
    });
}

#[test]
fn a_short_or_used_state_traps() {
    each_simulated(|gpu| {
        let mut device = Device::new();
        let [totals, out, none, short, right] = [4, 4, 0, 8, 9].map(|len| device.alloc::<u64>(len));
        let launch = Launch::new(kernel("sums_before", gpu)).groups(4).threads(1);
        let outcomes = [none, short, right, right].map(|state| {
            let result = device.launch(&launch.clone().slice(totals).slice(out).slice(state));
            result.err().map(|error| error.kind())
        });
        let trap = Some(ErrorKind::Trap);
        assert_eq!(outcomes, [trap, trap, None, trap]);
    });
}

/// The simulator has no caches, so this holds the records' accesses against what LLVM's memory model
/// for AMD GPUs asks of a relaxed atomic at device scope.
#[test]
fn records_pass_the_caches_that_workgroups_do_not_share() {
    each(built(), |gpu| {
        let (load, store): (&[&str], &[&str]) = match generation(gpu) {
            _ if ["gfx942", "gfx950"].contains(&gpu.chip()) => (&["sc1"], &["sc1"]),
            // The caches before the shared one are write-through.
            8 | 9 | 11 => (&["glc"], &[]),
            10 => (&["glc", "dlc"], &[]),
            _ => (&["scope:SCOPE_DEV"], &["scope:SCOPE_DEV"]),
        };
        for name in ["prefix_sum", "compact"] {
            let lines = instructions(examples(gpu).kernel(name).unwrap());
            // A record's status and value travel in one access of 64 bits.
            let accesses = |verb: &str, bits: &[&str]| {
                let wide = [format!("_{verb}_dwordx2 "), format!("_{verb}_b64 ")];
                let is_record = |line: &&String| {
                    (line.starts_with("global") || line.starts_with("flat"))
                        && wide.iter().any(|mnemonic| line.contains(mnemonic))
                        && bits.iter().all(|bit| line.contains(bit))
                };
                lines.iter().filter(is_record).count()
            };
            assert_eq!(accesses("load", load), 1, "{name}: {lines:#?}");
            assert_eq!(accesses("store", store), 2, "{name}: {lines:#?}");
            let ticket = lines
                .iter()
                .find(|line| line.contains("_atomic_add"))
                .unwrap();
            assert!(
                generation(gpu) < 12 || ticket.contains("SCOPE_DEV"),
                "{ticket}"
            );
        }
    });
}
