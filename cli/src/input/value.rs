//! Numbers as people write them, and whether a value counts as a 1.

use super::error::{Result, at_line, quote};
use super::options::{DecimalMark, ReadOptions, Separator};

/// The truth value of 0 and 1, however spelled.
#[inline]
pub(super) fn flag_of(text: &[u8]) -> Option<bool> {
    let is = |word: &str| text.eq_ignore_ascii_case(word.as_bytes());
    match text {
        [digit @ (b'0' | b'1')] => Some(*digit == b'1'),
        [b'0' | b'1', ..] => {
            let number = str::from_utf8(text).ok()?;
            let number = number.contains(['.', ',', 'e', 'E']).then(|| number.replace(',', "."))?;
            let number: f64 = number.parse().ok()?;
            (number == 0.0 || number == 1.0).then_some(number == 1.0)
        }
        _ if is("true") || is("yes") => Some(true),
        _ if is("false") || is("no") => Some(false),
        _ => None,
    }
}

pub(super) fn is_number(text: &str) -> bool {
    number_of(text, DecimalMark::Point).or_else(|| number_of(text, DecimalMark::Comma)).is_some()
}

/// The finite number in `text`, whose whole part may be grouped in thousands.
fn number_of(text: &str, mark: DecimalMark) -> Option<f64> {
    let (mark, group) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let finite = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
    if mark == '.'
        && let Some(number) = finite(text)
    {
        return Some(number);
    }
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let mut groups = whole.split([group, ' ', '\u{a0}', '\u{202f}']);
    let lead = groups.next()?;
    let grouped = lead.len() < whole.len();
    let digits = lead.trim_start_matches(['-', '+']);
    if (grouped && (!(1..=3).contains(&digits.len()) || digits.starts_with('0')))
        || groups.clone().any(|group| group.len() != 3)
    {
        return None;
    }
    finite(&format!("{lead}{}.{fraction}", groups.collect::<String>()))
}

/// Decides which values are 1s.
#[derive(Clone, Copy)]
pub(super) struct Threshold {
    minimum: Option<f64>,
    mark: Option<DecimalMark>,
    /// Files with semicolons come from places where 1.234 may be above a thousand.
    points_may_group: bool,
}

impl Threshold {
    pub fn new(options: &ReadOptions, separator: Separator) -> Self {
        let points_may_group = separator == Separator::SEMICOLON;
        Self { minimum: options.min_value, mark: options.decimal, points_may_group }
    }

    #[inline]
    pub fn accepts(&self, field: &[u8], line: u64) -> Result<bool> {
        match *field {
            [digit @ b'0'..=b'9'] => Ok(self.reached_by(f64::from(digit - b'0'))),
            _ => self.accepts_any_spelling(field, line),
        }
    }

    /// Without a minimum, whatever is not 0 counts.
    pub fn reached_by(&self, value: f64) -> bool {
        self.minimum.map_or(value != 0.0, |minimum| value >= minimum)
    }

    fn accepts_any_spelling(&self, field: &[u8], line: u64) -> Result<bool> {
        let text = String::from_utf8_lossy(field);
        let read = |mark| number_of(&text, mark).filter(|_| self.mark.is_none_or(|m| m == mark));
        let with_point = read(DecimalMark::Point);
        let settled = with_point.is_some() && !self.points_may_group && !text.contains(',');
        let with_comma = if settled { None } else { read(DecimalMark::Comma) };
        let word = || flag_of(field).filter(|_| !is_number(&text)).map(f64::from);
        let cause = match (with_point.or(with_comma).or_else(word), with_comma) {
            (Some(one), Some(other)) if self.reached_by(one) != self.reached_by(other) => {
                format!("is {one} or {other}; use --decimal point or --decimal comma")
            }
            (Some(value), _) if value < 0.0 && self.minimum.is_none() => {
                "is negative; say from where on values count with --min-value".to_owned()
            }
            (Some(value), _) => return Ok(self.reached_by(value)),
            (None, _) => "is not a number; correct it, or check --value and --decimal".to_owned(),
        };
        Err(at_line(line, format!("the value {} {cause}", quote(field))))
    }
}
