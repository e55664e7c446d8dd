//! The three helpers around the Newton steps of a float division.

use super::semantics::{Quirk, Semantics, carrying, floats};
use crate::ops::number::{F64, MASK, Ty, narrow_fma};
use libm::ldexp;

/// A format's constants.
#[derive(Clone, Copy)]
struct Limits {
    min_normal: f64,
    /// The power of two by which operands are scaled.
    scale: i32,
    /// A difference of exponents from which the quotient is near overflow.
    huge: i32,
    precision: i32,
}

pub(super) fn lookup(base: &str, t: Ty) -> Semantics {
    let (scale, huge, precision) = if t == F64 {
        (128, 768, 53)
    } else {
        (64, 96, 23)
    };
    let limits = Limits {
        min_normal: t.min_normal(),
        scale,
        huge,
        precision,
    };
    match base {
        "div_scale" => Semantics::new(
            t,
            &[t; 3],
            carrying(move |args| {
                let [value, denominator, numerator, _] = args.map(f64::from_bits);
                let (scaled, rescale) = limits.scale(value, denominator, numerator);
                (scaled.to_bits(), rescale)
            }),
        )
        .with(Quirk::Carries),
        "div_fmas" => Semantics::new(
            t,
            &[t, t, t, MASK],
            carrying(move |args| {
                let [a, b, c, _] = args.map(f64::from_bits);
                let power = if args[3] == 0 {
                    0
                } else if c.abs() >= 2.0 {
                    scale
                } else {
                    -scale
                };
                let result = if t == F64 {
                    scaled_fma(a, b, c, power)
                } else {
                    ldexp(narrow_fma(a, b, c), power)
                };
                (result.to_bits(), false)
            }),
        ),
        _ => Semantics::new(
            t,
            &[t; 3],
            floats(move |quotient, denominator, numerator| {
                let exact = numerator / denominator;
                let special = [numerator, denominator]
                    .iter()
                    .any(|x| *x == 0.0 || !x.is_finite());
                // Beyond the format's range the steps give no usable estimate.
                let rounded = t.round(exact);
                if special || rounded == 0.0 || rounded.is_infinite() {
                    exact
                } else {
                    quotient.copysign(exact)
                }
            }),
        ),
    }
}

impl Limits {
    /// The biased exponent.
    fn exponent(self, x: f64) -> i32 {
        let biased = |x: f64| (x.to_bits() >> 52 & 0x7ff) as i32;
        (biased(x) - biased(self.min_normal) + 1).max(0)
    }

    /// Scales `value`, which is one of the other two, so that no step meets a denormal. Also says
    /// whether the quotient must be scaled back.
    fn scale(self, value: f64, denominator: f64, numerator: f64) -> (f64, bool) {
        let tiny = |x: f64| x.abs() < self.min_normal;
        let only = |operand: f64, power| {
            (
                if value == operand {
                    ldexp(value, power)
                } else {
                    value
                },
                true,
            )
        };
        let both = |power| (ldexp(value, power), false);
        if numerator == 0.0 || denominator == 0.0 {
            (f64::NAN, false)
        } else if self.exponent(numerator) - self.exponent(denominator) >= self.huge {
            only(denominator, self.scale)
        } else if tiny(denominator) {
            both(self.scale)
        } else {
            match (tiny(denominator.recip()), tiny(numerator / denominator)) {
                (true, true) => only(denominator, -self.scale),
                (true, false) => both(-self.scale),
                (false, true) => only(numerator, self.scale),
                _ if self.exponent(numerator) <= self.precision => both(self.scale),
                _ => (value, false),
            }
        }
    }
}

/// `(a * b + c) * 2^power` with one rounding, where `a * b` is a small correction to `c`.
fn scaled_fma(a: f64, b: f64, c: f64, power: i32) -> f64 {
    let sum = a.mul_add(b, c);
    let scaled = ldexp(sum, power);
    let lost = sum - ldexp(scaled, -power);
    let tie = power < 0 && lost.abs() == ldexp(1.0, -1075 - power);
    let error = a.mul_add(b, c - sum);
    if tie && error != 0.0 {
        ldexp(sum + lost.copysign(error), power)
    } else {
        scaled
    }
}
