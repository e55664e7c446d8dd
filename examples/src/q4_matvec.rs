//! A matrix in llama.cpp's Q4_0 format, times a vector of `f16`.

use wavekit::packed::{Pair, permute_bytes, split_nibbles};
use wavekit::{bytemuck::cast, prelude::*};

/// 32 weights: an `f16` scale, and then 16 bytes. Byte `i` has weight `i` in its lower four bits and
/// weight `i + 16` in its upper ones, each as a number of scales plus 8.
type Block = [u16; 9];

/// The values that a block is multiplied with.
type Run = [f16; 32];

kernel! {
    /// `y = matrix * x`, with one workgroup for each row. A row has a block for each run of `x`. It
    /// traps unless the row is inside `matrix` and `y`.
    #[workgroup(WAVE_SIZE)]
    #[scratch(deny)]
    fn q4_matvec(wg, matrix: ReadOnly<Block>, x: ReadOnly<Run>, y: Global<f32>) {
        let row = wg.id_xyz()[0] as usize;
        let blocks = matrix.slice(row * x.len()..).slice(..x.len());

        let mut sum = 0.0;
        let mut at = wg.thread() as usize;
        while at < x.len() {
            let block = blocks.slice(at..at + 1).cast::<f16>();
            let dot = dot(cast(block.load_items::<8>(1)), cast(x.load(at)));
            sum = fast::fma(block.load(0).widen(), dot, sum);
            at += WAVE_SIZE as usize;
        }
        let sum = wg.reduce(sum, Sum);
        if wg.thread() == 0 {
            y.store(row, sum);
        }
    }
}

fn dot(words: [u32; 4], x: [Pair<f16>; 16]) -> f32 {
    let mut sum = 0.0;
    for pair in 0..16 {
        let (word, half, two) = (pair / 4, pair / 2 % 2, pair % 2);
        let weights = weights(split_nibbles(words[word])[half])[two];
        sum = weights.dot(x[8 * half + 2 * word + two], sum);
    }
    sum
}

/// Four bytes, each less 8. Under a byte of 0x64, the byte `n` makes the `f16` 1024 + `n`.
fn weights(bytes: u32) -> [Pair<f16>; 2] {
    let offset = Pair::splat(f16::narrow(1024.0 + 8.0));
    [0x0401_0400, 0x0403_0402].map(|two| Pair::from_bits(permute_bytes(bytes, 0x64, two)) - offset)
}
