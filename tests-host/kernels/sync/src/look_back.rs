//! The look-back with other types, operators and sizes than the examples have.

use wavekit::prelude::*;

kernel! {
    /// Replaces each tile's total by the sum of those before it, as each thread sees it.
    fn sums_before(wg, totals: Global<u64>, out: Global<u64>, state: Global<u64>) {
        let ticket = wg.claim_tile(state);
        let tile: usize = ticket.tile();
        let before: u64 = wg.look_back(ticket, totals.load(tile), Sum);
        wg.store(out.chunk(tile, wg.size() as usize), [before]);
    }

    /// The same for the composition of maps `x -> a x + b`, which does not commute.
    #[workgroup(20)]
    fn maps_before(wg, totals: Global<[u32; 2]>, out: Global<[u32; 2]>, state: Global<u64>) {
        let ticket = wg.claim_tile(state);
        let tile: usize = ticket.tile();
        let then = |[a, b]: [u32; 2], [c, d]: [u32; 2]| [a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d)];
        let before: [u32; 2] = wg.look_back_by(ticket, totals.load(tile), [7, 7], then);
        wg.store(out.chunk(tile, 20), [before]);
    }

    #[workgroup(128)]
    fn max_before(wg, totals: Global<f32>, out: Global<f32>, state: Global<u64>) {
        let ticket = wg.claim_tile(state);
        let tile: usize = ticket.tile();
        let before: f32 = wg.look_back(ticket, totals.load(tile), Max);
        wg.store(out.chunk(tile, 128), [before]);
    }
}
