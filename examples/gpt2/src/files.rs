//! Where a model's files are: in a folder, or on Hugging Face.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use hf_hub::{HFClientSync, HFError, HFRepositorySync, RepoTypeModel};

/// The files of one model.
pub struct Files {
    name: String,
    /// None for a folder.
    repository: Option<HFRepositorySync<RepoTypeModel>>,
}

impl Files {
    /// The model in the folder `name` if that exists, or else the one of that name on Hugging Face.
    pub fn open(name: &str) -> Result<Self> {
        let path = Path::new(name);
        if path.is_dir() {
            let (name, repository) = (name.to_owned(), None);
            return Ok(Self { name, repository });
        }
        ensure!(
            !path.exists(),
            "`{name}` is a file: name the folder that holds the model's config.json"
        );
        let id = name.trim().trim_end_matches('/');
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
        let is_word =
            |word: &str| word.starts_with(char::is_alphanumeric) && word.chars().all(is_plain);
        ensure!(
            id.split('/').count() <= 2 && id.split('/').all(is_word),
            "there is no folder `{name}`, and that is no name on Hugging Face, such as \
             distilbert/distilgpt2"
        );
        let (owner, model) = hf_hub::split_id(id);
        let repository = Some(HFClientSync::new()?.model(owner, model));
        let name = id.to_owned();
        Ok(Self { name, repository })
    }

    /// The path of `file`, if the model has it. One on Hugging Face is downloaded once, into its cache.
    pub(crate) fn find(&self, file: &str) -> Result<Option<PathBuf>> {
        let name = &self.name;
        let Some(repository) = &self.repository else {
            return Ok(Some(Path::new(name).join(file)).filter(|path| path.is_file()));
        };
        let get = |cached: bool| {
            repository
                .download_file()
                .filename(file)
                .local_files_only(cached)
                .send()
        };
        let download = |_| {
            eprintln!("downloading {file}");
            get(false)
        };
        match get(true).or_else(download) {
            Ok(path) => Ok(Some(path)),
            // A model that does not exist gets the answer of a private one.
            Err(
                HFError::EntryNotFound { .. }
                | HFError::RepoNotFound { .. }
                | HFError::AuthRequired { .. }
                | HFError::Forbidden { .. },
            ) => Ok(None),
            Err(error) => bail!(
                "cannot download {file} of `{name}` ({error}): check the network, or give --model \
                 a folder that holds the model"
            ),
        }
    }

    /// The error for a `file` that the model lacks.
    pub(crate) fn lacks(&self, file: &str) -> anyhow::Error {
        let name = &self.name;
        match self.repository {
            Some(_) => anyhow!(
                "there is no folder `{name}`, and Hugging Face gives no {file} for a model of that \
                 name: check its spelling, and for a private one run `hf auth login`"
            ),
            None => anyhow!(
                "the folder `{name}` has no {file}: it needs config.json, tokenizer.json and \
                 model.safetensors, as `save_pretrained` writes them for a model and its fast tokenizer"
            ),
        }
    }

    /// What `parse` makes of the text of `file`.
    pub(crate) fn parse<T>(&self, file: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        let path = self.find(file)?.ok_or_else(|| self.lacks(file))?;
        let read = || parse(fs::read_to_string(&path)?.trim_start_matches('\u{feff}'));
        read().with_context(|| damaged(&path))
    }
}

/// The words for a file that cannot be read.
pub(crate) fn damaged(path: &Path) -> String {
    format!(
        "{} is truncated or damaged: replace it with a whole copy, or if it was downloaded, delete \
         it and run again",
        path.display()
    )
}
