//! `cargo xtask lint`.

use anyhow::{Context, Result};
use serde_json::Value;
use wavekit_build::{ErrorKind, Gpu, internal};

use crate::shell::{self, cargo, execute, status};

/// Checks formatting, clippy for the host and the device, and the API docs
#[derive(clap::Args)]
pub struct Args {
    /// The targets for the device's clippy
    #[arg(long, value_name = "GFX", value_delimiter = ',')]
    #[arg(default_value = "gfx942,gfx1100-w64,gfx1201")]
    gpu: Vec<Gpu>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let deny = ["--", "-D", "warnings"];
        execute(cargo().args(["fmt", "--all", "--check"]), "rustfmt")?;
        let everything = ["clippy", "--workspace", "--all-targets"];
        execute(cargo().args(everything).args(deny), "clippy")?;

        let device = shell::builder(tests_host::root())?;
        let packages = kernel_crates()?;
        for gpu in self.gpu {
            status("Linting", format_args!("device code for {gpu}"));
            let mut clippy = device.cargo("clippy", gpu)?;
            clippy.args(["--quiet", "--package=wavekit"]);
            clippy.args(packages.iter().map(|name| format!("--package={name}")));
            execute(clippy.args(deny), "the device's clippy")?;
        }

        let mut doc = cargo();
        doc.args(["doc", "--workspace", "--no-deps"]);
        execute(doc.env("RUSTDOCFLAGS", "-D warnings"), "rustdoc")
    }
}

/// The workspace's `cdylib`s that depend on wavekit.
fn kernel_crates() -> Result<Vec<String>> {
    let arguments = ["metadata", "--format-version=1", "--no-deps"];
    let metadata = internal::run(cargo().args(arguments), ErrorKind::Compile)?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let any = |list: &Value, test: &dyn Fn(&Value) -> bool| {
        list.as_array().is_some_and(|list| list.iter().any(test))
    };
    let packages = metadata["packages"].as_array().context("no packages")?;
    let kernels = packages.iter().filter(|package| {
        any(&package["dependencies"], &|d| d["name"] == "wavekit")
            && any(&package["targets"], &|t| {
                any(&t["kind"], &|k| k == "cdylib")
            })
    });
    let names = kernels.filter_map(|package| package["name"].as_str());
    Ok(names.map(String::from).collect())
}
