//! The address spaces, and all of global memory: buffers, the code object and the arguments.

use crate::Device;
use crate::code::Image;
use crate::error::{Error, Result, error};

/// Where LDS and the stack appear among flat addresses.
pub(crate) const SHARED_BASE: u64 = 1 << 42;
pub(crate) const PRIVATE_BASE: u64 = 3 << 41;
/// Where the dispatch packet lies, with the arguments after it.
pub(crate) const PACKET: u64 = 1 << 41;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Address {
    Global(u64),
    Lds(u32),
    Private(u32),
}

impl Address {
    pub fn flat(address: u64) -> Self {
        match address & !0xffff_ffff {
            SHARED_BASE => Self::Lds(address as u32),
            PRIVATE_BASE => Self::Private(address as u32),
            _ => Self::Global(address),
        }
    }
}

pub(crate) struct Memory<'a> {
    pub device: &'a mut Device,
    pub image: &'a Image,
    /// The dispatch packet and the arguments.
    pub packet: &'a [u8],
}

fn within(bytes: &[u8], base: u64, address: u64, len: usize) -> Option<&[u8]> {
    bytes
        .get(usize::try_from(address.checked_sub(base)?).ok()?..)?
        .get(..len)
}

impl Memory<'_> {
    fn variables_base(&self) -> u64 {
        Image::BASE + self.image.writable_from as u64
    }

    #[inline]
    fn bytes(&self, address: u64, len: usize) -> Option<&[u8]> {
        self.device.bytes(address, len).or_else(|| {
            within(self.packet, PACKET, address, len)
                .or_else(|| {
                    within(
                        self.device.variables.get(&self.image.id)?,
                        self.variables_base(),
                        address,
                        len,
                    )
                })
                .or_else(|| within(&self.image.memory, Image::BASE, address, len))
        })
    }

    #[inline]
    pub fn read(&self, address: u64, to: &mut [u8]) -> Result<()> {
        let len = to.len();
        to.copy_from_slice(
            self.bytes(address, len)
                .ok_or_else(|| self.fault("reads", address, len))?,
        );
        Ok(())
    }

    /// A scalar load. Compilers round an aligned one up to a power of two, or to a dword, so that
    /// much may hang over a buffer's end.
    pub fn read_widened(&self, address: u64, to: &mut [u8]) -> Result<()> {
        let size = to.len();
        let least = if size == 4 { 1 } else { size / 2 + 1 };
        let fitting = (least..=size)
            .rev()
            .find(|&len| self.bytes(address, len).is_some());
        match fitting {
            _ if size == 0 => Ok(()),
            Some(len) if address.is_multiple_of(size as u64) => {
                to.fill(0xa5);
                self.read(address, &mut to[..len])
            }
            _ => self.read(address, to),
        }
    }

    #[inline]
    pub fn write(&mut self, address: u64, from: &[u8]) -> Result<()> {
        if let Some(to) = self.device.bytes_mut(address, from.len()) {
            to.copy_from_slice(from);
            return Ok(());
        }
        let (initial, base) = (
            &self.image.memory[self.image.writable_from..],
            self.variables_base(),
        );
        if within(initial, base, address, from.len()).is_none() {
            return Err(self.fault("writes", address, from.len()));
        }
        let variables = self
            .device
            .variables
            .entry(self.image.id)
            .or_insert_with(|| initial.to_vec());
        variables[(address - base) as usize..][..from.len()].copy_from_slice(from);
        Ok(())
    }

    #[cold]
    fn fault(&self, verb: &str, address: u64, len: usize) -> Error {
        let nearest = self
            .device
            .buffers()
            .find(|buffer| buffer.address().abs_diff(address) <= 1 << 32);
        let place = match nearest {
            Some(buffer) => {
                let index = buffer.number();
                let offset = address.wrapping_sub(buffer.address()) as i64;
                format!(
                    "offset {offset} of buffer {index}, which has {} bytes",
                    buffer.len()
                )
            }
            None if self.bytes(address, len).is_some() => {
                format!("{address:#x}, which is read-only")
            }
            None => format!("{address:#x}, which is in no buffer"),
        };
        error!(OutOfBounds, "{verb} {len} bytes at {place}")
    }
}
