//! Each thread loads and stores items at an index of its own.

use wavekit::memory::Buffer;
use wavekit::prelude::*;

macro_rules! kernels {
    ($($name:ident: $type:ty, $items:literal;)*) => {kernel! {$(
        /// Loads from `from` into the thread's part of `loaded`, and stores that to `to`.
        #[workgroup(64)]
        fn $name(wg, from: Global<$type>, to: Global<$type>, index: Global<u32>, loaded: Global<$type>) {
            let index = Buffer::new(index).load(wg.thread());
            let items: [$type; $items] = Buffer::new(from).load_items(index);
            wg.store(loaded, items);
            Buffer::new(to).store_items(index, items);
        }
    )*}};
}

kernels! {
    buffer_1x7: u8, 7;
    buffer_2x1: u16, 1;
    buffer_2x8: u16, 8;
    buffer_4x7: u32, 7;
    buffer_8x2: u64, 2;
}

kernel! {
    /// Each thread has a buffer of its own: two words of `data`.
    #[workgroup(64)]
    fn buffer_per_lane(wg, data: Global<u32>) {
        let own = Buffer::new(data.chunk(wg.thread() as usize, 2));
        let [a, b, c] = own.load_items(0);
        own.store(1, a + b + c);
        own.store(2, 0);
    }
}
