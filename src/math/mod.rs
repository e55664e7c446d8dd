//! The float methods of `std`, in a kernel.
//!
//! In a crate that uses wavekit, `f32` and `f64` have every stable method that `std` gives them, and
//! `erf` and `erfc`. They need no import. They are right for every argument, within OpenCL's error
//! bounds, and use neither memory nor a call. docs/reference/math.md has their errors and their costs, and
//! [`fast`](crate::fast) has cheaper forms.
//!
//! ```
//! fn softplus(x: f32) -> f32 {
//!     x.max(0.0) + (-x.abs()).exp().ln_1p()
//! }
//! assert!((softplus(0.0) - 2f32.ln()).abs() < 1e-7);
//! ```
//!
//! On the host the methods are `std`'s own, and [`Erf`] adds the two that it lacks.

#[cfg_attr(
    not(target_arch = "amdgpu"),
    allow(dead_code, unused_imports, reason = "the host has std's")
)]
mod functions;
#[cfg(target_arch = "amdgpu")]
mod methods;
#[cfg(test)]
mod tests;

/// `erf` and `erfc` for code that is also built for the host, where `std` keeps them unstable. On
/// the device they are methods of `f32` and `f64` with or without this trait.
///
/// ```
/// use wavekit::math::Erf;
///
/// fn gelu(x: f32) -> f32 {
///     0.5 * x * (1.0 + Erf::erf(x * core::f32::consts::FRAC_1_SQRT_2))
/// }
/// assert!((gelu(1.0) - 0.841_344_7).abs() < 1e-6);
/// ```
///
/// `x.erf()` works too, but on the host rustc warns that `std` may take that name.
pub trait Erf: sealed::Float {
    /// The error function.
    #[must_use]
    fn erf(self) -> Self;

    /// `1 - erf(self)`, without the loss of digits.
    #[must_use]
    fn erfc(self) -> Self;
}

mod sealed {
    pub trait Float: Copy {}
}

macro_rules! error_functions {
    ($($type:ty),*) => {$(
        impl sealed::Float for $type {}
        impl Erf for $type {
            #[inline(always)]
            fn erf(self) -> Self {
                functions::erf(self)
            }

            #[inline(always)]
            fn erfc(self) -> Self {
                functions::erfc(self)
            }
        }
    )*};
}

error_functions!(f32, f64);
