//! Each read from each kind of source. Two waves run, and each thread stores what it got.

use crate::stage;
use wavekit::bytemuck::Pod;
use wavekit::matrix::{self, Matrix};
use wavekit::prelude::*;

const BYTES: usize = 4096;

#[inline(always)]
fn put<T: Pod, const N: usize>(wg: &Workgroup<impl Shape>, out: Global<T>, items: [T; N]) {
    out.store_items(wg.thread() as usize * N, items);
}

macro_rules! by_lane {
    ($($name:ident: $read:path, $type:ty;)*) => {$(kernel! {
        #[workgroup(128)]
        #[lds(lds: [$type; BYTES / size_of::<$type>()])]
        fn $name(wg, data: Global<$type>, starts: Global<u32>, out: Global<$type>) {
            stage(wg, data, lds);
            put(wg, out, $read(lds.slice(starts.load(wg.grid_thread()) as usize..)));
        }
    })*};
}

by_lane! {
    m32x8_by_lane: matrix::read_m32x8, u32;
    m32x16_by_lane: matrix::read_m32x16, bf16;
    alt_by_lane: matrix::read_m32x16_alt, u16;
    m32x32_by_lane: matrix::read_m32x32, i8;
    f32_by_lane: matrix::read, f32;
    f16_by_lane: matrix::read, f16;
    u8_by_lane: matrix::read, u8;
}

macro_rules! by_stride {
    ($($name:ident, $fixed:ident: $read:path, $type:ty;)*) => {$(kernel! {
        #[workgroup(128)]
        #[lds(lds: [$type; BYTES / size_of::<$type>()])]
        fn $name(wg, data: Global<$type>, view: Global<u32>, out: Global<$type>) {
            stage(wg, data, lds);
            let [columns, stride, row, column] = view.load_items(0).map(|n: u32| n as usize);
            put(wg, out, $read(Matrix::with_stride(lds, columns, stride).at(row, column)));
        }

        /// A tile whose place is a constant, as in an inner loop.
        #[workgroup(64)]
        #[lds(lds: [$type; BYTES / size_of::<$type>()])]
        fn $fixed(wg, data: Global<$type>, out: Global<$type>) {
            stage(wg, data, lds);
            put(wg, out, $read(Matrix::with_stride(lds, 64, 72).at(1, 32)));
        }
    })*};
}

by_stride! {
    m32x8_by_stride, m32x8_fixed: matrix::read_m32x8, u32;
    m32x16_by_stride, m32x16_fixed: matrix::read_m32x16, u16;
    alt_by_stride, alt_fixed: matrix::read_m32x16_alt, u16;
    m32x32_by_stride, m32x32_fixed: matrix::read_m32x32, u8;
}

kernel! {
    /// A read that the first `lanes` lanes make.
    #[workgroup(64)]
    #[lds(lds: [f16; 512])]
    fn some_lanes_read(wg, data: Global<f16>, out: Global<f16>, lanes: u32) {
        stage(wg, data, lds);
        if wg.thread() < lanes {
            put(wg, out, matrix::read(lds.slice(8 * wg.thread() as usize..)));
        }
    }
}
