//! Softmax and layer norm, which give each row of a matrix to one workgroup.

use anyhow::{Context, Result};
use half::f16;
use wavekit_sim::Launch;

use crate::run::job::{Job, Tolerance};
use crate::run::tensors::{Inputs, Tensor};

const THREADS: u32 = 256;
const EPSILON: f32 = 1e-5;

pub fn softmax(inputs: &Inputs) -> Result<Job> {
    let tolerance = Tolerance {
        absolute: 1e-30,
        relative: 1e-4,
    };
    by_rows(inputs, "softmax", &[], tolerance, |launch| launch)
}

pub fn layer_norm(inputs: &Inputs) -> Result<Job> {
    let tolerance = Tolerance {
        absolute: 1e-4,
        relative: 1e-4,
    };
    let vectors = ["weight", "bias"];
    by_rows(inputs, "layer_norm", &vectors, tolerance, |launch| {
        launch.value(EPSILON)
    })
}

/// A job for a kernel that takes `x`, then `vectors` of a row's length, `y`, that length, and
/// what `finish` adds.
fn by_rows(
    inputs: &Inputs,
    kernel: &'static str,
    vectors: &[&str],
    tolerance: Tolerance,
    finish: fn(Launch) -> Launch,
) -> Result<Job> {
    let ([rows, cols], x) = inputs.any_size::<f16, 2>("x", ["rows", "columns"])?;
    let len = x.len();
    let groups = u32::try_from(if len == 0 { 0 } else { rows }).context("too many rows")?;
    let mut operands = vec![x];
    for name in vectors {
        operands.push(inputs.exactly(name, &[cols])?.data);
    }
    Ok(Job {
        expected: inputs.expected::<f32>(&[rows, cols])?,
        tolerance,
        run: Box::new(move |runner| {
            let operands = Vec::from_iter(operands.iter().map(|o| runner.device.upload(o)));
            // A value that the kernel leaves out must not pass for a small probability.
            let y = runner.device.upload(&vec![f32::NAN; len]);
            runner.launch(kernel, |launch| {
                let launch = launch.groups(groups).threads(THREADS);
                let launch = launch.step_budget((cols as u64).saturating_mul(100).max(10_000_000));
                let launch = operands.into_iter().fold(launch, Launch::slice);
                finish(launch.slice(y).value(cols as u64))
            })?;
            let (shape, data) = (vec![rows, cols], runner.device.download(y));
            Ok(Tensor { shape, data }.into())
        }),
    })
}
