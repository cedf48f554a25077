//! Ids and numbers as text, for each place where they are shown.

use std::borrow::Cow;

use dbmf::Id;
use serde::{Serialize, Serializer};

/// An id as it was typed. Other hosts may store any bytes: those that are not UTF-8 become `\xff`.
pub fn typed(id: Id<'_>) -> Cow<'_, str> {
    match id {
        Id::Key(key) => key.to_string().into(),
        Id::Name(name) => str::from_utf8(name).map(Cow::from).unwrap_or_else(|_| {
            let spell = |chunk: std::str::Utf8Chunk<'_>| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii());
            name.utf8_chunks().map(spell).collect::<String>().into()
        }),
    }
}

/// An id for people: at most `longest` characters, none of which can command a terminal.
pub fn shown(id: Id<'_>, longest: usize) -> String {
    let typed = typed(id);
    let mut text = String::new();
    for letter in typed.chars().take(longest) {
        match letter.is_control() {
            true => text.extend(letter.escape_default()),
            false => text.push(letter),
        }
    }
    if typed.chars().nth(longest).is_some() {
        text.push('…');
    }
    text
}

/// An id that a spreadsheet leaves alone. An apostrophe marks text that it would run as a formula,
/// or turn into a number, a date or a truth value that prints differently.
pub fn for_spreadsheet(id: Id<'_>) -> Cow<'_, str> {
    /// Spreadsheets show longer numbers with an exponent.
    const EXACT_BELOW: u64 = 100_000_000_000;
    let text = typed(id);
    let converted = text.trim_start().starts_with(|c: char| c.is_ascii_digit() || "=+-@.'".contains(c))
        || text.starts_with(char::is_control)
        || ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word));
    match id {
        Id::Key(..EXACT_BELOW) => text,
        _ if converted => format!("'{text}").into(),
        _ => text,
    }
}

/// An id in JSON: always a string, since many parsers round large numbers.
pub struct JsonId<'a>(pub Id<'a>);

impl Serialize for JsonId<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&typed(self.0))
    }
}

/// `1,234`.
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// `-1,234`.
pub fn signed_count(number: i64) -> String {
    format!("{}{}", if number < 0 { "-" } else { "" }, count(number.unsigned_abs()))
}

/// `1 row`, `1,234 rows`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// A share in whole percent, which says 100% only of all and 0% only of nothing.
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        small if small > 0.0 && small < 1.0 => "<1%".to_owned(),
        large if large > 99.0 && large < 100.0 => "99%".to_owned(),
        percent => format!("{percent:.0}%"),
    }
}
