//! A stable sort of `u32` keys with values, a byte at a time from the lowest.
//!
//! For each `shift` of 0, 8, 16 and 24, launch `radix_count`, then `prefix_sum` on the counts, then
//! `radix_scatter`. The two kernels here take a workgroup for each tile.

use wavekit::prelude::*;

/// One thread for each value of a digit.
const DIGITS: usize = 256;
const WAVES: usize = DIGITS / WAVE_SIZE as usize;
const ITEMS: usize = 8;
const TILE: usize = DIGITS * ITEMS;

fn digit(key: u32, shift: u32) -> usize {
    (key >> shift) as usize % DIGITS
}

kernel! {
    /// Counts each digit in each tile. `counts` is ordered by digit and then by tile, as the keys
    /// will be, so its prefix sum says where each run of keys ends.
    #[workgroup(DIGITS as u32)]
    #[lds(histogram: [u32; DIGITS])]
    fn radix_count(wg, keys: Global<u32>, counts: Global<u32>, shift: u32) {
        let (t, tile) = (wg.thread() as usize, wg.id() as usize);
        let keys = keys.chunk(tile, TILE);
        let items: [u32; ITEMS] = wg.load_or(keys, 0);

        histogram.store(t, 0);
        sync::lds_barrier();
        for i in 0..ITEMS {
            let exists = u32::from(t * ITEMS + i < keys.len());
            histogram.atomic(digit(items[i], shift), Scope::Workgroup).fetch_add(exists, Ordering::Relaxed);
        }
        sync::lds_barrier();
        counts.store(t * wg.groups() as usize + tile, histogram.load(t));
    }

    /// Moves each pair to its place by one digit. `ends` is the prefix sum of the counts.
    #[workgroup(DIGITS as u32)]
    #[lds(table: [u32; WAVES * DIGITS])]
    fn radix_scatter(
        wg,
        keys: Global<u32>,
        values: Global<u32>,
        ends: Global<u32>,
        sorted_keys: Global<u32>,
        sorted_values: Global<u32>,
        shift: u32,
    ) {
        let (t, tile, wave) = (wg.thread() as usize, wg.id() as usize, wg.full_wave());
        let (keys, values) = (keys.chunk(tile, TILE), values.chunk(tile, TILE));

        // A wave takes consecutive keys, a key for each lane at a time, and has a row of the table.
        let first: usize = wg.wave_id() as usize * ITEMS;
        let index = |i: usize| (first + i) * WAVE_SIZE as usize + wave.lane() as usize;
        let items: [u32; ITEMS] = core::array::from_fn(|i| keys.get(index(i)).unwrap_or(u32::MAX));
        let row = table.chunk(wg.wave_id() as usize, DIGITS);
        table.store_items(t * WAVES, [0; WAVES]);
        sync::lds_barrier();

        // A key's rank counts the wave's earlier keys with its digit. The filler ranks last.
        let mut ranks: [u32; ITEMS] = [0; ITEMS];
        for i in 0..ITEMS {
            let digit: usize = digit(items[i], shift);
            let peers: LaneMask = wave.match_bits::<8>(digit as u32);
            let seen: u32 = row.load(digit);
            ranks[i] = seen + wave.rank(peers);
            sync::wave_barrier();
            row.store(digit, seen + peers.count());
            sync::wave_barrier();
        }
        sync::lds_barrier();

        // Thread `t` turns each wave's count of digit `t` into the place where those keys start.
        let run: usize = t * wg.groups() as usize + tile;
        let mut start: u32 = if run == 0 { 0 } else { ends.load(run - 1) };
        for w in 0..WAVES {
            let count: u32 = table.load(w * DIGITS + t);
            table.store(w * DIGITS + t, start);
            start += count;
        }
        sync::lds_barrier();

        for i in 0..ITEMS {
            if index(i) < keys.len() {
                let place = (row.load(digit(items[i], shift)) + ranks[i]) as usize;
                sorted_keys.store(place, items[i]);
                sorted_values.store(place, values.load(index(i)));
            }
        }
    }
}
