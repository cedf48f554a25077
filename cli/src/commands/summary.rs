//! What `demo`, `stream` and `fit` leave behind: a model, a report and a summary.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use dbmf::Model;
use serde::Serialize;

use super::run::Run;
use crate::groups::{best_groups, explanation, write_table};
use crate::input::Reading;
use crate::report::{History, report};
use crate::spelling::counted;
use crate::system::{Output, print, print_json};

/// The summary shows so many groups, each with so many names a side.
const GROUPS_SHOWN: usize = 10;
pub const NAMES_SHOWN: usize = 7;

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputSettings {
    /// Save the model here; the file is replaced whole or not at all
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Write a page with the picture of the matrix, the error over the stream and the groups
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

/// Places to write to, known to be writable.
pub struct Outputs {
    pub model: Option<Output>,
    report: Option<Output>,
    json: bool,
}

impl OutputSettings {
    /// Nothing may replace the `data`, and only a model may replace the `loaded` one.
    pub fn check(&self, data: Option<&Path>, loaded: Option<&Path>) -> Result<Outputs> {
        let others: Vec<&Path> = [data, loaded, self.output.as_deref()].into_iter().flatten().collect();
        Ok(Outputs {
            model: self.output.as_ref().map(|path| Output::new(path, data.as_slice())).transpose()?,
            report: self.report.as_ref().map(|path| Output::new(path, &others)).transpose()?,
            json: self.json,
        })
    }
}

/// A model's statistics, as JSON has them.
#[derive(Serialize)]
pub struct Statistics {
    rows: u64,
    columns: u64,
    ones: u64,
    rank: u32,
    error: u64,
    missed: u64,
    extra: u64,
    cost: u64,
    bits: f64,
    bytes: u64,
}

impl Statistics {
    pub fn of(model: &Model) -> Self {
        let dbmf::Stats { rows, columns, ones, rank, error, missed, extra, cost, bytes, .. } = model.stats();
        Self { rows, columns, ones, rank, error, missed, extra, cost, bits: model.description_length(), bytes }
    }
}

#[derive(Serialize)]
struct Summary<'a> {
    #[serde(flatten)]
    statistics: Statistics,
    events: u64,
    repeats: u64,
    fit_seconds: f64,
    update_seconds: f64,
    interrupted: bool,
    input: Option<&'a Reading>,
}

pub fn write_report(output: &Output, model: &Model, title: &str, notes: &[String], history: &History) -> Result<()> {
    output.write(|file| Ok(file.write_all(report(model, title, notes, history)?.as_bytes())?))
}

impl Outputs {
    /// Saves, reports and prints the summary of a run on `source`.
    pub fn conclude(&self, mut run: Run, source: &str, reading: Option<&Reading>) -> Result<ExitCode> {
        run.finish();
        let (model, interrupted) = (&run.saved.model, run.signals.stop_requested());
        let exit_code = run.signals.exit_code();
        if let Some(output) = &self.model {
            run.saved.save(output)?;
        }
        run.signals.release();
        let verb = if interrupted { "Interrupted after" } else { "Read" };
        let (events, repeats) = (counted(run.events, "event"), counted(run.repeats, "repeat"));
        let mut notes = vec![format!("{verb} {events} ({repeats}) from {source}.")];
        notes.extend(reading.iter().flat_map(|reading| reading.sentences()));
        if let Some(output) = &self.report {
            // A report gets passed on, so it does not name the folder.
            let title = Path::new(source).file_name().map_or(source.into(), |name| name.to_string_lossy());
            let notes: Vec<_> = notes.iter().map(|note| note.replace(source, &title)).collect();
            write_report(output, model, &title, &notes, &run.history)?;
        }
        if self.json {
            print_json(&Summary {
                statistics: Statistics::of(model),
                events: run.events,
                repeats: run.repeats,
                fit_seconds: run.fit_time.as_secs_f64(),
                update_seconds: run.update_time.as_secs_f64(),
                interrupted,
                input: reading,
            })?;
        } else {
            print(|out| self.write_summary(out, model, &notes))?;
        }
        Ok(exit_code)
    }

    fn write_summary(&self, out: &mut dyn Write, model: &Model, notes: &[String]) -> io::Result<()> {
        writeln!(out, "{}\n\n{}", notes.join("\n  "), explanation(model).join("\n"))?;
        let groups = best_groups(model, GROUPS_SHOWN);
        if !groups.is_empty() {
            writeln!(out)?;
            write_table(out, &groups, NAMES_SHOWN)?;
        }
        let mut closing = Vec::new();
        if groups.len() < model.stats().rank as usize {
            closing.push("To list all groups, save the model with -o and run dbmf factors on it.".to_owned());
        }
        if let Some(output) = &self.model {
            closing =
                vec![format!("Saved the model as {}; dbmf factors lists all its groups.", output.name().display())];
        }
        closing.extend(self.report.iter().map(|output| format!("Wrote the report to {}.", output.name().display())));
        if closing.is_empty() { Ok(()) } else { writeln!(out, "\n{}", closing.join("\n")) }
    }
}
