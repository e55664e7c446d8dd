//! The shape of an arithmetic operation, apart from its operands.

use crate::ops::number::Ty;

/// One value for each lane: an `i64`, or the bits of an `f64`.
pub(super) type Values = [u64; 64];

/// An operation's inputs and outputs.
pub(crate) struct Lanes {
    pub(super) count: usize,
    pub(super) args: [Values; 4],
    pub(super) out: Values,
    /// The carry of each lane.
    pub(super) carries: u64,
    /// The lanes whose results are written.
    pub(super) enabled: u64,
}

impl Default for Lanes {
    fn default() -> Self {
        Self {
            count: 0,
            args: [[0; 64]; 4],
            out: [0; 64],
            carries: 0,
            enabled: 0,
        }
    }
}

pub(super) type Compute = Box<dyn Fn(&mut Lanes) + Send + Sync>;

/// What sets an operation apart from a plain function of its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quirk {
    None,
    /// A second destination takes the carries.
    Carries,
    /// The last argument is the destination.
    Accumulates,
    /// An integer result always saturates.
    Saturates,
    /// It runs on the transcendental unit, which has no f32 denormals.
    Transcendental,
}

pub(super) struct Semantics {
    pub result: Ty,
    pub args: Vec<Ty>,
    pub compute: Compute,
    pub quirk: Quirk,
}

impl Semantics {
    pub fn new(result: Ty, args: &[Ty], compute: Compute) -> Self {
        Self {
            result,
            args: args.to_vec(),
            compute,
            quirk: Quirk::None,
        }
    }

    pub fn with(self, quirk: Quirk) -> Self {
        Self { quirk, ..self }
    }
}

/// Applies `f` to each lane's raw values.
pub(super) fn raw(f: impl Fn(u64, u64, u64) -> u64 + Send + Sync + 'static) -> Compute {
    Box::new(move |lanes| {
        let [a, b, c, _] = &lanes.args;
        for lane in 0..lanes.count.min(64) {
            lanes.out[lane] = f(a[lane], b[lane], c[lane]);
        }
    })
}

/// Applies `f` to each lane's integers.
pub(super) fn ints(f: impl Fn(i64, i64, i64) -> i64 + Send + Sync + 'static) -> Compute {
    raw(move |a, b, c| f(a as i64, b as i64, c as i64) as u64)
}

/// Applies `f` to each lane's floats.
pub(super) fn floats(f: impl Fn(f64, f64, f64) -> f64 + Send + Sync + 'static) -> Compute {
    raw(move |a, b, c| f(f64::from_bits(a), f64::from_bits(b), f64::from_bits(c)).to_bits())
}

/// Applies `f` to all four raw values of each lane, for a result and a carry.
pub(super) fn carrying(f: impl Fn([u64; 4]) -> (u64, bool) + Send + Sync + 'static) -> Compute {
    Box::new(move |lanes| {
        let [a, b, c, d] = &lanes.args;
        lanes.carries = 0;
        for lane in 0..lanes.count.min(64) {
            let (value, carry) = f([a[lane], b[lane], c[lane], d[lane]]);
            lanes.out[lane] = value;
            lanes.carries |= u64::from(carry) << lane;
        }
    })
}
