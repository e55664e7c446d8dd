//! Reductions of an array, and of its segments. Each wave folds consecutive pieces in order.

use super::launch::{Algorithm, THREADS, Threads, share};
use super::vectors::Vectors;
use crate::arch::lanes;
use crate::combine::{Algebra, Combine, Monoid};
use crate::group::{Group, runs};
use crate::memory::{AnySpace, Global, Slice};
use crate::number::{Number, Tuple};
use crate::target::WAVE_SIZE;
use crate::wave::Segment;
use crate::words;
use crate::workgroup::{Fixed, Workgroup};
use bytemuck::Pod;

const WAVE: Segment = Segment::full(WAVE_SIZE);
const WAVES: u32 = THREADS as u32 / WAVE_SIZE;

/// `out[0]` becomes all of `x` combined: 3, 1, 4 and [`Sum`](crate::op::Sum) give 8. It reads `x` once,
/// in one launch.
#[doc(alias = "DeviceReduce")]
#[inline(always)]
pub fn reduce<T: Pod>(
    wg: &mut Workgroup<Fixed<256>>,
    x: Slice<T, impl AnySpace>,
    out: Global<T>,
    state: Global<u64>,
    step: u32,
    op: impl Combine<T>,
) {
    map_reduce(wg, x, out, state, step, inlined!(|_, item| item), op);
}

/// As [`reduce`], of `map(index, item)`: 3, 1, 4 with `|_, x| x * x` give 26.
#[doc(alias = "TransformReduce")]
#[inline(always)]
pub fn map_reduce<T: Pod, U: Pod, C: Combine<U>>(
    wg: &mut Workgroup<Fixed<256>>,
    x: Slice<T, impl AnySpace>,
    out: Global<U>,
    state: Global<u64>,
    step: u32,
    map: impl Fn(usize, T) -> U,
    op: C,
) {
    Algorithm::Reduce.options(step, x.len());
    let (ticket, join) = (
        wg.claim_tile(state.slice(1..)),
        inlined!(|a, b| op.join(a, b)),
    );
    let (group, groups): (u32, u32) = (ticket.tile() as u32, wg.groups());
    let own = fold(x, group * WAVES + wg.wave_id(), groups * WAVES, &map, &op);
    let total: C::Partial = wg.across_waves(own, false, op.neutral(), &join).1;
    let before: C::Partial = wg.look_back_by(ticket, total, op.neutral(), join);
    if group + 1 == groups && wg.thread() == 0 {
        let all = words::select(x.is_empty(), op.of_none(), op.join(before, total));
        out.store(0, C::from_partial(all));
    }
}

/// As [`reduce`], for the least item and its first index: 3, 1, 1 give 1 and 1. NaNs are skipped unless
/// all are NaN, and an empty array has the index `u32::MAX`.
#[inline(always)]
pub fn arg_min<T: Number + PartialOrd>(
    wg: &mut Workgroup<Fixed<256>>,
    x: Slice<T, impl AnySpace>,
    out: Global<Tuple<T, u32>>,
    state: Global<u64>,
    step: u32,
) {
    locate(wg, x, out, state, step, inlined!(|a: T, b: T| a < b));
}

/// As [`arg_min`], for the greatest item.
#[inline(always)]
pub fn arg_max<T: Number + PartialOrd>(
    wg: &mut Workgroup<Fixed<256>>,
    x: Slice<T, impl AnySpace>,
    out: Global<Tuple<T, u32>>,
    state: Global<u64>,
    step: u32,
) {
    locate(wg, x, out, state, step, inlined!(|a: T, b: T| a > b));
}

#[inline(always)]
fn locate<T: Number + PartialOrd>(
    wg: &mut Threads,
    x: Slice<T, impl AnySpace>,
    out: Global<Tuple<T, u32>>,
    state: Global<u64>,
    step: u32,
    beats: impl Fn(T, T) -> bool,
) {
    const NONE: u32 = u32::MAX;
    #[allow(clippy::eq_op, reason = "only a NaN differs from itself")]
    let better = inlined!(|Tuple(a, i): Tuple<T, u32>, Tuple(b, j): Tuple<T, u32>| {
        let wins: bool = (i == NONE) | (j != NONE) & (beats(b, a) | (a != a) & (b == b));
        Tuple(words::select(wins, b, a), if wins { j } else { i })
    });
    let indexed = inlined!(|index: usize, item: T| Tuple(item, index as u32));
    let op = Monoid::new(Tuple(T::zeroed(), NONE), better);
    map_reduce(wg, x, out, state, step, indexed, op);
}

/// `out[s]` becomes the items from `offsets[s]` up to `offsets[s + 1]` combined: 3, 1, 4 with the
/// offsets 0, 2, 2, 3 give 4, 0, 4. It traps on a segment that is not inside `x`.
///
/// A wave takes each segment, or a workgroup if they are long on average.
#[doc(alias = "DeviceSegmentedReduce")]
#[inline(always)]
pub fn segmented_reduce<T: Pod, C: Combine<T>>(
    wg: &mut Workgroup<Fixed<256>>,
    x: Slice<T, impl AnySpace>,
    offsets: Slice<u32, impl AnySpace>,
    out: Global<T>,
    step: u32,
    op: C,
) {
    let are_long: bool = Algorithm::SegmentedReduce.options(step, x.len()) != 0;
    let (waves, wave): (usize, u32) = (WAVES as usize, wg.wave_id());
    let (mut segment, stride, part, parts) = match are_long {
        true => (wg.id() as usize, wg.groups() as usize, wave, WAVES),
        false => (
            wg.id() as usize * waves + wave as usize,
            wg.groups() as usize * waves,
            0,
            1,
        ),
    };
    while segment < out.len() {
        let [from, to] = offsets.load_items(segment);
        let (from, to) = (lanes::read_first_lane(from), lanes::read_first_lane(to));
        let items = x.slice(from as usize..to as usize);
        let mut total: C::Partial = fold(items, part, parts, &inlined!(|_, item| item), &op);
        if are_long {
            total = wg
                .across_waves(total, false, op.neutral(), &inlined!(|a, b| op.join(a, b)))
                .1;
        }
        if part == 0 && lanes::lane() == 0 {
            out.store(
                segment,
                C::from_partial(words::select(from == to, op.of_none(), total)),
            );
        }
        segment += stride;
    }
}

/// Part `part` of `parts` of `x`, combined, in every lane of the wave.
#[inline(always)]
fn fold<T: Pod, U: Pod, C: Combine<U>>(
    x: Slice<T, impl AnySpace>,
    part: u32,
    parts: u32,
    map: &impl Fn(usize, T) -> U,
    op: &C,
) -> <C as Algebra<U>>::Partial {
    sized!(size_of::<T>(), |N, V| {
        let (len, mut total): (usize, C::Partial) = (Vectors::<N, V>::PIECE, op.neutral());
        for number in share(x.len(), len, part, parts) {
            let (start, piece) = (number as usize * len, x.chunk(number as usize, len));
            let (items, last): ([T; N], u32) =
                (Vectors::<N, V>::load(piece), piece.len() as u32 - 1);
            let partial = inlined!(|item: usize| -> C::Partial {
                let place: u32 = Vectors::<N, V>::place(item);
                let mapped: U = map(start + place.min(last) as usize, items[item]);
                words::select(place <= last, C::to_partial(mapped), op.neutral())
            });
            for row in 0..Vectors::<N, V>::ROWS {
                let mut own: C::Partial = partial(row * V);
                for item in row * V + 1..(row + 1) * V {
                    own = op.join(own, partial(item));
                }
                let running = runs::scan(WAVE, own, false, &inlined!(|a, b| op.join(a, b))).0;
                total = op.join(total, runs::last(WAVE, running));
            }
        }
        total
    })
}
