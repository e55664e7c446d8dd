//! The chip that the crate is built for, and the table of all chips.
//!
//! On the host, where the crate only type-checks, the constants are those of gfx942.

mod chips;

pub use chips::{CHIPS, Chip};
pub(crate) use chips::{Copies, Generation, MatrixUnit};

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

    #[test]
    fn every_row_is_found_by_its_own_name() {
        for (index, chip) in CHIPS.iter().enumerate() {
            assert_eq!(Chip::find(chip.name).unwrap().name, chip.name);
            assert!(CHIPS[..index].iter().all(|other| other.name != chip.name));
        }
        assert!(Chip::find("gfx94").is_none());
    }
}
