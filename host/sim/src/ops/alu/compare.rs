//! Comparisons, which give one bit for each lane.

use super::semantics::{Semantics, raw};
use crate::ops::number::{MASK, Ty, U32, is_signalling};
use std::cmp::Ordering;

const LESS: u64 = 1;
const EQUAL: u64 = 2;
const GREATER: u64 = 4;
const UNORDERED: u64 = 8;

/// The outcomes for which a relation such as `le` or `nge` holds.
fn outcomes(relation: &str) -> Option<u64> {
    Some(match relation {
        "f" => 0,
        "lt" => LESS,
        "eq" => EQUAL,
        "le" => LESS | EQUAL,
        "gt" => GREATER,
        "lg" | "ne" => LESS | GREATER,
        "ge" => GREATER | EQUAL,
        "o" => !UNORDERED,
        "u" => UNORDERED,
        "t" | "tru" => !0,
        _ => !outcomes(relation.strip_prefix('n')?)?,
    })
}

pub(in crate::ops) fn holds(relation: &str) -> Option<impl Fn(Option<Ordering>) -> bool + use<>> {
    let outcomes = outcomes(relation)?;
    Some(move |order: Option<Ordering>| {
        outcomes >> order.map_or(3, |order| order as i32 + 1) & 1 != 0
    })
}

pub(super) fn lookup(relation: &str, t: Ty) -> Option<Semantics> {
    if relation == "class" {
        let classes = Ty {
            bits: t.bits.min(32),
            ..U32
        };
        let compute = raw(move |a, classes, _| classes >> class(f64::from_bits(a), t) & 1);
        return Some(Semantics::new(MASK, &[t, classes], compute));
    }
    let holds = holds(relation)?;
    let compute = if t.is_float() {
        raw(move |a, b, _| holds(f64::from_bits(a).partial_cmp(&f64::from_bits(b))).into())
    } else {
        let bias = u64::from(t.is_signed()) << 63;
        raw(move |a, b, _| holds(Some((a ^ bias).cmp(&(b ^ bias)))).into())
    };
    Some(Semantics::new(MASK, &[t, t], compute))
}

/// The bit of `v_cmp_class`'s mask that stands for `x`.
fn class(x: f64, t: Ty) -> u32 {
    if x.is_nan() {
        return u32::from(!is_signalling(x));
    }
    let magnitude =
        u32::from(x != 0.0) + u32::from(x.abs() >= t.min_normal()) + u32::from(x.is_infinite());
    if x.is_sign_negative() {
        5 - magnitude
    } else {
        6 + magnitude
    }
}
