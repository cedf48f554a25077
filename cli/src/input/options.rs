//! What the user can say about a file. Whatever is left open is read off the file, or asked for.

use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

use clap::{Args, ValueEnum};
use encoding_rs::Encoding;
use serde::Serialize;

/// How to read a file.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Input")]
pub struct ReadOptions {
    /// The kind of file [default: log, or matrix-market if its first line says so]
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    /// The field that holds the row, by name or by number from 1 [default: the first]
    #[arg(long, value_name = "FIELD")]
    pub row: Option<Field>,
    /// The field that holds the column [default: the second]
    #[arg(long, value_name = "FIELD")]
    pub column: Option<Field>,
    /// Replay in the order of this field: numbers or dates (holds the whole log in memory)
    #[arg(long, value_name = "FIELD")]
    pub time: Option<Field>,
    /// How the dates in --time are spelled, such as %d/%m/%Y
    #[arg(long, value_name = "PATTERN", requires = "time")]
    pub time_format: Option<String>,
    /// The field that says whether a line counts: it does unless it is 0
    #[arg(long, value_name = "FIELD")]
    pub value: Option<Field>,
    /// Count only values of at least this
    #[arg(long, value_name = "X", allow_negative_numbers = true, value_parser = threshold)]
    pub min_value: Option<f64>,
    /// The decimal mark, where 1,234 or 1.234 leaves it open
    #[arg(long, value_enum, value_name = "MARK")]
    pub decimal: Option<DecimalMark>,
    /// What separates fields: tab, comma, semicolon, space, :: or any one character
    #[arg(long, value_name = "SEPARATOR")]
    pub delimiter: Option<Separator>,
    /// The first line names the fields
    #[arg(long, conflicts_with = "no_header")]
    pub header: bool,
    /// The first line is data
    #[arg(long)]
    pub no_header: bool,
    /// Every line that starts with # or % is a comment
    #[arg(long, conflicts_with = "no_comments")]
    pub comments: bool,
    /// No line is a comment
    #[arg(long)]
    pub no_comments: bool,
    /// Quotes are part of the ids
    #[arg(long)]
    pub no_quotes: bool,
    /// The text encoding, such as windows-1252 [default: UTF-8, or what a byte order mark says]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
    /// Baskets without a label are numbered from the one after this.
    #[arg(skip)]
    pub last_basket: u64,
}

fn threshold(text: &str) -> Result<f64, &'static str> {
    let number = text.replace(',', ".").parse::<f64>().ok();
    let ambiguous = text.split_once(',').is_some_and(|(_, end)| end.len() == 3);
    number.filter(|number| number.is_finite() && !ambiguous).ok_or("expected a number such as 4 or 3.5")
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected an encoding such as utf-8, utf-16le, windows-1252 or shift_jis")
}

/// The kinds of file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// One event a line: a row and a column
    #[default]
    Log,
    /// One row a line: the columns that it has
    Baskets,
    /// One row a line: a 0 or a 1 for every column
    Dense,
    /// Matrix Market, as coordinates or as an array
    #[value(alias = "mtx")]
    MatrixMarket,
}

/// What stands between the whole part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum DecimalMark {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

/// A field, as the user picks it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Field {
    /// By its place in the line, from 1.
    Number(NonZeroUsize),
    /// By its name in the header.
    Name(String),
}

impl FromStr for Field {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.parse::<usize>().map(NonZeroUsize::new) {
            Ok(Some(number)) => Ok(Self::Number(number)),
            Ok(None) => Err("fields are numbered from 1"),
            Err(_) => Ok(Self::Name(text.trim().to_owned())),
        }
    }
}

/// What separates the fields of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    /// One ASCII character.
    Byte(u8),
    /// `::`, as in the MovieLens files.
    DoubleColon,
    /// Any run of spaces and tabs.
    Spaces,
}

impl Separator {
    pub(super) const TAB: Self = Self::Byte(b'\t');
    pub(super) const COMMA: Self = Self::Byte(b',');
    pub(super) const SEMICOLON: Self = Self::Byte(b';');
}

impl FromStr for Separator {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_ascii_lowercase().as_bytes() {
            b"tab" | b"\\t" | b"\t" => Ok(Self::TAB),
            b"comma" => Ok(Self::COMMA),
            b"semicolon" => Ok(Self::SEMICOLON),
            b"space" | b"spaces" | b" " => Ok(Self::Spaces),
            b"::" => Ok(Self::DoubleColon),
            &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\r\n".contains(&byte) => Ok(Self::Byte(byte)),
            _ => Err("expected tab, comma, semicolon, space, :: or one punctuation mark"),
        }
    }
}

/// Spelled as `--delimiter` takes it.
impl fmt::Display for Separator {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::TAB => out.write_str("tab"),
            Self::COMMA => out.write_str("comma"),
            Self::SEMICOLON => out.write_str("semicolon"),
            Self::Spaces => out.write_str("space"),
            Self::DoubleColon => out.write_str("::"),
            Self::Byte(byte) => write!(out, "{}", byte.escape_ascii()),
        }
    }
}
