//! `cargo xtask test`.

use std::collections::BTreeSet;
use std::fs;
use std::time::Instant;

use anyhow::Result;
use tests_host::{Clang, LEFT_OUT_FILE};
use wavekit_build::{Gpu, Toolchain};

use crate::shell::{cargo, execute, status};

/// Runs every test
#[derive(clap::Args)]
pub struct Args {
    /// Tests only these targets [default: all that are simulated or built]
    #[arg(long, value_name = "GFX", value_delimiter = ',')]
    gpu: Vec<Gpu>,
    /// Runs only the tests whose names contain this
    filter: Option<String>,
    /// More arguments for the test binaries
    #[arg(last = true)]
    arguments: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let start = Instant::now();
        // Installing here shows the progress that a test would capture.
        Toolchain::find_or_install()?;
        if let Err(reason) = Clang::find() {
            status("Warning", reason);
        }

        let left_out = tempfile::NamedTempFile::new()?;
        let mut test = cargo();
        test.args(["test", "--workspace", "--no-fail-fast"]);
        test.args(&self.filter).arg("--").args(&self.arguments);
        test.env(LEFT_OUT_FILE, left_out.path());
        if !self.gpu.is_empty() {
            let names: Vec<_> = self.gpu.iter().map(Gpu::to_string).collect();
            test.env("WAVEKIT_GPUS", names.join(","));
        }
        let result = execute(&mut test, "cargo test");

        let left_out = fs::read_to_string(left_out)?;
        for line in BTreeSet::from_iter(left_out.lines()) {
            eprintln!("{line}");
        }
        status(
            "Finished",
            format_args!("in {} s", start.elapsed().as_secs()),
        );
        result
    }
}
