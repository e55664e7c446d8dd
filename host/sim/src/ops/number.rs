//! Operand types. Arithmetic is done once for all widths, in `i64` or `f64`; these convert.

use half::{bf16, f16};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Unsigned,
    Signed,
    Float,
    BFloat,
    /// Two 16-bit floats that an operation unpacks itself.
    FloatPair,
    /// One bit for each lane, in scalar registers.
    Mask,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Ty {
    pub kind: Kind,
    pub bits: u32,
}

pub(super) const U32: Ty = Ty::new(Kind::Unsigned, 32);
pub(super) const U64: Ty = Ty::new(Kind::Unsigned, 64);
pub(super) const I16: Ty = Ty::new(Kind::Signed, 16);
pub(super) const I32: Ty = Ty::new(Kind::Signed, 32);
pub(super) const F16: Ty = Ty::new(Kind::Float, 16);
pub(super) const F32: Ty = Ty::new(Kind::Float, 32);
pub(super) const F64: Ty = Ty::new(Kind::Float, 64);
pub(super) const BF16: Ty = Ty::new(Kind::BFloat, 16);
pub(super) const FLOAT_PAIR: Ty = Ty::new(Kind::FloatPair, 32);
pub(super) const MASK: Ty = Ty::new(Kind::Mask, 1);

/// Splits `mad_u32_u24` into `mad` and its types.
pub(super) fn split_types(mut name: &str) -> (&str, Vec<Ty>) {
    let mut types = Vec::new();
    while let Some((rest, ty)) = name
        .rsplit_once('_')
        .and_then(|(rest, last)| Some((rest, Ty::parse(last)?)))
    {
        types.insert(0, ty);
        name = rest;
    }
    (name, types)
}

/// The `bits` bits of `value` from `shift` up, extended.
#[inline]
pub(super) fn field(value: u64, shift: u32, bits: u32, signed: bool) -> u64 {
    let top = value << (64 - shift - bits);
    if signed {
        ((top as i64) >> (64 - bits)) as u64
    } else {
        top >> (64 - bits)
    }
}

/// Moves an inexact `rounded` to its odd neighbour on the side of `error`, so that a second,
/// coarser rounding gives what one rounding of the exact value would.
fn to_odd(rounded: u64, negative: bool, error: f64) -> u64 {
    if error == 0.0 || !error.is_finite() || rounded & 1 == 1 {
        rounded
    } else if (error < 0.0) == negative {
        rounded + 1
    } else {
        rounded - 1
    }
}

/// `a * b + c` for operands of at most 32 bits, fit to be rounded to such a type.
#[inline]
pub(super) fn narrow_fma(a: f64, b: f64, c: f64) -> f64 {
    let product = a * b;
    let sum = product + c;
    let part = sum - product;
    let error = (product - (sum - part)) + (c - part);
    f64::from_bits(to_odd(sum.to_bits(), sum < 0.0, error))
}

pub(super) fn is_signalling(x: f64) -> bool {
    x.is_nan() && x.to_bits() & 1 << 51 == 0
}

impl Ty {
    const fn new(kind: Kind, bits: u32) -> Self {
        Self { kind, bits }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (letters, digits) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
        let bits = digits.parse().ok()?;
        let kind = match (letters, bits) {
            ("b" | "u", 4 | 8 | 16 | 24 | 32 | 64) => Kind::Unsigned,
            ("i", 4 | 8 | 16 | 24 | 32 | 64) => Kind::Signed,
            ("f", 16 | 32 | 64) => Kind::Float,
            ("bf", 16) => Kind::BFloat,
            _ => return None,
        };
        Some(Self { kind, bits })
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind, Kind::Float | Kind::BFloat)
    }

    pub fn is_signed(self) -> bool {
        self.kind == Kind::Signed
    }

    pub fn is_wide(self) -> bool {
        self.bits == 64
    }

    pub fn registers(self) -> usize {
        1 + usize::from(self.is_wide())
    }

    /// An integer's low bits, extended to 64.
    #[inline]
    pub fn extend(self, raw: u64) -> u64 {
        field(raw, 0, self.bits, self.is_signed())
    }

    /// The nearest value of an integer type narrower than 64 bits.
    #[inline]
    pub fn saturate(self, value: i64) -> i64 {
        let limit = 1 << (self.bits - u32::from(self.is_signed()));
        value.clamp(if self.is_signed() { -limit } else { 0 }, limit - 1)
    }

    fn mantissa_bits(self) -> u32 {
        match self {
            BF16 => 7,
            F16 => 10,
            F32 => 23,
            _ => 52,
        }
    }

    pub fn min_normal(self) -> f64 {
        match self {
            F16 => f16::MIN_POSITIVE.to_f64_const(),
            F64 => f64::MIN_POSITIVE,
            _ => f32::MIN_POSITIVE.into(),
        }
    }

    /// A float's value. A signalling NaN stays one.
    #[inline]
    pub fn widen(self, raw: u64) -> f64 {
        let value = f64::from(match self {
            F32 => f32::from_bits(raw as u32),
            F16 => f16::from_bits(raw as u16).to_f32_const(),
            BF16 => f32::from_bits((raw as u32) << 16),
            _ => return f64::from_bits(raw),
        });
        if !value.is_nan() {
            return value;
        }
        let mantissa = field(raw, 0, self.mantissa_bits(), false) << (52 - self.mantissa_bits());
        f64::from_bits(raw >> (self.bits - 1) << 63 | 0x7ff << 52 | mantissa)
    }

    /// The bits of the nearest float of this type.
    #[inline]
    pub fn narrow(self, value: f64) -> u64 {
        let single = value as f32;
        let odd = || {
            let bits = to_odd(
                single.to_bits().into(),
                value < 0.0,
                value - f64::from(single),
            );
            f32::from_bits(bits as u32)
        };
        match self {
            F32 => single.to_bits().into(),
            F16 => f16::from_f32_const(odd()).to_bits().into(),
            BF16 => bf16::from_f32_const(odd()).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    pub fn round(self, value: f64) -> f64 {
        self.widen(self.narrow(value))
    }

    /// The bits of a float, with a denormal made zero.
    #[inline]
    pub fn flush(self, raw: u64) -> u64 {
        let exponent = field(
            raw,
            self.mantissa_bits(),
            self.bits - 1 - self.mantissa_bits(),
            false,
        );
        if exponent == 0 {
            raw & 1 << (self.bits - 1)
        } else {
            raw
        }
    }
}
