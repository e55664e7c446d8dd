//! Loads and stores of a chunk: `N` consecutive elements for each thread.

use super::{Shape, Workgroup};
use crate::arch::memory;
use crate::memory::{AnySpace, Slice, Space};
use bytemuck::Pod;

/// Chunks. A chunk is the first `size() * N` elements of a slice, and thread `t` holds the `N` that
/// start at `t * N`, which is the order of [`scan_items`](Self::scan_items). These methods involve
/// no other thread and no barrier. Accesses coalesce best when `N` elements are 16 bytes.
///
/// ```no_run
/// use wavekit::prelude::*;
///
/// kernel! {
///     #[workgroup(256)]
///     fn negate(wg, x: Global<f32>) {
///         let chunk = x.chunk(wg.id() as usize, 256 * 4);
///         let items: [f32; 4] = wg.load_or(chunk, 0.0);
///         wg.store(chunk, items.map(|item| -item));
///     }
/// }
/// ```
impl<S: Shape> Workgroup<S> {
    /// The caller's items of the chunk, with `fill` in place of those past the end of `chunk`.
    #[inline(always)]
    pub fn load_or<T: Pod, const N: usize>(
        &self,
        chunk: Slice<T, impl AnySpace>,
        fill: T,
    ) -> [T; N] {
        let (from, end): (u32, u32) = self.span::<T, N>(chunk.len());
        // SAFETY: the caller's items exist up to `end`, and each branch compares its range with that.
        unsafe {
            memory::load_or_else(
                from + N as u32 <= end,
                inlined!(|| chunk.near(from).load_items_unchecked(0)),
                inlined!(|| if N > 1 && from < end {
                    chunk.load_ragged(from, end, fill)
                } else {
                    [fill; N]
                }),
            )
        }
    }

    /// Stores those of the caller's items that fall inside `chunk`.
    #[inline(always)]
    pub fn store<T: Pod, const N: usize>(&self, chunk: Slice<T, impl Space>, items: [T; N]) {
        let (from, end): (u32, u32) = self.span::<T, N>(chunk.len());
        // SAFETY: as for loading.
        unsafe {
            if from + N as u32 <= end {
                chunk.near(from).store_items_unchecked(0, items);
            } else if N > 1 && from < end {
                chunk.store_ragged(from, end, items);
            }
        }
    }

    /// Where the caller's items start, and the index at which they stop existing in a slice of `len`.
    /// A chunk is small, so its checks and offsets take 32 bits, at half the cost of a slice's.
    #[inline(always)]
    fn span<T, const N: usize>(&self, len: usize) -> (u32, u32) {
        const {
            assert!(
                N <= 1 << 20 && size_of::<[T; N]>() <= 1 << 20,
                "too many items for a thread's registers"
            )
        };
        // A whole chunk has no end, so its checks fold even where LLVM loses the thread's bound.
        let whole: bool = len >= S::MOST as usize * N;
        let end: u32 = if whole { u32::MAX } else { len as u32 };
        (self.thread() * N as u32, end)
    }
}
