//! Copies by single waves.

use wavekit::bytemuck::Pod;
use wavekit::memory::{Buffer, copy};
use wavekit::prelude::*;

/// The words of LDS around a copy's destination.
const WORDS: usize = 320;

/// Fills LDS from `image`, lets the lanes of `mask` copy to a part of it, and writes it all back.
#[inline(always)]
fn between<T: Pod>(
    lds: Lds<u32>,
    image: Global<u32>,
    [mask, first, len]: [u64; 3],
    lane: usize,
    start: impl FnOnce(Lds<T>),
) {
    const EACH: usize = WORDS / WAVE_SIZE as usize;
    lds.store_items::<EACH>(lane * EACH, image.load_items(lane * EACH));
    if mask >> lane & 1 != 0 {
        start(lds.cast().slice(first as usize..(first + len) as usize));
    }
    copy::wait();
    image.store_items::<EACH>(lane * EACH, lds.load_items(lane * EACH));
}

macro_rules! kernels {
    ($($slice:ident, $buffer:ident: $type:ty, $bytes:literal;)*) => {kernel! {$(
        #[workgroup(WAVE_SIZE)]
        #[lds(lds: [u32; WORDS])]
        fn $slice(wg, image: Global<u32>, mask: u64, first: u64, len: u64, from: Global<$type>) {
            between(lds, image, [mask, first, len], wg.thread() as usize, |to| to.copy_from::<$bytes>(from));
        }

        #[workgroup(WAVE_SIZE)]
        #[lds(lds: [u32; WORDS])]
        fn $buffer(wg, image: Global<u32>, mask: u64, first: u64, len: u64, from: Global<$type>, index: Global<u32>) {
            let (from, lane) = (Buffer::new(from), wg.thread() as usize);
            let index = index.load(lane);
            between(lds, image, [mask, first, len], lane, |to| to.copy_from_buffer::<$bytes>(from, index));
        }
    )*}};
}

kernels! {
    slice_1_by_4, buffer_1_by_4: u8, 4;
    slice_2_by_16, buffer_2_by_16: u16, 16;
    slice_4_by_4, buffer_4_by_4: u32, 4;
    slice_4_by_8, buffer_4_by_8: u32, 8;
    slice_4_by_16, buffer_4_by_16: u32, 16;
}

macro_rules! raw_kernels {
    ($($name:ident: $bytes:literal;)*) => {kernel! {$(
        #[workgroup(WAVE_SIZE)]
        #[lds(lds: [u32; WORDS])]
        fn $name(wg, image: Global<u32>, mask: u64, first: u64, len: u64, from: Global<u32>, index: Global<u32>) {
            let lane = wg.thread() as usize;
            let from = from.slice(index.load(lane) as usize..);
            between(lds, image, [mask, first, len], lane, |to: Lds<u32>| {
                sync::wait::lds::<0>();
                // SAFETY: the test gives an aligned destination and indices with room after them.
                unsafe { copy::from_pointer::<$bytes>(to.as_ptr().cast(), from.as_ptr().cast()) }
            });
        }
    )*}};
}

raw_kernels! {
    pointer_4_by_4: 4;
    pointer_4_by_8: 8;
    pointer_4_by_16: 16;
}

const LANES: usize = WAVE_SIZE as usize;

/// Reads LDS that holds ones, copies over it, and reads it again.
#[inline(always)]
fn read_around(lds: Lds<u32>, out: Global<u32>, t: usize, start: impl FnOnce()) {
    lds.store(t, 1);
    sync::wave_barrier();
    let before = lds.load(t ^ 1);
    sync::wave_barrier();
    start();
    copy::wait();
    out.store_items(2 * t, [before, lds.load(t ^ 1)]);
}

kernel! {
    /// Copies to the first `len` words of LDS that holds nines, and gives all 128 in reverse.
    #[workgroup(128)]
    #[lds(lds: [u32; 128])]
    fn reverse(wg, from: Global<u32>, out: Global<u32>, len: u32, waits: u32) {
        let (t, wave) = (wg.thread() as usize, wg.wave_id() as usize);
        lds.store(t, 9);
        lds.slice(..len as usize).chunk(wave, LANES).copy_from::<4>(from.chunk(wave, LANES));
        if waits != 0 {
            copy::wait();
        }
        sync::barrier();
        out.store(t, lds.load(127 - t));
    }

    #[workgroup(WAVE_SIZE)]
    #[lds(lds: [u32; LANES])]
    fn read_then_copy(wg, from: Global<u32>, out: Global<u32>) {
        read_around(lds, out, wg.thread() as usize, || lds.copy_from::<4>(from));
    }

    #[workgroup(WAVE_SIZE)]
    #[lds(lds: [u32; LANES])]
    fn read_then_raw_copy(wg, from: Global<u32>, out: Global<u32>) {
        let t = wg.thread() as usize;
        let from = from.slice(t..).as_ptr();
        // SAFETY: the test gives a word for each lane.
        read_around(lds, out, t, || unsafe { copy::from_pointer::<4>(lds.as_ptr().cast(), from.cast()) });
    }

    /// Starts two copies, and reads half `half` when only the first has been waited for.
    #[workgroup(WAVE_SIZE)]
    #[lds(lds: [u32; 2 * LANES])]
    fn two_in_flight(wg, from: Global<u32>, out: Global<u32>, half: u32) {
        let t = wg.thread() as usize;
        for part in 0..2 {
            let (to, from) = (lds.chunk(part, LANES), from.slice(part * LANES + t..));
            // SAFETY: the test gives two words for each lane.
            unsafe { copy::from_pointer::<4>(to.as_ptr().cast(), from.as_ptr().cast()) };
        }
        copy::wait_all_but::<1>();
        out.store(t, lds.load(half as usize * LANES + (t ^ 1)));
    }

    /// Three copies to one place with no wait between. No simulated chip makes the second directly.
    #[workgroup(WAVE_SIZE)]
    #[lds(lds: [u32; 2 * LANES])]
    fn last_copy_wins(wg, from: Global<u32>, out: Global<u32>) {
        lds.copy_from::<8>(from);
        lds.copy_from_buffer::<8>(Buffer::new(from), 1);
        lds.slice(..2).copy_from::<4>(from.slice(5..));
        copy::wait();
        wg.store::<u32, 2>(out, wg.load_or(lds, 0));
    }

    /// The source's length comes from LDS, and so from a vector register.
    #[workgroup(WAVE_SIZE)]
    #[lds(lds: [u32; LANES])]
    fn length_from_lds(wg, from: Global<u32>, out: Global<u32>, len: u32) {
        let t = wg.thread() as usize;
        lds.store(t, len);
        sync::wave_barrier();
        lds.copy_from::<4>(from.chunk(1, lds.load(0) as usize));
        copy::wait();
        out.store(t, lds.load(t));
    }

    /// Each lane names another part of LDS: a misuse, which must stay within those parts.
    #[workgroup(WAVE_SIZE)]
    #[lds(lds: [u32; 2 * LANES])]
    fn lanes_disagree(wg, from: Global<u32>, out: Global<u32>) {
        let t = wg.thread() as usize;
        wg.store(lds, [9; 2]);
        lds.slice(if t == 0 { LANES - 1..LANES } else { 0..LANES }).copy_from::<4>(from);
        copy::wait();
        wg.store::<u32, 2>(out, wg.load_or(lds, 0));
    }
}
