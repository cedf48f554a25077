//! The factor matrices B and C as Matrix Market files, so that the data is about B ∘ C.

use std::io::{self, Write};

use dbmf::{Id, Model, Side};

use super::Group;
use super::listing::write_records;
use crate::spelling::for_spreadsheet;

/// One side of a factorization: B, which is rows × groups, or C, which is groups × columns.
pub struct Export<'a> {
    side: Side,
    groups: &'a [Group<'a>],
    /// Integers ascending, then names. The place of an id, from 1, is its index.
    ids: Vec<Id<'a>>,
}

impl<'a> Export<'a> {
    pub fn new(model: &'a Model, groups: &'a [Group<'a>], side: Side) -> Self {
        let mut ids: Vec<_> = model.lines(side).map(|line| line.id()).collect();
        ids.sort_unstable();
        Self { side, groups, ids }
    }

    pub fn write_matrix(&self, out: &mut dyn Write) -> io::Result<()> {
        let pair = |line: usize, group: usize| match self.side {
            Side::Rows => format!("{line} {group}"),
            Side::Columns => format!("{group} {line}"),
        };
        let entries: usize = self.groups.iter().map(|group| group.members(self.side).len()).sum();
        writeln!(out, "%%MatrixMarket matrix coordinate pattern general")?;
        writeln!(out, "{} {entries}", pair(self.ids.len(), self.groups.len()))?;
        for (group, place) in self.groups.iter().zip(1..) {
            let index = |id| self.ids.partition_point(|other| other <= id);
            let mut lines: Vec<_> = group.members(self.side).iter().map(index).collect();
            lines.sort_unstable();
            lines.into_iter().try_for_each(|line| writeln!(out, "{}", pair(line, place)))?;
        }
        Ok(())
    }

    /// Which id each index stands for, as CSV.
    pub fn write_labels(&self, out: &mut dyn Write) -> io::Result<()> {
        let record = |(&id, index): (_, u64)| [index.to_string(), for_spreadsheet(id).into()];
        write_records(out, ["index", "id"], self.ids.iter().zip(1..).map(record))
    }
}
