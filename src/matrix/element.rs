//! The element types of fragments and matrix reads.

use crate::number::Widen;
use bytemuck::Pod;
use half::{bf16, f16};

/// A type that an [`Accumulator`](super::Accumulator) loads and stores: `f32`, `f16` or `bf16`. It
/// cannot be implemented elsewhere.
#[diagnostic::on_unimplemented(
    message = "an accumulator cannot load or store `{Self}`",
    note = "it takes matrices of f32, f16 and bf16"
)]
pub trait Float: sealed::Float {}

/// A type that matrices are multiplied in: `f16` or `bf16`. It cannot be implemented elsewhere.
#[diagnostic::on_unimplemented(
    message = "matrices of `{Self}` cannot be multiplied",
    note = "operands are f16 or bf16; to round an f32 matrix, load it as an Accumulator and call `narrow`"
)]
pub trait Factor: Float {}

/// A type that [`read`](super::read) takes: `f32`, `f16` or `u8`. It cannot be implemented
/// elsewhere.
#[diagnostic::on_unimplemented(
    message = "`matrix::read` has no layout for `{Self}`",
    note = "it takes f32, f16 and u8; read_m32x8, read_m32x16 and read_m32x32 take any type of 32, 16 and 8 bits"
)]
pub trait Readable: Pod + sealed::Readable {
    /// What a lane gets: an array of 16 bytes.
    type Items: Pod;
}

mod sealed {
    pub trait Readable {}

    pub trait Float: bytemuck::Pod {
        const IS_BF16: bool;

        fn to_sum(self) -> f32;
        fn from_sum(sum: f32) -> Self;
    }
}

macro_rules! floats {
    ($($type:ty: $is_bf16:literal, $to:path, $from:path;)*) => {$(
        impl Float for $type {}
        impl sealed::Float for $type {
            const IS_BF16: bool = $is_bf16;

            #[inline(always)]
            fn to_sum(self) -> f32 {
                $to(self)
            }

            #[inline(always)]
            fn from_sum(sum: f32) -> Self {
                $from(sum)
            }
        }
    )*};
}

floats! {
    f32: false, core::convert::identity, core::convert::identity;
    f16: false, Widen::widen, Widen::narrow;
    bf16: true, Widen::widen, Widen::narrow;
}

impl Factor for f16 {}
impl Factor for bf16 {}

macro_rules! readable {
    ($($type:ty: $count:literal),*) => {$(
        impl sealed::Readable for $type {}
        impl Readable for $type {
            type Items = [$type; $count];
        }
    )*};
}

readable!(f32: 4, f16: 8, u8: 16);
