//! `dbmf factors`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{ArgGroup, Args};
use dbmf::{Model, Side};

use super::summary::{NAMES_SHOWN, write_report};
use crate::groups::{Export, Group, Json, explanation, groups, write_csv, write_members_csv, write_table};
use crate::report::History;
use crate::saved::Saved;
use crate::system::{Output, print, print_json};

const EXAMPLES: &str = "\
Examples:
  dbmf factors shop.dbmf --names 20
  dbmf factors shop.dbmf --csv > groups.csv
  dbmf factors shop.dbmf --json
  dbmf factors shop.dbmf --matrix-market shop";

#[derive(Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("form"))]
pub struct Factors {
    /// A model, saved by -o or by any other host of the library
    model: PathBuf,
    /// How many rows and columns of each group to name, in the table and in --csv
    #[arg(long, value_name = "N", default_value_t = NAMES_SHOWN)]
    names: usize,
    /// Print CSV, a line for each group
    #[arg(long, group = "form")]
    csv: bool,
    /// Print CSV, a line for each member of each group
    #[arg(long, group = "form")]
    members: bool,
    /// Print JSON, with every member
    #[arg(long, group = "form")]
    json: bool,
    /// Write PREFIX.B.mtx and PREFIX.C.mtx, and their ids as PREFIX.rows.csv and PREFIX.columns.csv
    #[arg(long, value_name = "PREFIX")]
    matrix_market: Option<PathBuf>,
    /// Write a page with the picture of the matrix and the groups
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

impl Factors {
    pub fn run(self) -> Result<()> {
        let model = Saved::load(&self.model)?.model;
        let groups = groups(&model);
        if let Some(prefix) = &self.matrix_market {
            self.export(&model, &groups, prefix)?;
        }
        if let Some(path) = &self.report {
            let title = self.model.file_name().unwrap_or_default().to_string_lossy();
            write_report(&Output::new(path, &[&self.model])?, &model, &title, &[], &History::default())?;
        }
        if self.json {
            print_json(&Json::new(&model, &groups))
        } else if self.csv {
            print(|out| write_csv(out, &groups, self.names))
        } else if self.members {
            print(|out| write_members_csv(out, &groups))
        } else {
            print(|out| {
                writeln!(out, "{}\n", explanation(&model).join("\n"))?;
                write_table(out, &groups, self.names)
            })
        }
    }

    fn export(&self, model: &Model, groups: &[Group<'_>], prefix: &Path) -> Result<()> {
        let output = |ending: &str| {
            let mut path = prefix.as_os_str().to_owned();
            path.push(ending);
            Output::new(path.as_ref(), &[&self.model])
        };
        for (side, matrix, labels) in [(Side::Rows, ".B.mtx", ".rows.csv"), (Side::Columns, ".C.mtx", ".columns.csv")] {
            let export = Export::new(model, groups, side);
            output(matrix)?.write(|file| Ok(export.write_matrix(file)?))?;
            output(labels)?.write(|file| Ok(export.write_labels(file)?))?;
        }
        Ok(())
    }
}
