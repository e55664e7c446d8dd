//! Scans with a built-in operator.

use super::segment::Segment;
use super::tree::Tree;
use crate::arch::lanes;
use crate::number::Accumulator;
use crate::op::{Op, Scan};
use crate::pattern::{Dpp, ROW};
use crate::route::Shuffle;
use crate::target::CHIP;

/// `v_permlanex16`'s selectors for the last lane of the other row.
const LAST_OF_ROW: u64 = u64::MAX;

impl Segment {
    /// Scans the segment's active lanes. The first of them gets the identity as `exclusive`.
    #[inline(always)]
    pub fn scan<O: Op, A: Accumulator>(self, value: A) -> Scan<A> {
        let identity: A = A::identity::<O>();
        if self.width == 1 {
            return Scan {
                inclusive: value,
                exclusive: identity,
                total: value,
            };
        }
        let assembly: bool = self.width >= ROW && Tree::<O, A>::scans_in_assembly();
        let tree: Tree<O, A> = Tree::new(self, assembly);
        let running: A = tree.settle(tree.running(tree.enter(value)));
        let inclusive: A = tree.leave(running);
        let exclusive: A = match inclusive.remove::<O>(value) {
            Some(exclusive) => exclusive,
            None => {
                let previous: A = tree.leave(running.map(
                    #[inline(always)]
                    |word| self.previous(word),
                ));
                if self.is_among(0, 1) {
                    identity
                } else {
                    previous
                }
            }
        };
        let total: A =
            tree.leave(tree.shuffle(Shuffle::Index, running, self.width - 1, self.width));
        Scan {
            inclusive,
            exclusive,
            total,
        }
    }

    /// The word of the lane before. It is meaningless in the first lane of a segment.
    #[inline(always)]
    fn previous(self, word: u32) -> u32 {
        if self.width <= ROW {
            lanes::dpp_move(Dpp::row_up(1), word)
        } else if const { CHIP.dpp_across_rows } {
            lanes::dpp_move(Dpp::WAVE_UP, word)
        } else {
            let mut row_starts: u32 = lanes::other_row(word, LAST_OF_ROW);
            if self.width == 64 {
                row_starts = lanes::write_lane(row_starts, 32, lanes::read_lane(word, 31));
            }
            lanes::dpp_update(Dpp::row_up(1), row_starts, word)
        }
    }
}

impl<O: Op, A: Accumulator> Tree<O, A> {
    /// The inclusive scan.
    #[inline(always)]
    fn running(self, mut value: A) -> A {
        value = self.reach_back(value, 1);
        value = self.reach_back(value, 2);
        value = self.reach_back(value, 4);
        value = self.reach_back(value, 8);
        if self.segment.width >= 32 {
            value = if const { CHIP.dpp_across_rows } {
                self.extend(value, Dpp::PREVIOUS_ROW.odd_rows())
            } else {
                let row: A = value.map(|word| lanes::other_row(word, LAST_OF_ROW));
                self.absorb(value, row, Dpp::OWN.odd_rows())
            };
        }
        if self.segment.width == 64 {
            value = if const { CHIP.dpp_across_rows } {
                self.extend(value, Dpp::PREVIOUS_HALF.upper_rows())
            } else {
                let half: A = value.map(|word| lanes::read_lane(word, 31));
                self.absorb(value, half, Dpp::OWN.upper_rows())
            };
        }
        value
    }

    /// Combines each lane with the one `distance` before it, if its row and segment have one.
    #[inline(always)]
    fn reach_back(self, value: A, distance: u32) -> A {
        let width: u32 = self.segment.width;
        if width >= ROW {
            self.extend(value, Dpp::row_up(distance))
        } else if distance < width {
            let extended: A = self.exchange(value, Dpp::row_up(distance));
            if self.segment.is_among(distance, width) {
                extended
            } else {
                value
            }
        } else {
            value
        }
    }
}
