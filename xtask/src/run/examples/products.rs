//! The examples that multiply matrices.

use anyhow::{Result, ensure};
use half::f16;
use wavekit_testkit::Rng;
use wavekit_testkit::products::{dot, gemm_grid};
use wavekit_testkit::quantised::random_halves;

use crate::run::job::{Job, Tolerance};
use crate::run::tensors::{Inputs, Tensor};

const HEAD: usize = 64;
/// `m`, `n` and `k` of the default product. None fills its last tile.
const SIZES: [usize; 3] = [300, 200, 136];

pub fn gemm(inputs: &Inputs) -> Result<Job> {
    let ([m, n, k], a, b) = if inputs.are_given() {
        let ([m, k], a) = inputs.any_size::<f16, 2>("a", ["m", "k"])?;
        let ([n, depth], b) = inputs.any_size::<f16, 2>("b", ["n", "k"])?;
        ensure!(
            depth == k,
            "`a` has {k} columns and `b` has {depth}: give `b` the shape [n, {k}], with a row for each column of the result"
        );
        ([m, n, k], a, b)
    } else {
        let ([m, n, k], mut rng) = (SIZES, Rng::with_seed(0));
        let mut random = |len| random_halves(&mut rng, len, 0.5);
        (SIZES, random(m * k), random(n * k))
    };
    ensure!(
        m.saturating_mul(n) <= 1 << 30,
        "the result would have {m} x {n} values, and at most 2^30 are run: use fewer rows"
    );
    let model = || {
        let [a, b] = [&a, &b].map(|of| Vec::from_iter(of.iter().map(|x| x.to_f64())));
        let [a, b] = [&a, &b].map(|of| move |row: usize| of[row * k..][..k].iter().copied());
        let data = (0..m * n).map(|at| dot(a(at / n), b(at % n)) as f32);
        Tensor {
            shape: vec![m, n],
            data: data.collect(),
        }
        .into()
    };
    let largest = |of: &[f16]| {
        let finite = of.iter().filter(|x| x.is_finite());
        finite.fold(0.0, |most, x| x.to_f64().abs().max(most))
    };
    Ok(Job {
        expected: Some(inputs.expected::<f32>(&[m, n])?.unwrap_or_else(model)),
        tolerance: Tolerance {
            absolute: 1e-5 * k as f64 * largest(&a) * largest(&b),
            relative: 1e-5,
        },
        run: Box::new(move |runner| {
            let [a, b] = [&a, &b].map(|x| runner.device.upload(x));
            let c = runner.device.upload(&vec![f32::NAN; m * n])?;
            runner.allow_steps(k.saturating_mul(20_000));
            let grid = gemm_grid(runner.object.kernel("gemm")?, m, n);
            runner.launch(runner.kernels.gemm(&a?, &b?, &c, n, k), grid)?;
            let (shape, data) = (vec![m, n], c.to_vec()?);
            Ok(Tensor { shape, data }.into())
        }),
    })
}

pub fn attention(inputs: &Inputs) -> Result<Job> {
    let (shape @ [heads, tokens, size], q) =
        inputs.any_size::<f16, 3>("q", ["heads", "tokens", "64"])?;
    ensure!(
        size == HEAD,
        "`q` has a head size of {size}, and this kernel's is {HEAD}: give it the shape [heads, tokens, {HEAD}]"
    );
    let ([shared, ..], _) = inputs.any_size::<f16, 3>("k", ["heads", "tokens", "64"])?;
    ensure!(
        shared == heads || heads > 0 && heads.is_multiple_of(shared),
        "`k` has {shared} heads, and `q` has {heads}: give `k` as many, or a number that divides them"
    );
    let len = q.len();
    let [k, v] = ["k", "v"].map(|name| inputs.exactly(name, &[shared, tokens, HEAD]));
    let operands = [q, k?.data, v?.data];
    Ok(Job {
        expected: inputs.expected::<f32>(&shape)?,
        tolerance: Tolerance {
            absolute: 5e-3,
            relative: 0.0,
        },
        run: Box::new(move |runner| {
            let [q, k, v] = operands.each_ref().map(|x| runner.device.upload(x));
            let y = runner.device.upload(&vec![f32::NAN; len])?;
            if len > 0 {
                let call = runner
                    .kernels
                    .attention(&q?, &k?, &v?, &y, tokens.try_into()?);
                runner.allow_steps(tokens.saturating_mul(8_000));
                let groups = call.groups_for([heads / shared, shared, tokens])?;
                runner.launch(call, groups)?;
            }
            let (shape, data) = (shape.to_vec(), y.to_vec()?);
            Ok(Tensor { shape, data }.into())
        }),
    })
}
