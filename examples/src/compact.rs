//! Stream compaction: the items that are not zero, in their order, in one pass.

use wavekit::prelude::*;

const THREADS: u32 = 256;
const ITEMS: usize = 8;
const TILE: usize = THREADS as usize * ITEMS;

kernel! {
    /// Packs the nonzero items of `x` at the start of `y`, and puts their number in `count`. Launch a
    /// workgroup for each tile, and at least one, with `1 + groups` zeros in `state`.
    #[workgroup(THREADS)]
    fn compact(wg, x: Global<u32>, y: Global<u32>, count: Global<u32>, state: Global<u64>) {
        let ticket = wg.claim_tile(state);
        let is_last: bool = ticket.tile() + 1 == wg.groups() as usize;

        // An item's place is the number of kept items before it.
        let items: [u32; ITEMS] = wg.load_or(x.chunk(ticket.tile(), TILE), 0);
        let places = wg.scan_items(items.map(|item| u32::from(item != 0)), Sum);
        let before: u32 = wg.look_back(ticket, places.total, Sum);

        for i in 0..ITEMS {
            if items[i] != 0 {
                y.store((before + places.exclusive[i]) as usize, items[i]);
            }
        }
        if is_last && wg.thread() == 0 {
            count.store(0, before + places.total);
        }
    }
}
