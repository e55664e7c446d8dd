//! What a launch by wavekit-algorithms means. Its protocol.rs is the other side.

use crate::arch::check;
use crate::memory::{Global, Lds};
use crate::workgroup::storage::Room;
use crate::workgroup::{self, Fixed, Ticket, Workgroup};
use bytemuck::{Pod, Zeroable};
use core::ops::Range;

pub(super) const THREADS: usize = 256;

pub(super) type Threads = Workgroup<Fixed<256>>;

/// The top byte of a step. The rest are the algorithm's options.
#[derive(Clone, Copy)]
pub(super) enum Algorithm {
    Reduce = 1,
    SegmentedReduce,
    Scan,
    Select,
    Sort,
    Histogram,
    ByKey,
}

impl Algorithm {
    /// The options in `step`. It traps unless that is this algorithm's, and `len` fits 32 bits.
    #[inline(always)]
    pub fn options(self, step: u32, len: usize) -> u32 {
        check::kernel_is_of_another_algorithm(step >> 24 == self as u32);
        check::index_out_of_bounds(len <= u32::MAX as usize, u32::MAX as usize, len);
        step & 0xFF_FFFF
    }
}

/// The workgroup's chunk of `len` items, of which a thread takes `items`. `state` starts with the count
/// that goes back to the host.
#[inline(always)]
pub(super) fn claim(wg: &mut Threads, state: Global<u64>, len: usize, items: usize) -> Ticket {
    let chunks: usize = len.div_ceil(THREADS * items).max(1);
    check::kernel_has_other_types_than_the_host_expects(chunks == wg.groups() as usize);
    wg.claim_tile(state.slice(1..))
}

/// The pieces of `piece` items that part `part` of `parts` takes of `len`. Only the last ones get less.
#[inline(always)]
pub(super) fn share(len: usize, piece: usize, part: u32, parts: u32) -> Range<u32> {
    let pieces: u32 = len.div_ceil(piece) as u32;
    let each: u32 = pieces.div_ceil(parts.max(1));
    let first: u32 = part.saturating_mul(each).min(pieces);
    first..first.saturating_add(each).min(pieces)
}

/// The 17 KiB of LDS that a sort or a histogram needs: `#[lds(storage: [grid::Storage; 1])]`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Storage([Share; THREADS]);

type Share = workgroup::Storage<u32, 16>;

// SAFETY: it is an array of a type that is.
unsafe impl Zeroable for Storage {}
// SAFETY: as above.
unsafe impl Pod for Storage {}

#[inline(always)]
pub(super) fn room(wg: &Threads, storage: Lds<Storage>) -> Room<'_, Fixed<256>> {
    Room::new(wg, storage.cast::<Share>())
}
