//! A device library for Rust kernels on AMD GPUs: shuffles, votes, reductions, scans, sorts, LDS,
//! fences, barriers, waits, copies and matrix operations.
//!
//! ```no_run
//! use wavekit::prelude::*;
//!
//! kernel! {
//!     /// Divides each row of up to 1024 values by its sum.
//!     #[workgroup(256)]
//!     fn normalize(wg, x: Global<f32>, cols: usize) {
//!         let row = x.chunk(wg.id() as usize, cols);
//!         let items: [f32; 4] = wg.load_or(row, 0.0);
//!         let scale = fast::recip(wg.reduce_items(items, Sum));
//!         wg.store(row, items.map(|item| item * scale));
//!     }
//! }
//! ```
//!
//! Start at [`kernel!`], [`Workgroup`], [`Lanes`] and [`Slice`]. The `wavekit-build` crate compiles a
//! kernel crate, and `wavekit-run` launches the result, on a GPU or in the simulator.
//! On the host, math and conversions work, and a function that needs a GPU panics.
//!
//! Misuse of safe code, such as a race or a collective that some threads skip, gives a wrong value
//! or a hang, but never undefined behaviour. The exception is recursion that outgrows the stack,
//! which nothing on a GPU checks.
#![no_std]
#![cfg_attr(
    target_arch = "amdgpu",
    allow(internal_features),
    feature(
        abi_unadjusted,
        allow_internal_unsafe,
        allow_internal_unstable,
        core_intrinsics,
        link_llvm_intrinsics,
        repr_simd,
        simd_ffi,
        stdarch_amdgpu
    )
)]
#![cfg_attr(target_arch = "amdgpu", feature(core_float_math, rustc_attrs))]
#![cfg_attr(all(target_arch = "amdgpu", wavekit_build), feature(const_type_name))]
#![cfg_attr(
    all(target_arch = "amdgpu", wavekit_reflects),
    feature(const_cmp, const_trait_impl, type_info)
)]

// Gives a kernel crate its panic handler when it is built for the host.
#[cfg(not(target_arch = "amdgpu"))]
extern crate std;

/// A closure that is always inlined. Rust takes that attribute on a closure only in an argument.
macro_rules! inlined {
    ($closure:expr) => {
        core::convert::identity(
            #[inline(always)]
            $closure,
        )
    };
}

/// Whether a guard against a compiler's fault is on. Only a test switches one off, to show the fault.
macro_rules! guarded {
    ($name:literal) => {
        const { !cfg!(wavekit_unguarded = $name) }
    };
}

// Each group of modules imports only from itself and the groups above it.

pub mod bits;
#[allow(dead_code, reason = "only the build script calls the encoders")]
mod counter;
mod key;
mod layout;
mod mask;
pub mod op;
mod pattern;
mod route;
mod scope;
pub mod target;
mod words;

mod arch;

mod combine;
mod debug;
pub mod fast;
pub mod math;
mod number;

pub mod sync;

mod wave;

pub mod memory;

pub mod matrix;

mod group;

mod workgroup;

pub mod grid;

mod bitcode;
pub mod compat;
mod kernel;

pub use combine::{Combine, Monoid};
pub use key::{Order, SortKey};
pub use mask::{LaneIter, LaneMask};
#[doc(no_inline)]
pub use memory::{Global, Lds, ReadOnly, Slice};
pub use number::{Element, Number, Tuple, Widen, fp8, packed};
#[doc(no_inline)]
pub use target::WAVE_SIZE;
pub use wave::{FullWave, Lanes, Wave};
pub use workgroup::{
    AnyStorage, Dynamic, Fixed, Shape, Storage, Stream, Streams, Ticket, Workgroup,
};
pub use {bytemuck, half};
// Being std's own, they do not clash with those of its prelude under `use wavekit::*`.
#[cfg(not(any(target_arch = "amdgpu", doc)))]
pub use std::{dbg, println};

/// What most kernels use: `use wavekit::prelude::*`.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::{
        Dynamic, Fixed, FullWave, Global, LaneMask, Lanes, Lds,
        Order::{Ascending, Descending},
        ReadOnly, Shape, Storage, Stream, WAVE_SIZE, Wave, Widen, Workgroup, fast, kernel,
        op::{And, Max, Min, Or, Scan, Sum, Xor},
        sync::{self, Memory, Ordering, Scope},
    };
    #[doc(no_inline)]
    pub use half::{bf16, f16};
}

/// For `kernel!` and the bitcode library. It is no part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::bitcode::*;
    pub use crate::compat::fence::opencl::{
        memory as opencl_memory, ordering as opencl_ordering, scope as opencl_scope,
    };
    pub use crate::counter::Counter;
    pub use crate::debug::{OnDevice, OnHost, Shown, place, print, print_formatted};
    #[cfg(all(target_arch = "amdgpu", wavekit_build))]
    pub use crate::kernel::signature;
    pub use crate::kernel::{Aggregate, First, Passed, Passing, Probe, is_run_time_function};
    pub use crate::memory::allocator::LdsAllocator;
    pub use crate::memory::field::field;
    pub use crate::sync::counted::wait_until;
    pub use crate::workgroup::{enter_kernel, with_workgroup};
    pub use wavekit_macros::kernel;
    #[cfg(target_arch = "amdgpu")]
    pub use wavekit_macros::println;
}
