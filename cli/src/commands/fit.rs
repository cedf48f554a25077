//! `dbmf fit`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;

use super::run::{Run, source_name};
use super::settings::{MethodSettings, ModelSettings};
use super::summary::OutputSettings;
use crate::input::ReadOptions;
use crate::saved::Saved;

const EXAMPLES: &str = "\
Examples:
  dbmf fit log.csv --rank 20 -o shop.dbmf
  dbmf fit log.csv --rank 20 --time-limit 0.5 --report shop.html
  dbmf fit log.csv --rank 20 --method asso --tau 0.6 --json
  dbmf fit log.csv --method mdl
  dbmf fit ratings.csv --rank auto --value rating --min-value 4

Ctrl-C ends a search and keeps its best groups so far.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Fit {
    /// The data, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    #[command(flatten)]
    settings: ModelSettings,
    #[command(flatten)]
    method: MethodSettings,
    #[command(flatten)]
    outputs: OutputSettings,
    #[command(flatten)]
    input: ReadOptions,
}

impl Fit {
    pub fn run(self) -> Result<ExitCode> {
        let outputs = self.outputs.check(Some(&self.file), None)?;
        let mut run = Run::new(Saved::new(self.settings.for_new_model(&self.method)?)?)?;
        run.warm_up_on(u64::MAX, self.method.fitting()?)?;
        let reading = run.read(&self.file, self.input, None)?;
        run.expect_events(&self.file, &reading)?;
        run.fit()?;
        outputs.conclude(run, &source_name(&self.file), Some(&reading))
    }
}
