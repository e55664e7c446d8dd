#![allow(unused)]

use bytemuck::{Pod, Zeroable};
use wavekit::compat;
use wavekit::prelude::*;

/// Seven bytes, with fields at odd offsets.
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Odd(u8, u32, u16);

// SAFETY: integers with no padding.
unsafe impl Zeroable for Odd {}
// SAFETY: as above.
unsafe impl Pod for Odd {}

/// The value that starts at word `at`.
#[inline(always)]
fn get<T: Pod, const N: usize>(words: &[u64; N], at: usize) -> T {
    // SAFETY: a call's source reads only the words that the call declares.
    unsafe { words.as_ptr().add(at).cast::<T>().read_unaligned() }
}

/// Writes a value that starts at word `at`.
#[inline(always)]
fn put<T: Pod, const N: usize>(words: &mut [u64; N], at: usize, value: T) {
    // SAFETY: a call's source writes only the words that the call declares.
    unsafe { words.as_mut_ptr().add(at).cast::<T>().write_unaligned(value) }
}

#[inline(always)]
fn compose(a: [u32; 2], b: [u32; 2]) -> [u32; 2] {
    [a[0].wrapping_mul(b[0]), a[1].wrapping_mul(b[0]).wrapping_add(b[1])]
}

#[inline(always)]
fn compose_each<const N: usize>(mut a: [[u32; 2]; N], b: [[u32; 2]; N]) -> [[u32; 2]; N] {
    for index in 0..N {
        a[index] = compose(a[index], b[index]);
    }
    a
}

#[inline(always)]
fn argmax(a: [u32; 2], b: [u32; 2]) -> [u32; 2] {
    if b[0] > a[0] { b } else { a }
}

#[inline(always)]
fn ends_and_sum(a: [u8; 3], b: [u8; 3]) -> [u8; 3] {
    [a[0], a[1].wrapping_add(b[1]), b[2]]
}

#[inline(always)]
fn join_runs(a: [u16; 2], b: [u16; 2]) -> [u16; 2] {
    assert!(a[1] == b[0]);
    [a[0], b[1]]
}
