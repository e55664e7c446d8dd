//! The simulated device.

use super::buffer::Buffer;
use super::code_object::CodeObject;
use super::launch::Launch;
use super::runtime;
use crate::engine;
use crate::error::Result;
use crate::observe::Written;
use crate::program::Image;
use crate::report::Report;
use crate::state::{Heap, Memory};
use crate::timing::{self, Profile};
use bytemuck::Pod;

/// Global memory, which outlives launches. It serves code objects of any chip.
#[derive(Default)]
pub struct Device {
    heap: Heap,
    written: Written,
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

    /// Makes a buffer of `len` zeroed elements. A GPU does not clear new memory, so
    /// [`Check::UnwrittenGlobal`](crate::Check::UnwrittenGlobal) takes them to be unwritten.
    pub fn alloc<T: Pod>(&mut self, len: usize) -> Buffer<T> {
        let bytes = len.saturating_mul(size_of::<T>());
        let buffer = self.insert(vec![0; bytes], len);
        self.written.allocate(buffer.address(), bytes);
        buffer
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
        let mut data = vec![T::zeroed(); buffer.len()];
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut data);
        bytes.copy_from_slice(
            self.heap
                .bytes(buffer.address(), bytes.len())
                .expect(FOREIGN),
        );
        data
    }

    /// Overwrites a buffer's elements.
    ///
    /// # Panics
    /// If the device has no such buffer, or the lengths differ.
    pub fn write<T: Pod>(&mut self, buffer: Buffer<T>, data: &[T]) {
        assert_eq!(
            buffer.len(),
            data.len(),
            "the buffer and the data differ in length"
        );
        let to = self
            .heap
            .bytes_mut(buffer.address(), size_of_val(data))
            .expect(FOREIGN);
        to.copy_from_slice(bytemuck::cast_slice(data));
        self.written.write(buffer.address(), to.len());
    }

    /// Releases the allocation that `buffer` lies in. Its addresses are never used again.
    ///
    /// # Panics
    /// If the device has no such buffer.
    pub fn free<T>(&mut self, buffer: Buffer<T>) {
        self.heap.remove(buffer.address()).expect(FOREIGN);
        self.written.free(buffer.address());
    }

    /// Overwrites the start of a code object's global variable, if it has one of that name and size.
    /// Not part of the stable API.
    #[doc(hidden)]
    pub fn set_variable(&mut self, object: &CodeObject, name: &str, bytes: &[u8]) -> Option<()> {
        let (heap, image) = (&mut self.heap, object.image());
        let address = Image::BASE + image.object.symbol(name)?.start;
        let packet = &[];
        let mut memory = Memory {
            heap,
            image,
            packet,
        };
        memory
            .bytes_mut(address, bytes.len())?
            .copy_from_slice(bytes);
        Some(())
    }

    /// Every live allocation, as bytes.
    pub fn buffers(&self) -> impl Iterator<Item = Buffer<u8>> {
        self.heap
            .buffers()
            .map(|(address, len)| Buffer::from_raw_parts(address, len))
    }

    /// Runs a grid to its end.
    ///
    /// # Errors
    /// The launch does not fit the kernel, the kernel faults, or a check finds something.
    /// The buffers then keep what was written so far.
    pub fn launch(&mut self, launch: &Launch<'_>) -> Result<Report> {
        let job = runtime::job(launch)?;
        let result = engine::run(&job, &mut self.heap, &mut self.written);
        result.map_err(|error| error.in_kernel(launch.kernel.name(), job.image.object.gpu()))
    }

    /// Estimates how long the launch takes on the chip that its code is for, and where the time goes.
    /// It runs a sample of the workgroups on a copy of the buffers, with no check.
    ///
    /// # Errors
    /// There is no model of the chip, the launch does not fit the kernel, or the sample faults. A
    /// kernel hangs that waits for a workgroup by its id.
    pub fn profile(&self, launch: &Launch<'_>) -> Result<Profile> {
        let launch = launch.clone().without_checks();
        let (job, kernel) = (runtime::job(&launch)?, launch.kernel);
        let profile = timing::estimate(&job, kernel.facts(), self.heap.clone());
        profile.map_err(|error| error.in_kernel(kernel.name(), job.image.object.gpu()))
    }

    fn insert<T>(&mut self, bytes: Vec<u8>, len: usize) -> Buffer<T> {
        Buffer::from_raw_parts(self.heap.insert(bytes), len)
    }
}

const FOREIGN: &str = "the buffer was freed, or is not this device's";
