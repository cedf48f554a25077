//! Times as people write them, and the order that they put events in.

use std::sync::LazyLock;

use chrono::format::{Item, Parsed, StrftimeItems, parse_and_remainder};

use super::error::{Result, at_line, in_file, quote};

type Pattern = Vec<Item<'static>>;

/// Spellings of a date, day first and month first. The two differ where the spelling does not tell.
const DATES: [[&str; 2]; 14] = [
    ["%Y-%m-%d"; 2],
    ["%Y/%m/%d"; 2],
    ["%Y.%m.%d"; 2],
    ["%d.%m.%Y"; 2],
    ["%d/%m/%Y", "%m/%d/%Y"],
    ["%d-%m-%Y", "%m-%d-%Y"],
    ["%d/%m/%y", "%m/%d/%y"],
    ["%d %B %Y"; 2],
    ["%d-%B-%Y"; 2],
    ["%d-%B-%y"; 2],
    ["%d/%B/%Y"; 2],
    ["%B %d, %Y"; 2],
    ["%B %d %Y"; 2],
    ["%a, %d %B %Y"; 2],
];
const CLOCKS: [&str; 4] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

static DATE_PATTERNS: LazyLock<[[Pattern; 2]; DATES.len()]> = LazyLock::new(|| DATES.map(|pair| pair.map(pattern)));
static CLOCK_PATTERNS: LazyLock<[Pattern; 4]> = LazyLock::new(|| CLOCKS.map(pattern));
static OFFSET_PATTERN: LazyLock<Pattern> = LazyLock::new(|| pattern(" %#z"));

fn pattern(spelling: &'static str) -> Pattern {
    StrftimeItems::new(spelling).collect()
}

/// Times of different kinds cannot be compared.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Number,
    Local,
    Zoned,
}

/// A time in billionths of its unit, which holds nanoseconds since 1970 and fractions alike.
type Instant = i128;
const BILLION: Instant = 1_000_000_000;

/// A number such as seconds since 1970, or a spreadsheet's count of days.
fn number(text: &str) -> Option<Instant> {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    if !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let digits = fraction.bytes().chain(std::iter::repeat(b'0')).take(9);
    let fraction = digits.fold(0, |sum, digit| sum * 10 + Instant::from(digit - b'0'));
    let sign = if whole.starts_with('-') { -1 } else { 1 };
    Some(Instant::from(whole.parse::<i64>().ok()?) * BILLION + sign * fraction)
}

/// A date spelled like `pattern`, with a time of day and an offset if they follow.
fn date(text: &str, pattern: &Pattern) -> Option<(Kind, Instant)> {
    let mut parsed = Parsed::new();
    let mut rest = parse_and_remainder(&mut parsed, text, pattern.iter()).ok()?;
    if parsed.year().is_some_and(|year| year < 1000) {
        return None;
    }
    if !rest.is_empty() && parsed.minute().is_none() {
        let clock = rest.strip_prefix(['T', 't', ' ', ',', ':'])?.trim_start();
        (parsed, rest) = CLOCK_PATTERNS.iter().find_map(|pattern| {
            let mut parsed = parsed.clone();
            let rest = parse_and_remainder(&mut parsed, clock, pattern.iter()).ok()?;
            Some((parsed, rest))
        })?;
    }
    match rest.trim_start() {
        "" => {}
        "UTC" | "GMT" => parsed.set_offset(0).ok()?,
        offset => chrono::format::parse(&mut parsed, offset, OFFSET_PATTERN.iter()).ok()?,
    }
    let clock = match parsed.hour_mod_12() {
        Some(_) => parsed.to_naive_time().ok()?,
        None => chrono::NaiveTime::MIN,
    };
    let moment = parsed.to_naive_date().ok()?.and_time(clock).and_utc();
    let seconds = moment.timestamp() - i64::from(parsed.offset().unwrap_or(0));
    let kind = if parsed.offset().is_some() { Kind::Zoned } else { Kind::Local };
    Some((kind, Instant::from(seconds) * BILLION + Instant::from(moment.timestamp_subsec_nanos())))
}

/// What a time means if days come first, and if months do.
type Readings = [Option<(Kind, Instant)>; 2];

fn readings(text: &str, [day_first, month_first]: &[Pattern; 2]) -> Option<Readings> {
    let one = date(text, day_first);
    let other = if day_first == month_first { one } else { date(text, month_first) };
    one.or(other).map(|_| [one, other])
}

pub(super) fn is_date(text: &str) -> bool {
    DATE_PATTERNS.iter().any(|patterns| readings(text, patterns).is_some())
}

/// The times of a log's events, under each reading that has made sense of them all.
pub(super) struct Timeline {
    custom: Option<Pattern>,
    /// The spelling of the last date, which the next one most likely shares.
    spelling: usize,
    kind: Option<Kind>,
    instants: [Option<Vec<Instant>>; 2],
    first_ambiguous: Option<(u64, String)>,
}

impl Timeline {
    pub fn new(format: Option<&str>) -> Result<Self> {
        let custom = format.map(|format| StrftimeItems::new(format).parse_to_owned()).transpose();
        Ok(Self {
            custom: custom.map_err(|_| in_file("--time-format takes a pattern like %d/%m/%Y"))?,
            spelling: 0,
            kind: None,
            instants: [Some(Vec::new()), Some(Vec::new())],
            first_ambiguous: None,
        })
    }

    fn read(&mut self, text: &str) -> Option<Readings> {
        if let Some(pattern) = &self.custom {
            return Some([Some(date(text, pattern)?); 2]);
        }
        if let Some(number) = number(text) {
            return Some([Some((Kind::Number, number)); 2]);
        }
        let mut spellings = std::iter::once(self.spelling).chain(0..DATES.len());
        let (spelling, found) = spellings.find_map(|at| Some((at, readings(text, &DATE_PATTERNS[at])?)))?;
        self.spelling = spelling;
        Some(found)
    }

    /// Appends the time of the next event.
    pub fn push(&mut self, field: &[u8], line: u64) -> Result<()> {
        let refuse = |cause| Err(at_line(line, format!("the time {} {cause}", quote(field))));
        let text = String::from_utf8_lossy(field);
        let Some(readings) = self.read(&text) else {
            return refuse(
                "is not a known kind of number or date; check --time, or give a pattern such as --time-format '%d.%m.%y %H:%M'",
            );
        };
        let kind = readings[0].or(readings[1]).map(|(kind, _)| kind);
        if std::mem::replace(&mut self.kind, kind).is_some_and(|before| Some(before) != kind) {
            return refuse(
                "cannot be compared with those before it; --time needs only numbers, only dates with a time zone, or only dates without",
            );
        }
        if readings[0] != readings[1] && self.first_ambiguous.is_none() {
            self.first_ambiguous = Some((line, quote(field)));
        }
        for (instants, reading) in self.instants.iter_mut().zip(readings) {
            match (instants.as_mut(), reading) {
                (Some(instants), Some((_, instant))) => instants.push(instant),
                _ => *instants = None,
            }
        }
        if self.instants.iter().all(Option::is_none) {
            return refuse(
                "has day and month in another order than earlier lines; spell them alike, as --time-format describes one order",
            );
        }
        Ok(())
    }

    /// The events' indices by time; those at the same time keep their order.
    pub fn order(mut self) -> Result<Vec<usize>> {
        if self.first_ambiguous.is_none() {
            self.instants[1] = None;
        }
        let mut orders = self.instants.iter().flatten().map(|instants| {
            let mut order: Vec<usize> = (0..instants.len()).collect();
            order.sort_by_key(|&index| instants[index]);
            order
        });
        let order = orders.next().unwrap_or_default();
        match (orders.next(), &self.first_ambiguous) {
            (Some(other), Some((line, time))) if other != order => Err(at_line(
                *line,
                format!(
                    "the time {time} may start with the day or the month; say which with a pattern such as --time-format %d/%m/%Y"
                ),
            )),
            _ => Ok(order),
        }
    }
}
