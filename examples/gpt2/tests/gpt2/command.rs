//! What the command prints, and what it refuses.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::{fs, thread};

use safetensors::Dtype;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};
use wavekit_testkit::{assert_has, fails, printed};

use crate::random::Random;
use crate::serial::{best, logits};

pub fn gpt2() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gpt2"));
    command.env("WAVEKIT_HIP", "/nowhere/libamdhip64.so");
    command
}

fn on(folder: &TempDir, tokens: usize, prompt: &str) -> Command {
    let mut command = gpt2();
    command.arg("--model").arg(folder.path());
    command.args(["--tokens", &tokens.to_string(), prompt]);
    command
}

fn saved(changes: Value) -> TempDir {
    Random::new(changes).save(Dtype::F32, 1, "")
}

/// The serial model's next three tokens, which are bytes.
fn continuation(prompt: &[u8]) -> Vec<u8> {
    let (model, mut ids) = (
        Random::new(json!({})),
        Vec::from_iter(prompt.iter().map(|&it| it.into())),
    );
    let next = |_| {
        let id = best(logits(&model, &ids).last().unwrap());
        ids.push(id);
        id as u8
    };
    (0..3).map(next).collect()
}

fn line(prompt: &str, bytes: &[u8]) -> String {
    format!("{prompt}{}\n", String::from_utf8_lossy(bytes))
}

#[test]
fn the_text_goes_to_standard_output_and_the_rest_to_standard_error() {
    let (folder, prompt) = (saved(json!({})), " Café\n");
    let expected = line(prompt, &continuation(prompt.as_bytes()));
    let (text, progress) = printed(&mut on(&folder, 3, prompt));
    assert_eq!(text, expected);
    assert_has(&progress, "on the simulator (gfx942)");
    assert_has(&progress, "token 3 of 3");
    assert_has(&progress, "estimated time for a token on MI300X");
    assert_has(&progress, "bound that memory bandwidth sets");

    let (text, progress) = printed(on(&folder, 3, prompt).args(["--gpu", "RX 9070 XT", "--check"]));
    assert_eq!(text, expected);
    assert_has(&progress, "a token on RX 9070 XT");

    let mut real = on(&folder, 3, prompt);
    real.env("WAVEKIT_HIP", hip_double::path());
    let (text, progress) = printed(real.env("HIP_DOUBLE_GPU", "gfx1100"));
    assert_eq!(text, expected);
    assert_has(&progress, "on Test double (gfx1100)");
    assert_has(&progress, "by the host's clock");
    assert_has(&progress, "estimated time for a token on RX 7900 XTX");

    assert_eq!(printed(&mut on(&folder, 0, prompt)).0, line(prompt, &[]));
    assert_eq!(
        printed(&mut on(&folder, 3, "")).0,
        line("", &continuation(&[7]))
    );
}

#[test]
fn another_chip_gets_its_kernels_compiled() {
    let (text, progress) = printed(on(&saved(json!({})), 3, "abc").args(["--gpu", "gfx906"]));
    assert_eq!(text, line("abc", &continuation(b"abc")));
    assert_has(&progress, "compiling the kernels for gfx906");
    assert_has(&progress, "no estimate of a token's time");
}

#[test]
fn the_text_stops_at_its_end_token() {
    let end = continuation(b"abc")[0];
    for ends in [json!(end), json!([300, end])] {
        let folder = saved(json!({ "eos_token_id": ends }));
        assert_eq!(printed(&mut on(&folder, 3, "abc")).0, "abc\n");
    }
}

#[test]
fn a_prompt_may_fill_the_model_and_no_more() {
    let folder = saved(json!({ "n_positions": 4 }));
    assert_eq!(
        printed(&mut on(&folder, 2, "abc"))
            .1
            .matches(" of 2: ")
            .count(),
        2
    );
    assert_has(&fails(&mut on(&folder, 3, "abc")), "ask for --tokens 2");
    assert_has(&fails(&mut on(&folder, usize::MAX, "abc")), "too long");
    assert_has(
        &fails(&mut on(&folder, 1, "abcde")),
        "too long: it has 5 tokens, and this model sees at most 4",
    );
}

#[test]
fn a_file_that_is_missing_or_cut_short_is_named() {
    for name in ["config.json", "tokenizer.json", "model.safetensors"] {
        let folder = saved(json!({}));
        let file = folder.path().join(name);
        let whole = fs::read(&file).unwrap();
        for len in [whole.len() - 1, 20, 0] {
            fs::write(&file, &whole[..len]).unwrap();
            assert_has(
                &fails(&mut on(&folder, 1, "a")),
                &format!("{name} is truncated or damaged"),
            );
        }
        assert_has(
            &fails(gpt2().arg("--model").arg(&file).arg("a")),
            "name the folder",
        );
        fs::remove_file(&file).unwrap();
        assert_has(&fails(&mut on(&folder, 1, "a")), &format!("has no {name}"));
    }
}

#[test]
fn a_byte_order_mark_changes_nothing() {
    let folder = saved(json!({}));
    for file in ["config.json", "tokenizer.json"].map(|name| folder.path().join(name)) {
        fs::write(
            &file,
            format!("\u{feff}{}\r\n", fs::read_to_string(&file).unwrap()),
        )
        .unwrap();
    }
    assert_eq!(
        printed(&mut on(&folder, 3, "abc")).0,
        line("abc", &continuation(b"abc"))
    );
}

#[test]
fn a_model_that_the_kernels_would_get_wrong_is_refused() {
    let refusal = |change: &dyn Fn(&mut Random)| {
        let mut model = Random::new(json!({}));
        change(&mut model);
        fails(&mut on(&model.save(Dtype::F32, 1, ""), 1, "abc"))
    };
    for (key, value, message) in [
        ("model_type", json!("bert"), "this model is a `bert`"),
        ("activation_function", json!("relu"), "activation is `relu`"),
        ("n_head", json!(3), "does not divide"),
        ("n_head", json!(0), "does not divide"),
        ("n_head", json!("two"), "config.json has a wrong value"),
        ("n_embd", json!(514), "heads have 257 elements"),
        (
            "n_embd",
            json!(22),
            "is [256, 20], and config.json makes it [256, 22]",
        ),
        ("n_layer", json!(3), "no tensor `h.2.ln_1.weight`"),
        ("vocab_size", json!(98), "the prompt has token 98"),
    ] {
        assert_has(
            &refusal(&|model| model.config[key] = value.clone()),
            message,
        );
    }
    let filled =
        |name: &str, value| refusal(&|model| model.tensors.get_mut(name).unwrap().1.fill(value));
    assert_has(
        &filled("h.1.mlp.c_fc.weight", 1e6),
        "`h.1.mlp.c_fc.weight` has a NaN, or",
    );
    assert_has(
        &filled("h.0.ln_2.weight", 6e4),
        "an activation is beyond the range of f16",
    );
}

#[test]
fn a_model_that_is_nowhere_is_named() {
    let named = |name: &str, status: &'static str| {
        let (hub, cache) = (
            TcpListener::bind("127.0.0.1:0").unwrap(),
            tempdir().unwrap(),
        );
        let mut command = gpt2();
        command.env(
            "HF_ENDPOINT",
            format!("http://{}", hub.local_addr().unwrap()),
        );
        command
            .env("HF_HOME", cache.path())
            .env("HF_HUB_CACHE", cache.path());
        thread::spawn(move || {
            for mut stream in hub.incoming().flatten() {
                let lines = BufReader::new(&stream).lines();
                lines.map_while(Result::ok).find(String::is_empty);
                write!(
                    stream,
                    "HTTP/1.1 {status}\r\ncontent-length: 0\r\nconnection: close\r\n\r\n"
                )
                .unwrap();
            }
        });
        fails(command.args(["--model", name, "a"]))
    };
    for status in ["401 Unauthorized", "404 Not Found"] {
        assert_has(
            &named(" someone/gtp2/", status),
            "no folder `someone/gtp2`, and Hugging Face gives no config.json",
        );
    }
    assert_has(
        &named("gpt2", "400 Bad Request"),
        "cannot download config.json of `gpt2`",
    );
    assert_has(
        &named("./models/gpt2", "200 OK"),
        "there is no folder `./models/gpt2`",
    );
}
