//! Building a kernel crate with plain `cargo build`.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::{assert_has, root, source_crate, toolchain};

/// `cargo build` of a crate whose lib.rs is `source`, and the code object that it will write.
///
/// The crate has the configuration of docs/reference/building.md, in which `from` is `to`.
pub fn plain_cargo(source: &str, from: &str, to: &str) -> (Command, PathBuf) {
    let manual = fs::read_to_string(root().join("docs/reference/building.md")).unwrap();
    let config = manual.split("```toml\n").nth(1).unwrap();
    let config = config.split("```").next().unwrap();
    assert_has(config, from);
    let directory = source_crate(&format!("{source} // {from:?} {to:?}"), root());
    fs::create_dir_all(directory.join(".cargo")).unwrap();
    let file = directory.join(".cargo/config.toml");
    fs::write(file, config.replace(from, to)).unwrap();

    let target_dir = root().join("target/tmp/plain");
    let output = target_dir.join("amdgcn-amd-amdhsa/debug");
    let output = output.join(directory.file_name().unwrap());
    let mut cargo = toolchain().cargo();
    cargo.args(["build", "--target-dir"]).arg(target_dir);
    cargo.current_dir(directory);
    (cargo, output.with_extension("elf"))
}
