//! The global memory that outlives launches.

use std::collections::HashMap;
use std::sync::Arc;

/// Buffers lie this far apart, so an overrun never lands in a neighbour.
const SPACING: u64 = 1 << 33;
/// The first buffer's address. Its low half is near a carry, to expose 32-bit pointer sums.
const FIRST: u64 = (1 << 44) + 0xffff_fc00;

#[derive(Clone, Default)]
pub(crate) struct Heap {
    /// A clone of the heap copies only the buffers that it writes.
    buffers: Vec<Option<Arc<Vec<u8>>>>,
    /// The global variables of each code object that has written any, by its id.
    pub variables: HashMap<u64, Vec<u8>>,
}

impl Heap {
    /// The number of the buffer that an address would lie in, and the offset within it.
    #[inline]
    pub fn locate(address: u64) -> (usize, usize) {
        let distance = address.wrapping_sub(FIRST);
        ((distance / SPACING) as usize, (distance % SPACING) as usize)
    }

    /// Adds a buffer, and gives its address.
    pub fn insert(&mut self, bytes: Vec<u8>) -> u64 {
        assert!(
            bytes.len() as u64 <= SPACING / 2,
            "a simulated buffer holds at most 4 GiB"
        );
        self.buffers.push(Some(Arc::new(bytes)));
        FIRST + (self.buffers.len() as u64 - 1) * SPACING
    }

    /// Frees the buffer that `address` lies in, if there is one.
    pub fn remove(&mut self, address: u64) -> Option<()> {
        self.buffers
            .get_mut(Self::locate(address).0)?
            .take()
            .map(drop)
    }

    /// Each live buffer's address and size.
    pub fn buffers(&self) -> impl Iterator<Item = (u64, usize)> {
        let addresses = (0..).map(|index| FIRST + index * SPACING);
        let slots = addresses.zip(&self.buffers);
        slots.filter_map(|(address, bytes)| Some((address, bytes.as_ref()?.len())))
    }

    /// The start and the bytes of the buffer that `address` would lie in.
    #[inline]
    pub fn buffer(&self, address: u64) -> Option<(u64, &[u8])> {
        let (index, offset) = Self::locate(address);
        let bytes = self.buffers.get(index)?.as_ref()?;
        Some((address - offset as u64, bytes))
    }

    #[inline]
    pub fn buffer_mut(&mut self, address: u64) -> Option<&mut [u8]> {
        let bytes = self.buffers.get_mut(Self::locate(address).0)?.as_mut()?;
        Some(Arc::<Vec<u8>>::make_mut(bytes))
    }

    #[inline]
    pub fn bytes(&self, address: u64, len: usize) -> Option<&[u8]> {
        let offset = Self::locate(address).1;
        self.buffer(address)?.1.get(offset..offset + len)
    }

    #[inline]
    pub fn bytes_mut(&mut self, address: u64, len: usize) -> Option<&mut [u8]> {
        let offset = Self::locate(address).1;
        self.buffer_mut(address)?.get_mut(offset..offset + len)
    }
}
