//! What lanes and workgroups do alike with several items in each member, and the lanes' own verbs.

pub(crate) mod extremes;
pub(crate) mod histogram;
mod lanes;
pub(crate) mod network;
pub(crate) mod runs;
pub(crate) mod segments;
pub(crate) mod sort;
pub(crate) mod staging;
pub(crate) mod strided;

use crate::number::Number;
use crate::op::Operator;
use crate::wave::Segment;
use bytemuck::{Pod, Zeroable};

/// Threads that work together. The methods on waves have defaults for a group within one.
pub(crate) trait Group: Copy {
    /// The members in the caller's wave.
    const LANES: Segment;
    /// The most members that it can have.
    const MOST: u32;
    const IS_ONE_WAVE: bool = Self::MOST <= Self::LANES.width;

    /// The caller's number, below [`Self::members`].
    fn member(self) -> u32;
    fn members(self) -> u32;
    /// Orders the members' accesses to LDS.
    fn meet(self);
    fn combine<T: Number, O: Operator<T>, const N: usize>(self, items: [T; N], op: O) -> T;

    /// The `value` of the member before the caller. The first gets `first`, or without that any.
    #[inline(always)]
    fn previous<T: Pod>(self, value: T, first: Option<T>) -> T {
        runs::previous(Self::LANES, value, first.unwrap_or(value))
    }

    /// A segmented scan of the waves' `total`s: the result before the caller's wave, and the last.
    #[inline(always)]
    fn across_waves<T: Pod>(
        self,
        total: T,
        _has_head: bool,
        identity: T,
        _op: &impl Fn(T, T) -> T,
    ) -> (T, T) {
        (identity, total)
    }

    /// The `value` of the next member in a later wave that has a `head`, or else `last`.
    #[inline(always)]
    fn in_waves_after<T: Pod>(self, _value: T, _head: bool, last: T) -> T {
        last
    }

    /// Which of the caller's items are among the first `len` of the chunk.
    #[inline(always)]
    fn exists<const N: usize>(self, len: usize) -> [bool; N] {
        let (whole, first): (bool, u32) =
            (len >= Self::MOST as usize * N, self.member() * N as u32);
        let end: u32 = if whole { u32::MAX } else { len as u32 };
        each(inlined!(|item: usize| first + (item as u32) < end))
    }
}

/// `core::array::from_fn`, in a fraction of the code before it is optimised.
#[inline(always)]
pub(crate) fn each<T: Zeroable + Copy, const N: usize>(mut item: impl FnMut(usize) -> T) -> [T; N] {
    let (mut items, mut index): ([T; N], usize) = ([T::zeroed(); N], 0);
    while index < N {
        items[index] = item(index);
        index += 1;
    }
    items
}

/// Refuses a number of items that the sorts cannot take.
pub(crate) const fn check_sorted_items(count: usize) {
    assert!(
        matches!(count, 1..=32),
        "a sort or a top-k takes 1 to 32 items in each thread"
    );
}
