//! The kernels against GPT-2 in plain loops of `f64`, at awkward sizes and with every check on.

use gpt2::{Config, Files, Model, Weights};
use safetensors::Dtype;
use serde_json::json;
use tempfile::TempDir;
use wavekit_run::Device;
use wavekit_testkit::among;
use wavekit_testkit::products::{attend, dot};

use crate::random::Random;

/// The logits after each of `ids`.
pub fn logits(model: &Random, ids: &[u32]) -> Vec<Vec<f64>> {
    let (width, heads) = (model.size("n_embd"), model.size("n_head"));
    let tensor = |name: &str| Vec::from_iter(model.tensors[name].1.iter().map(|&it| f64::from(it)));
    let both = |name: String| [".weight", ".bias"].map(|part| tensor(&(name.clone() + part)));
    let norm = |name: String, x: &[f64]| {
        let [weight, bias] = both(name);
        let mean = x.iter().sum::<f64>() / width as f64;
        let variance = x.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / width as f64;
        let normal = |i: usize| (x[i] - mean) / (variance + 1e-5).sqrt() * weight[i] + bias[i];
        Vec::from_iter((0..width).map(normal))
    };
    let linear = |name: String, x: &[f64]| {
        let [weight, mut y] = both(name);
        for (x, row) in x.iter().zip(weight.chunks(y.len())) {
            y.iter_mut()
                .zip(row)
                .for_each(|(y, weight)| *y += x * weight);
        }
        y
    };
    let add = |x: &[f64], y: &[f64]| Vec::from_iter(x.iter().zip(y).map(|(x, y)| x + y));
    let gelu = |x: &f64| {
        0.5 * x * (1.0 + ((2.0 / std::f64::consts::PI).sqrt() * (x + 0.044715 * x.powi(3))).tanh())
    };

    let (words, places, size) = (tensor("wte.weight"), tensor("wpe.weight"), width / heads);
    let is_tied = model.config["tie_word_embeddings"] != false;
    let head = tensor(if is_tied {
        "wte.weight"
    } else {
        "lm_head.weight"
    });
    let mut caches = vec![vec![[vec![], vec![]]; heads]; model.size("n_layer")];
    let step = |(&id, place): (&u32, &[f64])| {
        let mut x = add(place, &words[id as usize * width..]);
        for (at, cache) in caches.iter_mut().enumerate() {
            let name = |part: &str| format!("h.{at}.{part}");
            let qkv = linear(name("attn.c_attn"), &norm(name("ln_1"), &x));
            let by_layer = model.config["scale_attn_by_inverse_layer_idx"] == true;
            let divisor = if by_layer { at as f64 + 1.0 } else { 1.0 };
            let mut mixed = Vec::new();
            for (head, [keys, values]) in cache.iter_mut().enumerate() {
                let [q, k, v] = [0, 1, 2].map(|part| &qkv[part * width + head * size..][..size]);
                keys.extend(k.iter().map(|it| it / divisor));
                values.extend(v);
                mixed.extend(attend(q, keys, values));
            }
            x = add(&x, &linear(name("attn.c_proj"), &mixed));
            let hidden = linear(name("mlp.c_fc"), &norm(name("ln_2"), &x));
            x = add(
                &x,
                &linear(name("mlp.c_proj"), &Vec::from_iter(hidden.iter().map(gelu))),
            );
        }
        let x = norm("ln_f".into(), &x);
        Vec::from_iter(
            head.chunks(width)
                .map(|row| dot(row.iter().copied(), x.iter().copied())),
        )
    };
    ids.iter().zip(places.chunks(width)).map(step).collect()
}

/// The first of the greatest.
pub fn best(logits: &[f64]) -> u32 {
    let most = logits.iter().copied().fold(f64::MIN, f64::max);
    logits.iter().position(|&it| it == most).unwrap() as u32
}

/// Shows the model passes of so many tokens each.
fn check(random: &Random, folder: &TempDir, passes: &[usize]) {
    let mut rng = fastrand::Rng::with_seed(3);
    let words = random.size("vocab_size") as u32;
    let ids = Vec::from_iter((0..passes.iter().sum()).map(|_: usize| rng.u32(..words)));
    let expected = logits(random, &ids);
    let files = Files::open(folder.path().to_str().unwrap()).unwrap();
    let (config, weights) = (
        Config::read(&files).unwrap(),
        Weights::read(&files).unwrap(),
    );
    for gpu in among(&["gfx942", "gfx1100", "gfx1201"]) {
        let device = Device::simulated(&gpu.to_string()).unwrap();
        let mut model = Model::load(&device, &config, &weights, ids.len()).unwrap();
        let mut seen = 0;
        for tokens in passes {
            let id = model.next(&ids[seen..seen + tokens]).unwrap();
            seen += tokens;
            let got = Vec::from_iter(model.logits().unwrap().into_iter().map(f64::from));
            assert_eq!(id, best(&got), "{gpu}, after {seen}");
            for (got, want) in got.iter().zip(&expected[seen - 1]) {
                assert!(
                    (got - want).abs() < 0.02,
                    "{gpu}, after {seen}: {got} for {want}"
                );
            }
        }
    }
}

#[test]
fn a_narrow_model_with_many_words_and_a_prompt_of_two_tiles() {
    let random = Random::new(json!({ "vocab_size": 8301 }));
    check(
        &random,
        &random.save(Dtype::F32, 1, "transformer."),
        &[37, 1, 1, 2, 1],
    );
}

#[test]
fn a_wide_model_with_large_heads() {
    let random = Random::new(json!({ "n_embd": 1035, "n_head": 5, "n_inner": 73, "n_layer": 1 }));
    check(&random, &random.save(Dtype::F16, 1, ""), &[2, 1]);
}

#[test]
fn a_model_in_three_files_with_its_own_head_and_scales() {
    let options = json!({ "tie_word_embeddings": false, "scale_attn_by_inverse_layer_idx": true });
    let random = Random::new(options);
    check(
        &random,
        &random.save(Dtype::BF16, 3, "transformer."),
        &[1, 5, 1],
    );
}
