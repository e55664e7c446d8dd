//! `cargo xtask bench`.

use anyhow::Result;
use wavekit_bench::{CHIPS, LEGEND, Section};
use wavekit_build::{Gpu, Toolchain};

use crate::shell::status;

/// Counts the instructions of wavekit and its peers in the simulator
#[derive(clap::Args)]
pub struct Args {
    /// The targets [default: gfx90a,gfx942,gfx1030,gfx1100,gfx1201]
    #[arg(long, value_name = "GFX", value_delimiter = ',')]
    gpu: Vec<Gpu>,
    /// Print only a JSON list, with an object for each row of the table on each target
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        if self.gpu.is_empty() {
            self.gpu = CHIPS.map(tests_host::gpu).into();
        }
        Toolchain::find_or_install()?;
        wavekit_bench::install_peers()?;
        let mut rows = Vec::new();
        for &gpu in &self.gpu {
            status("Measuring", gpu);
            rows.extend(wavekit_bench::measure(gpu)?);
            if !self.json {
                println!("{}", wavekit_bench::report(&rows, &gpu.to_string()));
            }
        }
        if self.json {
            rows.retain(|row| row.section == Section::Table);
            println!("{}", serde_json::to_string_pretty(&rows)?);
        } else {
            println!("{LEGEND}");
        }
        Ok(())
    }
}
