//! Matches, which compare bits, and so need one copy for each size.

use wavekit::bytemuck::{self, Pod};
use wavekit::compat;

#[inline(always)]
pub fn any<T: Pod>(value: T) -> u64 {
    fn shared<Bits: Pod>(value: Bits) -> u64 {
        compat::match_any(value)
    }
    match size_of::<T>() {
        4 => shared::<u32>(bytemuck::cast(value)),
        _ => shared::<u64>(bytemuck::cast(value)),
    }
}

/// # Safety
/// `verdict` can be written.
#[inline(always)]
pub unsafe fn all<T: Pod>(mask: u64, value: T, verdict: *mut i32) -> u64 {
    let (lanes, same): (u64, bool) = compat::match_all_sync(mask, value);
    // SAFETY: the caller's promise.
    unsafe { verdict.write(same.into()) };
    lanes
}
