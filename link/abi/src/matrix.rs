//! The matrix reads.

/// Defines a module with the two forms of a read.
macro_rules! reads {
    ($($name:ident: $read:ident, $element:ty, $rows:literal;)*) => {$(
        pub mod $name {
            use wavekit::matrix::{self, Matrix, ReadSource};
            use wavekit::Lds;

            const COLUMNS: usize = 32;

            /// # Safety
            /// `lds` points to 16 bytes of LDS, and `out` to room for as many.
            #[inline(always)]
            pub unsafe fn by_lane(lds: *const u8, out: *mut u8) {
                let len: usize = 16 / size_of::<$element>();
                // SAFETY: the caller's.
                unsafe { read(Lds::<$element>::from_raw_parts(lds.cast_mut().cast(), len), out) }
            }

            /// # Safety
            /// `lds` points to a whole tile in LDS, and `out` to room for 16 bytes.
            #[inline(always)]
            pub unsafe fn strided(lds: *const u8, stride: u32, out: *mut u8) {
                let (stride, start) = (stride as usize, lds.cast_mut().cast());
                // SAFETY: the caller's.
                unsafe {
                    let tile = Lds::<$element>::from_raw_parts(start, ($rows - 1) * stride + COLUMNS);
                    read(Matrix::with_stride(tile, COLUMNS, stride), out);
                }
            }

            #[inline(always)]
            unsafe fn read(from: impl ReadSource<$element>, out: *mut u8) {
                // SAFETY: the caller's.
                unsafe { super::write(out, matrix::$read(from)) }
            }
        }
    )*};
}

reads! {
    m32x8_b32: read_m32x8, u32, 8;
    m32x16_b16: read_m32x16, u16, 16;
    m32x16_b16_alt: read_m32x16_alt, u16, 16;
    m32x32_b8: read_m32x32, u8, 32;
}

/// # Safety
/// `out` can be written, and is aligned for an element.
#[inline(always)]
unsafe fn write<Items>(out: *mut u8, items: Items) {
    // SAFETY: the caller's.
    unsafe { out.cast::<Items>().write(items) }
}
