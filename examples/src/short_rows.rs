//! Softmax and layer norm of rows that fit the registers of one workgroup, or of one wave.
//!
//! An instance takes rows of up to `THREADS * 4 * STRIPES` columns, which its name gives. Each thread
//! holds four neighbours of every stripe, so that a store fills whole lines of the cache.
#![cfg(feature = "variants")]

use core::array::from_fn;
use core::f32::consts::LOG2_E;
use wavekit::prelude::*;

/// The stripes of a row of `columns` in one wave.
const fn in_a_wave(columns: usize) -> usize {
    columns / 4 / WAVE_SIZE as usize
}

/// The caller's items of a row.
#[inline(always)]
fn load<const STRIPES: usize>(
    wg: &Workgroup<impl Shape>,
    row: ReadOnly<f16>,
    fill: f16,
) -> [[f32; 4]; STRIPES] {
    from_fn(|stripe| {
        wg.load_or(row.chunk(stripe, 4 * wg.size() as usize), fill)
            .widen()
    })
}

/// The sum of all items, in two chains that can share packed instructions.
#[inline(always)]
fn sum(items: &[f32], add: impl Fn(f32, f32) -> f32) -> f32 {
    let pairs = items.as_chunks::<2>().0.iter();
    let [even, odd] = pairs.fold([-0.0; 2], |[even, odd], &[a, b]| {
        [add(even, a), add(odd, b)]
    });
    even + odd
}

/// Runs `$body` with `$cols` as a `usize`. If that is the `$most` it is a constant, and loads and stores
/// need no masks. It traps on more.
macro_rules! with_length {
    ($cols:ident, $most:expr, $body:block) => {
        if $cols == $most {
            let $cols = $most as usize;
            $body
        } else {
            assert!($cols < $most, "the row is too long for this instance");
            let $cols = $cols as usize;
            $body
        }
    };
}

kernel! {
    /// As `softmax`, with one workgroup a row.
    #[workgroup(THREADS)]
    #[scratch(deny)]
    #[instances(
        softmax_wave_1024 = <WAVE_SIZE, { in_a_wave(1024) }>,
        softmax_1024 = <256, 1>,
        softmax_4096 = <128, 8>,
        softmax_8192 = <128, 16>,
    )]
    fn softmax<const THREADS: u32, const STRIPES: usize>(wg, x: ReadOnly<f16>, y: Global<f32>, cols: u32) {
        with_length!(cols, THREADS * 4 * STRIPES as u32, {
            let start = wg.id_xyz()[0] as usize * cols;
            let (x, y) = (x.slice(start..start + cols), y.slice(start..start + cols));
            let logits: [[f32; 4]; STRIPES] = load(wg, x, f16::NEG_INFINITY);
            let own = logits.as_flattened().iter().copied().fold(f32::NAN, f32::max);
            let max = wg.reduce(own, Max) * LOG2_E;
            let powers = logits.map(|four| four.map(|logit| fast::exp2(fast::fma(logit, LOG2_E, -max))));
            let scale = fast::recip(wg.reduce(sum(powers.as_flattened(), |sum, it| sum + it), Sum));
            for stripe in 0..STRIPES {
                wg.store(y.chunk(stripe, 4 * THREADS as usize), powers[stripe].map(|power| power * scale));
            }
        });
    }

    /// As `layer_norm`, with one workgroup a row.
    #[workgroup(THREADS)]
    #[scratch(deny)]
    #[instances(
        layer_norm_wave_768 = <WAVE_SIZE, { in_a_wave(768) }>,
        layer_norm_768 = <192, 1>,
        layer_norm_4096 = <128, 8>,
    )]
    fn layer_norm<const THREADS: u32, const STRIPES: usize>(
        wg, x: ReadOnly<f16>, weight: ReadOnly<f16>, bias: ReadOnly<f16>, y: Global<f32>, cols: u32, epsilon: f32,
    ) {
        with_length!(cols, THREADS * 4 * STRIPES as u32, {
            let start = wg.id_xyz()[0] as usize * cols;
            let (x, y) = (x.slice(start..start + cols), y.slice(start..start + cols));
            let [x, weight, bias]: [[[f32; 4]; STRIPES]; 3] =
                [x, weight.slice(..cols), bias.slice(..cols)].map(|row| load(wg, row, f16::ZERO));

            // Times the count, a value's distance from the mean needs no division, and a constant row is exact.
            let (count, total) = (cols as u32 as f32, wg.reduce(sum(x.as_flattened(), |sum, it| sum + it), Sum));
            let apart: [[f32; 4]; STRIPES] = from_fn(|stripe| from_fn(|item| {
                let column = 4 * (stripe as u32 * THREADS + wg.thread()) + item as u32;
                if column < cols as u32 { fast::fma(x[stripe][item], count, -total) } else { 0.0 }
            }));
            let squares = wg.reduce(sum(apart.as_flattened(), |sum, it| fast::fma(it, it, sum)), Sum);
            let scale = fast::rsqrt(fast::fma(squares, fast::recip(count), count * count * epsilon));
            for stripe in 0..STRIPES {
                let normal = |item: usize| fast::fma(apart[stripe][item] * scale, weight[stripe][item], bias[stripe][item]);
                wg.store::<f32, 4>(y.chunk(stripe, 4 * THREADS as usize), from_fn(normal));
            }
        });
    }
}
