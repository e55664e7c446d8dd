//! The wait that the pipeline and the C functions use.

use crate::arch::{self, sync};
use crate::counter::{self, Counter};

/// A wait whose count is an argument. Unless the optimiser knows the count, it waits for zero.
#[inline(always)]
pub fn wait_until(counter: Counter, count: u32) {
    let count: u32 = if arch::is_constant(count) { count } else { 0 };
    sync::wait(counter::key(counter, count));
}
