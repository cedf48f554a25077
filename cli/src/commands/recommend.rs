//! `dbmf recommend`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use dbmf::{Id, Memory, Model, Request, Scorer, Side, Workspace};
use serde::{Serialize, Serializer};

use crate::input::id_of;
use crate::saved::Saved;
use crate::spelling::{shown, typed};
use crate::system::{print, print_json};

const LONGEST_NAME: usize = 200;

#[derive(Args)]
#[command(after_help = "Examples:\n  dbmf recommend shop.dbmf 17\n  dbmf recommend shop.dbmf 17 42 -n 3 --json")]
pub struct Recommend {
    /// A model, saved by -o or by any other host of the library
    model: PathBuf,
    /// The rows, as the data spells them; an unknown row gets popular columns
    #[arg(required = true, value_name = "ROW", allow_negative_numbers = true)]
    rows: Vec<String>,
    /// How many columns to suggest for each row
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10)]
    count: usize,
    /// Print JSON, which maps each row to its columns and their scores
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Suggestion {
    column: String,
    score: f32,
}

/// The rows in the order in which they were asked for.
struct Answers<'a>(Vec<(&'a str, Vec<Suggestion>)>);

impl Serialize for Answers<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(row, suggestions)| (row, suggestions)))
    }
}

/// The row that `text` spells. Another host may have stored digits as a name.
fn find_row<'a>(model: &Model, text: &'a str) -> Option<Id<'a>> {
    [id_of(text.as_bytes()), Id::from(text)].into_iter().find(|&id| model.line(Side::Rows, id).is_some())
}

impl Recommend {
    pub fn run(self) -> Result<()> {
        let model = Saved::load(&self.model)?.model;
        let scorer = Scorer::new(&model, Memory::default(), None)?;
        let mut workspace = Workspace::new(Memory::default())?;
        let count = self.count.min(model.stats().columns as usize);
        let (mut answers, mut asked) = (Answers(Vec::new()), foldhash::HashSet::default());
        for row in self.rows.iter().filter(|&row| asked.insert(row)) {
            let id = find_row(&model, row).unwrap_or_else(|| {
                eprintln!("dbmf: the model has no row {row:?}, so it gets popular columns");
                Id::from(row.as_str())
            });
            let ranking = scorer.recommend(&model, id, Request::top(count), &mut workspace)?;
            let suggestions =
                ranking.map(|found| Suggestion { column: typed(found.column).into(), score: found.score });
            answers.0.push((row, suggestions.collect()));
        }
        if self.json { print_json(&answers) } else { print(|out| write_list(out, &answers)) }
    }
}

fn write_list(out: &mut dyn Write, answers: &Answers<'_>) -> io::Result<()> {
    for (row, suggestions) in &answers.0 {
        writeln!(out, "{}", shown(Id::from(*row), LONGEST_NAME))?;
        for Suggestion { column, score } in suggestions {
            writeln!(out, "  {score:6.3}  {}", shown(Id::from(column.as_str()), LONGEST_NAME))?;
        }
        if suggestions.is_empty() {
            writeln!(out, "  nothing to suggest")?;
        }
    }
    Ok(())
}
