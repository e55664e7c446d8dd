//! `cargo xtask lint`.

use std::process::Command;

use anyhow::Result;
use cargo_metadata::{MetadataCommand, Target};
use wavekit_build::{ErrorKind, Gpu, internal};
use wavekit_testkit::{conda_packages, left_out, root};

use crate::shell::{self, WITHOUT_GPT2, cargo, execute, on_gpt2, status};

/// Checks formatting, clippy for the host and the device, the tests' Python, and the API docs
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
        python()?;
        let everything = ["clippy", "--workspace", WITHOUT_GPT2, "--all-targets"];
        execute(cargo().args(everything).args(deny), "clippy")?;
        execute(on_gpt2("clippy").arg("--all-targets").args(deny), "clippy")?;

        for back_end in ["hip", "sim"] {
            let alone = [
                "clippy",
                "--package=wavekit-run",
                "--no-default-features",
                "--features",
            ];
            execute(cargo().args(alone).arg(back_end).args(deny), "clippy")?;
        }

        let device = shell::builder(root())?;
        let packages = kernel_crates()?;
        for gpu in self.gpu {
            status("Linting", format_args!("device code for {gpu}"));
            let mut clippy = device.cargo("clippy", gpu)?;
            clippy.args([
                "--quiet",
                "--package=wavekit",
                "--features=wavekit-examples/variants",
            ]);
            clippy.args(packages.iter().map(|name| format!("--package={name}")));
            execute(clippy.args(deny), "the device's clippy")?;
        }

        let mut doc = cargo();
        doc.args(["doc", "--workspace", WITHOUT_GPT2, "--no-deps"]);
        execute(doc.env("RUSTDOCFLAGS", "-D warnings"), "rustdoc")
    }
}

/// Runs ruff and mypy on every Python file that git does not ignore.
fn python() -> Result<()> {
    let tools = conda_packages("python-lints", &["ruff=0.16", "mypy=2.3"]);
    let Ok(tools) = tools.inspect_err(|reason| left_out(reason)) else {
        return Ok(());
    };
    let tool = |name: &str, arguments: &str| {
        let mut tool = Command::new(tools.join("bin").join(name));
        tool.args(arguments.split(' ')).current_dir(root());
        tool
    };
    let mut list = tool("ruff", "check --show-files --extend-exclude=target");
    let files = internal::run(&mut list, ErrorKind::Io)?;
    let files = Vec::from_iter(files.lines().filter(|file| file.ends_with(".py")));
    for (name, arguments) in [
        ("ruff", "check --no-cache"),
        ("ruff", "format --check --no-cache"),
        ("mypy", "--strict --cache-dir=target/mypy"),
    ] {
        if !files.is_empty() {
            execute(tool(name, arguments).args(&files), name)?;
        }
    }
    Ok(())
}

/// The workspace's `cdylib`s that depend on wavekit.
fn kernel_crates() -> Result<Vec<String>> {
    let mut metadata = MetadataCommand::new();
    let metadata = metadata.current_dir(root()).no_deps().exec()?;
    let kernels = metadata.packages.iter().filter(|package| {
        let uses_wavekit = package.dependencies.iter().any(|d| d.name == "wavekit");
        uses_wavekit && package.targets.iter().any(Target::is_cdylib)
    });
    Ok(kernels.map(|package| package.name.to_string()).collect())
}
