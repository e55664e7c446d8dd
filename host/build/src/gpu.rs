//! The GPUs that kernels can be built for.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, ErrorKind, Result};

/// Chips that are alike, as far as building for them goes.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Family {
    chips: &'static str,
    /// The default comes first.
    wave_sizes: &'static [u32],
    lds_kib: u32,
}

const FAMILIES: [Family; 5] = [
    Family {
        chips: "gfx801 gfx802 gfx803 gfx805 gfx810 gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 \
                gfx90a gfx90c gfx942 gfx9-generic gfx9-4-generic",
        wave_sizes: &[64],
        lds_kib: 64,
    },
    Family {
        chips: "gfx950",
        wave_sizes: &[64],
        lds_kib: 160,
    },
    Family {
        chips: "gfx1010 gfx1011 gfx1012 gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 \
                gfx1036 gfx10-1-generic gfx10-3-generic",
        wave_sizes: &[32],
        lds_kib: 64,
    },
    Family {
        chips: "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx11-generic \
                gfx1200 gfx1201 gfx12-generic",
        wave_sizes: &[32, 64],
        lds_kib: 64,
    },
    Family {
        chips: "gfx1250 gfx1251",
        wave_sizes: &[32],
        lds_kib: 320,
    },
];

/// A chip and a wave size: `gfx942`, `gfx1100`, or `gfx1100-w64` for RDNA in wave64.
///
/// ```
/// let gpu: wavekit_build::Gpu = "gfx1100-w64".parse()?;
/// assert_eq!((gpu.chip(), gpu.wave_size()), ("gfx1100", 64));
/// # Ok::<(), wavekit_build::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Gpu {
    chip: &'static str,
    wave_size: u32,
    family: &'static Family,
}

impl Gpu {
    /// Every supported chip, at each of its wave sizes.
    pub fn all() -> impl Iterator<Item = Self> {
        FAMILIES.iter().flat_map(|family| {
            family.chips.split(' ').flat_map(move |chip| {
                family.wave_sizes.iter().map(move |&wave_size| Self {
                    chip,
                    wave_size,
                    family,
                })
            })
        })
    }

    /// LLVM's name for the chip, without the wave size.
    pub fn chip(self) -> &'static str {
        self.chip
    }

    /// The number of lanes in a wave: 32 or 64.
    pub fn wave_size(self) -> u32 {
        self.wave_size
    }

    /// The most LDS that one workgroup can have, in bytes.
    pub fn lds_bytes(self) -> u32 {
        self.family.lds_kib * 1024
    }

    /// The LLVM feature that selects the wave size, unless that is the chip's default.
    pub(crate) fn feature(self) -> Option<&'static str> {
        (self.wave_size != self.family.wave_sizes[0]).then_some("+wavefrontsize64")
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = self.feature().map_or("", |_| "-w64");
        f.pad(&format!("{}{suffix}", self.chip))
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Gpu {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        named(name).ok_or_else(|| Error::new(ErrorKind::Gpu, refusal(name)))
    }
}

fn named(name: &str) -> Option<Gpu> {
    Gpu::all().find(|gpu| gpu.to_string() == name)
}

/// Says why `name` is no GPU, and what to write.
fn refusal(name: &str) -> String {
    if name.is_empty() {
        return "no GPU given: name one, such as gfx942 or gfx1100 (`rocminfo` prints yours)"
            .into();
    }
    if let Some((chip, _)) = name.split_once(':')
        && named(chip).is_some()
    {
        return format!("`{name}`: write `{chip}`, whose code runs with any xnack and sramecc");
    }
    if let Some(gpu) = name.strip_suffix("-w64").and_then(named) {
        return match gpu.wave_size {
            64 => format!("{gpu} is always wave64: write `{gpu}`"),
            _ if gpu.chip.starts_with("gfx10") => format!(
                "wave64 is not supported on {gpu}, since gfx10 has no shuffle across the halves \
                 of a wave: write `{gpu}` for wave32"
            ),
            _ => format!("{gpu} has no wave64: write `{gpu}`"),
        };
    }
    if ["gfx940", "gfx941"].contains(&name) {
        return format!("LLVM no longer has {name}, an early MI300: write `gfx942`");
    }
    if name.len() == 6 && (name.starts_with("gfx6") || name.starts_with("gfx7")) {
        return format!("{name} has no DPP instructions: wavekit needs gfx801 or later");
    }
    if ["gfx926", "gfx928", "gfx936", "gfx938"].contains(&name) {
        return format!(
            "{name} is a Hygon DCU, for which Rust's LLVM has no target. The nearest is gfx906, \
             but its code is not known to run there"
        );
    }
    // Ties go to the same characters in another order, and then to the same generation.
    let lower = name.to_lowercase();
    let distance = |gpu: &Gpu| {
        let known = gpu.to_string();
        let common = known.bytes().zip(lower.bytes()).take_while(|(a, b)| a == b);
        let edits = strsim::damerau_levenshtein(&known, &lower);
        let foreign = known.chars().filter(|&c| !lower.contains(c)).count();
        (edits, foreign, std::cmp::Reverse(common.count()))
    };
    let nearest = Gpu::all().min_by_key(distance).expect("there are chips");
    format!("unknown GPU `{name}`: the nearest supported name is `{nearest}`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_parses_to_itself() {
        for gpu in Gpu::all() {
            assert_eq!(gpu.to_string().parse::<Gpu>().unwrap(), gpu);
        }
    }

    #[test]
    fn a_refusal_names_the_fix() {
        for (name, fix) in [
            ("", "no GPU given"),
            ("gfx924", "`gfx942`"),
            ("gfx941", "`gfx942`"),
            ("gfx701", "gfx801 or later"),
            ("GFX90A", "`gfx90a`"),
            ("1201", "`gfx1201`"),
            ("gfx1100w64", "`gfx1100-w64`"),
            ("gfx1100-w32", "`gfx1100"),
            ("gfx90a:xnack-", "write `gfx90a`"),
            ("gfx942-w64", "always wave64"),
            ("gfx1030-w64", "write `gfx1030` for wave32"),
            ("gfx1250-w64", "no wave64"),
            ("gfx928", "Hygon"),
            ("gfx936", "Hygon"),
        ] {
            let error = name.parse::<Gpu>().unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Gpu);
            assert!(error.to_string().contains(fix), "{name}: {error}");
        }
    }
}
