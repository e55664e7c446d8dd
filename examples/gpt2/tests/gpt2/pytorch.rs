//! distilgpt2 against PyTorch's greedy continuations.

use std::{env, fs};

use gpt2::{Config, Files, Model, Text, Weights};
use serde::Deserialize;
use wavekit_run::Device;
use wavekit_testkit::{among, data, left_out, printed, simulated};

use crate::command::gpt2;

#[derive(Deserialize)]
struct Recorded {
    prompt: String,
    prompt_ids: Vec<u32>,
    ids: Vec<u32>,
    first_top_ids: Vec<usize>,
    first_top_logits: Vec<f32>,
    text: String,
}

/// On gfx942, or on each chip that `WAVEKIT_GPUS` names.
#[test]
fn distilgpt2_gives_the_recorded_tokens() {
    let lines = fs::read_to_string(data("distilgpt2.jsonl")).unwrap();
    let cases: Vec<Recorded> = lines
        .lines()
        .map(|it| serde_json::from_str(it).unwrap())
        .collect();
    let files = Files::open("distilbert/distilgpt2").unwrap();
    let config = match Config::read(&files) {
        Ok(config) => config,
        Err(error) => return left_out(&error.to_string()),
    };
    let (text, weights) = (Text::read(&files).unwrap(), Weights::read(&files).unwrap());
    let is_chosen = env::var_os("WAVEKIT_GPUS").is_some();
    for gpu in if is_chosen {
        simulated()
    } else {
        among(&["gfx942"])
    } {
        let gpu = gpu.to_string();
        let Recorded {
            prompt, text: rest, ..
        } = &cases[0];
        let (output, _) = printed(gpt2().args(["--gpu", &gpu, "--tokens", "8", prompt]));
        assert_eq!(output, format!("{prompt}{rest}\n"), "{gpu}");

        let device = Device::simulated(&gpu).unwrap();
        device.configure(|launch| launch.without_checks());
        for case in &cases[1..] {
            let prompt = text.encode(&case.prompt, &config).unwrap();
            assert_eq!(prompt, case.prompt_ids);
            let mut model = Model::load(&device, &config, &weights, prompt.len() + 7).unwrap();
            let mut ids = vec![model.next(&prompt).unwrap()];
            let logits = model.logits().unwrap();
            for (&id, want) in case.first_top_ids.iter().zip(&case.first_top_logits) {
                assert!(
                    (logits[id] - want).abs() < 0.05,
                    "{gpu}: {} for {want}",
                    logits[id]
                );
            }
            for last in 0..7 {
                ids.push(model.next(&[ids[last]]).unwrap());
            }
            assert_eq!(ids, case.ids, "{gpu}");
            assert_eq!(text.decode(&ids).unwrap(), case.text);
        }
    }
}
