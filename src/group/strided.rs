//! Loads and stores of items that lie a fixed distance apart.

use super::{Group, each};
use crate::memory::{AnySpace, Slice, Space};
use crate::words;
use bytemuck::Pod;

/// The places `first`, `first + stride` and so on, all below `chunk`.
#[derive(Clone, Copy)]
pub(crate) struct Strided<const N: usize> {
    first: u32,
    stride: u32,
    chunk: u32,
}

impl<const N: usize> Strided<N> {
    /// Item `i` of member `m` is at `i * members + m`.
    #[inline(always)]
    pub fn striped(group: impl Group) -> Self {
        Self {
            first: group.member(),
            stride: group.members(),
            chunk: group.members() * N as u32,
        }
    }

    /// Each `width` neighbouring members have a piece of the chunk, which is striped among them.
    ///
    /// # Safety
    /// `width` is a power of two that divides the number of members.
    #[inline(always)]
    pub unsafe fn in_pieces(group: impl Group, width: u32) -> Self {
        let place: u32 = group.member() & (width - 1);
        Self {
            first: (group.member() - place) * N as u32 + place,
            stride: width,
            chunk: group.members() * N as u32,
        }
    }

    #[inline(always)]
    pub fn place(self, item: usize) -> u32 {
        self.first + item as u32 * self.stride
    }

    /// The items. One past the end of `slice` is `fill`, or without that the slice's last.
    #[inline(always)]
    pub fn load<T: Pod>(self, slice: Slice<T, impl AnySpace>, fill: Option<T>) -> [T; N] {
        const { check_size::<T>(N) };
        if slice.len() >= self.chunk as usize {
            // SAFETY: every place is inside the slice.
            return each(inlined!(|item: usize| unsafe {
                let own = slice.near(self.first);
                own.load_items_unchecked::<1>(item * self.stride as usize)[0]
            }));
        }
        let len: u32 = slice.len() as u32;
        // With a fill it reads no other member's item, which that one may be storing.
        let spare: u32 = fill.map_or(len.wrapping_sub(1), |_| self.first);
        if spare >= len {
            return [fill.unwrap_or(T::zeroed()); N];
        }
        // Every item loads, so that all are in flight together.
        each(inlined!(|item: usize| {
            let exists: bool = self.place(item) < len;
            let place: u32 = if exists { self.place(item) } else { spare };
            // SAFETY: both places are inside the slice.
            let [loaded] = unsafe { slice.near(place).load_items_unchecked(0) };
            fill.map_or(loaded, |fill| words::select(exists, loaded, fill))
        }))
    }

    /// Stores those of `items` that fall inside `slice`.
    #[inline(always)]
    pub fn store<T: Pod>(self, slice: Slice<T, impl Space>, items: [T; N]) {
        const { check_size::<T>(N) };
        // SAFETY: it is called only for an item inside the slice.
        let store = inlined!(|item: usize| unsafe {
            let own = slice.near(self.first);
            own.store_items_unchecked(item * self.stride as usize, [items[item]]);
        });
        if slice.len() >= self.chunk as usize {
            for item in 0..N {
                store(item);
            }
            return;
        }
        for item in 0..N {
            if self.place(item) < slice.len() as u32 {
                store(item);
            }
        }
    }
}

/// Keeps a chunk far below 4 GiB.
const fn check_size<T>(count: usize) {
    assert!(
        count <= 1 << 20 && count * size_of::<T>() <= 1 << 20,
        "too many items for a thread's registers"
    );
}
