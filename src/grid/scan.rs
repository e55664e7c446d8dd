//! A scan of an array, in one pass.

use super::launch::{Algorithm, THREADS, claim};
use super::vectors::Vectors;
use crate::combine::Combine;
use crate::group::{Group, runs};
use crate::memory::{AnySpace, Global, Slice};
use crate::target::WAVE_SIZE;
use crate::wave::Segment;
use crate::words;
use crate::workgroup::{Fixed, Workgroup};
use bytemuck::Pod;

const WAVE: Segment = Segment::full(WAVE_SIZE);

/// `y` becomes the running result of `x`, and may be `x`. With [`Sum`](crate::op::Sum), 3, 1, 4 give
/// 3, 4, 8, or 0, 3, 4 if the host asks for an exclusive scan. It reads and writes each item once, in
/// one launch.
#[doc(alias = "DeviceScan")]
#[inline(always)]
pub fn scan<T: Pod, C: Combine<T>>(
    wg: &mut Workgroup<Fixed<256>>,
    x: Slice<T, impl AnySpace>,
    y: Global<T>,
    state: Global<u64>,
    step: u32,
    op: C,
) {
    let is_exclusive: bool = Algorithm::Scan.options(step, x.len()) != 0;
    let join = inlined!(|a, b| op.join(a, b));
    sized!(size_of::<T>(), |N, V| {
        type Rows = Vectors<N, V>;
        let ticket = claim(wg, state, x.len(), N);
        let piece: usize = ticket.tile() * (THREADS * N / Rows::PIECE) + wg.wave_id() as usize;
        // What stands in for items past the end reaches only results that are not stored.
        let mut items: [T; N] = Rows::load(x.chunk(piece, Rows::PIECE));

        let (mut starts, mut own) = ([op.neutral(); Rows::ROWS], op.neutral());
        for row in 0..Rows::ROWS {
            let mut vector: C::Partial = C::to_partial(items[row * V]);
            for item in row * V + 1..(row + 1) * V {
                vector = op.join(vector, C::to_partial(items[item]));
            }
            let running: C::Partial = op.join(own, runs::scan(WAVE, vector, false, &join).0);
            (starts[row], own) = (
                runs::previous(WAVE, running, own),
                runs::last(WAVE, running),
            );
        }
        let (in_chunk, total) = wg.across_waves(own, false, op.neutral(), &join);
        let before = op.join(wg.look_back_by(ticket, total, op.neutral(), join), in_chunk);

        let is_first: bool = piece == 0 && wg.thread() == 0;
        for row in 0..Rows::ROWS {
            let mut running: C::Partial = op.join(before, starts[row]);
            for item in row * V..(row + 1) * V {
                let earlier = words::select(item == 0 && is_first, op.of_none(), running);
                running = op.join(running, C::to_partial(items[item]));
                items[item] = C::from_partial(words::select(is_exclusive, earlier, running));
            }
        }
        Rows::store(y.chunk(piece, Rows::PIECE), items);
    });
}
