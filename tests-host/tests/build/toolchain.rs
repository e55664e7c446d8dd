//! Toolchains that cannot compile device code are refused with the fix.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;

use tempfile::tempdir;
use tests_host::{assert_has, toolchain};
use wavekit_build::{ErrorKind, Toolchain};

fn refusal(root: &std::path::Path) -> String {
    let error = Toolchain::at(root).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Toolchain);
    assert_has(&error.to_string(), "rustup toolchain install 1.96.0");
    error.to_string()
}

#[test]
fn each_missing_part_is_named() {
    let directory = tempdir().unwrap();
    let root = directory.path();
    assert_has(&refusal(root), "is not a Rust toolchain");

    fs::create_dir(root.join("bin")).unwrap();
    symlink(toolchain().rustc().get_program(), root.join("bin/rustc")).unwrap();
    assert_has(&refusal(root), "lacks rust-src");

    let core = root.join("lib/rustlib/src/rust/library/core/src");
    fs::create_dir_all(&core).unwrap();
    fs::write(core.join("lib.rs"), "").unwrap();
    assert_has(&refusal(root), "lacks llvm-tools");
}

#[test]
fn an_old_compiler_is_refused() {
    let directory = tempdir().unwrap();
    fs::create_dir(directory.path().join("bin")).unwrap();
    // A child writes the script: a file that this process has had open may be busy for `exec`.
    let script = "printf '#!/bin/sh\\necho release: 1.95.0' > bin/rustc && chmod +x bin/rustc";
    let mut sh = std::process::Command::new("sh");
    tests_host::succeeds(sh.args(["-c", script]).current_dir(&directory));
    assert_has(&refusal(directory.path()), "Rust 1.95.0");
    assert_has(&refusal(directory.path()), "too old");
}
