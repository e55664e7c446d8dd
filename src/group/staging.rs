//! Moves a group's items through LDS.
//!
//! Each move first waits for whoever used the LDS before, so any may follow any other.

use super::{Group, each};
use crate::arch::memory::{self, LDS};
use crate::arch::{self, check};
use crate::memory::Lds;
use bytemuck::Pod;

/// The widest access, in bytes.
const PIECE: usize = 16;

/// Room for `N` items of type `T` for each member of a group.
#[derive(Clone, Copy)]
pub(crate) struct Staging<G, T, const N: usize> {
    group: G,
    start: *mut T,
    /// Of `start`. It is a constant.
    align: usize,
}

impl<G: Group, T: Pod, const N: usize> Staging<G, T, N> {
    /// # Safety
    /// `start` is in LDS, at a multiple of `align`, and has that room.
    #[inline(always)]
    pub unsafe fn new(group: G, start: *mut u8, align: usize) -> Self {
        let start: *mut T = start.cast();
        Self {
            group,
            start,
            align,
        }
    }

    /// It traps unless `room` is enough for the most members.
    #[inline(always)]
    pub fn within(group: G, room: Lds<T>) -> Self {
        let needed: usize = G::MOST as usize * N;
        check::storage_is_too_short(room.len() >= needed, room.len(), needed);
        // SAFETY: just checked, and a slice is aligned for its elements.
        unsafe { Self::new(group, room.as_ptr().cast(), align_of::<T>()) }
    }

    /// The number of places.
    #[inline(always)]
    pub fn len(self) -> u32 {
        self.group.members() * N as u32
    }

    /// `place` if it exists, and otherwise some place that does.
    #[inline(always)]
    pub fn contain(self, place: u32) -> u32 {
        if arch::is_constant(self.len()) && self.len().is_power_of_two() {
            place & (self.len() - 1)
        } else {
            place.min(self.len() - 1)
        }
    }

    /// # Safety
    /// A `V` at byte `offset` is inside the room, and `offset` is a multiple of its size.
    #[inline(always)]
    unsafe fn read<V: Pod>(self, offset: u32) -> V {
        let align: usize = 1 << (size_of::<V>() | self.align).trailing_zeros();
        // SAFETY: the caller's.
        unsafe { memory::load(LDS, self.start.byte_add(offset as usize).cast(), align) }
    }

    /// # Safety
    /// As for reading.
    #[inline(always)]
    unsafe fn write<V: Pod>(self, offset: u32, value: V) {
        let align: usize = 1 << (size_of::<V>() | self.align).trailing_zeros();
        // SAFETY: the caller's, and no reference points into LDS.
        unsafe {
            memory::store(
                LDS,
                self.start.byte_add(offset as usize).cast(),
                align,
                value,
            )
        }
    }

    /// # Safety
    /// `place` is below [`Self::len`].
    #[inline(always)]
    pub unsafe fn get(self, place: u32) -> T {
        // SAFETY: the caller's.
        unsafe { self.read(place * size_of::<T>() as u32) }
    }

    /// # Safety
    /// `place` is below [`Self::len`].
    #[inline(always)]
    pub unsafe fn set(self, place: u32, item: T) {
        // SAFETY: the caller's.
        unsafe { self.write(place * size_of::<T>() as u32, item) }
    }

    /// Puts the items in their order, for all members to read.
    #[inline(always)]
    pub fn put_blocked(self, items: [T; N]) {
        self.group.meet();
        // SAFETY: each member has room for its items.
        unsafe { self.write(self.group.member() * size_of::<[T; N]>() as u32, items) };
        self.group.meet();
    }

    /// Puts each item at its place, for all members to read. The places should be a permutation.
    #[inline(always)]
    pub fn put_at(self, items: [T; N], places: [u32; N]) {
        self.group.meet();
        for item in 0..N {
            // SAFETY: the place is contained.
            unsafe { self.set(self.contain(places[item]), items[item]) };
        }
        self.group.meet();
    }

    #[inline(always)]
    pub fn blocked(self) -> [T; N] {
        // SAFETY: each member has room for its items.
        unsafe { self.read(self.group.member() * size_of::<[T; N]>() as u32) }
    }

    /// Moves each item to place `ranks[i]` if that is below `len`, and returns the caller's places.
    #[inline(always)]
    pub fn scatter(self, mut items: [T; N], ranks: [u32; N], len: usize, striped: bool) -> [T; N] {
        let (member, members): (u32, u32) = (self.group.member(), self.group.members());
        let end: u32 = len.min(self.len() as usize) as u32;
        self.group.meet();
        for item in 0..N {
            if ranks[item] < end {
                // SAFETY: just checked.
                unsafe { self.set(ranks[item], items[item]) };
            }
        }
        self.group.meet();
        let place = inlined!(|item: usize| match striped {
            true => item as u32 * members + member,
            false => member * N as u32 + item as u32,
        });
        if end == self.len() && !striped {
            items = self.blocked();
        } else if end == self.len() {
            // SAFETY: the caller's places exist.
            items = each(inlined!(|item: usize| unsafe { self.get(place(item)) }));
        } else if let Some(last) = end.checked_sub(1) {
            // SAFETY: as above. The clamp keeps it from reading what nobody wrote.
            items = each(inlined!(|item: usize| unsafe {
                self.get(place(item).min(last))
            }));
        }
        items
    }

    /// Whether a member's items are 2, 4 or 8 whole pieces. In their plain order, that many members
    /// would meet in each bank.
    const CAN_TWIST: bool = matches!(size_of::<[T; N]>(), 32 | 64 | 128) && size_of::<T>() <= PIECE;

    /// Where byte `offset` of the chunk lies in an exchange. In each 128 bytes the pieces of a member
    /// have another order. The pattern repeats within a stripe, so stripes stay equally far apart.
    #[inline(always)]
    fn twist(self, offset: u32) -> u32 {
        let (own, stripe) = (
            size_of::<[T; N]>(),
            self.len() as usize / N * size_of::<T>(),
        );
        if Self::CAN_TWIST && stripe.is_multiple_of(8 * own) {
            offset ^ (offset >> 3 & (own - PIECE) as u32)
        } else {
            offset
        }
    }

    /// The offsets of the caller's blocked items, and of its striped item `item`, in an exchange.
    #[inline(always)]
    fn twisted(self, item: usize) -> (u32, u32) {
        let (member, size): (u32, u32) = (self.group.member(), size_of::<T>() as u32);
        let stripe: u32 = item as u32 * self.group.members() * size;
        let blocked: u32 = self.twist(member * N as u32 * size);
        (blocked, self.twist(member * size) + stripe)
    }

    #[inline(always)]
    pub fn blocked_to_striped(self, items: [T; N]) -> [T; N] {
        let own: u32 = self.twisted(0).0;
        self.group.meet();
        // SAFETY: a twist moves a piece only among those of its member.
        unsafe {
            if const { Self::CAN_TWIST } {
                let pieces: &[[u8; PIECE]] = bytemuck::bytes_of(&items).as_chunks().0;
                for piece in 0..size_of::<[T; N]>() / PIECE {
                    self.write(own ^ (piece * PIECE) as u32, pieces[piece]);
                }
            } else {
                self.write(own, items);
            }
            self.group.meet();
            each(inlined!(|item: usize| self.read(self.twisted(item).1)))
        }
    }

    #[inline(always)]
    pub fn striped_to_blocked(self, mut items: [T; N]) -> [T; N] {
        let own: u32 = self.twisted(0).0;
        self.group.meet();
        // SAFETY: as for the other direction.
        unsafe {
            for item in 0..N {
                self.write(self.twisted(item).1, items[item]);
            }
            self.group.meet();
            if const { !Self::CAN_TWIST } {
                return self.read(own);
            }
            let pieces: &mut [[u8; PIECE]] = bytemuck::bytes_of_mut(&mut items).as_chunks_mut().0;
            for piece in 0..size_of::<[T; N]>() / PIECE {
                pieces[piece] = self.read(own ^ (piece * PIECE) as u32);
            }
        }
        items
    }
}
