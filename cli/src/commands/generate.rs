//! `dbmf generate`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use dbmf_planted::{Cell, Factor, Matrix, Phase, Plan};
use serde_json::json;

use crate::system::{Output, print};

const EXAMPLES: &str = "\
Examples:
  dbmf generate --rows 2000 --columns 500 --rank 8 --noise 0.1 -o planted.tsv
  dbmf generate --rank 20 --events 100000 --drift 10 | dbmf stream - --rank 20 --window 40000";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Generate {
    /// Rows of the matrix
    #[arg(long, value_name = "N", default_value_t = 500)]
    rows: u32,
    /// Columns of the matrix
    #[arg(long, value_name = "N", default_value_t = 700)]
    columns: u32,
    /// Planted groups; 0 gives pure noise, with --events
    #[arg(long, value_name = "K", default_value_t = 10)]
    rank: u32,
    /// The share of all cells that the groups cover
    #[arg(long, value_name = "SHARE", default_value_t = 0.1, value_parser = share)]
    density: f64,
    /// Rows of each group, in place of --density
    #[arg(long, value_name = "N", requires = "width", conflicts_with = "density")]
    height: Option<u32>,
    /// Columns of each group
    #[arg(long, value_name = "N", requires = "height")]
    width: Option<u32>,
    /// Random 1s, as a share of the planted cells; with --events, the share of random events
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = share)]
    noise: f64,
    /// The share of planted cells that are left out
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = share, conflicts_with = "events")]
    dropped: f64,
    /// Draw N events, with repeats, in place of giving every 1 once
    #[arg(long, value_name = "N")]
    events: Option<u64>,
    /// Replace this many groups midway through the events
    #[arg(long, value_name = "K", requires = "events")]
    drift: Option<u32>,
    /// A benchmark matrix, in place of all the above
    #[arg(long, value_enum)]
    #[arg(conflicts_with_all = ["rows", "columns", "rank", "density", "height", "noise", "dropped", "events", "seed"])]
    preset: Option<Preset>,
    /// The same options and seed give the same log
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write the log here, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the planted groups here (the last ones, with --drift), as JSON
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Preset {
    /// A million 1s, 32 groups
    Medium,
    /// Ten million 1s, 32 groups
    Large,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a number from 0 to 1")
}

impl Generate {
    pub fn run(self) -> Result<()> {
        let matrix = match (self.preset, self.events) {
            (Some(Preset::Medium), _) => Matrix::medium(),
            (Some(Preset::Large), _) => Matrix::large(),
            (None, None) => {
                let plan = self.plan()?;
                plan.matrix(self.dropped, (self.noise * plan.area() as f64).round() as u64)?
            }
            (None, Some(events)) => {
                let late = Phase::new(self.rank, events - events / 2).replacing(self.drift.unwrap_or(0));
                let stream = self.plan()?.stream(self.noise, &[Phase::new(self.rank, events / 2), late])?;
                return self.write(stream.events(), stream.factors(1));
            }
        };
        self.write(matrix.ones.iter().copied(), &matrix.factors)
    }

    fn plan(&self) -> Result<Plan> {
        let Self { rows, columns, rank, seed, .. } = *self;
        Ok(match self.height.zip(self.width) {
            Some((height, width)) => Plan { rows, columns, rank, height, width, seed },
            None => Plan::with_density(rows, columns, rank, self.density)?.seed(seed),
        })
    }

    fn write(&self, mut cells: impl Iterator<Item = Cell>, factors: &[Factor]) -> Result<()> {
        if let Some(path) = &self.truth {
            let ids = |lines: &[u32]| lines.iter().map(u32::to_string).collect::<Vec<_>>();
            let factor = |factor: &Factor| json!({ "rows": ids(&factor.rows), "columns": ids(&factor.columns) });
            let truth = json!({ "factors": factors.iter().map(factor).collect::<Vec<_>>() });
            Output::new(path, self.output.as_deref().as_slice())?.write(|file| Ok(writeln!(file, "{truth}")?))?;
        }
        let mut lines = |out: &mut dyn Write| -> io::Result<()> {
            cells.try_for_each(|(row, column)| writeln!(out, "{row}\t{column}"))
        };
        match &self.output {
            Some(path) => Output::new(path, &[])?.write(|file| Ok(lines(file)?)),
            None => print(lines),
        }
    }
}
