//! From text to tokens, and back.

use anyhow::{Context, Error, Result, bail};
use tokenizers::{DecodeOptions, EncodeOptions, Tokenizer};

use crate::{Config, Files};

/// A model's tokenizer.
pub struct Text(Tokenizer);

impl Text {
    /// Reads tokenizer.json.
    pub fn read(files: &Files) -> Result<Self> {
        let parse = |text: &str| tokenizers::from_str(text).map_err(Error::from_boxed);
        files.parse("tokenizer.json", parse).map(Self)
    }

    /// The tokens of `prompt`. An empty one is the token that starts a text.
    pub fn encode(&self, prompt: &str, config: &Config) -> Result<Vec<u32>> {
        // A tokenizer that was saved during training may still cut and pad.
        let options = EncodeOptions::default()
            .without_truncation()
            .without_padding();
        let encoded = self.0.encode(prompt, &options).wait();
        let mut ids = encoded.map_err(Error::from_boxed)?[0].ids().to_vec();
        if ids.is_empty() {
            let fix =
                "the prompt is empty, and this model has no token to start with: give a prompt";
            ids.push(config.bos_token_id.context(fix)?);
        }
        match ids.iter().find(|&&id| id as usize >= config.vocab_size) {
            Some(id) => bail!(
                "the prompt has token {id}, and the model knows {}: use its own tokenizer.json",
                config.vocab_size
            ),
            None => Ok(ids),
        }
    }

    /// The text of `ids`.
    pub fn decode(&self, ids: &[u32]) -> Result<String> {
        let text = self.0.decode(ids, &DecodeOptions::keep_specials());
        text.map_err(Error::from_boxed)
    }
}
