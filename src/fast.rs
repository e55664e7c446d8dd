//! The chip's own `f32` functions, one instruction each except [`exp`].
//!
//! Except for [`fma`], they are accurate to about one unit in the last place, read a subnormal
//! argument as zero, and give zero for a subnormal result.
//!
//! ```no_run
//! use wavekit::fast;
//!
//! fn sigmoid(x: f32) -> f32 {
//!     fast::recip(1.0 + fast::exp(-x))
//! }
//! ```

use crate::arch::math;

/// 2 to the power `x`.
#[inline(always)]
pub fn exp2(x: f32) -> f32 {
    math::exp2(x)
}

/// e to the power `x`, as a multiplication and [`exp2`]. The relative error grows with the
/// argument, to about `|x| * 1e-7`.
#[doc(alias = "__expf")]
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    exp2(x * core::f32::consts::LOG2_E)
}

/// The base-2 logarithm of `x`.
#[doc(alias = "__log2f")]
#[inline(always)]
pub fn log2(x: f32) -> f32 {
    math::log2(x)
}

/// `1 / x`.
#[inline(always)]
pub fn recip(x: f32) -> f32 {
    math::recip(x)
}

/// `1 / sqrt(x)`.
#[doc(alias = "rsqrtf")]
#[inline(always)]
pub fn rsqrt(x: f32) -> f32 {
    math::rsqrt(x)
}

/// The square root of `x`.
#[inline(always)]
pub fn sqrt(x: f32) -> f32 {
    math::sqrt(x)
}

/// `a * b + c`, rounded once. Rust never fuses the two by itself.
#[doc(alias = "fmaf")]
#[inline(always)]
pub fn fma(a: f32, b: f32, c: f32) -> f32 {
    math::fma(a, b, c)
}
