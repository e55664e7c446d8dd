//! Waits whose count is an argument. One that is not a constant in the C caller counts as 0.

use wavekit::__private::{Counter, SHARES_LGKMCNT, wait_for_copies, wait_until};

type Wait = extern "C" fn(u32);

unsafe extern "C" {
    /// See `choose.ll`.
    #[link_name = "wavekit.abi.choose_wait"]
    safe fn choose(constant: Wait, drain: Wait, count: u32);
}

macro_rules! waits {
    ($($name:ident: $wait:expr;)*) => {$(
        #[inline(always)]
        pub fn $name(count: u32) {
            extern "C" fn constant(count: u32) {
                $wait(count);
            }
            extern "C" fn drain(_: u32) {
                $wait(0);
            }
            choose(constant, drain, count);
        }
    )*};
}

waits! {
    loads: |count| wait_until(Counter::Loads, count);
    stores: |count| wait_until(Counter::Stores, count);
    lds: |count| wait_until(Counter::Lds, count);
    scalar_loads: |count| wait_until(Counter::ScalarLoads, count);
    lds_and_scalar_loads: |count| {
        wait_until(Counter::Lds, count);
        // Before gfx12 the two share a counter, and the second wait would repeat the first.
        if !SHARES_LGKMCNT {
            wait_until(Counter::ScalarLoads, count);
        }
    };
    copies: wait_for_copies;
}
