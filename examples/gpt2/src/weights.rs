//! The tensors in a model's safetensors files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result, bail, ensure};
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use wavekit_run::half::{bf16, f16, slice::HalfFloatSliceExt};

use crate::Files;
use crate::files::damaged;

const WHOLE: &str = "model.safetensors";
/// It names the files of a model that was saved in several.
const INDEX: &str = "model.safetensors.index.json";

#[derive(Deserialize)]
struct Index {
    weight_map: BTreeMap<String, String>,
}

/// The files' bytes.
pub struct Weights(Vec<Vec<u8>>);

impl Weights {
    /// Reads them, and checks that each file is whole.
    pub fn read(files: &Files) -> Result<Self> {
        let mut names = BTreeSet::from([WHOLE.to_owned()]);
        if files.find(WHOLE)?.is_none() && files.find(INDEX)?.is_some() {
            let index: Index = files.parse(INDEX, |text| Ok(serde_json::from_str(text)?))?;
            names = index.weight_map.into_values().collect();
        }
        let read = |name: &String| {
            let path = files.find(name)?.ok_or_else(|| files.lacks(name))?;
            let bytes =
                fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            SafeTensors::deserialize(&bytes).with_context(|| damaged(&path))?;
            Ok(bytes)
        };
        names.iter().map(read).collect::<Result<_>>().map(Self)
    }

    /// The tensor `name`, which must have this `shape`.
    pub(crate) fn floats(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        // A model that was saved with its head has a prefix on the rest.
        let names = [name, &format!("transformer.{name}")];
        let find = |bytes| {
            let file = SafeTensors::deserialize(bytes).ok()?;
            names.iter().find_map(|name| file.tensor(name).ok())
        };
        let Some(tensor) = self.0.iter().find_map(|bytes| find(bytes)) else {
            bail!("the weights have no tensor `{name}`: use the config.json that belongs to them");
        };
        ensure!(
            tensor.shape() == shape,
            "the tensor `{name}` is {:?}, and config.json makes it {shape:?}: use the config.json \
             that belongs to the weights",
            tensor.shape()
        );
        let values: Vec<f32> = match tensor.dtype() {
            Dtype::F32 => each(tensor.data(), f32::from_le_bytes),
            Dtype::F16 => each(tensor.data(), |it| f16::from_le_bytes(it).to_f32()),
            Dtype::BF16 => each(tensor.data(), |it| bf16::from_le_bytes(it).to_f32()),
            other => bail!("the tensor `{name}` is {other}: save the model as F32, F16 or BF16"),
        };
        ensure!(
            values
                .iter()
                .all(|value| value.abs() <= f16::MAX.to_f32_const()),
            "the tensor `{name}` has a NaN, or a value beyond the range of f16: choose another model"
        );
        Ok(values)
    }

    /// As [`floats`](Self::floats), rounded.
    pub(crate) fn halves(&self, name: &str, shape: [usize; 2]) -> Result<Vec<f16>> {
        let floats = self.floats(name, &shape)?;
        let mut halves = vec![f16::ZERO; floats.len()];
        halves.convert_from_f32_slice(&floats);
        Ok(halves)
    }
}

fn each<T, const N: usize>(bytes: &[u8], number: impl Fn([u8; N]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().copied().map(number).collect()
}
