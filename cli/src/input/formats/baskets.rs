//! Baskets: each line lists the columns of one row.

use dbmf::Id;

use super::{Layout, Start, data_line, first_and_rest, used_field};
use crate::input::cells::Cells;
use crate::input::error::{Result, at_line};
use crate::input::header::{find, header_or_data, is_text, is_usual_name};
use crate::input::options::{Field, ReadOptions};
use crate::input::reading::Reading;
use crate::input::sample::{Line, Sample};
use crate::input::split::Record;

struct Baskets {
    /// The field that names the basket. Without one, baskets are numbered.
    label: Option<usize>,
    last_number: u64,
}

pub(super) fn start(sample: &Sample, options: &ReadOptions, reading: &mut Reading) -> Result<Start> {
    let mut baskets = Baskets { label: None, last_number: options.last_basket };
    let mut lines = sample.lines.clone();
    if sample.marks_are_comments() {
        lines.retain(|line| !line.marked);
    }
    let Some((first, below)) = first_and_rest(&lines)? else {
        return Ok((Box::new(baskets), 1));
    };
    let header = options.header || (!options.no_header && matches!(options.row, Some(Field::Name(_))));
    if !header && !options.no_header && may_be_header(first, below) {
        return Err(header_or_data(first));
    }
    baskets.label = options.row.as_ref().map(|row| find(row, "row", first, header)).transpose()?;
    reading.header = header;
    reading.row = baskets.label.map(|index| used_field(index, first, header));
    Ok((Box::new(baskets), data_line(first, header)))
}

/// Words above numbers, a line set off from a solid block, or `Item 1, Item 2`.
fn may_be_header(first: &Line, below: &[Line]) -> bool {
    let Some((second, others)) = below.split_first() else { return false };
    let numbered_name = |name: &str| is_usual_name(name.trim_end_matches(char::is_numeric));
    let items: foldhash::HashSet<&str> = below.iter().flat_map(Line::filled).collect();
    first.filled().any(is_text)
        && !first.filled().any(|name| items.contains(name))
        && (!below.iter().flat_map(Line::filled).any(is_text)
            || (second.after_blank && !others.iter().any(|line| line.after_blank))
            || first.filled().all(numbered_name))
}

impl Layout for Baskets {
    fn read(&mut self, record: &Record<'_>, cells: &mut Cells, _: &mut Reading) -> Result<()> {
        let row = match self.label {
            Some(index) => record.id(index, "row")?,
            None => {
                let none_left =
                    || at_line(record.line, "no number is left for this basket; label the baskets and use --row");
                self.last_number = self.last_number.checked_add(1).ok_or_else(none_left)?;
                Id::Key(self.last_number)
            }
        };
        for (index, item) in record.iter().enumerate() {
            // Spreadsheets pad short baskets with empty fields.
            if !item.is_empty() && Some(index) != self.label {
                cells.push(row, record.id(index, "column")?);
            }
        }
        Ok(())
    }

    fn fits(&self, _: &Record<'_>) -> bool {
        true
    }
}
