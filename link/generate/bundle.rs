//! Assembles the IR and bundles it into the crate's rlib.
//!
//! rustc's fat LTO reads every member of an rlib whose name ends in `.rcgu.o`, so the IR is inlined
//! into kernels with no flag from their crates.

use super::flags::{ask_rustc, variable};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Links the module `ir` into whatever uses this crate.
pub fn link(ir: &str) -> Result<(), String> {
    let directory: PathBuf = variable("OUT_DIR").into();
    std::fs::write(directory.join("wavekit.ll"), ir)
        .map_err(|error| format!("cannot write to {}: {error}", directory.display()))?;
    let member: &str = "wavekit.link.rcgu.o";
    // With no passes `opt` only assembles, and unlike llvm-as it fills in the target's data layout.
    run(&directory, "opt", &["wavekit.ll", "-o", member])?;
    run(&directory, "llvm-ar", &["crD", "libwavekit_link.a", member])?;
    println!("cargo::rustc-link-search=native={}", directory.display());
    println!("cargo::rustc-link-lib=static=wavekit_link");
    // Without this a misspelt extern links, and fails only when the code object is loaded.
    println!("cargo::rustc-link-lib=link-arg:+verbatim=--no-undefined");
    Ok(())
}

/// Runs one of the LLVM tools that come with the device's rustc.
fn run(directory: &Path, tool: &str, arguments: &[&str]) -> Result<(), String> {
    let sysroot: PathBuf = ask_rustc(&["--print", "sysroot"])?.into();
    let path: PathBuf = sysroot
        .join("lib/rustlib")
        .join(variable("HOST"))
        .join("bin")
        .join(tool);
    let output = Command::new(&path)
        .args(arguments)
        .current_dir(directory)
        .output();
    let output = output.map_err(|error| {
        format!(
            "cannot run {}: {error}; install it with `rustup component add llvm-tools`",
            path.display()
        )
    })?;
    if output.status.success() {
        Ok(())
    } else {
        Err(format!(
            "{tool} failed: {}",
            String::from_utf8_lossy(&output.stderr)
        ))
    }
}
