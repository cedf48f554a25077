//! The first lines of a file, from which its layout is read: the separator, first of all.

use super::error::{Result, at_line};
use super::options::{Format, ReadOptions, Separator};
use super::split::{Piece, Splitter};
use super::value::is_number;

/// Whether so many lines, in so many bytes, are enough to decide the layout.
pub(super) fn is_enough(lines: usize, bytes: usize) -> bool {
    lines >= if bytes < 1 << 20 { 200 } else { 12 }
}

/// A line of the sample that is neither blank nor surely a comment.
#[derive(Clone, Debug)]
pub(super) struct Line {
    pub number: u64,
    pub fields: Vec<String>,
    /// It starts like `#this`.
    pub marked: bool,
    pub after_blank: bool,
}

impl Line {
    pub fn get(&self, index: usize) -> &str {
        self.fields.get(index).map_or("", String::as_str)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(String::as_str).filter(|field| !field.is_empty())
    }

    /// How many fields it has, up to the last that is not empty.
    pub fn used_width(&self) -> usize {
        self.fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)
    }
}

/// The first lines, as one separator splits them.
pub(super) struct Sample {
    pub separator: Separator,
    pub lines: Vec<Line>,
}

impl Sample {
    /// Splits the start of `text` by the separator that the options, or else the text, give.
    pub fn of(text: &[u8], ended: bool, options: &ReadOptions) -> Result<Self> {
        let split = |separator| Self::split(text, ended, separator, options);
        let announced = announced_separator(text);
        if let Some(separator) = options.delimiter.or(announced) {
            let mut sample = split(separator);
            sample.lines.retain(|line| announced.is_none() || line.number > 1);
            return Ok(sample);
        }
        let baskets = options.format == Some(Format::Baskets);
        let mut likely: Vec<Self> =
            [Separator::TAB, Separator::DoubleColon, Separator::SEMICOLON, Separator::COMMA, Separator::Byte(b'|')]
                .map(split)
                .into();
        // Many baskets hold one item, so there one line with a separator is enough.
        let spaced = split(Separator::Spaces);
        let needed = |sample: &Self| if baskets { 1 } else { sample.lines.len().div_ceil(2).max(1) };
        likely.retain(|sample| sample.lines_split() >= needed(sample) || sample.splits_all());
        let evidence = |sample: &Self| if baskets { sample.lines_split() } else { sample.usual_width().1 };
        let best = likely.iter().map(evidence).max();
        likely.retain(|sample| Some(evidence(sample)) == best);
        let mut likely = likely.into_iter();
        match (likely.next(), likely.next()) {
            (Some(first), Some(second))
                if first.separator != Separator::TAB
                    && second.separator == Separator::COMMA
                    && !first.commas_are_text() =>
            {
                let cause = format!(
                    "both {0} and comma split the lines evenly; use --delimiter {0} or --delimiter comma",
                    first.separator
                );
                Err(at_line(first.lines.first().map_or(1, |line| line.number), cause))
            }
            (Some(first), _) if first.separator != Separator::COMMA => Ok(first),
            (Some(commas), _) if baskets || !spaced.commas_are_decimal() => Ok(commas),
            _ => Ok(spaced),
        }
    }

    /// The first lines of `text`, by this separator.
    pub fn split(text: &[u8], ended: bool, separator: Separator, options: &ReadOptions) -> Self {
        let mut rest = text;
        let mut splitter = Splitter::new(separator, options);
        let (mut lines, mut after_blank) = (Vec::new(), false);
        while !is_enough(lines.len(), text.len() - rest.len()) {
            match splitter.next(&mut rest, ended) {
                Ok(Piece::Record(record)) if record.is_blank() => after_blank = true,
                Ok(Piece::Record(record)) => {
                    let fields = record.iter().map(|field| String::from_utf8_lossy(field).into());
                    let (number, marked) = (record.line, record.marked);
                    lines.push(Line { number, fields: fields.collect(), marked, after_blank });
                    after_blank = false;
                }
                Ok(Piece::Comment) => {}
                Ok(Piece::Incomplete) if options.no_quotes || !lines.is_empty() => break,
                // An open quote must not hide the separator. Reading will come to it and say why.
                Ok(Piece::Incomplete) | Err(_) => {
                    let options = ReadOptions { no_quotes: true, ..options.clone() };
                    return Self::split(text, ended, separator, &options);
                }
            }
        }
        Self { separator, lines }
    }

    /// The most common number of fields above one, and how many lines have it.
    pub fn usual_width(&self) -> (usize, usize) {
        let widths = || self.lines.iter().map(|line| line.fields.len()).filter(|&width| width > 1);
        let counted = widths().map(|width| (width, widths().filter(|&w| w == width).count()));
        counted.max_by_key(|&(_, lines)| lines).unwrap_or((1, 0))
    }

    /// Whether `#this` at the start of a line cannot be an id, because those are numbers.
    pub fn marks_are_comments(&self) -> bool {
        2 * self.lines.iter().filter(|line| is_number(line.get(0))).count() > self.lines.len()
    }

    fn lines_split(&self) -> usize {
        self.lines.iter().filter(|line| line.filled().count() > 1).count()
    }

    /// True also of lines with an empty id, which deserve a message about that.
    fn splits_all(&self) -> bool {
        let between = |line: &Line| line.fields.len() > 1 && !line.get(0).contains([',', ';', ' ']);
        !self.lines.is_empty() && self.lines.iter().all(between)
    }

    fn with_commas(&self) -> impl Iterator<Item = (usize, &String)> {
        let fields = self.lines.iter().flat_map(|line| line.fields.iter().enumerate());
        fields.filter(|(_, field)| field.contains(','))
    }

    /// As in `Doe, Jane;tea;3,50`.
    fn commas_are_text(&self) -> bool {
        self.with_commas().all(|(index, field)| field.contains(", ") || (index > 0 && is_number(field)))
    }

    /// As in `10 106 4,5`.
    fn commas_are_decimal(&self) -> bool {
        self.with_commas().all(|(index, field)| index > 1 && is_number(field))
    }
}

/// Excel's `sep=;` on the first line.
fn announced_separator(text: &[u8]) -> Option<Separator> {
    match text.strip_prefix(b"sep=")? {
        &[byte, b'\r' | b'\n', ..] => char::from(byte).to_string().parse().ok(),
        _ => None,
    }
}
