//! The chip that the crate is built for, and the table of all chips.
//!
//! On the host, where the crate only type-checks, the constants are those of gfx942.

mod chips;
mod select;

pub use chips::{CHIPS, Chip};
pub(crate) use chips::{Copies, Generation, MatrixUnit};
pub use select::Unsupported;

/// The chip that this build is for.
pub const CHIP: &Chip = Chip::find(env!("WAVEKIT_CHIP")).expect("the build script checked it");

/// The number of lanes in a wave: 32 or 64.
#[doc(alias = "warpSize")]
pub const WAVE_SIZE: u32 = match u32::from_str_radix(env!("WAVEKIT_WAVE_SIZE"), 10) {
    Ok(size) => size,
    Err(_) => panic!("the build script wrote a number"),
};

#[cfg(test)]
mod tests {
    use super::*;
    use std::string::ToString;

    fn refusal(name: &str, wave_size: Option<u32>) -> std::string::String {
        Chip::select(name, wave_size).unwrap_err().to_string()
    }

    #[test]
    fn every_row_is_found_by_its_own_name() {
        for (index, chip) in CHIPS.iter().enumerate() {
            assert_eq!(Chip::find(chip.name).unwrap().name, chip.name);
            assert!(CHIPS[..index].iter().all(|other| other.name != chip.name));
        }
        assert!(Chip::find("gfx94").is_none());
    }

    #[test]
    fn wave_sizes_default_by_generation() {
        assert_eq!(Chip::select("gfx942", None).unwrap().1, 64);
        assert_eq!(Chip::select("gfx1201", None).unwrap().1, 32);
        assert_eq!(Chip::select("gfx1201", Some(64)).unwrap().1, 64);
    }

    #[test]
    fn refusals_name_the_fix() {
        assert!(refusal("gfx1030", Some(64)).contains("plain gfx1030, which is wave32"));
        assert!(refusal("gfx942", Some(32)).contains("wave64"));
        assert!(refusal("gfx928", None).contains("Hygon"));
        assert!(refusal("gfx701", None).contains("gfx801 or later"));
        for (typed, meant) in [
            ("gfx924", "gfx942"),
            ("GFX90A", "gfx90a"),
            ("1201", "gfx1201"),
        ] {
            assert!(refusal(typed, None).ends_with(&std::format!("did you mean {meant}?")));
        }
        assert!(refusal(&"é".repeat(99), None).contains("unknown GPU"));
    }
}
