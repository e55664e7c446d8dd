//! Float operations and conversions, vector and scalar.

use super::division;
use super::semantics::{Compute, Quirk, Semantics, floats, raw};
use crate::ops::number::{
    BF16, F16, F32, F64, FLOAT_PAIR, I16, I32, Ty, U32, is_signalling, narrow_fma,
};
use std::f64::consts::TAU;

/// The operation `base`, whose mnemonic's first type is `d` and whose last is `t`.
pub(super) fn lookup(base: &str, d: Ty, t: Ty) -> Option<Semantics> {
    let of = |count: usize, compute| Semantics::new(d, &[t; 3][..count], compute);
    let unary = |f: fn(f64) -> f64| of(1, floats(move |a, _, _| f(a)));
    let transcendental = |f| unary(f).with(Quirk::Transcendental);
    let unfused = || of(3, floats(move |a, b, c| t.round(a * b) + c));
    Some(match base {
        "add" => of(2, floats(|a, b, _| a + b)),
        "sub" => of(2, floats(|a, b, _| a - b)),
        "subrev" => of(2, floats(|a, b, _| b - a)),
        "mul" => of(2, floats(|a, b, _| a * b)),
        "mul_legacy" | "mul_dx9_zero" => of(
            2,
            floats(|a, b, _| if a == 0.0 || b == 0.0 { 0.0 } else { a * b }),
        ),
        "fma" | "fmaak" | "fmamk" => of(3, fused(t)),
        "fmac" => of(3, fused(t)).with(Quirk::Accumulates),
        "mad" | "madak" | "madmk" => unfused(),
        "mac" => unfused().with(Quirk::Accumulates),
        "fma_mix" | "fma_mixlo" | "fma_mixhi" => Semantics::new(
            d,
            &[F32; 3],
            floats(|a, b, c| F32.round(narrow_fma(a, b, c))),
        ),
        "dot2" | "dot2c" | "dot2acc" if d == F32 => {
            let element = move |word: u64, at: u32| t.widen(word >> at & 0xffff);
            let compute = raw(move |a, b, c| {
                (element(a, 0) * element(b, 0)
                    + element(a, 16) * element(b, 16)
                    + f64::from_bits(c))
                .to_bits()
            });
            let quirk = if base == "dot2" {
                Quirk::None
            } else {
                Quirk::Accumulates
            };
            Semantics::new(d, &[FLOAT_PAIR, FLOAT_PAIR, d], compute).with(quirk)
        }

        "floor" => unary(f64::floor),
        "ceil" => unary(f64::ceil),
        "trunc" => unary(f64::trunc),
        "rndne" => unary(f64::round_ties_even),
        "fract" => {
            let below_one = t.widen(t.narrow(1.0) - 1);
            of(
                1,
                floats(move |a, _, _| (a - a.floor()).clamp(0.0, below_one)),
            )
        }
        "frexp_mant" => unary(|a| frexp(a).0),
        "frexp_exp" => of(1, raw(|a, _, _| frexp(f64::from_bits(a)).1 as u64)),
        "ldexp" => {
            let exponent = if t == F16 { I16 } else { I32 };
            Semantics::new(
                d,
                &[t, exponent],
                raw(|a, n, _| libm::ldexp(f64::from_bits(a), n as i32).to_bits()),
            )
        }

        "rcp" | "rcp_iflag" => transcendental(f64::recip),
        "sqrt" => transcendental(f64::sqrt),
        "rsq" => transcendental(|a| a.sqrt().recip()),
        "exp" => transcendental(libm::exp2),
        "log" => transcendental(libm::log2),
        "sin" => transcendental(|turns| sine(turns % 1.0)),
        "cos" => transcendental(|turns| sine(0.25 - turns.abs() % 1.0)),
        "div_scale" | "div_fmas" | "div_fixup" => division::lookup(base, t),
        _ => return conversion(base, d, t).or_else(|| extremum(base, t)),
    })
}

fn fused(t: Ty) -> Compute {
    if t == F64 {
        floats(f64::mul_add)
    } else {
        floats(narrow_fma)
    }
}

/// The sine of less than a whole turn, exactly zero at a half.
fn sine(turns: f64) -> f64 {
    if turns.abs() == 0.5 {
        0.0
    } else {
        libm::sin(turns * TAU)
    }
}

/// Zero, infinity and NaN keep their value, with the exponent 0.
fn frexp(x: f64) -> (f64, i32) {
    if x.is_finite() {
        libm::frexp(x)
    } else {
        (x, 0)
    }
}

fn conversion(base: &str, d: Ty, t: Ty) -> Option<Semantics> {
    let to_integer = |round: fn(f64) -> f64| {
        Semantics::new(
            d,
            &[t],
            raw(move |a, _, _| round(f64::from_bits(a)) as i64 as u64),
        )
        .with(Quirk::Saturates)
    };
    let pack = |f: fn(f64) -> u64| {
        Semantics::new(
            U32,
            &[t, t],
            raw(move |a, b, _| f(f64::from_bits(a)) | f(f64::from_bits(b)) << 16),
        )
    };
    Some(match base {
        "cvt" if !t.is_float() => {
            Semantics::new(d, &[t], raw(|a, _, _| (a as i64 as f64).to_bits()))
        }
        "cvt" if d.is_float() => Semantics::new(d, &[t], raw(|a, _, _| a)),
        "cvt" => to_integer(f64::trunc),
        "cvt_flr" | "cvt_floor" => to_integer(f64::floor),
        "cvt_rpi" | "cvt_nearest" => to_integer(|a| (a + 0.5).floor()),
        "cvt_hi" => Semantics::new(
            d,
            &[FLOAT_PAIR],
            raw(|a, _, _| F16.widen(a >> 16).to_bits()),
        ),
        "cvt_pk" if d == F16 => pack(|a| F16.narrow(a)),
        "cvt_pk" if d == BF16 => pack(|a| BF16.narrow(a)),
        "cvt_pkrtz" | "cvt_pk_rtz" => {
            pack(|a| F16.narrow(a) - u64::from(F16.round(a).abs() > a.abs()))
        }
        "pack" => pack(|a| F16.narrow(a)),
        _ => return None,
    })
}

/// `v_cvt_f32_ubyte0` to `3`.
pub(super) fn from_byte(index: u32) -> Semantics {
    Semantics::new(
        F32,
        &[U32],
        raw(move |a, _, _| f64::from((a >> (8 * index)) as u8).to_bits()),
    )
}

/// Which NaN operands make a minimum or a maximum NaN.
#[derive(Clone, Copy)]
enum Poison {
    Signalling,
    Both,
    Either,
}

impl Poison {
    fn pick(self, a: f64, b: f64, greater: bool) -> f64 {
        if !a.is_nan() && !b.is_nan() {
            return if a.total_cmp(&b).is_gt() == greater {
                a
            } else {
                b
            };
        }
        let poisoned = match self {
            Self::Signalling => is_signalling(a) || is_signalling(b),
            Self::Both => false,
            Self::Either => true,
        };
        let chosen = if a.is_nan() == poisoned { a } else { b };
        if chosen.is_nan() {
            f64::from_bits(chosen.to_bits() | 1 << 51)
        } else {
            chosen
        }
    }
}

fn extremum(base: &str, t: Ty) -> Option<Semantics> {
    let (poison, base) = match base.strip_suffix("_num") {
        Some(base) => (Poison::Both, base.to_owned()),
        None if base.contains("imum") => (Poison::Either, base.replace("imum", "")),
        None => (Poison::Signalling, base.to_owned()),
    };
    let (min, max) = (
        move |a, b| poison.pick(a, b, false),
        move |a, b| poison.pick(a, b, true),
    );
    let (count, compute) = match base.as_str() {
        "min" => (2, floats(move |a, b, _| min(a, b))),
        "max" => (2, floats(move |a, b, _| max(a, b))),
        "min3" => (3, floats(move |a, b, c| min(min(a, b), c))),
        "max3" => (3, floats(move |a, b, c| max(max(a, b), c))),
        "minmax" => (3, floats(move |a, b, c| max(min(a, b), c))),
        "maxmin" => (3, floats(move |a, b, c| min(max(a, b), c))),
        "med3" => (
            3,
            floats(move |a, b, c| {
                let any_nan = a.is_nan() || b.is_nan() || c.is_nan();
                if any_nan {
                    min(min(a, b), c)
                } else {
                    max(min(a, b), min(max(a, b), c))
                }
            }),
        ),
        _ => return None,
    };
    Some(Semantics::new(t, &[t; 3][..count], compute))
}
