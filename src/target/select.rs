//! Turns a chip's name and a wave size into a row of the table, or says what is wrong.
//!
//! The build script reads this file too.

use super::chips::{CHIPS, Chip};
use core::fmt;

/// Why wavekit cannot build for a target. Its `Display` names the cause and the fix.
#[derive(Clone, Copy, Debug)]
pub struct Unsupported<'a> {
    name: &'a str,
    wave_size: Option<u32>,
}

impl Chip {
    /// The chip called `name` with the wave size asked for, or with its default one.
    ///
    /// ```
    /// use wavekit::target::Chip;
    ///
    /// assert_eq!(Chip::select("gfx1100", None).unwrap().1, 32);
    /// let error = Chip::select("gfx924", None).unwrap_err();
    /// assert!(error.to_string().contains("gfx942"));
    /// ```
    pub fn select(
        name: &str,
        wave_size: Option<u32>,
    ) -> Result<(&'static Chip, u32), Unsupported<'_>> {
        let refusal: Unsupported = Unsupported { name, wave_size };
        let chip: &Chip = Chip::find(name).ok_or(refusal)?;
        let size: u32 = wave_size.unwrap_or(chip.wave_sizes[0]);
        if chip.wave_sizes.contains(&size) {
            Ok((chip, size))
        } else {
            Err(refusal)
        }
    }
}

impl fmt::Display for Unsupported<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name: &str = self.name;
        if let (Some(chip), Some(size)) = (Chip::find(name), self.wave_size) {
            let default: u32 = chip.wave_sizes[0];
            return write!(
                f,
                "wavekit does not support {name} in wave{size}; build for plain {name}, which is wave{default}"
            );
        }
        if matches!(name, "gfx926" | "gfx928" | "gfx936") {
            return write!(
                f,
                "{name} is a Hygon chip and LLVM has no Hygon target; wavekit's Hygon-layout \
                 matrix reads run on AMD's wave64 targets, such as gfx906, gfx90a and gfx942"
            );
        }
        if name.len() == 6 && (name.starts_with("gfx6") || name.starts_with("gfx7")) {
            return write!(
                f,
                "{name} has no DPP instructions; wavekit needs gfx801 or later"
            );
        }
        write!(f, "unknown GPU `{name}`; did you mean {}?", nearest(name))
    }
}

impl core::error::Error for Unsupported<'_> {}

/// The name fewest edits away. Among equals, the same characters in another order win.
fn nearest(name: &str) -> &'static str {
    let name: &[u8] = &name.as_bytes()[..name.len().min(LONGEST)];
    let foreign = |known: &str| known.bytes().filter(|byte| !name.contains(byte)).count();
    CHIPS
        .iter()
        .map(Chip::name)
        .min_by_key(|known| (distance(name, known.as_bytes()), foreign(known)))
        .unwrap_or_default()
}

const LONGEST: usize = 24;

/// Edits from `a` to `b`, where swapping two neighbours is one edit and case is ignored.
fn distance(a: &[u8], b: &[u8]) -> usize {
    let same = |i: usize, j: usize| a[i - 1].eq_ignore_ascii_case(&b[j - 1]);
    let mut edits: [[usize; LONGEST + 1]; LONGEST + 1] = [[0; LONGEST + 1]; LONGEST + 1];
    for i in 0..=a.len() {
        for j in 0..=b.len() {
            let mut best: usize = i.max(j);
            if i > 0 && j > 0 {
                best = (edits[i - 1][j - 1] + usize::from(!same(i, j)))
                    .min(edits[i - 1][j] + 1)
                    .min(edits[i][j - 1] + 1);
            }
            if i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j) {
                best = best.min(edits[i - 2][j - 2] + 1);
            }
            edits[i][j] = best;
        }
    }
    edits[a.len()][b.len()]
}
