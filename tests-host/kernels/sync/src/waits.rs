//! Every wait and hint, in a row.

use wavekit::__private::{Counter, wait_until};
use wavekit::prelude::*;
use wavekit::sync::{schedule, wait};

/// Kernels with a wait for each count. A sleep keeps the compiler from merging neighbours.
macro_rules! counts {
    ($counts:tt $($kind:ident)*) => {$(counts!(@kernel $kind $counts);)*};
    (@kernel $kind:ident [$($count:literal)*]) => {
        kernel! {
            fn $kind(wg) {
                $(schedule::sleep::<1>(); wait::$kind::<$count>(); schedule::sleep::<2>();)*
            }
        }
    };
}

counts! {
    [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34
     35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64 65
     256 4294967295]
    loads stores lds scalar_loads
}

kernel! {
    fn all(wg) {
        schedule::sleep::<1>();
        wait::all();
        schedule::sleep::<2>();
    }

    fn counts_as_arguments(wg, unknown: u32) {
        for count in [5, unknown] {
            schedule::sleep::<1>();
            wait_until(Counter::Loads, count);
            schedule::sleep::<2>();
        }
    }

    fn hints(wg) {
        schedule::sleep::<1>();
        schedule::priority::<3>();
        schedule::barrier::<{ schedule::VECTOR_ALU | schedule::TRANSCENDENTAL }>();
        schedule::sleep::<127>();
        schedule::priority::<0>();
        schedule::sleep::<2>();
    }

    /// Four loads from LDS and four exponentials, which the groups deal out in turn.
    #[workgroup(64)]
    #[lds(tile: [f32; 4096])]
    fn grouped(wg, x: Global<f32>) {
        let (t, x) = (wg.thread() as usize, x.slice(..512));
        let items: [f32; 4] = x.load_items(4 * t);
        tile.store(t, items[0]);
        sync::barrier();
        let (read, raised): ([f32; 4], [f32; 4]) = schedule::isolate(|| {
            let read: [f32; 4] = [0, 1, 2, 3].map(|row| tile.load(t * (2 * row + 1)));
            let raised: [f32; 4] = items.map(fast::exp2);
            for _ in 0..4 {
                schedule::group::<{ schedule::LDS_READ }, 1, 0>();
                schedule::group::<{ schedule::TRANSCENDENTAL }, 1, 0>();
            }
            (read, raised)
        });
        x.store_items(8 * t, read);
        x.store_items(8 * t + 4, raised);
    }
}
