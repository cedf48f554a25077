//! A model's sizes and its error.

use crate::state::{Side, State};
use crate::update::Updater;

/// A model's sizes and its error, all exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Rows that have a 1 or a factor.
    pub rows: u64,
    /// Columns that have a 1 or a factor.
    pub columns: u64,
    /// Cells that are 1.
    pub ones: u64,
    /// The factors that there are now: at most the rank that was asked for.
    pub rank: u32,
    /// `missed + extra`.
    pub error: u64,
    /// 1s that no factor covers.
    pub missed: u64,
    /// 0s that some factor covers.
    pub extra: u64,
    /// `miss_cost × missed + extra_cost × extra`.
    pub cost: u64,
    /// Bytes held from the allocator.
    pub bytes: u64,
    /// Events that have changed the model, across saves and loads.
    pub events: u64,
    /// Optional steps (a shrink, a challenge) left out for want of memory since the model was made or loaded.
    pub skipped: u64,
}

impl Stats {
    pub(crate) fn of(updater: &Updater) -> Self {
        let State { cells, cover, skipped, .. } = &updater.state;
        let (missed, extra) = (cover.missed(cells), cover.extra());
        Self {
            rows: cells.directory(Side::Rows).len().into(),
            columns: cells.directory(Side::Columns).len().into(),
            ones: cells.ones(),
            rank: cover.rank() as u32,
            error: missed + extra,
            missed,
            extra,
            cost: cover.cost(cells),
            bytes: cells.heap().used() as u64,
            events: updater.events,
            skipped: *skipped,
        }
    }
}
