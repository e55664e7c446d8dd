//! Causal attention, which gives 64 queries of one head to each workgroup.

use anyhow::{Context, Result, ensure};
use half::f16;

use crate::run::job::{Job, Tolerance};
use crate::run::tensors::{Inputs, Tensor};

const HEAD: usize = 64;
const QUERIES: usize = 64;

pub fn attention(inputs: &Inputs) -> Result<Job> {
    let (shape @ [heads, tokens, size], q) =
        inputs.any_size::<f16, 3>("q", ["heads", "tokens", "64"])?;
    ensure!(
        size == HEAD,
        "`q` has a head size of {size}, and this kernel's is {HEAD}: give it the shape [heads, tokens, {HEAD}]"
    );
    let len = q.len();
    let operands = [
        q,
        inputs.exactly("k", &shape)?.data,
        inputs.exactly("v", &shape)?.data,
    ];
    let [blocks, heads] = if len == 0 {
        [0; 2]
    } else {
        [tokens.div_ceil(QUERIES), heads]
    };
    let groups = [
        u32::try_from(blocks).context("too many tokens")?,
        u32::try_from(heads).context("too many heads")?,
        1,
    ];
    Ok(Job {
        expected: inputs.expected::<f32>(&shape)?,
        tolerance: Tolerance {
            absolute: 5e-3,
            relative: 0.0,
        },
        run: Box::new(move |runner| {
            let [q, k, v] = operands.each_ref().map(|x| runner.device.upload(x));
            let y = runner.device.upload(&vec![f32::NAN; len]);
            let threads = QUERIES as u32 / 16 * runner.wave_size("attention")?;
            runner.launch("attention", |launch| {
                let launch = launch.groups(groups).threads(threads);
                let launch =
                    launch.step_budget((tokens as u64).saturating_mul(2_000).max(10_000_000));
                launch
                    .slice(q)
                    .slice(k)
                    .slice(v)
                    .slice(y)
                    .value(tokens as u64)
            })?;
            let (shape, data) = (shape.to_vec(), runner.device.download(y));
            Ok(Tensor { shape, data }.into())
        }),
    })
}
