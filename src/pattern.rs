//! The fixed lane patterns of DPP, and the instructions that wavekit fuses with them.
//!
//! The build script reads this file too, and writes one case of IR for each key.

/// The lanes in a DPP row.
pub const ROW: u32 = 16;

/// Where each lane reads from, and which rows and banks (quads) of lanes are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dpp {
    pub control: u32,
    pub rows: u32,
    pub banks: u32,
}

impl Dpp {
    /// Each lane reads itself.
    pub const OWN: Self = Self::quad([0, 1, 2, 3]);
    pub const XOR_1: Self = Self::quad([1, 0, 3, 2]);
    pub const XOR_2: Self = Self::quad([2, 3, 0, 1]);
    /// `row_half_mirror`.
    pub const XOR_7: Self = Self::new(0x141);
    /// `row_ror:8`.
    pub const XOR_8: Self = Self::new(0x128);
    /// `row_mirror`.
    pub const XOR_15: Self = Self::new(0x140);
    /// `wave_shl:1`: lane `l` reads lane `l + 1`.
    pub const WAVE_DOWN: Self = Self::new(0x130);
    /// `wave_shr:1`: lane `l` reads lane `l - 1`.
    pub const WAVE_UP: Self = Self::new(0x138);
    /// `row_bcast:15`: a row reads the last lane of the row before it.
    pub const PREVIOUS_ROW: Self = Self::new(0x142);
    /// `row_bcast:31`: the upper half of the wave reads lane 31.
    pub const PREVIOUS_HALF: Self = Self::new(0x143);

    const fn new(control: u32) -> Self {
        Self {
            control,
            rows: 0xF,
            banks: 0xF,
        }
    }

    /// Lane `i` of each quad reads lane `from[i]` of it.
    #[inline(always)]
    pub const fn quad(from: [u32; 4]) -> Self {
        Self::new(from[0] | from[1] << 2 | from[2] << 4 | from[3] << 6)
    }

    /// `row_shl`: lane `l` reads lane `l + distance` of its row.
    #[inline(always)]
    pub const fn row_down(distance: u32) -> Self {
        Self::new(0x100 + distance)
    }

    /// `row_shr`: lane `l` reads lane `l - distance` of its row.
    #[inline(always)]
    pub const fn row_up(distance: u32) -> Self {
        Self::new(0x110 + distance)
    }

    /// Every lane reads lane `lane` of its row.
    #[inline(always)]
    pub const fn row_share(lane: u32) -> Self {
        Self::new(0x150 + lane)
    }

    /// Lane `l` reads lane `l ^ mask` of its row.
    #[inline(always)]
    pub const fn row_xor(mask: u32) -> Self {
        Self::new(0x160 + mask)
    }

    /// Writes only the second row of each 32 lanes.
    pub const fn odd_rows(self) -> Self {
        Self {
            rows: 0b1010,
            ..self
        }
    }

    /// Writes only lanes 32 to 63.
    pub const fn upper_rows(self) -> Self {
        Self {
            rows: 0b1100,
            ..self
        }
    }

    /// Writes only the second quad of each 8 lanes.
    pub const fn odd_banks(self) -> Self {
        Self {
            banks: 0b1010,
            ..self
        }
    }

    /// Writes only the upper 8 lanes of each row.
    pub const fn upper_banks(self) -> Self {
        Self {
            banks: 0b1100,
            ..self
        }
    }

    /// The number of this pattern's case in the IR.
    #[inline(always)]
    pub const fn key(self) -> u32 {
        self.control | self.rows << 12 | self.banks << 16
    }
}

/// A 32-bit instruction that takes a DPP operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opcode {
    AddF32,
    MinF32,
    MaxF32,
    AddU32,
    MinU32,
    MaxU32,
    MinI32,
    MaxI32,
    And,
    Or,
    Xor,
}

/// The steps of a reduction. After the first four, every lane has the result of its row; after all
/// six, the last lane has that of the wave.
pub const REDUCE: [Dpp; 6] = [
    Dpp::XOR_1,
    Dpp::XOR_2,
    Dpp::XOR_7,
    Dpp::XOR_15,
    Dpp::PREVIOUS_ROW,
    Dpp::PREVIOUS_HALF,
];

/// The steps of an inclusive scan. The first four scan each row.
pub const SCAN: [Dpp; 6] = [
    Dpp::row_up(1),
    Dpp::row_up(2),
    Dpp::row_up(4),
    Dpp::row_up(8),
    Dpp::PREVIOUS_ROW.odd_rows(),
    Dpp::PREVIOUS_HALF.upper_rows(),
];

/// One statement of fused instructions. A lane that is not written, or has no source, keeps `a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fused {
    /// `a = dpp(a) ∘ a` for this many of [`REDUCE`].
    Reduce(u32),
    /// `a = dpp(a) ∘ a` for this many of [`SCAN`].
    Scan(u32),
    /// `a = dpp(a) ∘ a`
    InPlace(Dpp),
    /// `a = dpp(b) ∘ a`
    Absorb(Dpp),
    /// `a = dpp(b) ∘ b`
    Replace(Dpp),
}

impl Fused {
    /// The number of this statement's case in the IR.
    #[inline(always)]
    pub const fn key(self, opcode: Opcode) -> u32 {
        let (form, detail): (u32, u32) = match self {
            Self::Reduce(steps) => (0, steps),
            Self::Scan(steps) => (1, steps),
            Self::InPlace(pattern) => (2, pattern.key()),
            Self::Absorb(pattern) => (3, pattern.key()),
            Self::Replace(pattern) => (4, pattern.key()),
        };
        (opcode as u32) << 24 | form << 20 | detail
    }
}
