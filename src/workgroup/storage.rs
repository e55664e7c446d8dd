//! The LDS of sorts and exchanges.

use super::{Shape, Workgroup};
use crate::arch::check;
use crate::group::Group;
use crate::group::staging::Staging;
use crate::layout::LDS_ALIGN;
use crate::memory::Lds;
use bytemuck::{Pod, Zeroable};

/// One thread's share of the LDS in which a workgroup sorts or exchanges `N` items of type `T`. It has
/// the bytes of those and four more, and at least 12. Declare one for each thread.
///
/// The same storage serves any call whose items are no larger, and calls may follow each other with
/// no barrier of yours. [`Workgroup::reuse`] lends it to the kernel's own phases.
///
/// ```no_run
/// use wavekit::prelude::*;
///
/// kernel! {
///     #[workgroup(256)]
///     #[lds(storage: [Storage<f32, 8>; 256])]
///     fn sort_and_count(wg, x: Global<f32>, counts: Global<u32>) {
///         let sorted: [f32; 8] = wg.sort(wg.load_or(x, 0.0), x.len(), Ascending, storage);
///         wg.store_striped(x, wg.blocked_to_striped(sorted, storage));
///
///         let bins = wg.reuse::<u32>(storage).slice(..256);
///         wg.histogram(sorted, x.len(), bins, |item| item as u32);
///         wg.store::<_, 1>(counts, wg.load_or(bins, 0));
///     }
/// }
/// ```
#[doc(alias = "TempStorage", alias = "storage_type")]
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub union Storage<T: Copy, const N: usize> {
    _items: crate::Tuple<[T; N], u32>,
    /// The least table of a radix sort.
    _counters: [u32; 3],
}

// SAFETY: both fields are plain bytes, and it is as long as the longer.
unsafe impl<T: Pod, const N: usize> Zeroable for Storage<T, N> {}
// SAFETY: as above, and its fields are private, so no value has only the shorter one written.
unsafe impl<T: Pod, const N: usize> Pod for Storage<T, N> {}

/// A [`Storage`] of any size. It cannot be implemented elsewhere.
#[diagnostic::on_unimplemented(
    message = "a sort or an exchange needs a `Storage`, and not an array of `{Self}`",
    note = "declare one for each thread, as `#[lds(storage: [Storage<u32, 8>; 256])]`"
)]
pub trait AnyStorage: Pod + sealed::Storage {}

mod sealed {
    pub trait Storage {}
}

impl<T: Pod, const N: usize> AnyStorage for Storage<T, N> {}
impl<T: Pod, const N: usize> sealed::Storage for Storage<T, N> {}

/// Storage that has been checked against its workgroup.
pub(crate) struct Room<'a, S> {
    pub wg: &'a Workgroup<S>,
    start: *mut u8,
    /// For each thread. It is a constant.
    pub bytes: usize,
}

impl<'a, S: Shape> Room<'a, S> {
    /// It traps if `storage` is too short, or misaligned.
    #[inline(always)]
    pub fn new<P: AnyStorage>(wg: &'a Workgroup<S>, storage: Lds<P>) -> Self {
        let (start, threads): (*mut u8, usize) = (storage.as_ptr().cast(), wg.size() as usize);
        check::storage_is_too_short(storage.len() >= threads, storage.len(), threads);
        check::slice_is_misaligned(
            start.addr().is_multiple_of(LDS_ALIGN),
            start.addr(),
            LDS_ALIGN,
        );
        let bytes: usize = size_of::<P>();
        Self { wg, start, bytes }
    }

    /// All of it, as words.
    #[inline(always)]
    pub fn words(&self) -> Lds<u32> {
        // SAFETY: `new` checked its length and its alignment.
        unsafe { Lds::from_raw_parts(self.start.cast(), self.bytes / 4 * self.wg.size() as usize) }
    }

    /// The start of it, as a chunk. A public function has refused items that do not fit by now.
    #[inline(always)]
    pub fn staging<T: Pod, const N: usize>(&self) -> Staging<&'a Workgroup<S>, T, N> {
        assert!(size_of::<[T; N]>() <= self.bytes);
        // SAFETY: each thread's share holds its items, and `new` checked the rest.
        unsafe { Staging::new(self.wg, self.start, LDS_ALIGN) }
    }
}

/// Refuses items that do not fit a `P`.
pub(super) const fn check_fit<Items, P>() {
    assert!(
        size_of::<Items>() + 4 <= size_of::<P>(),
        "the storage is too small for these items: declare `Storage<T, N>` with the largest `[T; N]` \
         that a thread sorts or exchanges"
    );
}

/// Storage.
impl<S: Shape> Workgroup<S> {
    /// The bytes of `storage` as an array of your own, with unspecified contents. It is yours until
    /// `storage` is next passed to a method. Every thread must call this, and it takes one barrier.
    ///
    /// 256 of `Storage<u32, 8>` give 2304 elements of `f32`. [`Storage`] has an example.
    #[inline(always)]
    pub fn reuse<T: Pod>(&self, storage: Lds<impl AnyStorage>) -> Lds<T> {
        self.meet();
        storage.cast()
    }
}
