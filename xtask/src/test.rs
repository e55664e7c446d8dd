//! `cargo xtask test`.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use wavekit_build::{Gpu, Toolchain};
use wavekit_testkit::Hardware;
use wavekit_testkit::{Clang, HARDWARE_LOG, LEFT_OUT_FILE, TIER, full_tier};

use crate::hardware;
use crate::shell::{WITHOUT_GPT2, cargo, execute, on_gpt2, status};

/// Runs the everyday tests, or with --all every test
#[derive(clap::Args)]
pub struct Args {
    /// Runs every test, on every target that is simulated or built
    #[arg(long)]
    all: bool,
    /// Tests only these targets [default: gfx942,gfx1100]
    #[arg(long, value_name = "GFX", value_delimiter = ',')]
    gpu: Vec<Gpu>,
    /// Also runs the kernels on the AMD GPU that is present, and checks its results
    #[arg(long)]
    hardware: bool,
    /// Runs only the tests whose names contain this
    filter: Option<String>,
    /// More arguments for the test binaries
    #[arg(last = true)]
    arguments: Vec<String>,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        let start = Instant::now();
        let hardware = hardware::open_if(self.hardware, &mut self.gpu)?;
        // Installing here shows the progress that a test would capture.
        Toolchain::find_or_install()?;
        if let Err(reason) = Clang::find() {
            status("Warning", reason);
        }

        let left_out = tempfile::NamedTempFile::new()?;
        let mut test = cargo();
        test.args(["test", "--workspace", WITHOUT_GPT2]);
        let all = self.all || full_tier();
        // Listing the API compiles every published crate once more.
        test.args((!all).then_some("--exclude=tests-api"));
        // No doc test launches on the GPU.
        test.args(self.hardware.then_some("--tests"));
        let choose = |test: &mut Command| {
            test.arg("--no-fail-fast").args(&self.filter);
            test.arg("--").args(&self.arguments);
            test.env(LEFT_OUT_FILE, left_out.path());
            if all {
                test.env(TIER, "all");
            }
            if !self.gpu.is_empty() {
                let names: Vec<_> = self.gpu.iter().map(Gpu::to_string).collect();
                test.env("WAVEKIT_GPUS", names.join(","));
            }
        };
        choose(&mut test);
        let mut result = match hardware {
            Some(hardware) => on_hardware(&mut test, hardware),
            None => execute(&mut test, "cargo test"),
        };
        if all && !self.hardware {
            let mut test = on_gpt2("test");
            choose(&mut test);
            result = result.and(execute(&mut test, "GPT-2's cargo test"));
        }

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

/// Runs the tests with their launches on the GPU, and ends with the report.
fn on_hardware(test: &mut Command, hardware: &Hardware) -> Result<()> {
    let log = tempfile::NamedTempFile::new()?;
    test.env(HARDWARE_LOG, log.path()).stdout(Stdio::piped());
    let mut child = test.spawn()?;
    let (mut passed, mut failed) = (0, Vec::new());
    for line in BufReader::new(child.stdout.take().expect("it is piped")).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        println!("{line}");
        match line
            .strip_prefix("test ")
            .and_then(|l| l.split_once(" ... "))
        {
            Some((_, "ok")) => passed += 1,
            Some((name, "FAILED")) => failed.push(format!("FAILED: {name}")),
            _ => {}
        }
    }
    let status = child.wait()?;
    let launches = log.as_file().metadata()?.len();
    let summary = format!(
        "test: {passed} passed, {} failed, {launches} launches on the GPU; cargo's {status}",
        failed.len()
    );
    hardware::report(hardware, [summary].into_iter().chain(failed));
    ensure!(status.success(), "cargo test failed ({status})");
    ensure!(launches > 0, "no test launched a kernel on the GPU");
    Ok(())
}
