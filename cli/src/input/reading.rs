//! The account of how a file was read.

use std::fmt;

use dbmf::Id;
use serde::Serialize;

use super::error::quote;
use super::options::Format;
use super::value::is_number;

/// How a file was read.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Reading {
    /// The kind of file.
    pub format: Format,
    /// The separator, as `--delimiter` spells it.
    pub delimiter: String,
    /// Whether a line named the fields.
    pub header: bool,
    /// The field of the rows; without one, rows are numbered.
    pub row: Option<UsedField>,
    /// The field of the columns, in a log.
    pub column: Option<UsedField>,
    /// The field that gave the order.
    pub time: Option<UsedField>,
    /// The field that said whether a line counts.
    pub value: Option<UsedField>,
    /// The least value that counted.
    pub min_value: Option<f64>,
    /// The other fields of a log.
    pub ignored: Vec<UsedField>,
    /// Titles, comments and repeats of the header.
    pub skipped_lines: u64,
    /// Entries whose value did not count.
    pub skipped_values: u64,
    /// The ids of a log's rows and of its columns that are not integers.
    #[serde(skip)]
    pub(super) names: [Names; 2],
    /// The cells that were read, with repeats.
    pub events: u64,
}

/// How many ids of one side are names, and the first of them with its line.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Names {
    count: u64,
    first: Option<(u64, String)>,
}

impl Names {
    #[inline]
    pub fn note(&mut self, id: Id<'_>, line: u64) {
        if let Id::Name(name) = id {
            self.count += 1;
            self.first.get_or_insert_with(|| (line, String::from_utf8_lossy(name).into()));
        }
    }

    /// A word on names that may be mistakes: `n/a` among integers, or `12.0`.
    fn remark(&self, role: &str, events: u64) -> Option<String> {
        let (line, name) = self.first.as_ref()?;
        let (count, example) = (self.count, quote(name));
        (2 * count < events || is_number(name))
            .then(|| format!("In {count} of the events the {role} id is text, such as {example} in line {line}."))
    }
}

/// A field of the file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct UsedField {
    /// Its place in the line, from 1.
    pub number: usize,
    /// Its name, if there is a header.
    pub name: Option<String>,
}

impl UsedField {
    /// What to type after an option to pick this field.
    pub fn argument(&self) -> String {
        let typable = |name: &&String| {
            name.starts_with(char::is_alphabetic)
                && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
        };
        self.name.as_ref().filter(typable).cloned().unwrap_or_else(|| self.number.to_string())
    }
}

impl fmt::Display for UsedField {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "field {}", self.number)?;
        self.name.iter().try_for_each(|name| write!(out, " ({})", quote(name)))
    }
}

impl Reading {
    /// The account in words, a sentence an entry.
    pub fn sentences(&self) -> Vec<String> {
        let header = if self.header { "a header" } else { "no header" };
        let layout = format!("{}-separated, with {header}.", self.delimiter);
        let mut sentences = vec![match self.format {
            Format::Log => format!("A log, {layout}"),
            Format::Baskets => format!("Baskets, {layout}"),
            Format::Dense => format!("A dense matrix, {layout}"),
            Format::MatrixMarket => "Matrix Market.".to_owned(),
        }];
        match (&self.row, &self.column) {
            (Some(row), Some(column)) => {
                sentences.push(format!("Rows are {row}, columns are {column}."));
            }
            (Some(row), None) => sentences.push(format!("Rows are {row}.")),
            (None, _) => sentences.push("Rows are numbered by their place.".to_owned()),
        }
        let names = self.names.iter().zip(["row", "column"]);
        sentences.extend(names.filter_map(|(names, role)| names.remark(role, self.events)));
        sentences.extend(self.time.iter().map(|time| format!("Replayed in the order of {time}.")));
        if self.value.is_some() || self.min_value.is_some() || self.skipped_values > 0 {
            let field = self.value.as_ref().map_or("its value".to_owned(), ToString::to_string);
            let test = self.min_value.map_or("not 0".to_owned(), |min| format!("at least {min}"));
            let failed = self.skipped_values;
            sentences.push(format!("An entry counts if {field} is {test}: {failed} did not."));
        }
        if !self.ignored.is_empty() {
            const SHOWN: usize = 6;
            let fields: Vec<_> = self.ignored.iter().take(SHOWN).map(ToString::to_string).collect();
            let more = if self.ignored.len() > SHOWN { ", ..." } else { "" };
            let effect = match self.value {
                None => ", so every line counts (--value and --min-value select lines)",
                Some(_) => "",
            };
            sentences.push(format!("Ignored {}{more}{effect}.", fields.join(", ")));
        }
        if self.skipped_lines > 0 {
            sentences.push(format!("Lines skipped as a title or a comment: {}.", self.skipped_lines));
        }
        sentences
    }
}
