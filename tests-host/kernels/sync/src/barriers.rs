//! Barriers and fences at work.

use wavekit::prelude::*;
use wavekit::sync::{schedule, wait};

/// Kernels that reverse 1 to 128 through LDS, with `$meet` between the store and the load.
macro_rules! reversals {
    ($($name:ident: $meet:expr;)*) => {$(kernel! {
        #[workgroup(128)]
        #[lds(tile: [u32; 128])]
        fn $name(wg, out: Global<u32>) {
            let t: usize = wg.thread() as usize;
            tile.store(t, t as u32 + 1);
            $meet;
            out.store(t, tile.load(127 - t));
        }
    })*};
}

reversals! {
    reverse_barrier: sync::barrier();
    reverse_lds_barrier: sync::lds_barrier();
    reverse_syncthreads: wavekit::compat::syncthreads();
    reverse_split: { sync::barrier_arrive(Memory::Lds); sync::barrier_wait(Memory::Lds) };
    reverse_counted: { wait::lds::<0>(); sync::bare_barrier() };
    reverse_isolated: schedule::isolate(|| { wait::all(); sync::bare_barrier() });
    reverse_without_wait: sync::bare_barrier();
    reverse_without_barrier: wait::lds::<0>();
    reverse_without_arrive: sync::barrier_wait(Memory::Lds);
}

kernel! {
    /// Two branches on one condition, which jump threading would join across the barrier.
    #[workgroup(128)]
    #[lds(tile: [u32; 128])]
    fn copy_around_barrier(wg, from: Global<u32>, to: Global<u32>) {
        let t: usize = wg.thread() as usize;
        let value: Option<u32> = from.get(t);
        if let Some(value) = value {
            tile.store(t, value);
        }
        sync::barrier();
        if value.is_some() {
            to.store(t, tile.load(from.len() - 1 - t));
        }
    }

    /// The least of one wave's values, by a tree in LDS.
    #[workgroup(WAVE_SIZE)]
    #[lds(tree: [u32; WAVE_SIZE as usize])]
    fn wave_tree_min(wg, values: Global<u32>) {
        let t: usize = wg.thread() as usize;
        tree.store(t, values.load(wg.grid_thread()));
        for level in (0..WAVE_SIZE.ilog2()).rev() {
            sync::wave_barrier();
            if t < 1 << level {
                tree.store(t, tree.load(t).min(tree.load(t + (1 << level))));
            }
        }
        sync::wave_barrier();
        values.store(wg.grid_thread(), tree.load(0));
    }

    /// Each workgroup publishes a 1, and the last to take a ticket adds them all up.
    #[workgroup(64)]
    fn last_group_sums(wg, partials: Global<u32>, tickets: Global<u32>, total: Global<u32>) {
        if wg.thread() != 0 {
            return;
        }
        partials.store(wg.id() as usize, 1);
        sync::fence(Scope::Device, Ordering::Release, Memory::Global);
        if tickets.atomic(0, Scope::Device).fetch_add(1, Ordering::Relaxed) + 1 == wg.groups() {
            sync::fence(Scope::Device, Ordering::Acquire, Memory::Global);
            total.store(0, (0..partials.len()).fold(0, |sum, at| sum + partials.load(at)));
        }
    }

    /// A load from the same address in every lane, which would be scalar but for the flag.
    #[workgroup(64)]
    fn read_after_flag(wg, flag: Global<u32>, data: Global<u32>) {
        let (flag, data) = (flag.atomic(0, Scope::Device), data.slice(..128));
        while flag.load(Ordering::Relaxed) == 0 {}
        schedule::sleep::<1>();
        sync::fence(Scope::Device, Ordering::Acquire, Memory::Global);
        data.store(wg.thread() as usize + 1, data.load(0));
    }

    /// Two fences that differ only in their memory, at the ends of two branches.
    #[workgroup(128)]
    #[lds(tile: [u32; 128])]
    fn reverse_either_fence(wg, out: Global<u32>, choice: u32) {
        let t: usize = wg.thread() as usize;
        tile.store(t, t as u32 + 1);
        if choice == 0 {
            sync::fence(Scope::Workgroup, Ordering::Release, Memory::Lds);
        } else {
            sync::fence(Scope::Workgroup, Ordering::Release, Memory::Global);
        }
        sync::bare_barrier();
        out.store(t, tile.load(127 - t));
    }

    /// OpenCL's fence, with arguments that the compiler cannot know.
    #[workgroup(128)]
    #[lds(tile: [u32; 128])]
    fn reverse_any_fence(wg, out: Global<u32>, flags: u32, order: u32, scope: u32) {
        let t: usize = wg.thread() as usize;
        tile.store(t, t as u32 + 1);
        wavekit::compat::atomic_work_item_fence(flags, order, scope);
        sync::bare_barrier();
        out.store(t, tile.load(127 - t));
    }
}
