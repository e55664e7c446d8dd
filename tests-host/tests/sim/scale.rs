//! Speed, memory and the interleaving of workgroups.

use crate::support::{launch, on_one_target, source};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::collections::HashSet;
use std::time::Instant;
use tests_host::CodeObject;
use wavekit_sim::Device;

const SOURCE: &str = source!("scale.c");

thread_local! {
    /// The bytes that this thread holds, and the most that it has held.
    static HELD: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

fn count(bytes: isize) {
    let (now, peak) = HELD.get();
    HELD.set((now + bytes, peak.max(now + bytes)));
}

// SAFETY: every request goes unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller's guarantees are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: the pointer came from `System.alloc`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Runs the busy kernel, and returns its instructions and the most memory that it took.
fn busy(object: &CodeObject, groups: u32, rounds: u32) -> (u64, isize) {
    let mut device = Device::new();
    let x = device.alloc::<f32>(512);
    let launch = launch(object, "busy")
        .groups(groups)
        .threads(256)
        .pointer(x)
        .value(rounds);
    HELD.set((0, 0));
    let report = device.launch(&launch).unwrap();
    (report.total().instructions, HELD.get().1)
}

#[test]
fn a_million_wave_instructions_take_less_than_a_second() {
    on_one_target(SOURCE, |object| {
        busy(object, 1, 1);
        // The best of many short runs, since other tests share the processor.
        let rate = |_| {
            let start = Instant::now();
            busy(object, 1, 15).0 as f64 / start.elapsed().as_secs_f64()
        };
        let best = (0..200).map(rate).fold(0.0, f64::max);
        println!("{:.1} million wave instructions a second", best / 1e6);
        assert!(best > 1e6, "only {best:.0} instructions a second");
    });
}

#[test]
fn memory_does_not_grow_with_the_length_of_the_run() {
    on_one_target(SOURCE, |object| {
        busy(object, 1, 2);
        for (short, long) in [((1, 20), (1, 2000)), ((200, 1), (2000, 1))] {
            let [short, long] =
                [short, long].map(|(groups, rounds)| busy(object, groups, rounds).1);
            assert!(long < short + short / 4, "{short} bytes grew to {long}");
        }
    });
}

#[test]
fn workgroups_interleave_in_an_order_that_the_seed_picks() {
    on_one_target(SOURCE, |object| {
        let order = |seed| {
            let mut device = Device::new();
            let x = device.alloc::<u32>(401);
            device
                .launch(
                    &launch(object, "chain")
                        .groups(200)
                        .threads(1)
                        .seed(seed)
                        .pointer(x)
                        .value(200u32),
                )
                .unwrap();
            assert!(
                device
                    .download(x.range(1..201))
                    .into_iter()
                    .eq((1..=200).map(|n| n * (n + 1) / 2))
            );
            device.download(x.range(201..401))
        };
        assert_eq!((0..8).map(order).collect::<HashSet<_>>().len(), 8);
        assert_eq!(order(3), order(3));
    });
}
