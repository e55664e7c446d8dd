//! Small models with random weights, saved as `save_pretrained` would.

use std::collections::BTreeMap;
use std::fs;

use safetensors::{Dtype, tensor::TensorView};
use serde_json::{Value, json};
use tempfile::TempDir;
use wavekit_run::half::{bf16, f16};

pub struct Random {
    pub config: Value,
    /// Each has values that every saved type holds exactly.
    pub tensors: BTreeMap<String, (Vec<usize>, Vec<f32>)>,
}

impl Random {
    /// A model of 20 by 2 heads and 2 layers, but for these `changes` to its config.json.
    pub fn new(changes: Value) -> Self {
        let mut config = json!({
            "model_type": "gpt2", "vocab_size": 256, "n_positions": 48, "n_embd": 20, "n_head": 2,
            "n_layer": 2, "bos_token_id": 7, "eos_token_id": null,
        });
        (config.as_object_mut().unwrap()).extend(changes.as_object().unwrap().clone());
        let mut model = Self {
            config,
            tensors: BTreeMap::new(),
        };
        let [words, places, width, layers] =
            ["vocab_size", "n_positions", "n_embd", "n_layer"].map(|key| model.size(key));
        let inner = model.config["n_inner"]
            .as_u64()
            .map_or(4 * width, |it| it as usize);
        let mut rng = fastrand::Rng::with_seed(17);
        let mut add = |name: String, shape: &[usize], scale: f32| {
            let scale = scale.log2().round().exp2() / 128.0;
            let values = (0..shape.iter().product()).map(|_: usize| f32::from(rng.i8(..)) * scale);
            model
                .tensors
                .insert(name, (shape.to_vec(), values.collect()));
        };
        let small = |inputs: usize| 2.0 / (inputs as f32).sqrt();
        add("wte.weight".into(), &[words, width], small(width));
        add("lm_head.weight".into(), &[words, width], small(width));
        add("wpe.weight".into(), &[places, width], small(width));
        let mut norms = vec!["ln_f".to_owned()];
        for at in 0..layers {
            norms.extend([1, 2].map(|it| format!("h.{at}.ln_{it}")));
            for (name, inputs, outputs) in [
                ("attn.c_attn", width, 3 * width),
                ("attn.c_proj", width, width),
                ("mlp.c_fc", width, inner),
                ("mlp.c_proj", inner, width),
            ] {
                add(
                    format!("h.{at}.{name}.weight"),
                    &[inputs, outputs],
                    small(inputs),
                );
                add(format!("h.{at}.{name}.bias"), &[outputs], 0.5);
            }
        }
        for name in norms {
            add(format!("{name}.weight"), &[width], 2.0);
            add(format!("{name}.bias"), &[width], 0.5);
        }
        model
    }

    pub fn size(&self, key: &str) -> usize {
        self.config[key].as_u64().unwrap() as usize
    }

    /// A folder with the weights as `dtype`, in so many `files`, with a `prefix` on their names.
    pub fn save(&self, dtype: Dtype, files: usize, prefix: &str) -> TempDir {
        let folder = tempfile::Builder::new()
            .prefix("my model")
            .tempdir()
            .unwrap();
        let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
        write("config.json", self.config.to_string().as_bytes());
        write("tokenizer.json", tokenizer().to_string().as_bytes());
        let encode = |&value: &f32| match dtype {
            Dtype::F16 => f16::from_f32(value).to_le_bytes().to_vec(),
            Dtype::BF16 => bf16::from_f32(value).to_le_bytes().to_vec(),
            _ => value.to_le_bytes().to_vec(),
        };
        let mut index = json!({});
        for part in 0..files {
            let file = match files {
                1 => "model.safetensors".into(),
                _ => format!("model-{part}.safetensors"),
            };
            let own = self.tensors.iter().skip(part).step_by(files);
            let own = Vec::from_iter(own.map(|(name, (shape, values))| {
                let name = format!(
                    "{}{name}",
                    if name.starts_with("lm_") { "" } else { prefix }
                );
                index[&name] = json!(file);
                (name, shape, Vec::from_iter(values.iter().flat_map(encode)))
            }));
            let views = (own.iter()).map(|(name, shape, bytes)| {
                (name, TensorView::new(dtype, shape.to_vec(), bytes).unwrap())
            });
            write(&file, &safetensors::serialize(views, None).unwrap());
        }
        if files > 1 {
            let index = json!({ "weight_map": index }).to_string();
            write("model.safetensors.index.json", index.as_bytes());
        }
        folder
    }
}

/// Each byte is the token of its value. It asks to cut texts, as one does that was saved in training.
fn tokenizer() -> Value {
    let mut spare = '\u{100}'..;
    let letter = |byte: u8| match byte {
        b'!'..=b'~' | 0xA1..=0xAC | 0xAE.. => (char::from(byte).to_string(), json!(byte)),
        _ => (spare.next().unwrap().to_string(), json!(byte)),
    };
    let bytes = json!({ "type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true });
    json!({
        "version": "1.0", "added_tokens": [], "pre_tokenizer": bytes, "decoder": bytes,
        "truncation": { "direction": "Right", "max_length": 2, "strategy": "LongestFirst", "stride": 0 },
        "model": { "type": "BPE", "merges": [], "vocab": Value::from_iter((0..=255).map(letter)) },
    })
}
