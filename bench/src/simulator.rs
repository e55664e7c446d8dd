//! The simulator's own speed on the example kernels, with the default checks and without.
//!
//! It uses only what `wavekit-sim` 0.1.0 has, so that this file measures that release too.

use std::fmt::Write;

use anyhow::Result;
use cpu_time::ThreadTime;
use half::f16;
use wavekit_sim::{CodeObject, Device, Launch};
use wavekit_testkit::products::covers;

const KERNELS: [&str; 5] = [
    "softmax",
    "layer_norm",
    "prefix_sum",
    "radix_sort",
    "attention",
];
/// The quickest of this many runs counts, since other work on the machine only slows one.
const RUNS: usize = 5;

/// A table of millions of instructions in a second of CPU time, for the examples as built for one chip.
///
/// # Errors
/// A kernel is missing or fails.
pub fn report(examples: &CodeObject) -> Result<String> {
    let gpu = examples.gpu();
    let mut text = format!(
        "| Million instructions a second, {gpu} | Default checks | No checks |\n| --- | --- | --- |\n"
    );
    let mut logarithms = [0.0; 2];
    for name in KERNELS {
        let rates = [
            rate(examples, name, |launch| launch)?,
            rate(examples, name, |launch| launch.without_checks())?,
        ];
        writeln!(text, "| {name} | {:.2} | {:.2} |", rates[0], rates[1])?;
        (0..2).for_each(|column| logarithms[column] += rates[column].ln());
    }
    let [checked, unchecked] = logarithms.map(|sum| (sum / KERNELS.len() as f64).exp());
    writeln!(text, "| geometric mean | {checked:.2} | {unchecked:.2} |")?;
    Ok(text)
}

fn rate(examples: &CodeObject, name: &str, configure: fn(Launch) -> Launch) -> Result<f64> {
    let mut best = 0f64;
    for _ in 0..RUNS {
        let mut device = Device::new();
        let launch = configure(launch(examples, name, &mut device)?);
        let start = ThreadTime::now();
        let counts = device.launch(&launch)?.total();
        best = best.max(counts.instructions as f64 / start.elapsed().as_secs_f64() / 1e6);
    }
    Ok(best)
}

/// A launch of some tens of thousands of instructions.
fn launch<'a>(examples: &'a CodeObject, name: &str, device: &mut Device) -> Result<Launch<'a>> {
    const COLUMNS: usize = 4096;
    const ROWS: usize = 32;
    const TILE: usize = wavekit_testkit::scans::TILE;
    // The steps by which wavekit-algorithms asks for a scan, and for the counts of a sort's first byte.
    const SCAN: u32 = 3 << 24;
    const COUNT: u32 = 5 << 24 | 32 << 8;
    const TILES: usize = COLUMNS * ROWS / TILE;
    const TOKENS: usize = 256;
    let kernel = examples.kernel(name)?;
    let words: Vec<u32> = (0..(COLUMNS * ROWS) as u32)
        .map(|i| i.wrapping_mul(0x9e37_79b9))
        .collect();
    let halves: Vec<f16> = words
        .iter()
        .map(|&word| f16::from_f32((word >> 16) as f32 / 16384.0 - 2.0))
        .collect();
    let (x, keys, y) = (
        device.upload(&halves),
        device.upload(&words),
        device.alloc::<f32>(words.len()),
    );
    let launch = Launch::new(kernel).threads(256);
    let (rows, tiles) = (
        launch.clone().groups(ROWS as u32),
        launch.clone().groups(TILES as u32),
    );
    Ok(match name {
        "softmax" => rows.slice(x).slice(y).value(COLUMNS as u64),
        "layer_norm" => {
            let row = x.range(0..COLUMNS);
            rows.slice(x)
                .slice(row)
                .slice(row)
                .slice(y)
                .value(COLUMNS as u64)
                .value(1e-5f32)
        }
        "prefix_sum" => tiles
            .slice(keys)
            .slice(y)
            .slice(device.alloc::<u64>(2 + TILES))
            .value(SCAN),
        "radix_sort" => {
            let state = device.alloc::<u64>(256 * TILES);
            (tiles.slice(keys).slice(keys).slice(y).slice(y).slice(state)).value(COUNT)
        }
        _ => {
            let head = |number: usize| x.range(number * 64 * TOKENS..(number + 1) * 64 * TOKENS);
            let blocks = TOKENS / covers(kernel)[2];
            let launch = launch.groups([1, 1, blocks as u32]);
            launch
                .slice(head(0))
                .slice(head(1))
                .slice(head(2))
                .slice(y)
                .value(TOKENS as u32)
        }
    })
}
