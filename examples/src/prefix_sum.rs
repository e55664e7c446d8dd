//! The running sum of a whole array, in one pass.

use wavekit::prelude::*;

const THREADS: u32 = 256;
const ITEMS: usize = 8;
const TILE: usize = THREADS as usize * ITEMS;

kernel! {
    /// `y[i] = x[0] + .. + x[i]`, wrapping; `y` may be `x`. Launch a workgroup for each tile, with
    /// `1 + groups` zeros in `state`.
    #[workgroup(THREADS)]
    fn prefix_sum(wg, x: Global<u32>, y: Global<u32>, state: Global<u64>) {
        let ticket = wg.claim_tile(state);
        let (x, y) = (x.chunk(ticket.tile(), TILE), y.chunk(ticket.tile(), TILE));

        let items: [u32; ITEMS] = wg.load_or(x, 0);
        let scan = wg.scan_items(items, Sum);
        let before: u32 = wg.look_back(ticket, scan.total, Sum);
        wg.store(y, scan.inclusive.map(|sum| sum.wrapping_add(before)));
    }
}
