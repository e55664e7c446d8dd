//! Which lane a shuffle reads, and the cheapest instruction for a constant one.
//!
//! The build script reads this file too, and writes IR for every route that can come out of it.

use crate::pattern::{Dpp, ROW};
use crate::target::Chip;

/// How a shuffle's argument names the source lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shuffle {
    /// That lane of the segment.
    Index,
    /// That many lanes below the caller.
    Up,
    /// That many lanes above the caller.
    Down,
    /// The caller's lane with those bits flipped.
    Xor,
}

/// The instruction that moves a word for a constant shuffle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// Every lane keeps its value.
    Stay,
    /// A DPP move in which every lane has a source.
    Dpp(Dpp),
    /// A DPP move in which a lane without a source keeps its value.
    DppOrOwn(Dpp),
    /// A DPP8 read of this lane of each eight.
    Dpp8(u32),
    /// `ds_swizzle` with this offset.
    Swizzle(u32),
    /// `v_permlanex16`: lane `l` reads lane `l ^ 16 ^ mask`.
    OtherRow(u32),
    /// Lane `l` reads lane `l ^ 32`, by `v_permlane64` or `v_permlane32_swap`.
    OtherHalf,
    /// `v_readlane` of this lane.
    ReadLane(u32),
    /// `ds_bpermute`, as for a shuffle that is not constant.
    Permute,
}

impl Shuffle {
    /// The lane that `lane` reads in segments of `width` lanes, a power of two.
    #[inline(always)]
    pub const fn source(self, lane: u32, argument: u32, width: u32) -> u32 {
        let place: u32 = lane & (width - 1);
        match self {
            Self::Index => lane & !(width - 1) | argument & (width - 1),
            Self::Up if argument <= place => lane - argument,
            Self::Down if argument < width - place => lane + argument,
            Self::Xor if argument < width => lane ^ argument,
            _ => lane,
        }
    }

    /// The route on `chip`, and whether it carries values over the edge of a segment. If it does,
    /// the lanes at that edge must keep their own.
    #[inline(always)]
    pub const fn route(self, argument: u32, width: u32, chip: &Chip, wave: u32) -> (Route, bool) {
        let stays: bool = !matches!(self, Self::Index) && (argument == 0 || argument >= width);
        if width == 1 || stays {
            return (Route::Stay, false);
        }
        let argument: u32 = argument & (width - 1);
        if width <= 4 || matches!(self, Self::Xor) && argument < 4 {
            let from: [u32; 4] = [
                self.source(0, argument, width),
                self.source(1, argument, width),
                self.source(2, argument, width),
                self.source(3, argument, width),
            ];
            return (Route::Dpp(Dpp::quad(from)), false);
        }
        match self {
            Self::Index => (index_route(argument, width, chip, wave), false),
            Self::Xor => (xor_route(argument, chip), false),
            Self::Up => shift_route(true, argument, width, chip),
            Self::Down => shift_route(false, argument, width, chip),
        }
    }
}

/// `ds_swizzle`'s offset for reading lane `(l & and | or) ^ xor` of each 32.
#[inline(always)]
const fn swizzle(and: u32, or: u32, xor: u32) -> Route {
    Route::Swizzle(and | or << 5 | xor << 10)
}

#[inline(always)]
const fn index_route(lane: u32, width: u32, chip: &Chip, wave: u32) -> Route {
    match width {
        _ if width == wave => Route::ReadLane(lane),
        8 if chip.permlane16 => Route::Dpp8(lane),
        ROW if chip.dpp_row_share => Route::Dpp(Dpp::row_share(lane)),
        _ => swizzle(31 & !(width - 1), lane, 0),
    }
}

#[inline(always)]
const fn xor_route(mask: u32, chip: &Chip) -> Route {
    match mask {
        7 => Route::Dpp(Dpp::XOR_7),
        8 => Route::Dpp(Dpp::XOR_8),
        15 => Route::Dpp(Dpp::XOR_15),
        ..16 if chip.permlane16 => Route::Dpp(Dpp::row_xor(mask)),
        ..32 if chip.permlane16 => Route::OtherRow(mask - ROW),
        ..32 => swizzle(31, 0, mask),
        32 if chip.permlane64 || chip.permlane_swaps => Route::OtherHalf,
        _ => Route::Permute,
    }
}

#[inline(always)]
const fn shift_route(up: bool, distance: u32, width: u32, chip: &Chip) -> (Route, bool) {
    let (pattern, span): (Dpp, u32) = if width <= ROW {
        (
            if up {
                Dpp::row_up(distance)
            } else {
                Dpp::row_down(distance)
            },
            ROW,
        )
    } else if distance == 1 && chip.dpp_across_rows {
        (if up { Dpp::WAVE_UP } else { Dpp::WAVE_DOWN }, 64)
    } else if width == 32 && chip.swizzle_rotates {
        let rotation: u32 = if up { 32 - distance } else { distance };
        return (Route::Swizzle(0xC000 | rotation << 5), true);
    } else {
        return (Route::Permute, false);
    };
    if width == span {
        (Route::DppOrOwn(pattern), false)
    } else {
        (Route::Dpp(pattern), true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_reads_its_own_lane() {
        let kinds = [Shuffle::Index, Shuffle::Up, Shuffle::Down, Shuffle::Xor];
        assert_eq!(kinds.map(|kind| kind.source(10, 3, 32)), [3, 7, 13, 9]);
        assert_eq!(
            kinds.map(|kind| kind.source(42, u32::MAX, 8)),
            [47, 42, 42, 42]
        );
        assert_eq!(Shuffle::Up.source(16, 1, 16), 16);
        assert_eq!(Shuffle::Down.source(15, 1, 16), 15);
    }

    #[test]
    fn routes_use_what_the_chip_has() {
        let xor = |mask, name| {
            Shuffle::Xor
                .route(mask, 64, Chip::find(name).unwrap(), 64)
                .0
        };
        assert_eq!(xor(1, "gfx803"), Route::Dpp(Dpp::XOR_1));
        assert_eq!(xor(4, "gfx942"), Route::Swizzle(0x101F));
        assert_eq!(xor(4, "gfx1100"), Route::Dpp(Dpp::row_xor(4)));
        assert_eq!(xor(32, "gfx942"), Route::Permute);
        assert_eq!(xor(32, "gfx950"), Route::OtherHalf);
        assert_eq!(xor(64, "gfx950"), Route::Stay);
    }
}
