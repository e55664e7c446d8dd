//! One field of an element in memory.

use super::{AnySpace, Slice};
use crate::arch;
use bytemuck::Pod;

/// A field of one element of a [`Slice`], as a slice of length 1. It traps if an index is out of
/// bounds.
///
/// `blocks.load(i)` reads a whole struct, and an index into that copy which is not a constant sends
/// it to scratch memory. This reads or writes only the field's own bytes.
///
/// ```no_run
/// use wavekit::{field, prelude::*};
///
/// #[derive(Clone, Copy)]
/// #[repr(C)]
/// struct Block {
///     scale: f16,
///     values: [i8; 32],
/// }
/// # unsafe impl wavekit::bytemuck::Zeroable for Block {}
/// # unsafe impl wavekit::bytemuck::Pod for Block {}
///
/// fn take(blocks: Global<Block>, block: usize, lane: usize) -> f32 {
///     let value = field!(blocks[block].values[lane]);
///     let taken = field!(blocks[block].scale).load(0).widen() * f32::from(value.load(0));
///     value.store(0, 0);
///     taken
/// }
/// ```
#[macro_export]
macro_rules! field {
    ($slice:tt [$index:expr] $($path:tt)+) => {
        $crate::__private::field($slice, $index, |element| &(*element) $($path)+)
    };
}

/// The part of element `index` that `pick` refers to. It is shown an element of zeros, of which the
/// optimiser leaves only the offset.
#[inline(always)]
pub fn field<T: Pod, U: Pod, S: AnySpace>(
    slice: Slice<T, S>,
    index: usize,
    pick: impl FnOnce(&T) -> &U,
) -> Slice<U, S> {
    const {
        assert!(
            align_of::<U>() <= align_of::<T>() && size_of::<U>() <= size_of::<T>(),
            "`field!` takes a part of the element"
        );
    }
    let model: T = T::zeroed();
    let (whole, part): (*const T, *const U) = (&model, pick(&model));
    let offset: usize = part.addr().wrapping_sub(whole.addr());
    arch::check::index_out_of_bounds(index < slice.len(), slice.len(), index);
    arch::check::field_is_outside_its_element(offset <= size_of::<T>() - size_of::<U>());
    // SAFETY: the bytes lie in the element. Both references were aligned for `U`, so the offset is.
    unsafe { Slice::from_raw_parts(slice.as_ptr().add(index).byte_add(offset).cast(), 1) }
}
