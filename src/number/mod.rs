//! Number types: conversion of the 16-bit floats, and the types that built-in operators take.

mod accumulator;
mod items;

pub(crate) use accumulator::Accumulator;
pub(crate) use items::{fold_items, scan_items, scan_items_by};

use crate::arch::math;
use half::{bf16, f16};

/// Converts [`f16`](struct@f16), [`bf16`] and arrays of them to and from `f32` with the chip's
/// instructions. `half`'s own conversions and arithmetic run in software.
///
/// ```no_run
/// # use wavekit::prelude::*;
/// let x: [f32; 2] = [f16::ONE, f16::MAX].widen();
/// let y: [bf16; 2] = Widen::narrow(x);
/// let z = f16::narrow(0.1);
/// ```
pub trait Widen: sealed::Narrow {
    /// `f32`, or an array of it.
    type Wide;

    /// The same value in `f32`.
    #[doc(alias = "__half2float")]
    fn widen(self) -> Self::Wide;

    /// The nearest value, ties to even.
    #[doc(alias = "__float2half")]
    fn narrow(wide: Self::Wide) -> Self;
}

impl sealed::Narrow for f16 {}
impl Widen for f16 {
    type Wide = f32;

    #[inline(always)]
    fn widen(self) -> f32 {
        math::widen_f16(self.to_bits())
    }

    #[inline(always)]
    fn narrow(wide: f32) -> Self {
        Self::from_bits(math::narrow_f16(wide))
    }
}

impl sealed::Narrow for bf16 {}
impl Widen for bf16 {
    type Wide = f32;

    #[inline(always)]
    fn widen(self) -> f32 {
        f32::from_bits(u32::from(self.to_bits()) << 16)
    }

    #[inline(always)]
    fn narrow(wide: f32) -> Self {
        Self::from_bits(math::narrow_bf16(wide))
    }
}

impl<T: Widen, const N: usize> sealed::Narrow for [T; N] {}
impl<T: Widen, const N: usize> Widen for [T; N] {
    type Wide = [T::Wide; N];

    #[inline(always)]
    fn widen(self) -> Self::Wide {
        self.map(T::widen)
    }

    #[inline(always)]
    fn narrow(wide: Self::Wide) -> Self {
        wide.map(T::narrow)
    }
}

/// A type that the [built-in operators](crate::op) take: `u32`, `i32`, `u64`, `i64`, `f16`, `bf16`,
/// `f32` or `f64`. It cannot be implemented elsewhere.
#[diagnostic::on_unimplemented(
    message = "the built-in operators do not take `{Self}`",
    note = "they take u32, i32, u64, i64, f16, bf16, f32 and f64; for anything else, use `reduce_by` or `scan_by` with a closure"
)]
pub trait Number: sealed::Accumulate {}

mod sealed {
    pub trait Narrow: Copy {}

    /// Conversion to and from the type in which values are combined.
    pub trait Accumulate: bytemuck::Pod {
        type Accumulator: super::Accumulator;

        fn to_accumulator(self) -> Self::Accumulator;
        fn from_accumulator(value: Self::Accumulator) -> Self;
    }
}

macro_rules! numbers {
    ($($type:ty => $accumulator:ty, $to:path, $from:path;)*) => {$(
        impl Number for $type {}
        impl sealed::Accumulate for $type {
            type Accumulator = $accumulator;

            #[inline(always)]
            fn to_accumulator(self) -> $accumulator {
                $to(self)
            }

            #[inline(always)]
            fn from_accumulator(value: $accumulator) -> Self {
                $from(value)
            }
        }
    )*};
}

use core::convert::identity;
numbers! {
    u32 => u32, identity, identity;
    i32 => i32, identity, identity;
    u64 => u64, identity, identity;
    i64 => i64, identity, identity;
    f32 => f32, identity, identity;
    f64 => f64, identity, identity;
    f16 => f32, Widen::widen, Widen::narrow;
    bf16 => f32, Widen::widen, Widen::narrow;
}
