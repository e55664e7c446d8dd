//! The attention example and the same from fragments, against a model in f64 and against PyTorch.

use half::{bf16, f16};
use safetensors::SafeTensors;
use tests_host::products::{attend, covers};
use tests_host::{Device, Gpu, Kernel, among, data, each, each_simulated, examples, rng};

use crate::kernel;
use crate::variants::{assert_close, launch, with_variants};

const TOLERANCE: f64 = 5e-3;

/// The heads of keys, the heads of queries for each, the tokens, and the head size.
type Sizes = [usize; 4];
type Inputs = [Vec<f64>; 3];

fn run(kernel: &Kernel, qkv: &Inputs, [heads, group, tokens, _]: Sizes) -> Vec<f32> {
    let mut device = Device::new();
    let bits = |&x: &f64| match kernel.name().contains("bf16") {
        true => bf16::from_f64(x).to_bits(),
        false => f16::from_f64(x).to_bits(),
    };
    let [q, k, v] = qkv
        .each_ref()
        .map(|x| device.upload(&Vec::from_iter(x.iter().map(bits))));
    let y = device.upload(&vec![f32::NAN; q.len()]);
    let launch = launch(kernel).slice(q).slice(k).slice(v).slice(y);
    // A whole number of blocks gets one too many, which must change nothing.
    let launch = if kernel.name() == "by_fragments" {
        launch
            .groups([tokens as u32 / 64 + 1, heads as u32])
            .value(tokens)
    } else {
        let blocks = tokens / covers(kernel)[2] + 1;
        launch
            .groups([group, heads, blocks].map(|it| it as u32))
            .value(tokens as u32)
    };
    device.launch(&launch).unwrap();
    device.download(y)
}

fn model([q, k, v]: &Inputs, [_, group, tokens, head]: Sizes, causal: bool) -> Vec<f64> {
    Vec::from_iter(q.chunks(head).enumerate().flat_map(|(row, query)| {
        let first = row / tokens / group * tokens;
        let seen = first * head..(first + if causal { row % tokens + 1 } else { tokens }) * head;
        attend(query, &k[seen.clone()], &v[seen])
    }))
}

/// Values that both 16-bit types hold. The queries lie around `offset`, and the keys around its negative.
fn random([heads, group, tokens, head]: Sizes, offset: f64, spread: f64) -> Inputs {
    let mut random = rng(tokens as u64);
    [(group, offset, spread), (1, -offset, spread), (1, 0.0, 3.0)].map(|(copies, mean, spread)| {
        let values =
            (0..copies * heads * tokens * head).map(|_| mean + spread * (2.0 * random.f64() - 1.0));
        Vec::from_iter(values.map(|x| bf16::from_f64((x * 256.0).round() / 256.0).to_f64()))
    })
}

fn example(gpu: Gpu) -> &'static Kernel {
    examples(gpu).kernel("attention").unwrap()
}

fn check(find: fn(Gpu) -> &'static Kernel, sizes: Sizes, qkv: &Inputs) {
    let (want, case) = (model(qkv, sizes, true), format!("{sizes:?}"));
    each_simulated(|gpu| assert_close(&run(find(gpu), qkv, sizes), &want, TOLERANCE, &case));
}

#[test]
fn any_number_of_tokens_matches_the_model() {
    for [heads, group, tokens] in [
        [1, 1, 0],
        [2, 2, 1],
        [2, 1, 17],
        [1, 1, 63],
        [1, 1, 64],
        [1, 1, 65],
        [1, 1, 257],
    ] {
        let sizes = [heads, group, tokens, 64];
        check(example, sizes, &random(sizes, 0.0, 2.0));
    }
}

#[test]
fn so_it_does_from_fragments() {
    for sizes in [[2, 1, 17, 64], [1, 1, 97, 64]] {
        check(
            |gpu| kernel("by_fragments", gpu),
            sizes,
            &random(sizes, 0.0, 2.0),
        );
    }
}

#[test]
fn so_it_does_for_each_type_head_size_and_mask() {
    with_variants(|_, kernel| {
        for (name, head, tolerance) in [
            ("attention_bf16_64_full", 64, 2e-2),
            ("attention_f16_128_causal", 128, TOLERANCE),
            ("attention_bf16_128_full", 128, 2e-2),
        ] {
            for sizes in [[2, 2, 3, head], [1, 1, 131, head]] {
                let qkv = random(sizes, 0.0, 2.0);
                let want = model(&qkv, sizes, name.ends_with("causal"));
                assert_close(&run(kernel(name), &qkv, sizes), &want, tolerance, name);
            }
        }
    });
}

#[test]
fn scores_far_from_zero_neither_overflow_nor_vanish() {
    // Scores in the hundreds of either sign, and then all near -200.
    for (offset, spread) in [(0.0, 16.0), (5.0, 0.5)] {
        let sizes = [1, 1, 70, 64];
        check(example, sizes, &random(sizes, offset, spread));
    }
}

#[test]
fn a_head_reads_nothing_of_the_next() {
    let (sizes, len) = ([2, 1, 20, 64], 20 * 64);
    let mut qkv = random(sizes, 0.0, 2.0);
    qkv.iter_mut().for_each(|x| x[len..].fill(f64::NAN));
    let want = &model(&qkv, sizes, true)[..len];
    each_simulated(|gpu| {
        assert_close(
            &run(example(gpu), &qkv, sizes)[..len],
            want,
            TOLERANCE,
            "first head",
        )
    });
}

#[test]
fn gpt2_matches_pytorch() {
    let file = std::fs::read(data("gpt2.safetensors")).unwrap();
    let tensors = SafeTensors::deserialize(&file).unwrap();
    let bytes = |name: &str| tensors.tensor(&format!("attention.{name}")).unwrap().data();
    let qkv = ["q", "k", "v"].map(|name| {
        let halves = bytes(name)
            .chunks(2)
            .map(bytemuck::pod_read_unaligned::<f16>);
        Vec::from_iter(halves.map(f64::from))
    });
    let want = bytes("expected")
        .chunks(4)
        .map(bytemuck::pod_read_unaligned::<f32>);
    let want = Vec::from_iter(want.map(f64::from));
    each_simulated(|gpu| {
        assert_close(
            &run(example(gpu), &qkv, [2, 1, 200, 64]),
            &want,
            TOLERANCE,
            "GPT-2",
        )
    });
}

#[test]
fn copies_stay_in_flight_while_fragments_are_multiplied() {
    each(among(&["gfx90a", "gfx942", "gfx950"]), |gpu| {
        let kernel = kernel("by_fragments", gpu);
        assert_eq!(kernel.scratch_bytes(), 0);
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
