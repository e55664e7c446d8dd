//! The record in which `wavekit::kernel!` describes a kernel's parameters. wavekit's
//! docs/reference/formats.md has its format. Not part of the stable API.
#![allow(missing_docs, reason = "the format's page describes each field")]

use std::num::NonZeroUsize;

use serde::Deserialize;

/// Follows a kernel's name in the record's symbol.
pub const SUFFIX: &str = ".signature";

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Signature {
    pub summary: String,
    pub covers: Option<[NonZeroUsize; 3]>,
    pub params: Vec<Parameter>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub kind: Kind,
    #[serde(default)]
    pub read_only: bool,
    pub offset: usize,
    pub size: usize,
    /// Of a value, or else of the elements.
    #[serde(rename = "type")]
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Value,
    Slice,
    Pointer,
    Lds,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Type {
    pub name: Option<String>,
    pub size: usize,
    pub align: Option<usize>,
    pub len: Option<usize>,
    pub element: Option<Box<Type>>,
    pub fields: Option<Vec<Field>>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Field {
    pub name: String,
    pub offset: usize,
    #[serde(rename = "type")]
    pub ty: Type,
}

impl Signature {
    /// Reads a record. An error continues a sentence that begins with the kernel's name.
    pub fn parse(record: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let damaged = |error| format!("has a damaged signature ({error}); build it again");
        match serde_json::from_slice(record).map_err(damaged)? {
            Versioned { version: VERSION } => serde_json::from_slice(record).map_err(damaged),
            Versioned { version } => Err(format!(
                "has a signature of version {version}, and this wavekit reads version {VERSION}; \
                 update wavekit"
            )),
        }
    }
}

/// A type's name without the paths in it: `[f16; 2]` for `[half::binary16::f16; 2]`.
pub fn short_name(name: &str) -> String {
    let is_of_a_path = |letter: char| letter.is_alphanumeric() || "_:{}".contains(letter);
    let words = name.split_inclusive(|letter| !is_of_a_path(letter));
    String::from_iter(words.map(|word| word.rsplit("::").next().unwrap_or(word)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_version_is_refused_by_its_number() {
        let error = Signature::parse(br#"{"version":2,"params":7}"#).unwrap_err();
        assert!(error.contains("version 2") && error.contains("update wavekit"));
        assert!(Signature::parse(b"{").unwrap_err().contains("damaged"));
    }

    #[test]
    fn paths_leave_a_name_at_every_depth() {
        let name = "k::_::Pair<[half::binary16::f16; 2], u32>";
        assert_eq!(short_name(name), "Pair<[f16; 2], u32>");
    }
}
