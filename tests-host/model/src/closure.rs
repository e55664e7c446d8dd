//! Users' own operators. All are associative, and none is commutative.

/// An operator of the [prelude](crate::PRELUDE).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Closure {
    /// Composes this many maps `x -> a * x + b`, of a word each.
    Affine(usize),
    /// The first pair with the greatest key.
    Argmax,
    /// Three bytes: the first value's first, the sum of the middle ones, and the last value's last.
    Ends,
    /// Joins two ranges, and traps unless the second starts where the first ends.
    Runs,
}

impl Closure {
    /// The operators whose values fit a word.
    pub const SMALL: [Self; 4] = [Self::Affine(1), Self::Argmax, Self::Ends, Self::Runs];

    /// Each word of the `empty` value that scans are given.
    pub(crate) const EMPTY: u64 = 0x0E0E_0E0E_0E0E_0E0E;

    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::Affine(words) => 8 * words,
            Self::Argmax => 8,
            Self::Ends => 3,
            Self::Runs => 4,
        }
    }

    /// The names of the type and of the function on the device.
    pub(crate) fn names(self) -> (String, &'static str) {
        match self {
            Self::Affine(1) => ("[u32; 2]".into(), "compose"),
            Self::Affine(words) => (format!("[[u32; 2]; {words}]"), "compose_each"),
            Self::Argmax => ("[u32; 2]".into(), "argmax"),
            Self::Ends => ("[u8; 3]".into(), "ends_and_sum"),
            Self::Runs => ("[u16; 2]".into(), "join_runs"),
        }
    }

    /// Combines one word of two values.
    pub(crate) fn combine(self, a: u64, b: u64) -> u64 {
        match self {
            Self::Affine(_) => {
                let scaled = |half: u64| (half as u32).wrapping_mul(b as u32);
                let offset = scaled(a >> 32).wrapping_add((b >> 32) as u32);
                u64::from(offset) << 32 | u64::from(scaled(a))
            }
            Self::Argmax if b as u32 > a as u32 => b,
            Self::Argmax => a,
            Self::Ends => a & 0xFF | ((a & 0xFF00) + (b & 0xFF00)) & 0xFF00 | b & 0xFF_0000,
            Self::Runs => a & 0xFFFF | b & 0xFFFF_0000,
        }
    }
}
