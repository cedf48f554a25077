//! Groups as a table, as CSV and as JSON.

use std::io::{self, Write};

use dbmf::{Id, Model, Side};
use serde::Serialize;

use super::Group;
use crate::spelling::{JsonId, count, for_spreadsheet, percent, shown, signed_count};

const LONGEST_NAME: usize = 40;

/// The first `most` names, and how many follow. Names that hold a comma are quoted.
pub fn leading_names(members: &[Id<'_>], most: usize) -> String {
    let names = members.iter().take(most).map(|&id| shown(id, LONGEST_NAME));
    let quoted = |name: String| if name.contains(',') { format!("\"{name}\"") } else { name };
    let names = names.map(quoted).collect::<Vec<_>>().join(", ");
    match members.len().saturating_sub(most) {
        0 => names,
        more => format!("{names} (+{})", count(more as u64)),
    }
}

/// One line of figures for each group, with `names` of its columns and rows.
pub fn write_table(out: &mut dyn Write, groups: &[Group<'_>], names: usize) -> io::Result<()> {
    let mut lines = vec![["group", "worth", "rows", "columns", "density"].map(str::to_owned)];
    lines.extend(groups.iter().zip(1..).map(|(group, place)| {
        let [rows, columns] = Side::BOTH.map(|side| count(group.members(side).len() as u64));
        [count(place), signed_count(group.worth), rows, columns, percent(group.density)]
    }));
    let width = |field: usize| lines.iter().map(|line| line[field].len()).max().unwrap_or(0);
    let widths: [usize; 5] = std::array::from_fn(width);
    let figures = |line: &[String; 5]| {
        line.iter().zip(widths).map(|(text, width)| format!("{text:>width$}  ")).collect::<String>()
    };
    writeln!(out, "{}leading names", figures(&lines[0]))?;
    for (group, line) in groups.iter().zip(&lines[1..]) {
        let [rows, columns] = Side::BOTH.map(|side| leading_names(group.members(side), names));
        writeln!(out, "{}columns: {columns}", figures(line))?;
        writeln!(out, "{}rows:    {rows}", figures(&Default::default()))?;
    }
    Ok(())
}

pub(super) fn write_records<const FIELDS: usize>(
    out: &mut dyn Write,
    header: [&str; FIELDS],
    records: impl Iterator<Item = [String; FIELDS]>,
) -> io::Result<()> {
    // Made in memory, since the `csv` crate would hide the kind of a failure to write.
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(header)?;
    for record in records {
        writer.write_record(record)?;
    }
    out.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
}

/// One record for each group, with `names` of its rows and columns.
pub fn write_csv(out: &mut dyn Write, groups: &[Group<'_>], names: usize) -> io::Result<()> {
    let header = ["group", "worth", "rows", "columns", "density", "leading_rows", "leading_columns"];
    let records = groups.iter().zip(1u64..).map(|(group, place)| {
        let [rows, columns] = Side::BOTH.map(|side| group.members(side).len().to_string());
        let [leading_rows, leading_columns] = Side::BOTH.map(|side| {
            let leading = group.members(side).iter().take(names);
            leading.map(|&id| for_spreadsheet(id)).collect::<Vec<_>>().join(" | ")
        });
        let (worth, density) = (group.worth.to_string(), format!("{:.4}", group.density));
        [place.to_string(), worth, rows, columns, density, leading_rows, leading_columns]
    });
    write_records(out, header, records)
}

/// One record for each member of each group.
pub fn write_members_csv(out: &mut dyn Write, groups: &[Group<'_>]) -> io::Result<()> {
    let sides = [(Side::Rows, "row"), (Side::Columns, "column")];
    let records = groups.iter().zip(1u64..).flat_map(|(group, place)| {
        sides.into_iter().flat_map(move |(side, name)| {
            let record = move |&id| [place.to_string(), name.to_owned(), for_spreadsheet(id).into()];
            group.members(side).iter().map(record)
        })
    });
    write_records(out, ["group", "side", "id"], records)
}

/// Every group with all its members, and what the groups explain.
#[derive(Serialize)]
pub struct Json<'a> {
    ones: u64,
    error: u64,
    missed: u64,
    extra: u64,
    factors: Vec<JsonGroup<'a>>,
}

#[derive(Serialize)]
struct JsonGroup<'a> {
    id: u64,
    worth: i64,
    density: f64,
    rows: Vec<JsonId<'a>>,
    columns: Vec<JsonId<'a>>,
}

impl<'a> Json<'a> {
    pub fn new(model: &Model, groups: &[Group<'a>]) -> Self {
        let group = |group: &Group<'a>| {
            let [rows, columns] = Side::BOTH.map(|side| group.members(side).iter().copied().map(JsonId).collect());
            JsonGroup { id: group.id, worth: group.worth, density: group.density, rows, columns }
        };
        let dbmf::Stats { ones, error, missed, extra, .. } = model.stats();
        Self { ones, error, missed, extra, factors: groups.iter().map(group).collect() }
    }
}
