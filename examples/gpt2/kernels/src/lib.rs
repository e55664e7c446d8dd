//! The layers of GPT-2, for any sizes. Activations have a row for each token.
//!
//! Weights and the operands of products are `f16`. Sums, and the stream that each layer adds its
//! result to, are `f32`.
#![no_std]
#![forbid(unsafe_code)]

mod attention;
mod layer_norm;
mod linear;
mod tokens;

use wavekit::bytemuck::cast;
use wavekit::packed::Pair;
use wavekit::prelude::*;

/// What a thread loads at once: 16 bytes.
type Eight = [f16; 8];

/// `sum` plus the products of `a` and `b`.
#[inline(always)]
fn dot(a: Eight, b: Eight, sum: f32) -> f32 {
    let [a, b]: [[Pair<f16>; 4]; 2] = cast([a, b]);
    a.into_iter().zip(b).fold(sum, |sum, (a, b)| a.dot(b, sum))
}
