//! The experiments on real data.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use dbmf_planted::Cell;
use rayon::prelude::*;

use crate::published::{COLUMNS, DataSet, ROWS};
use crate::trial::{Algorithm, Mode, Outcome, Share, Trial};

/// The paper names no rank. At this one, Asso has exactly its error on MovieLens.
const RANK: u32 = 30;

/// The 1s of a data set, in the order of their arrival.
#[derive(Clone, Debug)]
pub struct Log {
    set: DataSet,
    ones: Vec<Cell>,
}

/// Every run on one data set.
#[derive(Clone, Debug)]
pub struct Results {
    /// The data set.
    pub set: DataSet,
    outcomes: Vec<(Algorithm, Share, Outcome)>,
}

impl Log {
    /// Reads the set's `row<TAB>column` lines from the folder `DBMF_DATA`, or says that it is skipped.
    pub fn find(set: DataSet) -> Result<Option<Self>> {
        let path = std::env::var_os("DBMF_DATA").map(|folder| Path::new(&folder).join(set.file));
        let Some(path) = path.filter(|path| path.exists()) else {
            eprintln!("{}: skipped, as DBMF_DATA is unset or has no {}", set.name, set.file);
            return Ok(None);
        };
        let ones = read(&path).with_context(|| format!("cannot read {} as row<TAB>column numbers", path.display()))?;
        Ok(Some(Self { set, ones }))
    }

    /// The paper's settings for this data.
    pub fn trial(&self) -> Trial<'_> {
        let refine_every = self.set.refine_every;
        Trial { ones: &self.ones, planted: &[], rank: RANK, taus: &[None], refine_every, refine_last: false }
    }

    /// Runs every cell of the tables.
    pub fn run(&self) -> Result<Results> {
        let by_start = ROWS.chunk_by(|one, next| one.0 == next.0);
        let jobs: Vec<_> = by_start.flat_map(|rows| COLUMNS.map(|given| (rows, given))).collect();
        let outcomes = jobs.into_par_iter().with_max_len(1).map(|(rows, given)| {
            eprintln!("{}: {}, given {given}", self.set.name, rows[0]);
            let started = self.trial().start(rows[0].0, given)?;
            let rows = rows.iter().filter(|row| given != Share::ALL || row.1 == Mode::Online);
            rows.map(|&row| Ok((row, given, started.finish(row.1)?))).collect()
        });
        Ok(Results { set: self.set, outcomes: outcomes.collect::<Result<Vec<Vec<_>>>>()?.concat() })
    }
}

impl Results {
    /// A cell of the tables. Given every 1, an online row holds its offline result, and a refined row nothing.
    pub fn get(&self, algorithm: Algorithm, given: Share) -> Option<&Outcome> {
        self.outcomes.iter().find(|entry| (entry.0, entry.1) == (algorithm, given)).map(|entry| &entry.2)
    }
}

fn read(path: &Path) -> Result<Vec<Cell>> {
    let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').has_headers(false).from_path(path)?;
    let mut ones = reader.deserialize().collect::<csv::Result<Vec<Cell>>>()?;
    ensure!(!ones.is_empty(), "the file is empty");
    // A repeat would count as an addition.
    let mut seen = HashSet::new();
    ones.retain(|&cell| seen.insert(cell));
    Ok(ones)
}
