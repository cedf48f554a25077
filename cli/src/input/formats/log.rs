//! Event logs: a row and a column on each line, among other fields.

use dbmf::Id;

use super::{Layout, NoTable, Start, Width, data_line, first_and_rest, used_field};
use crate::input::cells::Cells;
use crate::input::error::{ReadError, Result, at_line};
use crate::input::header::{find, has_header, names_a_measure, table_lines};
use crate::input::options::{Field, ReadOptions, Separator};
use crate::input::reading::{Reading, UsedField};
use crate::input::sample::{Line, Sample};
use crate::input::split::Record;
use crate::input::time::{Timeline, is_date};
use crate::input::value::{Threshold, flag_of, is_number};

const RAGGED: &str = "complete a line that is cut short, quote fields that hold the separator, \
    set --delimiter, or use --format baskets if each line lists the columns of one row";
const DENSE: &str = "for a matrix of 0s and 1s, use --format dense";

struct Log {
    row: usize,
    column: usize,
    value: Option<(usize, Threshold)>,
    time: Option<TimeField>,
    width: Width,
    /// Files that were joined repeat it.
    header: Option<Vec<String>>,
    /// The ignored fields that have held nothing but 0s and 1s so far.
    flags: Vec<FlagField>,
    /// Nobody has picked the fields, and all ids so far were 0 or 1.
    only_bits: bool,
    /// Nobody has picked the rows, and all of them so far were numbers.
    only_row_keys: bool,
    /// The latest line, if it is the first with a name for a row, and that is `Total`.
    totals_line: Option<u64>,
}

struct TimeField {
    index: usize,
    /// Spaces split the date from the time of day.
    clock_follows: bool,
    timeline: Timeline,
}

struct FlagField {
    field: UsedField,
    first_zero: Option<u64>,
}

pub(super) fn start(sample: &Sample, options: &ReadOptions, reading: &mut Reading) -> Result<Start> {
    let lines = table_lines(sample, options);
    let Some((first, below)) = first_and_rest(&lines)? else {
        return Ok((Box::new(NoTable), 1));
    };
    let hint_at_dense = |mut error: Box<ReadError>| {
        let bits = |line: &Line| line.filled().skip(1).all(|f| flag_of(f.as_bytes()).is_some());
        if first.fields.len() > 2 && !below.is_empty() && below.iter().all(bits) {
            error.message = format!("{}; {DENSE}", error.message);
        }
        error
    };
    if first.fields.len() < 2 {
        let cause = "one field, where a row and a column are needed; set --delimiter, or use \
            --format baskets if each line lists the columns of one row";
        return Err(at_line(first.number, cause));
    }
    let header = has_header(first, below, options).map_err(hint_at_dense)?;
    let data = if header { below } else { &lines };
    let table = Table { first, header, data };
    let [row, column, time, value] = table.pick_fields(options).map_err(hint_at_dense)?;

    let used = |index| used_field(index, first, header);
    let picked = [row, column, time, value];
    let ignored = (0..first.fields.len()).filter(|&index| !picked.contains(&Some(index)));
    reading.header = header;
    [reading.row, reading.column, reading.time, reading.value] = picked.map(|at| at.map(used));
    reading.ignored = ignored.clone().filter(|&at| at < first.used_width()).map(used).collect();

    let time = time.map(|index| {
        let clock = |line: &Line| is_date(&format!("{} {}", line.get(index), line.get(index + 1)));
        let clock_follows = sample.separator == Separator::Spaces && data.iter().all(clock);
        let timeline = Timeline::new(options.time_format.as_deref());
        timeline.map(|timeline| TimeField { index, clock_follows, timeline })
    });
    let flags = ignored.filter(|_| value.is_none());
    let log = Log {
        row: row.unwrap_or(0),
        column: column.unwrap_or(1),
        value: value.map(|index| (index, Threshold::new(options, sample.separator))),
        time: time.transpose()?,
        width: Width::of(first),
        header: header.then(|| first.fields.clone()),
        flags: flags.map(|index| FlagField { field: used(index), first_zero: None }).collect(),
        only_bits: !data.is_empty() && picked_nothing(options),
        only_row_keys: options.row.is_none(),
        totals_line: None,
    };
    Ok((Box::new(log), data_line(first, header)))
}

fn picked_nothing(options: &ReadOptions) -> bool {
    options.format.is_none() && [&options.row, &options.column, &options.value] == [&None; 3]
}

/// The start of a log.
struct Table<'a> {
    first: &'a Line,
    header: bool,
    data: &'a [Line],
}

impl Table<'_> {
    /// The indices of the row, the column, the time and the value.
    fn pick_fields(&self, options: &ReadOptions) -> Result<[Option<usize>; 4]> {
        let choices: [(&str, &Option<Field>); 4] =
            [("row", &options.row), ("column", &options.column), ("time", &options.time), ("value", &options.value)];
        let mut picked = [None; 4];
        for (place, (option, field)) in choices.into_iter().enumerate() {
            let Some(field) = field else { continue };
            let index = Some(find(field, option, self.first, self.header)?);
            if picked[..place.min(2)].contains(&index) {
                let cause = format!("--{option} picks a field that already holds ids");
                return Err(at_line(self.first.number, cause));
            }
            picked[place] = index;
        }
        for (place, role) in ["row", "column"].into_iter().enumerate() {
            if picked[place].is_none() {
                let free = (0..self.first.fields.len()).find(|&at| !picked.contains(&Some(at)));
                picked[place] = Some(self.default_field(free, role)?);
            }
        }
        Ok(picked)
    }

    /// Refuses a field that nobody picked, if it seems not to hold ids.
    fn default_field(&self, index: Option<usize>, role: &str) -> Result<usize> {
        let remedy = "pick the fields with --row and --column";
        let Some(index) = index else {
            return Err(at_line(self.first.number, format!("no field is left for the {role}; {remedy}")));
        };
        let mostly = |test: fn(&str) -> bool| {
            2 * self.data.iter().filter(|line| test(line.get(index))).count() > self.data.len()
        };
        let name = self.first.get(index);
        let (line, doubt) = if mostly(is_date) {
            (&self.data[0], "holds dates (--time replays in their order)")
        } else if self.header && name.is_empty() {
            (self.first, "has no name, as if it numbered the lines")
        } else if self.header && names_a_measure(name) && mostly(is_number) {
            (self.first, "is named like a time or a value")
        } else {
            return Ok(index);
        };
        let field = used_field(index, self.first, self.header);
        Err(at_line(line.number, format!("{field} would be the {role}, but {doubt}; {remedy}")))
    }
}

impl Log {
    fn repeats_header(&self, record: &Record<'_>) -> bool {
        // A joined file's byte order mark lands in its first field.
        let unmarked = record.iter().map(|f| f.strip_prefix("\u{feff}".as_bytes()).unwrap_or(f));
        self.header.as_ref().is_some_and(|names| unmarked.eq(names.iter().map(String::as_bytes)))
    }

    fn watch_flags(&mut self, record: &Record<'_>) {
        self.flags.retain_mut(|flag| {
            let text = record.get(flag.field.number - 1);
            let value = flag_of(text);
            if value == Some(false) {
                flag.first_zero.get_or_insert(record.line);
            }
            value.is_some() || text.is_empty()
        });
    }
}

impl Layout for Log {
    fn read(&mut self, record: &Record<'_>, cells: &mut Cells, reading: &mut Reading) -> Result<()> {
        self.width.check(record, RAGGED)?;
        let row = record.id(self.row, "row")?;
        let column = record.id(self.column, "column")?;
        self.totals_line = None;
        if let Id::Name(name) = row {
            if self.repeats_header(record) {
                reading.skipped_lines += 1;
                return Ok(());
            }
            let totals = |word: &&str| name.eq_ignore_ascii_case(word.as_bytes());
            if std::mem::take(&mut self.only_row_keys)
                && reading.events + cells.len() as u64 > 0
                && ["total", "totals", "grand total", "sum"].iter().any(totals)
            {
                self.totals_line = Some(record.line);
            }
        }
        if self.only_bits {
            self.only_bits = record.iter().all(|text| text.is_empty() || flag_of(text).is_some());
        }
        if !self.flags.is_empty() {
            self.watch_flags(record);
        }
        if let Some((index, threshold)) = &self.value
            && !threshold.accepts(record.get(*index), record.line)?
        {
            reading.skipped_values += 1;
            return Ok(());
        }
        if let Some(time) = &mut self.time {
            let date = record.get(time.index);
            match time.clock_follows {
                true => time.timeline.push(&[date, record.get(time.index + 1)].join(&b' '), record.line)?,
                false => time.timeline.push(date, record.line)?,
            }
        }
        reading.names[0].note(row, record.line);
        reading.names[1].note(column, record.line);
        cells.push(row, column);
        Ok(())
    }

    fn fits(&self, record: &Record<'_>) -> bool {
        self.width.fits(record)
    }

    fn check(&self, ended: bool) -> Result<()> {
        if self.only_bits && (ended || self.width.least > 2) {
            let cause = format!("every field is 0 or 1; {DENSE}, and for a log, --format log");
            return Err(at_line(self.width.set_by_line, cause));
        }
        if let Some((line, field)) = self.flags.iter().find_map(|f| Some((f.first_zero?, &f.field))) {
            let option = format!("--value {}", field.argument());
            let dense = if self.flags.len() > 1 { format!("; {DENSE}") } else { String::new() };
            return Err(at_line(
                line,
                format!(
                    "{field} holds only 0s and 1s, and a 0 here; use {option} to count only the 1s, \
                or {option} --min-value 0 to count every line{dense}"
                ),
            ));
        }
        match self.totals_line.filter(|_| ended) {
            Some(line) => Err(at_line(
                line,
                "this seems to be a line of totals; remove it, or keep it by picking the rows with --row",
            )),
            None => Ok(()),
        }
    }

    fn take_timeline(&mut self) -> Option<Timeline> {
        self.time.take().map(|time| time.timeline)
    }
}
