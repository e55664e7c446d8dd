//! A model's config.json.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::Files;

/// The most elements in a head, for the largest instance of the attention kernel.
const LARGEST_HEAD: usize = 256;

/// The names of GELU in its `tanh` form.
const GELU: [&str; 3] = ["gelu_new", "gelu_fast", "gelu_pytorch_tanh"];

/// A GPT-2's sizes and options. One that the file leaves out is that of the original model.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct Config {
    pub(crate) vocab_size: usize,
    pub(crate) n_positions: usize,
    pub(crate) n_embd: usize,
    pub(crate) n_head: usize,
    pub(crate) n_layer: usize,
    n_inner: Option<usize>,
    pub(crate) layer_norm_epsilon: f32,
    activation_function: String,
    scale_attn_weights: bool,
    scale_attn_by_inverse_layer_idx: bool,
    pub(crate) tie_word_embeddings: bool,
    pub(crate) bos_token_id: Option<u32>,
    /// A number or a list.
    eos_token_id: Value,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            vocab_size: 50257,
            n_positions: 1024,
            n_embd: 768,
            n_head: 12,
            n_layer: 12,
            n_inner: None,
            layer_norm_epsilon: 1e-5,
            activation_function: GELU[0].into(),
            scale_attn_weights: true,
            scale_attn_by_inverse_layer_idx: false,
            tie_word_embeddings: true,
            bos_token_id: Some(50256),
            eos_token_id: 50256.into(),
        }
    }
}

impl Config {
    /// Reads it, and refuses a model that the kernels cannot run.
    pub fn read(files: &Files) -> Result<Self> {
        let json: Value = files.parse("config.json", |text| Ok(serde_json::from_str(text)?))?;
        let kind = json["model_type"].as_str().unwrap_or("gpt2");
        ensure!(
            kind == "gpt2",
            "this model is a `{kind}`: choose a GPT-2, such as openai-community/gpt2"
        );
        let config =
            Self::deserialize(json).context("config.json has a wrong value: correct it")?;
        let (width, heads, gelu) = (config.n_embd, config.n_head, &config.activation_function);
        ensure!(
            ![config.vocab_size, width, config.inner()].contains(&0) && width.is_multiple_of(heads),
            "config.json has a size of 0, or an n_head ({heads}) that does not divide n_embd \
             ({width}): correct it"
        );
        ensure!(
            config.head_size() <= LARGEST_HEAD,
            "this model's heads have {} elements: choose one with at most {LARGEST_HEAD}",
            config.head_size()
        );
        ensure!(
            GELU.contains(&&**gelu),
            "this model's activation is `{gelu}`: choose one with GPT-2's own, `gelu_new`"
        );
        Ok(config)
    }

    /// The tokens that the model sees, to continue a `prompt` by so many new `tokens`.
    pub fn context(&self, prompt: usize, tokens: usize) -> Result<usize> {
        let most = self.n_positions;
        ensure!(
            prompt <= most,
            "the prompt is too long: it has {prompt} tokens, and this model sees at most {most}. \
             Shorten it"
        );
        // The last new token is not fed back.
        let room = most - prompt + 1;
        ensure!(
            tokens <= room,
            "the prompt is too long for {tokens} more tokens: it has {prompt}, and this model sees \
             at most {most}. Shorten it, or ask for --tokens {room}"
        );
        Ok(prompt + tokens.saturating_sub(1))
    }

    /// Whether this token ends a text.
    pub fn is_end(&self, id: u32) -> bool {
        match &self.eos_token_id {
            Value::Array(ends) => ends.iter().any(|end| *end == id),
            end => *end == id,
        }
    }

    pub(crate) fn inner(&self) -> usize {
        self.n_inner.unwrap_or(self.n_embd.saturating_mul(4))
    }

    pub(crate) fn head_size(&self) -> usize {
        self.n_embd / self.n_head
    }

    /// The factor on a layer's attention scores.
    pub(crate) fn scale(&self, layer: usize) -> f32 {
        let mut divisor: f32 = 1.0;
        if self.scale_attn_weights {
            divisor *= (self.head_size() as f32).sqrt();
        }
        if self.scale_attn_by_inverse_layer_idx {
            divisor *= (layer + 1) as f32;
        }
        divisor.recip()
    }
}
