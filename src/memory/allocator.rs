//! Divides a kernel's LDS among the arrays that `kernel!` declares.

use super::Lds;
use crate::arch::memory;
use crate::layout::{LDS_ALIGN, LDS_STEP, MAILBOX_BYTES};
use crate::target::CHIP;
use bytemuck::Pod;

/// The `BYTES` of LDS that a kernel declares.
pub struct LdsAllocator<const BYTES: usize> {
    used: usize,
    /// Of the LDS that the launch adds.
    used_of_launch: usize,
}

impl LdsAllocator<0> {
    /// The share of `BYTES` that an array takes.
    pub const fn bytes<T>(len: usize) -> usize {
        assert!(
            align_of::<T>() <= LDS_ALIGN,
            "a type in LDS can be aligned to at most 16 bytes"
        );
        // Far more than any chip has, and yet so little that no sum of sizes overflows.
        const MOST: usize = 1 << 24;
        match size_of::<T>().checked_mul(len) {
            Some(bytes @ ..MOST) => bytes.next_multiple_of(LDS_ALIGN),
            _ => MOST,
        }
    }
}

impl<const BYTES: usize> LdsAllocator<BYTES> {
    const ROUNDED: usize = BYTES.next_multiple_of(LDS_STEP);

    /// Only a kernel's entry calls this, once, because equal sizes get the same memory.
    #[inline(always)]
    pub fn enter() -> Self {
        const {
            assert!(
                BYTES <= CHIP.lds_bytes || cfg!(not(target_arch = "amdgpu")),
                concat!(
                    "too much LDS: ",
                    env!("WAVEKIT_CHIP"),
                    " has ",
                    env!("WAVEKIT_LDS_BYTES"),
                    " bytes for a workgroup; declare less in #[lds(..)]"
                )
            );
        }
        Self {
            used: 0,
            used_of_launch: 0,
        }
    }

    /// The next array.
    #[inline(always)]
    pub fn array<T: Pod>(&mut self, len: usize) -> Lds<T> {
        let start: usize = self.used;
        self.used += LdsAllocator::bytes::<T>(len);
        assert!(self.used <= BYTES);
        let base: *mut u8 = memory::lds((Self::ROUNDED / LDS_STEP).max(1) as u32);
        // SAFETY: the array lies in the kernel's LDS, at an aligned offset.
        unsafe { Lds::from_raw_parts(base.add(start).cast(), len) }
    }

    /// The next array in the LDS that the launch adds.
    #[inline(always)]
    pub fn launch_array<T: Pod>(&mut self, len: u32) -> Lds<T> {
        const { LdsAllocator::bytes::<T>(0) };
        let start: usize = self.used_of_launch;
        self.used_of_launch += (size_of::<T>() * len as usize).next_multiple_of(LDS_ALIGN);
        let at: *mut u8 = memory::launch_lds().wrapping_add(start);
        // SAFETY: the launch adds room for each such array, at these aligned offsets. Beyond what it
        // adds, the chip drops stores and loads zeros.
        unsafe { Lds::from_raw_parts(at.cast(), len as usize) }
    }

    /// The mailbox of the kernel's collectives. Only a kernel that uses it needs room for it.
    #[inline(always)]
    pub(crate) fn mailbox(&self) -> *mut u8 {
        if const { Self::ROUNDED + MAILBOX_BYTES <= CHIP.lds_bytes } {
            memory::mailbox()
        } else {
            memory::no_room_for_mailbox()
        }
    }
}
