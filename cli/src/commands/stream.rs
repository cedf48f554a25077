//! `dbmf stream`.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use dbmf::{Id, Model, Side};

use super::run::{Checkpoints, Run, source_name};
use super::settings::{MethodSettings, ModelSettings};
use super::summary::OutputSettings;
use crate::input::{Format, ReadOptions};
use crate::saved::Saved;

const EXAMPLES: &str = "\
Examples:
  dbmf stream log.csv --rank 20 -o shop.dbmf --report shop.html
  dbmf stream log.csv --model shop.dbmf -o shop.dbmf
  dbmf stream log.csv --rank auto --window 100000
  dbmf stream log.csv --rank 20 --policy online --warm 1000 --method asso
  dbmf generate | dbmf stream - --rank 20 -o live.dbmf --checkpoint-every 10000

With -o, Ctrl-C and SIGTERM save the model and stop; SIGUSR1 saves it and goes on.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Stream {
    /// The events, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Go on from this model, with its settings unless others are given
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    /// Fit the first N events at once, and stream the rest
    #[arg(long, value_name = "N")]
    warm: Option<u64>,
    /// Keep a cell only while one of the last N events names it; 0 ends a loaded model's window
    #[arg(long, value_name = "N")]
    window: Option<u64>,
    /// Refine in full after the last event
    #[arg(long)]
    refine: bool,
    /// Save the model after every N events
    #[arg(long, value_name = "N", requires = "output")]
    checkpoint_every: Option<NonZeroU64>,
    #[command(flatten)]
    settings: ModelSettings,
    #[command(flatten)]
    outputs: OutputSettings,
    #[command(flatten)]
    input: ReadOptions,
    #[command(flatten)]
    method: MethodSettings,
}

impl Stream {
    pub fn run(mut self) -> Result<ExitCode> {
        ensure!(
            self.warm.is_some() || !self.method.any_given(),
            "a batch method needs --warm N, to say how many events it fits"
        );
        let outputs = self.outputs.check(Some(&self.file), self.model.as_deref())?;
        let mut run = Run::new(self.start()?)?;
        if let Some(events) = self.warm {
            run.warm_up_on(events, self.method.fitting()?)?;
        }
        if self.input.format == Some(Format::Baskets) {
            self.input.last_basket = last_row_key(&run.saved.model);
        }
        let checkpoints = outputs.model.as_ref().map(|output| Checkpoints { output, every: self.checkpoint_every });
        let reading = run.read(&self.file, self.input, checkpoints)?;
        // An empty model must not replace a good one.
        if self.model.is_none() {
            run.expect_events(&self.file, &reading)?;
        }
        run.fit()?;
        if self.refine {
            run.refine();
        }
        outputs.conclude(run, &source_name(&self.file), Some(&reading))
    }

    /// The model that the events go into.
    fn start(&self) -> Result<Saved> {
        let mut saved = match &self.model {
            Some(path) => Saved::load(path)?,
            None => Saved::new(self.settings.for_new_model(&self.method)?)?,
        };
        let options = self.settings.applied_to(saved.model.options());
        if options != saved.model.options() {
            saved.model.set_options(options).context("cannot change the model's settings")?;
        }
        saved.set_window(self.window.map_or(saved.window(), NonZeroU64::new));
        Ok(saved)
    }
}

/// New baskets are new rows, so their numbers go on from the model's.
fn last_row_key(model: &Model) -> u64 {
    let keys = model.lines(Side::Rows).filter_map(|row| match row.id() {
        Id::Key(key) => Some(key),
        Id::Name(_) => None,
    });
    keys.max().unwrap_or(0)
}
