//! Tells titles, the header and data apart, and finds fields by name.

use super::error::{Result, at_line, quote};
use super::options::{Field, ReadOptions};
use super::sample::{Line, Sample};
use super::time::is_date;
use super::value::{flag_of, is_number};

/// Usual names of fields that hold ids, each also with a plural `s` or an ending like `id`.
const ID_NAMES: &str = "row col column user item customer client account member person visitor \
    buyer shopper student patient employee player author actor reviewer session order invoice \
    basket cart transaction product article sku stock asin isbn movie film artist song track album \
    book game app page url doc document term word tag label category topic group role permission \
    privilege resource entitlement source src target dst dest destination from to node fromnode \
    tonode subject object feature attribute gene sample species site store shop course skill \
    name title description id uid iid i j x y \
    kunde kunden benutzer nutzer artikel produkt zeile spalte utilisateur produit ligne colonne \
    usuario usuário cliente producto produto artículo articulo utente prodotto articolo \
    klant gebruiker kund kunder vara";
/// Usual names of fields that hold a time.
const TIME_NAMES: &str = "time timestamp date datetime when ts createdat datum zeit fecha";
/// Usual names of fields that hold a value.
const VALUE_NAMES: &str = "value rating score weight count quantity qty amount price liked \
    preis menge anzahl bewertung wert prix precio";

/// A title is sought in so many lines.
const TITLE_LINES: usize = 10;

/// A name without case, spaces or punctuation: `User ID`, `userId` and `user_id` are the same.
fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|usual| usual == name)
}

/// Whether the name says that the field holds times or values.
pub(super) fn names_a_measure(name: &str) -> bool {
    [TIME_NAMES, VALUE_NAMES].iter().any(|names| is_among(names, &plain(name)))
}

pub(super) fn is_usual_name(name: &str) -> bool {
    let plain = plain(name);
    let endings = ["", "s", "id", "ids", "name", "key", "no", "nr", "number", "nummer", "code"];
    let mut stems = endings.iter().filter_map(|ending| plain.strip_suffix(ending));
    stems.any(|stem| is_among(ID_NAMES, stem))
        || ["_id", "_ID", " id", " ID", "Id"].iter().any(|ending| name.ends_with(ending))
        || names_a_measure(name)
}

/// Whether the field is a word, rather than a number, a date or a truth value.
pub(super) fn is_text(field: &str) -> bool {
    field.chars().any(char::is_alphabetic)
        && !is_number(field)
        && !is_date(field)
        && flag_of(field.as_bytes()).is_none()
}

/// Whether a field is text in `first`, and a number or a date in all of the lines `below`.
pub(super) fn stands_out(first: &Line, below: &[Line]) -> bool {
    let only_here = |index| {
        is_text(first.get(index)) && below.iter().all(|line| !line.get(index).is_empty() && !is_text(line.get(index)))
    };
    !below.is_empty() && (0..first.fields.len()).any(only_here)
}

fn picked_names(options: &ReadOptions) -> impl Iterator<Item = &str> {
    let fields = [&options.row, &options.column, &options.time, &options.value];
    fields.into_iter().filter_map(|field| match field {
        Some(Field::Name(name)) => Some(name.as_str()),
        _ => None,
    })
}

/// Whether the line holds a name that the options pick, or is all text with two usual names.
fn names_fields(line: &Line, options: &ReadOptions) -> bool {
    picked_names(options).any(|name| position(name, line).is_some())
        || (line.filled().all(is_text) && line.filled().filter(|f| is_usual_name(f)).count() > 1)
}

fn position(name: &str, header: &Line) -> Option<usize> {
    let fields = || header.fields.iter();
    let loosely = || fields().position(|f| plain(f) == plain(name) && !plain(f).is_empty());
    fields().position(|field| field == name).or_else(loosely)
}

/// The index of the field that `option` picks, in a table that starts with `first`.
pub(super) fn find(field: &Field, option: &str, first: &Line, header: bool) -> Result<usize> {
    let width = first.fields.len();
    let cause = match field {
        Field::Number(number) if number.get() <= width => return Ok(number.get() - 1),
        Field::Number(number) => {
            format!("--{option} {number} is past the last field, {width}; pick another, or set --delimiter")
        }
        Field::Name(name) if !header => {
            format!("--{option} {name} needs a header; without one, pick fields by number")
        }
        Field::Name(name) => match position(name, first) {
            Some(index) if !first.fields[index + 1..].contains(&first.fields[index]) => {
                return Ok(index);
            }
            Some(_) => format!("two fields are called {}; give --{option} a number", quote(name)),
            None => format!("--{option} {name} is not in the header: {}", listed(first)),
        },
    };
    Err(at_line(first.number, cause))
}

fn listed(line: &Line) -> String {
    const SHOWN: usize = 12;
    let more = if line.fields.len() > SHOWN { ", ..." } else { "" };
    line.fields.iter().take(SHOWN).map(quote).collect::<Vec<_>>().join(", ") + more
}

/// The lines of the table itself: without its title and comments, and with any header first.
pub(super) fn table_lines(sample: &Sample, options: &ReadOptions) -> Vec<Line> {
    let (width, _) = sample.usual_width();
    let mut lines = sample.lines.clone();
    lines.retain(|line| !line.marked || line.fields.len() == width);
    // `#user,item` is a header in a comment.
    if let Some(first) = lines.first_mut().filter(|line| line.marked) {
        let mut unmarked = Line { marked: false, ..first.clone() };
        unmarked.fields[0] = first.get(0).trim_start_matches(['#', '%']).trim().to_owned();
        if options.header || names_fields(&unmarked, options) {
            *first = unmarked;
            lines.drain(..usize::from(options.no_header));
        }
    }
    if sample.marks_are_comments() {
        lines.retain(|line| !line.marked);
    }
    lines.split_off(title_length(&lines, width, options))
}

/// Lines of text count as a title only with a second sign: a blank line, a header or numeric ids
/// after them. Otherwise they may be damaged data, and are left to be refused.
fn title_length(lines: &[Line], width: usize, options: &ReadOptions) -> usize {
    let misfit = |line: &Line| line.filled().count() == 1 || line.fields.len() != width;
    let worded = lines.iter().take(TITLE_LINES).take_while(|line| line.filled().any(is_text));
    let starts_table = |length: &usize| {
        let (title, first) = (&lines[..*length], &lines[*length]);
        let misfits = title.iter().all(misfit);
        let captions = title.iter().all(|line| line.filled().count() == 1 && is_text(line.get(0)));
        !misfit(first)
            && match (names_fields(first, options), first.after_blank) {
                (true, after_blank) => misfits || after_blank,
                _ if options.header && first.filled().all(is_text) => captions,
                (false, true) => misfits && !title.iter().any(|line| names_fields(line, options)),
                (false, false) => captions && is_number(first.get(0)),
            }
    };
    let longest = worded.count().min(lines.len().saturating_sub(1));
    (1..=longest).find(starts_table).unwrap_or(0)
}

/// Whether the first line of a log is its header.
pub(super) fn has_header(first: &Line, below: &[Line], options: &ReadOptions) -> Result<bool> {
    if options.header || options.no_header {
        return Ok(options.header);
    }
    if picked_names(options).next().is_some() {
        return Ok(true);
    }
    let all_text = first.filled().all(is_text);
    let stands_out = stands_out(first, below);
    let usual = first.filled().filter(|name| is_usual_name(name)).count();
    // Not all text, and yet no data: `user,item,%`, or `Orders 2024` above a blank line or many numbers.
    let set_off = stands_out && (below[0].after_blank || below.len() >= TITLE_LINES);
    if !all_text && !set_off && usual < 2 {
        return Ok(false);
    }
    // `user,item` names fields; `user,group` above `user,page` is data.
    let recurs = |line: &Line| {
        !line.filled().map(plain).eq(first.filled().map(plain))
            && line.fields.iter().zip(&first.fields).any(|(a, b)| a == b && !a.is_empty())
    };
    if all_text && (usual > 1 || (usual == 1 && stands_out)) && !below.iter().any(recurs) {
        return Ok(true);
    }
    Err(header_or_data(first))
}

/// The error that asks what a first line is.
pub(super) fn header_or_data(first: &Line) -> Box<super::ReadError> {
    let cause = format!("{} may be names of fields, or data", listed(first));
    at_line(first.number, cause + "; use --header or --no-header")
}
