//! A stable radix sort of an array, a byte at a time from the lowest.
//!
//! Each workgroup has a share of consecutive chunks. For each byte, one launch counts the digits of each
//! share, and a second moves the items. No workgroup waits for another. Adding each count to a tree
//! of three levels spares a launch that scans them.

use super::histogram::{add, count_in_lds};
use super::launch::{Algorithm, Storage, THREADS, Threads, room, share};
use crate::arch::check;
use crate::group::strided::Strided;
use crate::group::{Group, each};
use crate::key::{Bits, Order, SortKey};
use crate::memory::{AnySpace, Global, Lds, Slice};
use crate::op::Sum;
use crate::workgroup::radix::Counters;
use crate::workgroup::storage::Room;
use crate::workgroup::{Fixed, Workgroup};
use bytemuck::Pod;

/// One for each thread.
const DIGITS: usize = THREADS;

/// The tree of counts has a row of all digits for each node, level by level.
const LEVELS: u32 = 3;
const CHILDREN: u32 = 16;

/// Sorts items of up to 64 bytes by `key(item)`, stably, with the order of a [`SortKey`]: 3, -1, 1 by
/// `i32::abs` give -1, 1, 3. The host launches it twice for each byte of the key, and together those
/// read the items twice and write them once.
#[doc(alias = "DeviceRadixSort")]
#[inline(always)]
pub fn sort<T: Pod, K: SortKey>(
    wg: &mut Workgroup<Fixed<256>>,
    storage: Lds<Storage>,
    from: Slice<T, impl AnySpace>,
    to: Global<T>,
    state: Global<u64>,
    step: u32,
    key: impl Fn(T) -> K,
) {
    // SAFETY: elements of no size lie anywhere.
    let nothing: Global<()> = unsafe { Global::from_raw_parts(to.as_ptr().cast(), from.len()) };
    sort_pairs(
        wg,
        storage,
        (from, nothing),
        (to, nothing),
        state,
        step,
        key,
    );
}

/// As [`sort`], where each side is the keys and an array of values that move with them. The values are
/// read and written once for each byte.
#[inline(always)]
pub fn sort_pairs<T: Pod, V: Pod, K: SortKey>(
    wg: &mut Workgroup<Fixed<256>>,
    storage: Lds<Storage>,
    from: (Slice<T, impl AnySpace>, Slice<V, impl AnySpace>),
    to: (Global<T>, Global<V>),
    state: Global<u64>,
    step: u32,
    key: impl Fn(T) -> K,
) {
    const {
        assert!(
            size_of::<T>() <= 64 && size_of::<V>() <= 64,
            "a sort moves items of at most 64 bytes: sort their indices instead"
        )
    };
    let [shift, bits, flags, _] = Algorithm::Sort
        .options(step, from.0.len())
        .to_le_bytes()
        .map(u32::from);
    let (is_descending, moves): (bool, bool) = (flags & 1 != 0, flags & 2 != 0);
    let width: u32 = 8 * size_of::<K>() as u32;
    check::kernel_has_other_types_than_the_host_expects(
        shift < bits
            && (bits == width || bits < width && K::IS_UNSIGNED_KEY)
            && wg.groups() <= CHILDREN.pow(LEVELS),
    );
    let mask: u32 = !(u32::MAX << (bits - shift).min(8));
    let flip: u32 = if is_descending { mask } else { 0 };
    let digit = inlined!(
        |item: T| (Order::Ascending.encode(key(item)).word_at(shift) & mask ^ flip) & 0xFF
    );
    let (room, tree): (Room<_>, Global<u32>) = (room(wg, storage), state.cast());

    sized!(
        if size_of::<T>() > size_of::<V>() {
            size_of::<T>()
        } else {
            size_of::<V>()
        },
        |N| {
            let (len, chunk): (usize, usize) = (from.0.len(), THREADS * N);
            let chunks = share(len, chunk, wg.id(), wg.groups());
            if !moves {
                let own = (chunks.start as usize * chunk).min(len)
                    ..(chunks.end as usize * chunk).min(len);
                let counts: Lds<u32> = room.words().slice(..DIGITS);
                count_in_lds(wg, from.0.slice(own), counts, &digit);
                return publish(wg, tree, counts.load(wg.thread() as usize));
            }
            let (mut next, values) = (first_place(wg, tree), from.1.slice(..len));
            for number in chunks {
                let from = (
                    from.0.chunk(number as usize, chunk),
                    values.chunk(number as usize, chunk),
                );
                next = move_chunk::<T, V, N>(&room, from, to, next, &digit);
            }
        }
    );
}

/// Adds the workgroup's count of the caller's digit to its node and those above.
#[inline(always)]
fn publish(wg: &Threads, tree: Global<u32>, count: u32) {
    let (mut level, mut nodes, mut node): (u32, u32, u32) = (0, wg.groups(), wg.id());
    for _ in 0..LEVELS {
        add(
            tree,
            (level + node) as usize * DIGITS + wg.thread() as usize,
            count,
        );
        (level, nodes, node) = (level + nodes, nodes.div_ceil(CHILDREN), node / CHILDREN);
    }
}

/// Where the workgroup's first item with the caller's digit goes.
#[inline(always)]
fn first_place(wg: &Threads, tree: Global<u32>) -> u32 {
    let (mut level, mut nodes, mut node): (u32, u32, u32) = (0, wg.groups(), wg.id());
    let (mut before, mut total): (u32, u32) = (0, 0);
    for height in 1..LEVELS + 1 {
        // The earlier siblings, and at the top all nodes.
        let (first, end) = (
            node - node % CHILDREN,
            if height == LEVELS { nodes } else { node },
        );
        let rows = tree.slice((level + first) as usize * DIGITS..(level + end) as usize * DIGITS);
        let counts: [u32; CHILDREN as usize] = wg.load_striped_or(rows, 0);
        total = 0;
        for child in 0..CHILDREN {
            total += counts[child as usize];
            before += if first + child < node {
                counts[child as usize]
            } else {
                0
            };
        }
        (level, nodes, node) = (level + nodes, nodes.div_ceil(CHILDREN), node / CHILDREN);
    }
    before + wg.scan(total, Sum).exclusive
}

/// Sorts a chunk by its digit in LDS, so that each run is stored in one piece. `next` is where the next
/// item with the caller's digit goes, before and after.
#[inline(always)]
fn move_chunk<T: Pod, V: Pod, const N: usize>(
    room: &Room<Fixed<256>>,
    from: (Slice<T, impl AnySpace>, Slice<V, impl AnySpace>),
    to: (Global<T>, Global<V>),
    next: u32,
    digit: &impl Fn(T) -> u32,
) -> u32 {
    let (wg, counters, len) = (room.wg, Counters::new(room), from.0.len() as u32);
    let (order, striped): (Strided<N>, Strided<N>) = (counters.order(), Strided::striped(wg));
    let (keys, values): ([T; N], [V; N]) = (order.load(from.0, None), order.load(from.1, None));
    // What stands in for items past the end ranks last.
    let missing = inlined!(|item: usize| if order.place(item) < len { 0 } else { 0xFF });
    let ranked = counters.rank::<N>(each(inlined!(
        |item: usize| digit(keys[item]) | missing(item)
    )));

    // From a place in the sorted chunk to one in the array, for each digit. It lies after the chunk.
    let shifts: Lds<u32> = room.words().slice(16 * THREADS..);
    let staging = room.staging::<T, N>();
    wg.meet();
    shifts.store(wg.thread() as usize, next.wrapping_sub(ranked.start));
    for item in 0..N {
        // SAFETY: the place is contained.
        unsafe { staging.set(staging.contain(ranked.places[item]), keys[item]) };
    }
    wg.meet();
    // SAFETY: each striped place is one of the chunk's.
    let keys: [T; N] = each(inlined!(|item: usize| unsafe {
        staging.get(striped.place(item))
    }));
    let targets: [u32; N] = each(inlined!(|item: usize| {
        let target: u32 = shifts
            .load(digit(keys[item]) as usize)
            .wrapping_add(striped.place(item));
        core::hint::select_unpredictable(striped.place(item) < len, target, u32::MAX)
    }));
    store_at(to.0, targets, keys);
    if const { size_of::<V>() > 0 } {
        let staging = room.staging::<V, N>();
        staging.put_at(values, ranked.places);
        // SAFETY: as above.
        store_at(
            to.1,
            targets,
            each(inlined!(|item: usize| unsafe {
                staging.get(striped.place(item))
            })),
        );
    }
    next.wrapping_add(ranked.count)
}

#[inline(always)]
fn store_at<T: Pod, const N: usize>(to: Global<T>, targets: [u32; N], items: [T; N]) {
    let len: u32 = to.len().min(u32::MAX as usize) as u32;
    for item in 0..N {
        if targets[item] < len {
            // SAFETY: just checked.
            unsafe { to.store_items_unchecked(targets[item] as usize, [items[item]]) };
        }
    }
}
