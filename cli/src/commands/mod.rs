//! The command line. Each command has a file; `settings`, `run` and `summary` are what they share.

mod demo;
mod factors;
mod fit;
mod generate;
mod info;
mod recommend;
mod run;
mod settings;
mod stream;
mod summary;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use dbmf::Kernel;

const EXAMPLES: &str = "\
Examples:
  dbmf demo
  dbmf stream log.csv --rank 20 -o shop.dbmf --report shop.html
  dbmf factors shop.dbmf
  dbmf recommend shop.dbmf 17

Each command has more, as in: dbmf stream --help";

/// Finds overlapping groups of rows and columns in a log of events, and keeps them current
#[derive(Parser)]
#[command(name = "dbmf", version = version(), after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Stream a made-up shop's log and show the groups in it
    Demo(demo::Demo),
    /// Take in events one by one, and keep the groups current after each
    Stream(stream::Stream),
    /// Find the best groups for a whole file at once
    Fit(fit::Fit),
    /// List or export the groups of a model
    Factors(factors::Factors),
    /// Show the settings and statistics of a model
    Info(info::Info),
    /// Suggest columns that rows do not have yet
    Recommend(recommend::Recommend),
    /// Write a log with planted groups
    Generate(generate::Generate),
}

fn version() -> String {
    format!("{} (kernel: {})", env!("CARGO_PKG_VERSION"), Kernel::best().name())
}

/// Does what the process's arguments ask.
pub fn run() -> ExitCode {
    let done = |()| ExitCode::SUCCESS;
    let outcome = match Arguments::parse().command {
        Command::Demo(demo) => demo.run(),
        Command::Stream(stream) => stream.run(),
        Command::Fit(fit) => fit.run(),
        Command::Factors(factors) => factors.run().map(done),
        Command::Info(info) => info.run().map(done),
        Command::Recommend(recommend) => recommend.run().map(done),
        Command::Generate(generate) => generate.run().map(done),
    };
    outcome.unwrap_or_else(|error| {
        // If standard error is closed too, the exit code still tells.
        let _ = writeln!(std::io::stderr(), "dbmf: {error:#}");
        ExitCode::FAILURE
    })
}
