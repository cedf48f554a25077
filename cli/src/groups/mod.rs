//! A model's factors as people read them: groups, the most valuable first.

mod explanation;
mod listing;
mod matrix_market;

use std::cmp::Reverse;

use dbmf::{Factor, Id, Model, Side};

pub(crate) use explanation::explanation;
pub(crate) use listing::{Json, leading_names, write_csv, write_members_csv, write_table};
pub(crate) use matrix_market::Export;

/// A factor, with its members in order.
pub struct Group<'a> {
    /// The factor's id, which lasts as long as it does.
    pub id: u64,
    /// How much the cost would rise without it.
    pub worth: i64,
    /// The share of its cells that are 1s.
    pub density: f64,
    members: [Vec<Id<'a>>; 2],
}

impl<'a> Group<'a> {
    /// Its rows or columns. Those with the most 1s inside the group lead, then those with the most
    /// in all.
    pub fn members(&self, side: Side) -> &[Id<'a>] {
        &self.members[side as usize]
    }

    fn of(model: &'a Model, factor: Factor<'a>) -> Self {
        let [mut rows, mut columns] =
            Side::BOTH.map(|side| factor.members(side).map(|id| (0u32, id)).collect::<Vec<_>>());
        for (row_ones, row) in &mut rows {
            for (column_ones, column) in &mut columns {
                let one = u32::from(model.contains(*row, *column));
                *row_ones += one;
                *column_ones += one;
            }
        }
        let in_order = |side, mut members: Vec<(u32, Id<'a>)>| {
            let all_ones = |id| model.line(side, id).map_or(0, |line| line.count());
            members.sort_by_cached_key(|&(ones, id)| (Reverse((ones, all_ones(id))), id));
            members.into_iter().map(|(_, id)| id).collect()
        };
        let members = [in_order(Side::Rows, rows), in_order(Side::Columns, columns)];
        Self { id: factor.id(), worth: factor.worth(), density: factor.density(), members }
    }
}

/// The `most` valuable groups of a model, in order.
pub fn best_groups(model: &Model, most: usize) -> Vec<Group<'_>> {
    let mut factors: Vec<_> = model.factors().collect();
    factors.sort_by_cached_key(|factor| (Reverse(factor.worth()), factor.id()));
    factors.into_iter().take(most).map(|factor| Group::of(model, factor)).collect()
}

/// All groups of a model, in order.
pub fn groups(model: &Model) -> Vec<Group<'_>> {
    best_groups(model, usize::MAX)
}
