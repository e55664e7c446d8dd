//! The project's commands. Each is a module with an `Args` that has a `run` method.

mod asm;
mod bench;
mod build;
mod hardware;
mod lint;
mod new;
mod run;
mod shell;
mod test;

use std::process::ExitCode;

use clap::Parser;

/// Builds, runs and tests wavekit's kernels. Missing tools are installed for the current user.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    Run(run::Args),
    Test(test::Args),
    Build(build::Args),
    Bench(bench::Args),
    Asm(asm::Args),
    New(new::Args),
    Lint(lint::Args),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Run(args) => args.run(),
        Command::Test(args) => args.run(),
        Command::Build(args) => args.run(),
        Command::Bench(args) => args.run(),
        Command::Asm(args) => args.run(),
        Command::New(args) => args.run(),
        Command::Lint(args) => args.run(),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
