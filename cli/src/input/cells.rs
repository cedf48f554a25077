//! Ids as files spell them, and lists of cells.

use std::ops::Range;

use dbmf::{Id, MAX_NAME_BYTES};

use super::error::{Result, at_line, quote};

/// The id that `text` spells: a key if it is a plain integer, which prints back as typed, and
/// otherwise a name. So `007` is not `7`.
#[inline]
pub fn id_of(text: &[u8]) -> Id<'_> {
    key_of(text).map_or(Id::Name(text), Id::Key)
}

fn key_of(text: &[u8]) -> Option<u64> {
    match leading_key(text) {
        (key, length) if length == text.len() => key,
        // Twenty digits may or may not fit.
        (Some(_), SAFE_DIGITS) => str::from_utf8(text).ok()?.parse().ok(),
        _ => None,
    }
}

/// With so many digits, no number overflows.
const SAFE_DIGITS: usize = 19;

/// The key that the first digits of `text` spell, if they do, and how many digits were read.
#[inline(always)]
pub(super) fn leading_key(text: &[u8]) -> (Option<u64>, usize) {
    let (mut key, mut length) = (0, 0);
    for &byte in text.iter().take(SAFE_DIGITS).take_while(|byte| byte.is_ascii_digit()) {
        key = key * 10 + u64::from(byte - b'0');
        length += 1;
    }
    let plain = length == 1 || (length > 1 && text[0] != b'0');
    (plain.then_some(key), length)
}

/// The id in a field of this line. `role` says what the field is for.
#[inline(never)]
pub(super) fn checked_id<'a>(text: &'a [u8], role: &str, line: u64) -> Result<Id<'a>> {
    // Most names are printable ASCII, which needs no closer look.
    let printable = text.iter().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    if printable && (1..=MAX_NAME_BYTES).contains(&text.len()) {
        return Ok(id_of(text));
    }
    let name = str::from_utf8(text).ok().map(str::trim);
    let cause = match name.filter(|name| !name.contains('\0')) {
        Some("") => format!("the {role} id is empty; fill it in, remove the line, or pick another field with --{role}"),
        Some(name) if name.contains(['\n', '\r']) => format!(
            "the {role} id {} runs over several lines; if quotes are part of the ids, use --no-quotes",
            quote(name)
        ),
        Some(name) if name.len() > MAX_NAME_BYTES => {
            format!(
                "the {role} id {} is longer than {MAX_NAME_BYTES} bytes; check --{role} and --delimiter",
                quote(name)
            )
        }
        Some(name) => return Ok(id_of(name.as_bytes())),
        None => not_text(text),
    };
    Err(at_line(line, cause))
}

pub(super) fn not_text(bytes: &[u8]) -> String {
    format!(
        "{} is not UTF-8 text; save the file as UTF-8 CSV, or name its encoding, as in --encoding windows-1252",
        quote(bytes)
    )
}

#[derive(Clone, Debug)]
enum Stored {
    Key(u64),
    Name(Range<usize>),
}

/// Cells in order, with their own copy of any names.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    cells: Vec<[Stored; 2]>,
    names: Vec<u8>,
}

impl Cells {
    /// How many cells there are.
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Forgets the cells and keeps their room.
    pub fn clear(&mut self) {
        self.cells.clear();
        self.names.clear();
    }

    /// Appends a cell.
    #[inline]
    pub fn push(&mut self, row: Id<'_>, column: Id<'_>) {
        let cell = [self.store(row), self.store(column)];
        self.cells.push(cell);
    }

    /// The row and the column of a cell.
    ///
    /// # Panics
    /// If there is no such cell.
    #[inline]
    pub fn get(&self, index: usize) -> (Id<'_>, Id<'_>) {
        let [row, column] = &self.cells[index];
        (self.id(row), self.id(column))
    }

    /// The row and the column of each cell.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Id<'_>, Id<'_>)> {
        (0..self.len()).map(|index| self.get(index))
    }

    #[inline]
    fn store(&mut self, id: Id<'_>) -> Stored {
        match id {
            Id::Key(key) => Stored::Key(key),
            Id::Name(name) => {
                let start = self.names.len();
                self.names.extend_from_slice(name);
                Stored::Name(start..self.names.len())
            }
        }
    }

    #[inline]
    fn id(&self, stored: &Stored) -> Id<'_> {
        match stored {
            Stored::Key(key) => Id::Key(*key),
            Stored::Name(range) => Id::Name(&self.names[range.clone()]),
        }
    }
}
