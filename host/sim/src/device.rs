//! The simulated device and its buffers.

use crate::error::Result;
use crate::{Launch, Report};
use bytemuck::Pod;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::ops::Range;

/// Buffers lie this far apart, so an overrun never lands in a neighbour.
const SPACING: u64 = 1 << 33;
/// The first buffer's address. Its low half is near a carry, to expose 32-bit pointer sums.
const FIRST: u64 = (1 << 44) + 0xffff_fc00;

/// A handle to `len` elements of device memory.
#[derive(Debug, PartialEq, Eq)]
pub struct Buffer<T> {
    address: u64,
    len: usize,
    element: PhantomData<fn() -> T>,
}

impl<T> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Buffer<T> {}

impl<T> Buffer<T> {
    /// A handle to any address, null included. It is checked when it is used.
    pub fn from_raw_parts(address: u64, len: usize) -> Self {
        Self {
            address,
            len,
            element: PhantomData,
        }
    }

    /// The device address of the first element.
    pub fn address(self) -> u64 {
        self.address
    }

    /// How many buffers its device had made before it.
    pub(crate) fn number(self) -> usize {
        locate(self.address).0
    }

    /// The number of elements.
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// A part of the buffer. A kernel's accesses are still checked against the whole.
    ///
    /// # Panics
    /// If `range` is not within the buffer.
    pub fn range(self, range: Range<usize>) -> Self {
        let len = self.len;
        assert!(
            range.start <= range.end && range.end <= len,
            "{range:?} is not within {len} elements"
        );
        Self::from_raw_parts(
            self.address + (range.start * size_of::<T>()) as u64,
            range.len(),
        )
    }
}

/// Global memory, which outlives launches. It serves code objects of any chip.
#[derive(Default)]
pub struct Device {
    buffers: Vec<Option<Vec<u8>>>,
    /// The global variables of each code object that has written any, by its id.
    pub(crate) variables: HashMap<u64, Vec<u8>>,
}

impl std::fmt::Debug for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.buffers()).finish()
    }
}

impl Device {
    /// A device with no buffers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes a buffer of `len` zeroed elements.
    pub fn alloc<T: Pod>(&mut self, len: usize) -> Buffer<T> {
        self.insert(vec![0; len.saturating_mul(size_of::<T>())], len)
    }

    /// Makes a buffer that holds a copy of `data`.
    pub fn upload<T: Pod>(&mut self, data: &[T]) -> Buffer<T> {
        self.insert(bytemuck::cast_slice(data).to_vec(), data.len())
    }

    /// Copies a buffer's elements out.
    ///
    /// # Panics
    /// If the device has no such buffer.
    pub fn download<T: Pod>(&self, buffer: Buffer<T>) -> Vec<T> {
        let mut data = vec![T::zeroed(); buffer.len];
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut data);
        bytes.copy_from_slice(self.bytes(buffer.address, bytes.len()).expect(FOREIGN));
        data
    }

    /// Overwrites a buffer's elements.
    ///
    /// # Panics
    /// If the device has no such buffer, or the lengths differ.
    pub fn write<T: Pod>(&mut self, buffer: Buffer<T>, data: &[T]) {
        assert_eq!(
            buffer.len,
            data.len(),
            "the buffer and the data differ in length"
        );
        let to = self
            .bytes_mut(buffer.address, size_of_val(data))
            .expect(FOREIGN);
        to.copy_from_slice(bytemuck::cast_slice(data));
    }

    /// Releases the allocation that `buffer` lies in. Its addresses are never used again.
    ///
    /// # Panics
    /// If the device has no such buffer.
    pub fn free<T>(&mut self, buffer: Buffer<T>) {
        let slot = self.buffers.get_mut(locate(buffer.address).0);
        slot.and_then(Option::take).expect(FOREIGN);
    }

    /// Every live allocation, as bytes.
    pub fn buffers(&self) -> impl Iterator<Item = Buffer<u8>> {
        let addresses = (0..).map(|index| FIRST + index * SPACING);
        let slots = addresses.zip(&self.buffers);
        slots.filter_map(|(address, bytes)| {
            Some(Buffer::from_raw_parts(address, bytes.as_ref()?.len()))
        })
    }

    /// Runs a grid to its end.
    ///
    /// # Errors
    /// The launch does not fit the kernel, the kernel faults, or a check finds something.
    /// The buffers then keep what was written so far.
    pub fn launch(&mut self, launch: &Launch<'_>) -> Result<Report> {
        crate::machine::run(self, launch)
    }

    fn insert<T>(&mut self, bytes: Vec<u8>, len: usize) -> Buffer<T> {
        assert!(
            bytes.len() as u64 <= SPACING / 2,
            "a simulated buffer holds at most 4 GiB"
        );
        let address = FIRST + self.buffers.len() as u64 * SPACING;
        self.buffers.push(Some(bytes));
        Buffer::from_raw_parts(address, len)
    }

    #[inline]
    pub(crate) fn bytes(&self, address: u64, len: usize) -> Option<&[u8]> {
        let (index, offset) = locate(address);
        self.buffers.get(index)?.as_ref()?.get(offset..offset + len)
    }

    #[inline]
    pub(crate) fn bytes_mut(&mut self, address: u64, len: usize) -> Option<&mut [u8]> {
        let (index, offset) = locate(address);
        self.buffers
            .get_mut(index)?
            .as_mut()?
            .get_mut(offset..offset + len)
    }
}

const FOREIGN: &str = "the buffer was freed, or is not this device's";

/// The buffer's index and the offset within it.
fn locate(address: u64) -> (usize, usize) {
    let distance = address.wrapping_sub(FIRST);
    ((distance / SPACING) as usize, (distance % SPACING) as usize)
}
