//! The model on a device, and the launches of a pass through it.

use std::ops::Range;

use anyhow::{Result, ensure};
use wavekit_run::half::f16;
use wavekit_run::{Buffer, Call, Device};

use crate::kernels::{self, Kernels};
use crate::{Config, Weights};

struct Norm {
    weight: Buffer<f32>,
    bias: Buffer<f32>,
}

struct Linear {
    /// `[outputs, inputs]`.
    weight: Buffer<f16>,
    bias: Buffer<f32>,
    inputs: usize,
}

struct Layer {
    norms: [Norm; 2],
    qkv: Linear,
    mix: Linear,
    up: Linear,
    down: Linear,
    /// What `qkv` gave for each token so far.
    cache: Buffer<f16>,
}

/// A GPT-2, and the tokens that it has seen.
pub struct Model {
    config: Config,
    kernels: Kernels,
    words: Buffer<f16>,
    places: Buffer<f32>,
    layers: Vec<Layer>,
    last_norm: Norm,
    head: Linear,
    seen: usize,
    /// These four have a row for each token of a pass.
    ids: Buffer<u32>,
    x: Buffer<f32>,
    narrow: Buffer<f16>,
    hidden: Buffer<f16>,
    logits: Buffer<f32>,
    best: Buffer<u32>,
}

/// A kernel with its arguments, and its workgroups.
pub(crate) type Launch = (Call, [u32; 3]);

impl Model {
    /// Puts the weights on `device`, with room for `context` tokens.
    pub fn load(
        device: &Device,
        config: &Config,
        weights: &Weights,
        context: usize,
    ) -> Result<Self> {
        let kernels = kernels::load(device)?;
        let (width, inner, words) = (config.n_embd, config.inner(), config.vocab_size);
        let floats = |name: String, shape: &[usize]| -> Result<Buffer<f32>> {
            Ok(device.upload(&weights.floats(&name, shape)?)?)
        };
        let norm = |name: String| -> Result<Norm> {
            Ok(Norm {
                weight: floats(format!("{name}.weight"), &[width])?,
                bias: floats(format!("{name}.bias"), &[width])?,
            })
        };
        let linear = |name: String, inputs: usize, outputs: usize| -> Result<Linear> {
            let stored = weights.halves(&format!("{name}.weight"), [inputs, outputs])?;
            let row = |output: usize| stored[output..].iter().step_by(outputs).copied();
            Ok(Linear {
                weight: device.upload(&Vec::from_iter((0..outputs).flat_map(row)))?,
                bias: floats(format!("{name}.bias"), &[outputs])?,
                inputs,
            })
        };
        let layer = |at: usize| -> Result<Layer> {
            Ok(Layer {
                norms: [norm(format!("h.{at}.ln_1"))?, norm(format!("h.{at}.ln_2"))?],
                qkv: linear(format!("h.{at}.attn.c_attn"), width, 3 * width)?,
                mix: linear(format!("h.{at}.attn.c_proj"), width, width)?,
                up: linear(format!("h.{at}.mlp.c_fc"), width, inner)?,
                down: linear(format!("h.{at}.mlp.c_proj"), inner, width)?,
                cache: device.alloc(context * 3 * width)?,
            })
        };

        let table = device.upload(&weights.halves("wte.weight", [words, width])?)?;
        let head = Linear {
            weight: match config.tie_word_embeddings {
                true => table.view(..),
                false => device.upload(&weights.halves("lm_head.weight", [words, width])?)?,
            },
            bias: device.alloc(0)?,
            inputs: width,
        };
        Ok(Self {
            config: config.clone(),
            kernels,
            words: table,
            places: floats("wpe.weight".into(), &[config.n_positions, width])?,
            layers: (0..config.n_layer).map(layer).collect::<Result<_>>()?,
            last_norm: norm("ln_f".into())?,
            head,
            seen: 0,
            ids: device.zeros(context)?,
            x: device.alloc(context * width)?,
            narrow: device.alloc(context * width)?,
            hidden: device.alloc(context * inner)?,
            logits: device.alloc(words)?,
            best: device.alloc(1)?,
        })
    }

    /// Shows the model more tokens, at least one, and gives the likeliest to follow.
    pub fn next(&mut self, ids: &[u32]) -> Result<u32> {
        self.ids.view(..ids.len()).write(ids)?;
        for (call, groups) in self.pass(self.seen..self.seen + ids.len())? {
            call.launch(groups)?;
        }
        self.seen += ids.len();
        let best = self.best.to_vec()?[0];
        ensure!(
            best != u32::MAX,
            "an activation is beyond the range of f16, so no token can be chosen: choose another model"
        );
        Ok(best)
    }

    /// Those from which the last token was chosen.
    pub fn logits(&self) -> Result<Vec<f32>> {
        Ok(self.logits.to_vec()?)
    }

    /// The launches for the tokens at `places`.
    pub(crate) fn pass(&self, places: Range<usize>) -> Result<Vec<Launch>> {
        let (k, config, tokens) = (&self.kernels, &self.config, places.len());
        let (width, heads, size) = (config.n_embd, config.n_head, config.head_size());
        let (x, narrow) = (
            self.x.view(..tokens * width),
            self.narrow.view(..tokens * width),
        );
        let hidden = self.hidden.view(..tokens * config.inner());
        let norm = |Norm { weight, bias }: &Norm, x: &Buffer<f32>| {
            let call = k.layer_norm(x, weight, bias, &narrow, config.layer_norm_epsilon);
            (call, [(x.len() / width) as u32, 1, 1])
        };
        let attention = if size <= 64 {
            Kernels::attention_64
        } else {
            Kernels::attention_256
        };

        let own = self.places.view(places.start * width..places.end * width);
        let embed = k.embed(&self.ids, &self.words, &own, &x, width);
        let mut launches = vec![covering(embed, [width, tokens])?];
        for (number, layer) in self.layers.iter().enumerate() {
            let cache = layer.cache.view(..places.end * 3 * width);
            let new = cache.view(places.start * 3 * width..);
            let (first, scale) = (places.start as u32, config.scale(number));
            let attend = attention(k, &cache, &narrow, first, size as u32, scale);
            launches.extend([
                norm(&layer.norms[0], &x),
                layer
                    .qkv
                    .apply(k, &narrow, &new, Kernels::gemm, Kernels::matvec)?,
                (attend, [heads as u32, tokens as u32, 1]),
                layer
                    .mix
                    .apply(k, &narrow, &x, Kernels::gemm_add, Kernels::matvec_add)?,
                norm(&layer.norms[1], &x),
                layer.up.apply(
                    k,
                    &narrow,
                    &hidden,
                    Kernels::gemm_gelu,
                    Kernels::matvec_gelu,
                )?,
                layer
                    .down
                    .apply(k, &hidden, &x, Kernels::gemm_add, Kernels::matvec_add)?,
            ]);
        }
        // Only the last token's logits are needed.
        let Linear { weight, bias, .. } = &self.head;
        let logits = k.matvec_logits(&narrow.view(..width), weight, bias, &self.logits);
        launches.extend([
            norm(&self.last_norm, &x.view((tokens - 1) * width..)),
            covering(logits, [self.logits.len(), 1])?,
            (k.arg_max(&self.logits, &self.best), [1; 3]),
        ]);
        Ok(launches)
    }

    /// The bytes of matrices, keys and values that the token at `place` must read.
    pub(crate) fn bytes_for(&self, place: usize) -> usize {
        let linears = (self.layers.iter()).flat_map(|it| [&it.qkv, &it.mix, &it.up, &it.down]);
        let weights: usize = linears.chain([&self.head]).map(|it| it.weight.len()).sum();
        let cached = self.layers.len() * (place + 1) * 2 * self.config.n_embd;
        (weights + cached) * size_of::<f16>()
    }
}

impl Linear {
    /// The launch that sets `y` from `x`, by the kernel for `many` tokens or by that for `one`.
    fn apply<Y>(
        &self,
        kernels: &Kernels,
        x: &Buffer<f16>,
        y: &Buffer<Y>,
        many: impl Fn(&Kernels, &Buffer<f16>, &Buffer<f16>, &Buffer<f32>, &Buffer<Y>, usize) -> Call,
        one: impl Fn(&Kernels, &Buffer<f16>, &Buffer<f16>, &Buffer<f32>, &Buffer<Y>) -> Call,
    ) -> Result<Launch> {
        let (weight, bias, tokens) = (&self.weight, &self.bias, x.len() / self.inputs);
        let call = match tokens {
            1 => one(kernels, x, weight, bias, y),
            _ => many(kernels, x, weight, bias, y, self.inputs),
        };
        covering(call, [bias.len(), tokens])
    }
}

fn covering(call: Call, work: [usize; 2]) -> Result<Launch> {
    let groups = call.groups_for(work)?;
    Ok((call, groups))
}
