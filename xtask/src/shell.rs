//! What the commands share: progress, child processes and building.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};
pub use cargo_wavekit::status;
use wavekit_build::{Builder, Gpu, Toolchain};
use wavekit_sim::CodeObject;

/// The host's cargo, at the top of the checkout.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(wavekit_testkit::root());
    // `cargo run` describes xtask in these, and build scripts that watch them would run again.
    for (name, _) in std::env::vars_os() {
        let name = name.to_string_lossy();
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&*name);
        }
    }
    cargo
}

/// Leaves the GPT-2 example out of `--workspace`. It has over 200 dependencies of its own.
pub const WITHOUT_GPT2: &str = "--exclude=gpt2";

/// `cargo SUBCOMMAND` for that example. In a directory of its own, it can build beside the rest.
pub fn on_gpt2(subcommand: &str) -> Command {
    let mut cargo = cargo();
    cargo.args([subcommand, "--package=gpt2", "--target-dir=target/gpt2"]);
    cargo
}

/// Runs `command` with its output shown. `what` names it in the error.
pub fn execute(command: &mut Command, what: &str) -> Result<()> {
    let status = command
        .status()
        .with_context(|| format!("starting {what}"))?;
    ensure!(status.success(), "{what} failed ({status})");
    Ok(())
}

/// A builder for the kernel crate in `directory`. Installs the device toolchain if it is missing.
pub fn builder(directory: &Path) -> Result<Builder> {
    Toolchain::find_or_install()?;
    Ok(wavekit_testkit::builder(directory))
}

/// Builds and loads the kernel crate in `directory`, with progress shown.
pub fn build(directory: &Path, gpu: Gpu) -> Result<CodeObject> {
    Toolchain::find_or_install()?;
    let name = directory.file_name().unwrap_or_default().display();
    status("Building", format_args!("{name} for {gpu}"));
    wavekit_testkit::build_crate(directory, gpu, &[]).map_err(|message| anyhow!(message))
}
