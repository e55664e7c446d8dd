//! Loads and stores of a tile: `N` consecutive elements for each thread.

use super::{Shape, Workgroup};
use crate::memory::{Slice, Space};
use bytemuck::Pod;

/// Tiles. A tile is the first `size() * N` elements of a slice, and thread `t` holds the `N` that
/// start at `t * N`, which is the order of [`scan_items`](Self::scan_items). These methods involve
/// no other thread and no barrier. Accesses coalesce best when `N` elements are 16 bytes.
///
/// ```no_run
/// use wavekit::prelude::*;
///
/// kernel! {
///     #[workgroup(256)]
///     fn negate(wg, x: Global<f32>) {
///         let tile = x.chunk(wg.id() as usize, 256 * 4);
///         let items: [f32; 4] = wg.load_or(tile, 0.0);
///         wg.store(tile, items.map(|item| -item));
///     }
/// }
/// ```
impl<S: Shape> Workgroup<S> {
    /// The caller's items of the tile, with `fill` in place of those past the end of `tile`.
    #[inline(always)]
    pub fn load_or<T: Pod, const N: usize>(&self, tile: Slice<T, impl Space>, fill: T) -> [T; N] {
        tile.load_items_or(self.thread() as usize * N, fill)
    }

    /// Stores those of the caller's items that fall inside `tile`.
    #[inline(always)]
    pub fn store<T: Pod, const N: usize>(&self, tile: Slice<T, impl Space>, items: [T; N]) {
        tile.store_items_within(self.thread() as usize * N, items);
    }
}
