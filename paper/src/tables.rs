//! The results as Markdown tables, with the paper's figures in brackets.

use anyhow::{Context, Result};
use thousands::Separable;

use crate::published::{COLUMNS, ROWS};
use crate::real::Results;
use crate::synthetic::{CURVES, Point};
use crate::trial::{Algorithm, Mode, Outcome, Share, Start};

/// A table, and the heading that it has on the page.
#[derive(Clone, Debug)]
pub struct Table {
    /// The heading, without its `#` marks.
    pub title: &'static str,
    /// The table's lines.
    pub markdown: String,
}

impl Table {
    /// The first `labels` columns are text, and the others numbers.
    fn new(title: &'static str, labels: usize, head: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> Self {
        let rule = (0..head.len()).map(|column| if column < labels { "---" } else { "--:" }.to_owned()).collect();
        let lines = [head, rule].into_iter().chain(rows).map(|cells| format!("| {} |\n", cells.join(" | ")));
        Self { title, markdown: lines.collect() }
    }

    /// `page` with this table in place of the first one under the same heading.
    pub fn placed_in(&self, page: &str) -> Result<String> {
        let missing = || format!("the page has no table under the heading \"{}\"", self.title);
        let heading = page.find(&format!("# {}\n", self.title)).with_context(missing)?;
        let section = page[heading..].split("\n#").next().unwrap_or_default();
        let (before, rest) = page.split_at(heading + section.find("\n|").with_context(missing)? + 1);
        let after: String = rest.split_inclusive('\n').skip_while(|line| line.starts_with('|')).collect();
        Ok([before, &self.markdown, &after].concat())
    }
}

/// The mean errors of the synthetic experiments.
pub fn synthetic(points: &[Point]) -> Table {
    let head = ["Rank", "Density", "Given"].map(String::from).into_iter().chain(CURVES.map(|curve| curve.to_string()));
    let rows = points.iter().map(|point| {
        let setting = point.setting;
        let labels = [setting.rank.to_string(), format!("{}%", setting.density), setting.given.to_string()];
        let means = (0..CURVES.len()).map(|curve| decimal(point.spread(curve, |score| score.percent).0, 2));
        labels.into_iter().chain(means).collect()
    });
    Table::new("Mean error in percent of the 1s", 3, head.collect(), rows)
}

/// Tables I to IV, and what Asso+MDL chose.
pub fn real(all: &[Results]) -> Vec<Table> {
    const ASSO: Algorithm = Algorithm(Start::Asso, Mode::Online);
    const MDL: Algorithm = Algorithm(Start::Mdl, Mode::Online);
    let rivals: Vec<_> = ROWS.into_iter().filter(|row| matches!(row.0, Start::Asso | Start::Adaptive)).collect();
    let dynamic = &COLUMNS[..3];
    vec![
        grid("Table I: error", all, &ROWS, &COLUMNS, |results, row, given, outcome| {
            beside(decimal(outcome.error as f64, 0), results.set.errors.get(row, given), 0)
        }),
        grid("Table II: relative error", all, &ROWS, dynamic, |results, row, given, outcome| {
            beside(decimal(outcome.relative(outcome.error), 4), results.set.relative.get(row, given), 4)
        }),
        grid("Table III: competitive factor", all, &rivals, dynamic, |results, row, given, outcome| {
            let offline = results.get(ASSO, Share::ALL).map_or(f64::NAN, |offline| offline.error as f64);
            beside(decimal(outcome.error as f64 / offline, 4), results.set.competitive.get(row, given), 4)
        }),
        grid("Table IV: seconds", all, &ROWS, &COLUMNS, |results, row, given, outcome| {
            beside(decimal(outcome.seconds, 3), results.set.seconds.get(row, given), 0)
        }),
        grid("The ranks that MDL chose", all, &[MDL], &COLUMNS, |_, _, given, outcome| match given {
            Share::ALL => format!("{}, at {} bits", outcome.rank, decimal(outcome.bits, 0)),
            _ => outcome.rank.to_string(),
        }),
    ]
}

/// A line for each data set and algorithm, and a column for each share.
fn grid(
    title: &'static str,
    all: &[Results],
    rows: &[Algorithm],
    columns: &[Share],
    show: impl Fn(&Results, Algorithm, Share, &Outcome) -> String,
) -> Table {
    let head = ["Data", "Algorithm"].map(String::from).into_iter().chain(columns.iter().map(Share::to_string));
    let lines = all.iter().flat_map(|results| rows.iter().map(move |&row| (results, row))).map(|(results, row)| {
        let cell = |&given| results.get(row, given).map(|outcome| show(results, row, given, outcome));
        let labels = [if row == rows[0] { results.set.name } else { "" }.to_owned(), row.to_string()];
        labels.into_iter().chain(columns.iter().map(cell).map(Option::unwrap_or_default)).collect()
    });
    Table::new(title, 2, head.collect(), lines)
}

fn beside(measured: String, published: Option<f64>, places: usize) -> String {
    match published {
        Some(figure) => format!("{measured} ({})", decimal(figure, places)),
        None => measured,
    }
}

/// A number with so many decimal places, and commas between its thousands.
pub(crate) fn decimal(number: f64, places: usize) -> String {
    format!("{number:.places$}").separate_with_commas()
}
