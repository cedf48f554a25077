//! Matrix Market files. Rows and columns keep the file's numbers, which start at 1.

use dbmf::Id;

use super::{Layout, Start};
use crate::input::cells::Cells;
use crate::input::error::{Result, at_line, quote};
use crate::input::options::{ReadOptions, Separator};
use crate::input::reading::Reading;
use crate::input::split::Record;
use crate::input::value::Threshold;

const BANNER: &[u8] = b"%%MatrixMarket";

pub(super) fn has_banner(text: &[u8]) -> bool {
    let start = text.trim_ascii_start().get(..BANNER.len());
    start.is_some_and(|start| start.eq_ignore_ascii_case(BANNER))
}

struct MatrixMarket {
    /// Entries have no coordinates, and go down each column in turn.
    array: bool,
    has_values: bool,
    /// What an entry is multiplied by across the diagonal, if only one triangle is stored.
    mirror: Option<f64>,
    threshold: Threshold,
    size: Option<Size>,
    entries: u128,
    /// The next cell of an array.
    next: (u64, u64),
}

#[derive(Clone, Copy)]
struct Size {
    rows: u64,
    columns: u64,
    entries: u128,
    line: u64,
}

pub(super) fn start(text: &[u8], options: &ReadOptions) -> Result<Start> {
    let banner = text.trim_ascii_start().split(|byte| matches!(byte, b'\n' | b'\r')).next();
    let banner = String::from_utf8_lossy(banner.unwrap_or_default()).to_lowercase();
    let words: Vec<&str> = banner.split_whitespace().collect();
    let [
        "%%matrixmarket",
        "matrix",
        storage @ ("coordinate" | "array"),
        field @ ("pattern" | "integer" | "real" | "double"),
        symmetry @ ("general" | "symmetric" | "skew-symmetric"),
    ] = words[..]
    else {
        let cause = "expected a banner such as \"%%MatrixMarket matrix coordinate real general\", \
            for a pattern, integer or real matrix; for another kind of file, set --format";
        return Err(at_line(1, cause));
    };
    let mirror = match symmetry {
        "symmetric" => Some(1.0),
        "skew-symmetric" => Some(-1.0),
        _ => None,
    };
    let mut matrix = MatrixMarket {
        array: storage == "array",
        has_values: field != "pattern" || storage == "array",
        mirror,
        threshold: Threshold::new(options, Separator::Spaces),
        size: None,
        entries: 0,
        next: (1, 1),
    };
    matrix.next.0 = matrix.top_of(1);
    Ok((Box::new(matrix), 1))
}

fn field<T: std::str::FromStr>(record: &Record<'_>, index: usize, what: &str) -> Result<T> {
    let text = record.get(index);
    let parsed = str::from_utf8(text).ok().and_then(|text| text.parse().ok());
    parsed.ok_or_else(|| at_line(record.line, format!("{} is not {what}", quote(text))))
}

fn expect_fields(record: &Record<'_>, count: usize) -> Result<()> {
    if record.len() == count {
        return Ok(());
    }
    let cause = format!("the number of fields is {}, but the banner calls for {count}", record.len());
    Err(at_line(record.line, cause))
}

impl MatrixMarket {
    /// The first row that an array stores of a column.
    fn top_of(&self, column: u64) -> u64 {
        self.mirror.map_or(1, |sign| column.saturating_add(u64::from(sign < 0.0)))
    }

    fn read_size(&self, record: &Record<'_>) -> Result<Size> {
        expect_fields(record, if self.array { 2 } else { 3 })?;
        let (rows, columns): (u64, u64) = (field(record, 0, "a size")?, field(record, 1, "a size")?);
        if self.mirror.is_some() && rows != columns {
            return Err(at_line(record.line, "the banner says symmetric, but the size is not square"));
        }
        let triangle = u128::from(rows.saturating_sub(self.top_of(1) - 1));
        let entries = match (self.array, self.mirror) {
            (false, _) => field(record, 2, "a number of entries")?,
            (true, None) => u128::from(rows) * u128::from(columns),
            (true, Some(_)) => triangle * (triangle + 1) / 2,
        };
        Ok(Size { rows, columns, entries, line: record.line })
    }

    fn cell(&mut self, record: &Record<'_>, size: Size) -> Result<(u64, u64)> {
        if self.array {
            let (row, column) = self.next;
            self.next = if row < size.rows { (row + 1, column) } else { (self.top_of(column + 1), column + 1) };
            return Ok((row, column));
        }
        let (row, column) = (field(record, 0, "a row number")?, field(record, 1, "a column number")?);
        if !(1..=size.rows).contains(&row) || !(1..=size.columns).contains(&column) {
            let Size { rows, columns, line, .. } = size;
            let cause = format!(
                "({row}, {column}) is outside the {rows} x {columns} matrix of line {line}, whose numbers start at 1"
            );
            return Err(at_line(record.line, cause));
        }
        Ok((row, column))
    }
}

impl Layout for MatrixMarket {
    fn read(&mut self, record: &Record<'_>, cells: &mut Cells, reading: &mut Reading) -> Result<()> {
        let Some(size) = self.size else {
            self.size = Some(self.read_size(record)?);
            return Ok(());
        };
        if self.entries == size.entries {
            let cause = format!("one more entry than the {} that line {} announces", size.entries, size.line);
            return Err(at_line(record.line, cause));
        }
        self.entries += 1;
        let coordinates = if self.array { 0 } else { 2 };
        expect_fields(record, coordinates + usize::from(self.has_values))?;
        let (row, column) = self.cell(record, size)?;
        let value: f64 = if self.has_values { field(record, coordinates, "a number")? } else { 1.0 };
        if value.is_nan() {
            return Err(at_line(record.line, "NaN is neither a 0 nor a 1"));
        }
        let mirrored = self.mirror.filter(|_| row != column).map(|sign| (column, row, sign * value));
        for (row, column, value) in [(row, column, value)].into_iter().chain(mirrored) {
            match self.threshold.reached_by(value) {
                true => cells.push(Id::Key(row), Id::Key(column)),
                false => reading.skipped_values += 1,
            }
        }
        Ok(())
    }

    fn fits(&self, _: &Record<'_>) -> bool {
        false
    }

    fn check(&self, ended: bool) -> Result<()> {
        match self.size {
            Some(size) if ended && self.entries < size.entries => Err(at_line(
                size.line,
                format!("{} entries are announced, but the file ends after {}", size.entries, self.entries),
            )),
            _ => Ok(()),
        }
    }
}
