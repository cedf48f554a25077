//! Cuts text into records and fields.
//!
//! `csv-core` reads quoted fields. The rest is here because logs need what a CSV reader lacks:
//! `::` and runs of spaces as separators, spaces before a quote, exact line numbers, and an error
//! for a quote that is never closed, where a CSV reader swallows the lines that follow.

use csv_core::ReadFieldResult;
use dbmf::Id;

use super::cells::{checked_id, leading_key};
use super::error::{Result, at_line};
use super::options::{ReadOptions, Separator};

/// The fields of one line, or of several if a quoted field spans them, without outer spaces.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    /// The number of its first line.
    pub line: u64,
    /// It starts like `#this`, which may be a comment or an id.
    pub marked: bool,
    text: &'a [u8],
    unquoted: &'a [u8],
    fields: &'a [Span],
}

impl<'a> Record<'a> {
    #[inline]
    pub fn len(&self) -> usize {
        self.fields.len()
    }

    /// A field; those past the end are empty.
    #[inline]
    pub fn get(&self, index: usize) -> &'a [u8] {
        self.fields.get(index).map_or(&[], |span| {
            let text = if span.quoted { self.unquoted } else { self.text };
            text[span.start..span.end].trim_ascii()
        })
    }

    /// The id in a field. `role` says what the field is for.
    #[inline(always)]
    pub fn id(&self, index: usize, role: &str) -> Result<Id<'a>> {
        match self.fields.get(index).and_then(|span| span.key) {
            Some(key) => Ok(Id::Key(key)),
            None => checked_id(self.get(index), role, self.line),
        }
    }

    pub fn iter(self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.len()).map(move |index| self.get(index))
    }

    /// Whether it has nothing but separators and spaces.
    #[inline]
    pub fn is_blank(&self) -> bool {
        self.fields.first().is_none_or(|span| span.key.is_none()) && self.iter().all(<[u8]>::is_empty)
    }
}

#[derive(Clone, Copy)]
struct Span {
    start: usize,
    end: usize,
    quoted: bool,
    /// Its value, if it is nothing but a short key: read while looking for its end, which saves a pass.
    key: Option<u64>,
}

/// What the start of the text holds.
pub(super) enum Piece<'a> {
    Record(Record<'a>),
    Comment,
    /// Nothing, or a record whose end has not arrived.
    Incomplete,
}

/// Reads records one after another, and counts their lines.
pub(super) struct Splitter {
    /// The number of the next line.
    pub line: u64,
    separator: Separator,
    /// The bytes that can end a field.
    stops: [bool; 256],
    quotes: Option<Box<csv_core::Reader>>,
    all_comments: bool,
    no_comments: bool,
    fields: Vec<Span>,
    unquoted: Vec<u8>,
}

impl Splitter {
    pub fn new(separator: Separator, options: &ReadOptions) -> Self {
        let byte = match separator {
            Separator::Byte(byte) => byte,
            Separator::DoubleColon => b':',
            Separator::Spaces => b' ',
        };
        let mut stops = [false; 256];
        stops[usize::from(b'\t')] = separator == Separator::Spaces;
        for stop in [byte, b'\n', b'\r'] {
            stops[usize::from(stop)] = true;
        }
        let quotes = || Box::new(csv_core::ReaderBuilder::new().delimiter(byte).build());
        Self {
            line: 1,
            separator,
            stops,
            quotes: (!options.no_quotes).then(quotes),
            all_comments: options.comments,
            no_comments: options.no_comments,
            fields: Vec::new(),
            unquoted: Vec::new(),
        }
    }

    /// Takes a piece off the start of `rest`. With `ended`, no text follows `rest`.
    #[inline]
    pub fn next<'a, 'text: 'a>(&'a mut self, rest: &mut &'text [u8], ended: bool) -> Result<Piece<'a>> {
        let text = *rest;
        let mut at = self.skip_spaces(text, 0);
        let marked = !self.no_comments
            && matches!(text.get(at), Some(b'#' | b'%'))
            && (self.all_comments || !is_spreadsheet_error(&text[at..]));
        let comment = marked
            && (self.all_comments || matches!(text.get(at + 1), None | Some(b' ' | b'#' | b'%' | b'\n' | b'\r')));
        let mut lines = 1;
        if comment {
            let length = text.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            at = length.unwrap_or(text.len());
        } else {
            match self.split_fields(text, at, ended, &mut lines)? {
                Some(end) => at = end,
                None => return Ok(Piece::Incomplete),
            }
        }
        *rest = match &text[at..] {
            [] | [b'\r'] if !ended || text.is_empty() => return Ok(Piece::Incomplete),
            [b'\r', b'\n', after @ ..] | [_, after @ ..] | after => after,
        };
        let line = self.line;
        self.line += lines;
        Ok(if comment {
            Piece::Comment
        } else {
            let (unquoted, fields) = (&self.unquoted, &self.fields);
            Piece::Record(Record { line, marked, text, unquoted, fields })
        })
    }

    /// Finds the fields from `at` on. Returns where the last one ends, unless a quote is open.
    #[inline]
    fn split_fields(&mut self, text: &[u8], mut at: usize, ended: bool, lines: &mut u64) -> Result<Option<usize>> {
        self.fields.clear();
        self.unquoted.clear();
        loop {
            if text.get(at) == Some(&b'"') && self.quotes.is_some() {
                match self.quoted_field(text, at, ended, lines)? {
                    Some(end) => at = end,
                    None => return Ok(None),
                }
            } else {
                at = self.plain_field(text, at);
            }
            if ends_line(text, at) {
                return Ok(Some(at));
            }
            let width = 1 + usize::from(self.separator == Separator::DoubleColon);
            at = self.skip_spaces(text, at + width);
            if self.separator == Separator::Spaces && ends_line(text, at) {
                return Ok(Some(at));
            }
        }
    }

    #[inline]
    fn skip_spaces(&self, text: &[u8], mut at: usize) -> usize {
        while let Some(&byte) = text.get(at)
            && (byte == b' ' || (byte == b'\t' && self.separator != Separator::TAB))
        {
            at += 1;
        }
        at
    }

    #[inline]
    fn ends_field(&self, text: &[u8], at: usize) -> bool {
        text.get(at).is_none_or(|&byte| {
            self.stops[usize::from(byte)]
                && (self.separator != Separator::DoubleColon || byte != b':' || text.get(at + 1) == Some(&b':'))
        })
    }

    #[inline(always)]
    fn plain_field(&mut self, text: &[u8], start: usize) -> usize {
        let (key, digits) = leading_key(&text[start..]);
        let mut end = start + digits;
        while !self.ends_field(text, end) {
            end += 1;
        }
        self.fields.push(Span { start, end, quoted: false, key: key.filter(|_| end == start + digits) });
        end
    }

    /// Reads the field whose quote opens at `open`, and returns where it ends.
    #[inline(never)]
    fn quoted_field(&mut self, text: &[u8], open: usize, ended: bool, lines: &mut u64) -> Result<Option<usize>> {
        let start = self.unquoted.len();
        let end = open + self.unquote(&text[open..]);
        if end == text.len() && !ended {
            return Ok(None);
        }
        let typed = text[open..end].trim_ascii_end();
        let count = |text: &[u8], byte| text.iter().filter(|&&other| other == byte).count();
        let breaks = count(typed, b'\n').max(count(typed, b'\r'));
        let well_formed = typed.ends_with(b"\"")
            && count(typed, b'"') == 2 + 2 * count(&self.unquoted[start..], b'"')
            && self.ends_field(text, end);
        if well_formed {
            *lines += breaks as u64;
            self.fields.push(Span { start, end: self.unquoted.len(), quoted: true, key: None });
            Ok(Some(end))
        } else if breaks == 0 && count(typed, b'"') > 1 {
            // Such as `"Weird Al" Yankovic`: the quotes are part of the text.
            Ok(Some(self.plain_field(text, open)))
        } else {
            let cause = "a quote is not closed; if quotes are part of the text, use --no-quotes";
            Err(at_line(self.line + *lines - 1, cause))
        }
    }

    /// Appends the content of the field that starts `text`, and returns its length as typed.
    fn unquote(&mut self, text: &[u8]) -> usize {
        let Some(reader) = &mut self.quotes else { return 0 };
        reader.reset();
        let (mut at, mut content) = (0, [0; 128]);
        while at < text.len() {
            let (result, read, written) = reader.read_field(&text[at..], &mut content);
            self.unquoted.extend_from_slice(&content[..written]);
            at += read;
            if let ReadFieldResult::Field { .. } = result {
                return at - 1;
            }
        }
        at
    }
}

/// A line that starts with a failed formula is damaged data, and must not vanish as a comment.
fn is_spreadsheet_error(text: &[u8]) -> bool {
    ["#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"]
        .iter()
        .any(|error| text.starts_with(error.as_bytes()))
}

#[inline]
fn ends_line(text: &[u8], at: usize) -> bool {
    matches!(text.get(at), None | Some(b'\n' | b'\r'))
}
