//! Kernels with every kind of parameter.
#![no_std]

use bytemuck::{CheckedBitPattern, Pod, Zeroable};
use core::ops::Mul;
use wavekit::prelude::*;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Affine {
    scale: f32,
    bias: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Pair<T>([T; 2]);

#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(C)]
struct Inner(u16, i8);

#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u8)]
#[allow(dead_code, reason = "only a launch makes one")]
enum Mode {
    Low = 1,
    High = 2,
}

/// It has padding, and bits that are no value.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(C)]
struct Mixed {
    on: bool,
    wide: u64,
    halves: [f16; 3],
    inner: Inner,
    r#type: Mode,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Tagged {
    tag: u8,
    value: u32,
}

kernel! {
    /// Multiplies `ITEMS` numbers a thread by `by`.
    ///
    /// This paragraph stays out of the signature.
    #[workgroup(256 / ITEMS as u32)]
    #[covers(256)]
    #[instances(scale_f32 = <f32, 1>, scale_u64 = <u64, { 2 * 2 }>)]
    fn scale<T: Pod + Mul<Output = T>, const ITEMS: usize>(wg, x: Global<T>, by: T) {
        let at = wg.grid_thread() * ITEMS;
        let items: [T; ITEMS] = x.load_items_or(at, by);
        x.store_items_within(at, items.map(|item| item * by));
    }

    /// Widens each number.
    #[workgroup(64)]
    #[covers(64, 2, 3)]
    #[lds(own: [T::Wide; 64])]
    #[instances(widen_bf16 = <bf16>)]
    fn widen<T>(wg, x: Global<T>, y: Global<T::Wide>) where T: Pod + Widen<Wide: Pod> {
        own.store(wg.thread() as usize, x.load(wg.grid_thread()).widen());
        y.store(wg.grid_thread(), own.load(wg.thread() as usize));
    }

    /// Sets `y` to `x * by.scale + by.bias`.
    #[workgroup(64)]
    fn affine(wg, x: Global<f32>, y: Global<f32>, by: Affine) {
        if let Some(value) = x.get(wg.grid_thread()) {
            y.store(wg.grid_thread(), value * by.scale + by.bias);
        }
    }

    /// Stores each of its values.
    #[workgroup(7)]
    #[scratch(allow)]
    fn echo(
        wg,
        byte: u8,
        mixed: Mixed,
        out: Global<u64>,
        flag: bool,
        table: [u16; 7],
        mut count: u32,
        huge: u128,
        half: bf16,
    ) {
        let t = wg.thread() as usize;
        count += wg.thread();
        out.store(t, u64::from(table[6 - t]) + u64::from(count));
        if t == 0 {
            let Mixed { on, wide, halves, inner: Inner(short, signed), r#type } = mixed;
            let [a, b, c] = halves.map(|half| half.widen() as u64);
            out.store_items(7, [byte.into(), on.into(), wide, a, b, c, short.into(), signed as u64]);
            let (low, high) = (huge as u64, (huge >> 64) as u64);
            out.store_items(15, [r#type as u64, flag.into(), low, high, half.widen() as u64]);
        }
    }

    /// Adds `step` to each pair, and then each record's value to its first number.
    #[workgroup(32)]
    fn load(wg, pairs: Global<Pair<i32>>, records: Global<Tagged>, step: Pair<i32>) {
        let at = wg.grid_thread();
        if let Some(Pair([a, b])) = pairs.get(at) {
            let Tagged { tag, value } = records.load(at);
            pairs.store(at, Pair([a + step.0[0] + value as i32, b + step.0[1] + i32::from(tag)]));
        }
    }

    /// Reverses a workgroup's words through three arrays of LDS, and adds their lengths.
    #[lds(fixed: [u32; 3])]
    fn reverse(wg, low: Lds<u8>, x: Global<u32>, high: Lds<u32>) {
        let (t, word) = (wg.thread() as usize, x.load(wg.grid_thread()));
        low.store(t, word as u8);
        high.store(t, word >> 8);
        if t == 0 {
            fixed.store_items(0, [low.len() as u32, high.len() as u32, 0]);
        }
        let size = wg.reduce(1_u32, Sum) as usize;
        sync::barrier();
        let word = high.load(size - 1 - t) << 8 | u32::from(low.load(size - 1 - t));
        x.store(wg.grid_thread(), word + fixed.load(0) + fixed.load(1));
    }

    /// Stores each workgroup's coordinates, as digits.
    #[workgroup(2, 2)]
    fn places(wg, out: *mut u32, columns: u32) {
        let [x, y, z] = wg.id_xyz();
        if wg.thread() == 0 {
            // SAFETY: the launch gives a word for each workgroup of a flat grid.
            unsafe { *out.add((y * columns + x) as usize) = 100 * z + 10 * y + x };
        }
    }

    /// Copies the element at `from` to every thread's, with no care for a race.
    #[workgroup(64)]
    fn spread(wg, x: Global<u32>, from: usize) {
        x.store(wg.grid_thread(), x.load(from));
    }
}
