//! Memory that threads share: global memory and LDS.

pub(crate) mod allocator;
mod atomic;
mod buffer;
pub mod copy;
pub(crate) mod field;
mod slice;

pub use atomic::{Atomic, AtomicInteger, AtomicNumber, AtomicValue};
pub use buffer::Buffer;
pub use slice::Slice;

use core::marker::PhantomData;

/// A slice of global memory. As a kernel's parameter it is a pointer and then a 64-bit length, in
/// elements.
pub type Global<T> = Slice<T, GlobalSpace>;

/// A slice of global memory that nothing changes while the kernel runs. It is passed as a [`Global`]
/// is, and has no method that stores.
///
/// Its loads may pass stores to other slices, so a value is loaded once and early, and with a scalar
/// load if the whole wave wants the same. If the memory does change, as when a launch passes one
/// buffer for both kinds of slice, a load gives some value of `T`.
///
/// ```no_run
/// use wavekit::prelude::*;
///
/// kernel! {
///     fn affine(wg, y: Global<f32>, w: ReadOnly<f32>) {
///         for i in (wg.thread() as usize..y.len()).step_by(wg.size() as usize) {
///             y.store(i, y.load(i) * w.load(0) + w.load(1));
///         }
///     }
/// }
/// ```
#[doc(alias = "__restrict__", alias = "__ldg")]
pub type ReadOnly<T> = Slice<T, ReadOnlySpace>;

/// A slice of the workgroup's LDS, declared with `#[lds(..)]` in [`kernel!`](crate::kernel).
#[doc(alias = "__shared__")]
pub type Lds<T> = Slice<T, LdsSpace>;

/// Where a [`Slice`] lies: any [`Space`], or [`ReadOnlySpace`]. It cannot be implemented elsewhere.
pub trait AnySpace: sealed::Space {}

/// Where a [`Slice`] that can be written lies: [`GlobalSpace`] or [`LdsSpace`]. It cannot be
/// implemented elsewhere.
#[diagnostic::on_unimplemented(
    message = "this needs a slice that can be written, and `{Self}` cannot",
    note = "take a `Global<T>` in place of the `ReadOnly<T>`"
)]
pub trait Space: AnySpace {}

/// The memory of the device, which all workgroups share.
#[derive(Clone, Copy, Debug)]
pub enum GlobalSpace {}

/// The part of global memory that the kernel does not change.
#[derive(Clone, Copy, Debug)]
pub enum ReadOnlySpace {}

/// The local data share, the fast memory of one workgroup.
#[derive(Clone, Copy, Debug)]
pub enum LdsSpace {}

/// Global memory, reached with the hint of [`Slice::non_temporal`].
#[derive(Clone, Copy, Debug)]
pub struct NonTemporal<S>(PhantomData<S>);

impl Space for GlobalSpace {}
impl Space for LdsSpace {}
impl Space for NonTemporal<GlobalSpace> {}

mod sealed {
    use super::{AnySpace, GlobalSpace, LdsSpace, NonTemporal, ReadOnlySpace};
    use crate::arch::memory::{GLOBAL, LDS};
    use crate::layout::{NON_TEMPORAL, READ_ONLY};

    pub trait Space: Copy {
        /// LLVM's number for the address space.
        const NUMBER: u32;
        /// That number, with the flags of plain loads and stores.
        const ACCESS: u32;
    }

    macro_rules! spaces {
        ($($type:ty: $number:expr, $flags:expr;)*) => {$(
            impl AnySpace for $type {}
            impl Space for $type {
                const NUMBER: u32 = $number;
                const ACCESS: u32 = $number + $flags;
            }
        )*};
    }

    spaces! {
        GlobalSpace: GLOBAL, 0;
        LdsSpace: LDS, 0;
        ReadOnlySpace: GLOBAL, READ_ONLY;
        NonTemporal<GlobalSpace>: GLOBAL, NON_TEMPORAL;
        NonTemporal<ReadOnlySpace>: GLOBAL, READ_ONLY + NON_TEMPORAL;
    }
}
