//! Copies to LDS, none of which overtakes the wave's earlier accesses to it.

use wavekit::memory::{Buffer, copy};
use wavekit::{Global, Lds, WAVE_SIZE};

/// # Safety
/// As for [`copy::from_pointer`].
#[inline(always)]
pub unsafe fn from_pointer<const BYTES: usize>(lds: *mut u8, from: *const u8) {
    wavekit::__private::order_before_copy(BYTES);
    // SAFETY: the caller's.
    unsafe { copy::from_pointer::<BYTES>(lds, from) }
}

/// # Safety
/// `lds` has room for `BYTES` for each active lane, and `buffer` points to `words` in global memory.
#[inline(always)]
pub unsafe fn from_buffer<const BYTES: usize>(
    lds: *mut u8,
    buffer: *const u8,
    words: u32,
    index: u32,
) {
    // SAFETY: the caller's, and nothing writes through `from`.
    let (to, from): (Lds<u32>, Global<u32>) = unsafe {
        (
            Lds::from_raw_parts(lds.cast(), WAVE_SIZE as usize * BYTES / 4),
            Global::from_raw_parts(buffer.cast_mut().cast(), words as usize),
        )
    };
    to.copy_from_buffer::<BYTES>(Buffer::new(from), index);
}
