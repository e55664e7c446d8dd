//! Continues a prompt with GPT-2.
#![forbid(unsafe_code)]

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use gpt2::{Config, Estimate, Files, Model, Text, Weights, open_device};
use wavekit_run::Device;

/// Prints a prompt and GPT-2's greedy continuation of it. Progress goes to standard error
#[derive(Parser)]
struct Args {
    /// Simulates this chip or product [default: a real GPU if there is one, or else gfx942]
    #[arg(long, value_name = "GFX")]
    gpu: Option<String>,
    /// The most tokens to add
    #[arg(long, default_value_t = 8)]
    tokens: usize,
    /// A folder, or a name on Hugging Face
    #[arg(long, default_value = "distilbert/distilgpt2")]
    model: String,
    /// Keeps the simulator's checks on, which is much slower
    #[arg(long)]
    check: bool,
    /// The text to continue
    prompt: String,
}

fn main() -> ExitCode {
    match run(&Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            (error.chain().skip(1)).for_each(|cause| eprintln!("  cause: {cause}"));
            ExitCode::FAILURE
        }
    }
}

fn run(args: &Args) -> Result<()> {
    let device = open_device(args.gpu.as_deref())?;
    if !args.check {
        device.configure(|launch| launch.without_checks());
    }
    let files = Files::open(&args.model)?;
    eprintln!("loading {} on {device}", args.model);
    let (config, text) = (Config::read(&files)?, Text::read(&files)?);
    let mut ids = text.encode(&args.prompt, &config)?;
    let (prompt, context) = (ids.len(), config.context(ids.len(), args.tokens)?);
    let weights = Weights::read(&files)?;
    let mut model = Model::load(&device, &config, &weights, context)?;

    eprintln!("reading the prompt's {prompt} token(s)");
    let mut seen = 0;
    for number in 1..=args.tokens {
        let start = Instant::now();
        let id = model.next(&ids[seen..])?;
        seen = ids.len();
        if config.is_end(id) {
            eprintln!("the model ends the text");
            break;
        }
        let time = match device.is_simulated() {
            true => String::new(),
            false => format!(", in {:.0?} by the host's clock", start.elapsed()),
        };
        eprintln!(
            "token {number} of {}: {:?}{time}",
            args.tokens,
            text.decode(&[id])?
        );
        ids.push(id);
    }
    writeln!(
        io::stdout(),
        "{}{}",
        args.prompt,
        text.decode(&ids[prompt..])?
    )?;

    let mut estimate = || {
        if !device.is_simulated() {
            model = Model::load(
                &Device::simulated(&device.target())?,
                &config,
                &weights,
                context,
            )?;
        }
        Estimate::of(&model, seen.max(prompt) - 1)
    };
    match estimate() {
        Ok(estimate) => eprintln!("{estimate}"),
        Err(reason) => eprintln!("no estimate of a token's time: {reason}"),
    }
    Ok(())
}
