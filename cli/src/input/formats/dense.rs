//! Dense matrices: a value for every cell, with or without labels above and beside.

use dbmf::Id;

use super::{Layout, NoTable, Start, Width, data_line, first_and_rest, used_field};
use crate::input::cells::{Cells, id_of, not_text};
use crate::input::error::{Result, at_line, quote};
use crate::input::header::{find, is_usual_name, table_lines};
use crate::input::options::{Field, ReadOptions};
use crate::input::reading::Reading;
use crate::input::sample::{Line, Sample};
use crate::input::split::Record;
use crate::input::value::{Threshold, flag_of, is_number};

struct Dense {
    /// The field that names the row. Without one, rows are numbered from 1.
    label: Option<usize>,
    /// The id of the column in each field, as text.
    columns: Vec<String>,
    rows: u64,
    width: Width,
    /// Without one, only 0s and 1s are taken: any other number may be a label.
    threshold: Option<Threshold>,
}

pub(super) fn start(sample: &Sample, options: &ReadOptions, reading: &mut Reading) -> Result<Start> {
    let lines = table_lines(sample, options);
    let Some((first, below)) = first_and_rest(&lines)? else {
        return Ok((Box::new(NoTable), 1));
    };
    let header = options.header || (!options.no_header && is_header(first, below, options));
    let data = if header { below } else { &lines };
    let mut first = first.clone();
    // R writes no field above the row labels.
    let wider = |line: &Line| line.used_width() == first.fields.len() + 1;
    if header && !data.is_empty() && data.iter().all(wider) {
        first.fields.insert(0, String::new());
    }
    let beside = || data.iter().map(|line| line.get(0));
    let labelled = are_labels(beside())
        || (header && first.get(0).is_empty())
        || (header && is_usual_name(first.get(0)) && beside().any(is_not_bit));
    let label = match &options.row {
        Some(row) => Some(find(row, "row", &first, header)?),
        None => labelled.then_some(0),
    };
    reading.header = header;
    reading.row = label.map(|index| used_field(index, &first, header));
    let dense = Dense {
        label,
        columns: column_ids(&first, header, label)?,
        rows: 0,
        width: Width::of(&first),
        threshold: options.min_value.map(|_| Threshold::new(options, sample.separator)),
    };
    Ok((Box::new(dense), data_line(&first, header)))
}

fn is_not_bit(field: &str) -> bool {
    !field.is_empty() && flag_of(field.as_bytes()).is_none()
}

/// One word among 0s and 1s is a damaged value, and must not turn them all into labels.
fn are_labels<'a>(mut fields: impl Iterator<Item = &'a str> + Clone) -> bool {
    let bits = fields.clone().filter(|field| flag_of(field.as_bytes()).is_some()).count();
    fields.clone().filter(|field| is_not_bit(field)).count() > bits
        && fields.any(|field| is_not_bit(field) && !is_number(field))
}

/// Words above the values, or an empty corner above labels.
fn is_header(first: &Line, below: &[Line], options: &ReadOptions) -> bool {
    let names = || first.fields.iter().skip(1).map(String::as_str);
    let beside = || below.iter().map(|line| line.get(0));
    let has_corner = first.get(0).is_empty() && !beside().any(str::is_empty) && beside().chain(names()).any(is_not_bit);
    matches!(options.row, Some(Field::Name(_))) || are_labels(names()) || has_corner
}

fn column_ids(first: &Line, header: bool, label: Option<usize>) -> Result<Vec<String>> {
    let mut seen = foldhash::HashSet::default();
    let id = |(index, name): (usize, &String)| {
        if Some(index) == label {
            return Ok(String::new());
        }
        if !header {
            return Ok((index + usize::from(label.is_none_or(|label| label > index))).to_string());
        }
        if name.contains(char::REPLACEMENT_CHARACTER) {
            return Err(at_line(first.number, not_text(name.as_bytes())));
        }
        if !name.is_empty() && !seen.insert(name.clone()) {
            let cause = format!("two columns are called {}; rename one, or use --no-header", quote(name));
            return Err(at_line(first.number, cause));
        }
        Ok(name.trim().to_owned())
    };
    first.fields.iter().enumerate().map(id).collect()
}

impl Dense {
    fn is_one(&self, text: &[u8], line: u64) -> Result<bool> {
        match &self.threshold {
            _ if text.is_empty() => Ok(false),
            Some(threshold) => threshold.accepts(text, line),
            None => flag_of(text).ok_or_else(|| {
                let remedy = "use --min-value to count other numbers, --header for labels \
                    above the matrix, or --row 1 for labels beside it";
                at_line(line, format!("{} is neither 0 nor 1; {remedy}", quote(text)))
            }),
        }
    }
}

impl Layout for Dense {
    fn read(&mut self, record: &Record<'_>, cells: &mut Cells, _: &mut Reading) -> Result<()> {
        self.width.check(record, "complete the line, or set --delimiter")?;
        self.rows += 1;
        let row = match self.label {
            Some(index) => record.id(index, "row")?,
            None => Id::Key(self.rows),
        };
        for (index, (text, column)) in record.iter().zip(&self.columns).enumerate() {
            if Some(index) == self.label || !self.is_one(text, record.line)? {
                continue;
            }
            if column.is_empty() {
                let cause = format!("field {} has a 1, but no name in the header", index + 1);
                return Err(at_line(record.line, cause + "; name it, or use --no-header"));
            }
            cells.push(row, id_of(column.as_bytes()));
        }
        Ok(())
    }

    fn fits(&self, record: &Record<'_>) -> bool {
        self.width.fits(record)
    }
}
