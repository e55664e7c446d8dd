//! LDS allocations, and accesses that a race cannot turn into undefined behaviour.

use bytemuck::Pod;
use core::mem::MaybeUninit;

/// LLVM's number for global memory.
pub const GLOBAL: u32 = 1;
/// LLVM's number for LDS.
pub const LDS: u32 = 3;

/// `N` words in consecutive registers.
#[derive(Clone, Copy)]
#[cfg_attr(target_arch = "amdgpu", repr(simd))]
pub struct Words<const N: usize>(#[allow(dead_code)] [u32; N]);

impl Words<4> {
    #[inline(always)]
    pub fn to_array(self) -> [u32; 4] {
        // SAFETY: both are four words.
        unsafe { core::mem::transmute(self) }
    }
}

linked! {
    /// The kernel's LDS, of `steps` times `LDS_STEP` bytes. Equal sizes give the same memory.
    pub safe fn lds(steps: u32) -> *mut u8;
    /// The LDS that the launch adds to the kernel's own.
    pub safe fn launch_lds() -> *mut u8;
    /// The mailbox of the kernel's `Workgroup`.
    pub safe fn mailbox() -> *mut u8;
    /// The mailbox of collectives that have no `Workgroup`.
    pub safe fn spare_mailbox() -> *mut u8;
    /// Fails the build if its result is used.
    pub safe fn no_room_for_mailbox() -> *mut u8;
    /// Keeps LLVM from joining the branches before and after it into one. It emits nothing.
    safe fn keep_branches_apart();
}

/// A unit that one instruction loads or stores.
trait Piece: Copy {
    unsafe fn load(key: u32, from: *const u8) -> Self;
    unsafe fn store(self, key: u32, to: *mut u8);
    fn whole(self) -> Self;
}

macro_rules! pieces {
    ($($type:ty: $load:ident, $store:ident, $whole:ident;)*) => {$(
        linked! {
            unsafe fn $load(key: u32, from: *const u8) -> $type;
            unsafe fn $store(key: u32, to: *mut u8, value: $type);
            safe fn $whole(key: u32, value: $type) -> $type;
        }

        impl Piece for $type {
            #[inline(always)]
            unsafe fn load(key: u32, from: *const u8) -> Self {
                // SAFETY: the caller's.
                unsafe { $load(key, from) }
            }

            #[inline(always)]
            unsafe fn store(self, key: u32, to: *mut u8) {
                // SAFETY: the caller's.
                unsafe { $store(key, to, self) }
            }

            #[inline(always)]
            fn whole(self) -> Self {
                $whole(0, self)
            }
        }
    )*};
}

pieces! {
    u8: load_1, store_1, whole_1;
    u16: load_2, store_2, whole_2;
    u32: load_4, store_4, whole_4;
    Words<2>: load_8, store_8, whole_8;
    Words<4>: load_16, store_16, whole_16;
}

const LOAD: u8 = 0;
const STORE: u8 = 1;
const KEEP_WHOLE: u8 = 2;

/// A copy between shared memory and a local value, or of that value to itself.
#[derive(Clone, Copy)]
struct Transfer<const WAY: u8> {
    space: u32,
    align: usize,
    shared: *mut u8,
    local: *mut u8,
}

impl<const WAY: u8> Transfer<WAY> {
    /// Copies a `T`, widest pieces first.
    ///
    /// # Safety
    /// Both pointers are valid for a `T`, and the shared one is in `space` and aligned to `align`.
    #[inline(always)]
    unsafe fn run<T>(self) {
        let size: usize = size_of::<T>();
        // SAFETY: each piece lies inside the `T`, at a multiple of its own width.
        unsafe {
            for piece in 0..size / 16 {
                self.piece::<Words<4>>(piece * 16);
            }
            if const { size_of::<T>() & 8 != 0 } {
                self.piece::<Words<2>>(size & !15);
            }
            if const { size_of::<T>() & 4 != 0 } {
                self.piece::<u32>(size & !7);
            }
            if const { size_of::<T>() & 2 != 0 } {
                self.piece::<u16>(size & !3);
            }
            if const { size_of::<T>() & 1 != 0 } {
                self.piece::<u8>(size & !1);
            }
        }
    }

    #[inline(always)]
    unsafe fn piece<P: Piece>(self, offset: usize) {
        let key: u32 = self.space << 8 | self.align.min(size_of::<P>()) as u32;
        // SAFETY: `run` passes an offset at which both sides hold a piece.
        unsafe {
            let (shared, local): (*mut u8, *mut P) =
                (self.shared.add(offset), self.local.add(offset).cast());
            if const { WAY == LOAD } {
                local.write_unaligned(P::load(key, shared));
            } else if const { WAY == STORE } {
                local.read_unaligned().store(key, shared);
            } else {
                local.write_unaligned(local.read_unaligned().whole());
            }
        }
    }
}

/// Reads a value with the widest loads. If it races with a store, or was never written, it is some
/// value of the type.
///
/// # Safety
/// `from` points to a `T` in address space `space`, at a multiple of `align`, a power of two.
#[inline(always)]
pub unsafe fn load<T: Pod>(space: u32, from: *const T, align: usize) -> T {
    let mut value: MaybeUninit<T> = MaybeUninit::uninit();
    let (shared, local): (*mut u8, *mut u8) = (from.cast_mut().cast(), value.as_mut_ptr().cast());
    // SAFETY: the caller's for `from`. The pieces fill every byte with frozen bits, and any bits are
    // a `T`.
    unsafe {
        Transfer::<LOAD> {
            space,
            align,
            shared,
            local,
        }
        .run::<T>();
        value.assume_init()
    }
}

/// Writes a value with the widest stores.
///
/// # Safety
/// As for [`load`], and no Rust reference points there.
#[inline(always)]
pub unsafe fn store<T: Pod>(space: u32, to: *mut T, align: usize, value: T) {
    let (shared, local): (*mut u8, *mut u8) = (to.cast(), (&raw const value).cast_mut().cast());
    // SAFETY: the caller's for `to`. `value` is only read, and has no padding.
    unsafe {
        Transfer::<STORE> {
            space,
            align,
            shared,
            local,
        }
        .run::<T>()
    }
}

/// `if is_whole { load() } else { parts() }`, where the load stays in flight until its first use.
///
/// A wave may run both arms, and the second must wait for the registers that the first loads, so the
/// load comes second. Both give whole registers, or LLVM would take the loaded ones apart at once.
#[inline(always)]
pub fn load_or_else<T: Pod>(
    is_whole: bool,
    load: impl FnOnce() -> T,
    parts: impl FnOnce() -> T,
) -> T {
    let mut value: MaybeUninit<T> = MaybeUninit::uninit();
    if !is_whole {
        value.write(whole(parts()));
    }
    keep_branches_apart();
    if is_whole {
        value.write(load());
    }
    // SAFETY: one of the two has written it.
    whole(unsafe { value.assume_init() })
}

/// `value`, which the `parts` of a [`load_or_else`] pass on unused. The usual arm would wait for every
/// load before it wrote the register that this one fills, so the wait is put here.
#[inline(always)]
pub fn landed<T: Pod>(value: T) -> T {
    crate::words::map(value, super::lanes::pin_to_lane)
}

/// `value`, held in the registers that a load of it fills.
#[inline(always)]
fn whole<T: Pod>(mut value: T) -> T {
    let local: *mut u8 = (&raw mut value).cast();
    // SAFETY: only `value` is read and written, and gets its own bits again.
    unsafe {
        Transfer::<KEEP_WHOLE> {
            space: 0,
            align: 1,
            shared: local,
            local,
        }
        .run::<T>();
    }
    value
}
