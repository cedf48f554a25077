//! What the records of each kind of file mean.

mod baskets;
mod dense;
mod log;
mod matrix_market;

use super::cells::{Cells, not_text};
use super::error::{Result, at_line, in_file, quote};
use super::options::{Format, ReadOptions, Separator};
use super::reading::{Reading, UsedField};
use super::sample::{Line, Sample};
use super::split::{Piece, Record, Splitter};
use super::time::Timeline;

/// One kind of file.
trait Layout {
    /// Appends the 1s of a record that is not blank.
    fn read(&mut self, record: &Record<'_>, cells: &mut Cells, reading: &mut Reading) -> Result<()>;

    /// Whether a record that starts like `#this` has the shape of data.
    fn fits(&self, record: &Record<'_>) -> bool;

    /// Refuses what the records so far show as a whole. With `ended`, there are no more.
    fn check(&self, _ended: bool) -> Result<()> {
        Ok(())
    }

    /// The times of the cells, if they are to be put in order.
    fn take_timeline(&mut self) -> Option<Timeline> {
        None
    }
}

/// A layout, and the number of the first line that it is to read.
type Start = (Box<dyn Layout>, u64);

/// Turns text into cells, once the start of the file has shown how.
pub(super) struct Parser {
    splitter: Splitter,
    layout: Box<dyn Layout>,
    first_line: u64,
    marks_are_comments: bool,
}

impl Parser {
    /// Reads the layout off the start of the text, and notes it in `reading`.
    pub fn new(text: &[u8], ended: bool, options: &ReadOptions, reading: &mut Reading) -> Result<Self> {
        let announced = matrix_market::has_banner(text).then_some(Format::MatrixMarket);
        let format = options.format.or(announced).unwrap_or_default();
        refuse_unused_options(format, options)?;
        let sample = match format {
            Format::MatrixMarket => Sample { separator: Separator::Spaces, lines: Vec::new() },
            _ => Sample::of(text, ended, options)?,
        };
        // Workbooks, archives, and UTF-16 without its byte order mark.
        if let Some(line) = sample.lines.first().filter(|line| line.get(0).contains('\0')) {
            return Err(at_line(line.number, not_text(line.get(0).as_bytes())));
        }
        reading.format = format;
        reading.delimiter = sample.separator.to_string();
        reading.min_value = options.min_value;
        let (layout, first_line) = match format {
            Format::Log => log::start(&sample, options, reading)?,
            Format::Baskets => baskets::start(&sample, options, reading)?,
            Format::Dense => dense::start(&sample, options, reading)?,
            Format::MatrixMarket => matrix_market::start(text, options)?,
        };
        let splitter = Splitter::new(sample.separator, options);
        let marks_are_comments = format == Format::MatrixMarket || sample.marks_are_comments();
        Ok(Self { splitter, layout, first_line, marks_are_comments })
    }

    /// The number of the next line.
    pub fn line(&self) -> u64 {
        self.splitter.line
    }

    /// Appends the cells of every whole record in `text`, and returns how many bytes those took.
    pub fn parse(&mut self, text: &[u8], ended: bool, cells: &mut Cells, reading: &mut Reading) -> Result<usize> {
        let mut rest = text;
        loop {
            let piece = self.splitter.next(&mut rest, ended)?;
            let record = match piece {
                Piece::Incomplete => return Ok(text.len() - rest.len()),
                Piece::Record(ref record) => record,
                Piece::Comment => {
                    reading.skipped_lines += u64::from(reading.format != Format::MatrixMarket);
                    continue;
                }
            };
            if record.is_blank() {
                continue;
            }
            if record.line < self.first_line {
                let is_header = reading.header && record.line + 1 == self.first_line;
                reading.skipped_lines += u64::from(!is_header);
            } else if !record.marked {
                self.layout.read(record, cells, reading)?;
            } else if self.marks_are_comments || !self.layout.fits(record) {
                reading.skipped_lines += 1;
            } else {
                return Err(comment_or_id(record.line, record.get(0)));
            }
        }
    }

    pub fn check(&self, ended: bool) -> Result<()> {
        self.layout.check(ended)
    }

    pub fn take_timeline(&mut self) -> Option<Timeline> {
        self.layout.take_timeline()
    }
}

fn comment_or_id(line: u64, field: &[u8]) -> Box<super::ReadError> {
    let cause = "may start a comment, or be an id; use --comments or --no-comments";
    at_line(line, format!("{} {cause}", quote(field)))
}

fn refuse_unused_options(format: Format, options: &ReadOptions) -> Result<()> {
    let log = format == Format::Log;
    let has_values = options.value.is_some() || !matches!(format, Format::Log | Format::Baskets);
    let unused = [
        ("--row", options.row.is_some() && format == Format::MatrixMarket),
        ("--column", options.column.is_some() && !log),
        ("--time", options.time.is_some() && !log),
        ("--value", options.value.is_some() && !log),
    ];
    if let Some((option, _)) = unused.iter().find(|(_, unused)| *unused) {
        return Err(in_file(format!("{option} picks a field of a log, which this is not")));
    }
    if options.min_value.is_some() && !has_values {
        return Err(in_file("--min-value needs --value, to pick the field that it applies to"));
    }
    Ok(())
}

/// The first line of a table and those below it, unless it is empty.
fn first_and_rest(lines: &[Line]) -> Result<Option<(&Line, &[Line])>> {
    match lines.split_first() {
        Some((first, _)) if first.marked => Err(comment_or_id(first.number, first.get(0).as_bytes())),
        table => Ok(table),
    }
}

/// The layout of a file whose first lines are all comments.
struct NoTable;

impl Layout for NoTable {
    fn read(&mut self, record: &Record<'_>, _: &mut Cells, _: &mut Reading) -> Result<()> {
        Err(at_line(record.line, "the lines above give no layout; if they are all comments, use --comments"))
    }

    fn fits(&self, _: &Record<'_>) -> bool {
        false
    }
}

/// Where the data starts in a table whose first line is `first`.
fn data_line(first: &Line, header: bool) -> u64 {
    first.number + u64::from(header)
}

fn used_field(index: usize, first: &Line, header: bool) -> UsedField {
    let name = Some(first.get(index)).filter(|name| header && !name.is_empty());
    UsedField { number: index + 1, name: name.map(str::to_owned) }
}

/// How many fields the lines of a table have. Empty fields at the end make no difference.
#[derive(Clone, Copy)]
struct Width {
    least: usize,
    most: usize,
    set_by_line: u64,
}

impl Width {
    fn of(line: &Line) -> Self {
        Self { least: line.used_width(), most: line.fields.len(), set_by_line: line.number }
    }

    #[inline]
    fn fits(&self, record: &Record<'_>) -> bool {
        record.len() >= self.least && (self.most..record.len()).all(|at| record.get(at).is_empty())
    }

    #[inline]
    fn check(&self, record: &Record<'_>, remedy: &str) -> Result<()> {
        if self.fits(record) {
            return Ok(());
        }
        let (found, line, expected) = (record.len(), self.set_by_line, self.most);
        let cause = format!("the number of fields is {found}, but {expected} in line {line}");
        Err(at_line(record.line, format!("{cause}; {remedy}")))
    }
}
