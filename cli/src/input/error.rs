//! Why a file was refused.

use std::{fmt, io};

/// A bad or ambiguous input. The message gives the cause and the option that settles it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    /// The line at fault, from 1, where there is one.
    pub line: Option<u64>,
    /// The cause and the remedy.
    pub message: String,
}

pub(super) type Result<T> = std::result::Result<T, Box<ReadError>>;

/// An error in one line. Boxed, so that the results of the hot path stay small.
#[cold]
pub(super) fn at_line(line: u64, message: impl Into<String>) -> Box<ReadError> {
    let (line, message) = (Some(line), message.into());
    Box::new(ReadError { line, message })
}

/// An error in the file as a whole, or in the options.
#[cold]
pub(super) fn in_file(message: impl Into<String>) -> Box<ReadError> {
    let (line, message) = (None, message.into());
    Box::new(ReadError { line, message })
}

/// Text from the file as a message shows it: quoted, short, and without control characters.
pub(super) fn quote(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 60;
    let text = String::from_utf8_lossy(text.as_ref());
    let short: String = text.chars().take(LONGEST).collect();
    let cut = if short.len() < text.len() { "..." } else { "" };
    format!("{short:?}{cut}")
}

impl From<io::Error> for Box<ReadError> {
    fn from(error: io::Error) -> Self {
        in_file(format!("cannot be read to its end: {error}"))
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "line {line}: {}", self.message),
            None => out.write_str(&self.message),
        }
    }
}

impl std::error::Error for ReadError {}
