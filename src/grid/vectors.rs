//! The items of one wave, in an order that suits both memory and scans.

use crate::arch::lanes;
use crate::group::each;
use crate::memory::{AnySpace, Slice, Space};
use crate::target::WAVE_SIZE;
use bytemuck::Pod;

/// A piece of `WAVE_SIZE * N` items is `N / V` rows, and in each a lane has `V` consecutive items.
pub(super) struct Vectors<const N: usize, const V: usize>;

impl<const N: usize, const V: usize> Vectors<N, V> {
    pub const PIECE: usize = WAVE_SIZE as usize * N;
    pub const ROWS: usize = N / V;

    /// The place in the piece of one of the caller's items.
    #[inline(always)]
    pub fn place(item: usize) -> u32 {
        (lanes::lane() + (item / V) as u32 * WAVE_SIZE) * V as u32 + (item % V) as u32
    }

    /// The caller's items. One past the end of `piece` is its last, or zeros if it has none.
    #[inline(always)]
    pub fn load<T: Pod>(piece: Slice<T, impl AnySpace>) -> [T; N] {
        let mut items: [T; N] = [T::zeroed(); N];
        if piece.len() >= Self::PIECE {
            for row in 0..Self::ROWS {
                // SAFETY: every place is inside the piece.
                let vector: [T; V] = unsafe {
                    let own = piece.near(Self::place(0));
                    own.load_items_unchecked(row * V * WAVE_SIZE as usize)
                };
                for item in 0..V {
                    items[row * V + item] = vector[item];
                }
            }
        } else if let Some(last) = (piece.len() as u32).checked_sub(1) {
            // SAFETY: the place is clamped to the piece.
            items = each(inlined!(|item: usize| unsafe {
                let own = piece.near(Self::place(item).min(last));
                own.load_items_unchecked::<1>(0)[0]
            }));
        }
        items
    }

    /// Stores those of the caller's items that fall inside `piece`.
    #[inline(always)]
    pub fn store<T: Pod>(piece: Slice<T, impl Space>, items: [T; N]) {
        for row in 0..Self::ROWS {
            let vector: [T; V] = each(inlined!(|item: usize| items[row * V + item]));
            piece.store_items_within(Self::place(row * V) as usize, vector);
        }
    }
}
