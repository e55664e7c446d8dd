//! The attention example, against a model in f64 and against PyTorch.

use half::f16;
use safetensors::SafeTensors;
use tests_host::{Device, Gpu, Launch, built, data, each, each_simulated, examples, gpu, rng};

const HEAD: usize = 64;
const TOLERANCE: f64 = 5e-3;

fn run(gpu: Gpu, qkv: &[Vec<f16>; 3], heads: usize, tokens: usize) -> Vec<f32> {
    let mut device = Device::new();
    let [q, k, v] = qkv.each_ref().map(|x| device.upload(x));
    let y = device.upload(&vec![f32::NAN; q.len()]);
    // One workgroup too many, which must change nothing.
    let launch = Launch::new(examples(gpu).kernel("attention").unwrap())
        .groups([tokens as u32 / 64 + 1, heads as u32, 1])
        .threads(4 * gpu.wave_size());
    device
        .launch(&launch.slice(q).slice(k).slice(v).slice(y).value(tokens))
        .unwrap();
    device.download(y)
}

fn model(qkv: &[Vec<f16>; 3], tokens: usize) -> Vec<f64> {
    let [q, k, v] = qkv
        .each_ref()
        .map(|x| Vec::from_iter(x.iter().map(|x| x.to_f64())));
    let mut y = Vec::new();
    for (row, query) in q.chunks(HEAD).enumerate() {
        let seen = (row - row % tokens) * HEAD..(row + 1) * HEAD;
        let score = |key: &[f64]| key.iter().zip(query).map(|(k, q)| k * q).sum::<f64>() / 8.0;
        let scores = Vec::from_iter(k[seen.clone()].chunks(HEAD).map(score));
        let max = scores.iter().copied().fold(f64::MIN, f64::max);
        let weights = Vec::from_iter(scores.iter().map(|score| (score - max).exp()));
        let total: f64 = weights.iter().sum();
        y.extend((0..HEAD).map(|d| {
            let values = v[seen.clone()].chunks(HEAD).zip(&weights);
            values.map(|(value, weight)| value[d] * weight).sum::<f64>() / total
        }));
    }
    y
}

#[track_caller]
fn assert_within_tolerance(got: &[f32], want: &[f64], case: &str) {
    assert_eq!(got.len(), want.len());
    let wrong = (0..got.len())
        .find(|&at| got[at].is_nan() || (f64::from(got[at]) - want[at]).abs() > TOLERANCE);
    assert_eq!(
        wrong.map(|at| (at / HEAD, got[at], want[at])),
        None,
        "{case}"
    );
}

/// Queries, keys and values. The queries lie around `offset`, and the keys around its negative.
fn random(len: usize, offset: f32, spread: f32) -> [Vec<f16>; 3] {
    let mut random = rng(len as u64);
    [(offset, spread), (-offset, spread), (0.0, 3.0)].map(|(mean, spread)| {
        Vec::from_iter((0..len).map(|_| f16::from_f32(mean + spread * (2.0 * random.f32() - 1.0))))
    })
}

fn check(heads: usize, tokens: usize, qkv: &[Vec<f16>; 3]) {
    let (want, case) = (
        model(qkv, tokens),
        format!("{heads} heads of {tokens} tokens"),
    );
    each_simulated(|gpu| assert_within_tolerance(&run(gpu, qkv, heads, tokens), &want, &case));
}

#[test]
fn any_number_of_tokens_matches_the_model() {
    for tokens in [0, 1, 15, 16, 17, 31, 32, 33, 63, 64, 65, 129] {
        let heads = if tokens < 33 { 2 } else { 1 };
        check(heads, tokens, &random(heads * tokens * HEAD, 0.0, 2.0));
    }
}

#[test]
fn scores_far_from_zero_neither_overflow_nor_vanish() {
    // Scores in the hundreds of either sign, and then all near -200.
    for (offset, spread) in [(0.0, 16.0), (5.0, 0.5)] {
        check(1, 70, &random(70 * HEAD, offset, spread));
    }
}

#[test]
fn a_head_reads_nothing_of_the_next() {
    let mut qkv = random(2 * 20 * HEAD, 0.0, 2.0);
    qkv.iter_mut().for_each(|x| x[20 * HEAD..].fill(f16::NAN));
    let want = &model(&qkv, 20)[..20 * HEAD];
    each_simulated(|gpu| {
        assert_within_tolerance(&run(gpu, &qkv, 2, 20)[..want.len()], want, "first head")
    });
}

#[test]
fn gpt2_matches_pytorch() {
    let file = std::fs::read(data("gpt2.safetensors")).unwrap();
    let tensors = SafeTensors::deserialize(&file).unwrap();
    let bytes = |name: &str| tensors.tensor(&format!("attention.{name}")).unwrap().data();
    let qkv = ["q", "k", "v"].map(|name| {
        Vec::from_iter(
            bytes(name)
                .chunks(2)
                .map(bytemuck::pod_read_unaligned::<f16>),
        )
    });
    let want = bytes("expected")
        .chunks(4)
        .map(bytemuck::pod_read_unaligned::<f32>);
    let want = Vec::from_iter(want.map(f64::from));
    each_simulated(|gpu| assert_within_tolerance(&run(gpu, &qkv, 2, 200), &want, "GPT-2"));
}

#[test]
fn nothing_spills_and_lds_holds_only_the_tiles() {
    each(built(), |target| {
        let kernel = examples(target).kernel("attention").unwrap();
        assert_eq!((kernel.scratch_bytes(), kernel.vgpr_spills()), (0, 0));
        assert_eq!(kernel.lds_bytes(), 2 * 2 * 32 * 72 * 2);
        if ["gfx942", "gfx1100", "gfx1201"].map(gpu).contains(&target) {
            assert_eq!(kernel.sgpr_spills(), 0);
        }
    });
}

#[test]
fn copies_stay_in_flight_while_the_scores_are_multiplied() {
    let mut gpus = built();
    gpus.retain(|gpu| ["gfx90a", "gfx942", "gfx950"].contains(&gpu.chip()));
    each(gpus, |gpu| {
        let kernel = examples(gpu).kernel("attention").unwrap();
        let listing = kernel.disassembly().unwrap();
        // The loop's one counted wait, and what follows it up to the last product of the scores.
        let waits = listing.split("vmcnt(").skip(1);
        let scoring = waits.filter(|rest| !rest.starts_with("0)"));
        let products = scoring.map(|rest| rest.matches("v_mfma").count()).max();
        assert!(
            products >= Some(8),
            "{products:?} products before the next wait"
        );
    });
}
