//! The built-in operators, one value at a time.

use half::{bf16, f16};

use crate::low_bits;

/// A type that the built-in operators take.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is the type of that name")]
pub enum Number {
    U32,
    I32,
    U64,
    I64,
    F16,
    Bf16,
    F32,
    F64,
}

/// A built-in operator.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is the library's operator of that name")]
pub enum Op {
    Sum,
    Min,
    Max,
    And,
    Or,
    Xor,
}

impl Op {
    /// Every operator with every type that it takes.
    pub fn with_types() -> Vec<(Self, Number)> {
        use {Number::*, Op::*};
        let types = [U32, I32, U64, I64, F16, Bf16, F32, F64];
        let pairs = [Sum, Min, Max, And, Or, Xor].map(|op| types.map(|number| (op, number)));
        let mut pairs = pairs.concat();
        pairs.retain(|(op, number)| !number.is_float() || matches!(op, Sum | Min | Max));
        pairs
    }
}

impl Number {
    /// The name in Rust.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The size in bytes.
    pub fn bytes(self) -> usize {
        match self {
            Self::F16 | Self::Bf16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// Whether it is a float.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }

    /// The bits of a float's significand, with the hidden one.
    pub(crate) fn digits(self) -> u32 {
        match self {
            Self::F16 => f16::MANTISSA_DIGITS,
            Self::Bf16 => bf16::MANTISSA_DIGITS,
            Self::F32 => f32::MANTISSA_DIGITS,
            _ => f64::MANTISSA_DIGITS,
        }
    }

    pub(crate) fn sign_bit(self) -> u64 {
        1 << (8 * self.bytes() - 1)
    }

    /// The bits of the nearest float.
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Self::F16 => f16::from_f32(value as f32).to_bits().into(),
            Self::Bf16 => bf16::from_f32(value as f32).to_bits().into(),
            Self::F32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    fn decode(self, bits: u64) -> f64 {
        match self {
            Self::F16 => f16::from_bits(bits as u16).to_f64(),
            Self::Bf16 => bf16::from_bits(bits as u16).to_f64(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }
}

/// What one word of a result must be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expect {
    /// These bits.
    Exactly(u64),
    /// Any NaN.
    Nan(Number),
    /// A sum whose rounding depends on the order of its terms.
    Near {
        /// Its type.
        number: Number,
        /// The serial sum.
        sum: f64,
        /// The most that any order can be off by.
        slack: f64,
        /// A number that all threads have in common that must get the same bits.
        shared: Option<usize>,
    },
    /// The library promises nothing.
    Anything,
}

impl Expect {
    /// Whether `bits` is a right result.
    pub fn accepts(self, bits: u64) -> bool {
        match self {
            Self::Exactly(expected) => bits == expected,
            Self::Nan(number) => number.decode(bits).is_nan(),
            Self::Near {
                number, sum, slack, ..
            } => (number.decode(bits) - sum).abs() <= slack,
            Self::Anything => true,
        }
    }
}

/// The result of the values so far.
pub(crate) struct Running {
    op: Op,
    number: Number,
    count: u32,
    integer: u64,
    float: f64,
    /// The sum of the floats' magnitudes.
    magnitude: f64,
    /// The greatest power of two of which every float is a multiple.
    quantum: f64,
}

impl Running {
    pub fn new(op: Op, number: Number) -> Self {
        let ones = low_bits(8 * number.bytes() as u32);
        Self {
            op,
            number,
            count: 0,
            integer: match op {
                Op::Sum | Op::Or | Op::Xor => 0,
                Op::And => ones,
                Op::Min => ones ^ bias(number),
                Op::Max => bias(number),
            },
            float: match op {
                Op::Min => f64::INFINITY,
                Op::Max => f64::NEG_INFINITY,
                _ => -0.0,
            },
            magnitude: 0.0,
            quantum: f64::INFINITY,
        }
    }

    pub fn push(&mut self, bits: u64) {
        if self.number.is_float() {
            self.push_float(self.number.decode(bits));
        } else {
            let (old, bias) = (self.integer, bias(self.number));
            self.integer = match self.op {
                Op::Sum => old.wrapping_add(bits) & low_bits(8 * self.number.bytes() as u32),
                Op::Min => (old ^ bias).min(bits ^ bias) ^ bias,
                Op::Max => (old ^ bias).max(bits ^ bias) ^ bias,
                Op::And => old & bits,
                Op::Or => old | bits,
                Op::Xor => old ^ bits,
            };
        }
        self.count += 1;
    }

    fn push_float(&mut self, value: f64) {
        if self.op == Op::Sum {
            self.float += value;
            self.magnitude += value.abs();
            if value != 0.0 && value.is_finite() {
                self.quantum = self.quantum.min(lowest_bit(value.abs()));
            }
            return;
        }
        let order = value.total_cmp(&self.float);
        let wins = order.is_lt() == (self.op == Op::Min);
        if self.count == 0 || self.float.is_nan() || wins && !value.is_nan() {
            self.float = value;
        }
    }

    /// The result. See [`Expect::Near`] for `shared`.
    pub fn result(&self, shared: Option<usize>) -> Expect {
        let (number, sum) = (self.number, self.float);
        if !number.is_float() {
            return Expect::Exactly(self.integer);
        }
        if sum.is_nan() {
            return Expect::Nan(number);
        }
        let unit = |digits: u32| 0.5_f64.powi(digits as i32);
        let adder = unit(number.digits().max(f32::MANTISSA_DIGITS));
        if sum.is_infinite() || self.magnitude * adder < self.quantum {
            return Expect::Exactly(number.encode(sum));
        }
        let additions = 2.0 * f64::from(self.count) * adder * self.magnitude;
        Expect::Near {
            number,
            sum,
            slack: additions + (sum.abs() + additions) * unit(number.digits()),
            shared,
        }
    }
}

/// What to xor an integer with, so that it orders as an unsigned one.
fn bias(number: Number) -> u64 {
    match number {
        Number::I32 | Number::I64 => number.sign_bit(),
        _ => 0,
    }
}

/// The value of the lowest set bit of a positive float.
fn lowest_bit(value: f64) -> f64 {
    let bits = value.to_bits();
    match bits & low_bits(52) {
        0 => value,
        _ => value - f64::from_bits(bits & (bits - 1)),
    }
}
