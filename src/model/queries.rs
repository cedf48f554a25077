//! Questions about the data and the factors.

use super::Model;
use crate::error::{Error, Result};
use crate::query::{Factor, Line, Stats};
use crate::state::{Id, Pair, Side};

impl Model {
    /// The sizes and the error, in constant time.
    pub fn stats(&self) -> Stats {
        Stats::of(&self.updater)
    }

    /// A running count of the work spent on the factors by events and refinement, in the units of a budget. Only its
    /// differences mean anything, and it wraps.
    pub fn work(&self) -> u64 {
        self.updater.state.cover.work
    }

    /// The Typed XOR DtM description length in bits: what [`crate::Rank::Auto`] lowers.
    pub fn description_length(&self) -> f64 {
        self.updater.state.cover.description_length(&self.updater.state.cells)
    }

    /// Whether a cell is 1.
    #[inline]
    pub fn contains<'i>(&self, row: impl Into<Id<'i>>, column: impl Into<Id<'i>>) -> bool {
        let state = &self.updater.state;
        state.find_cell(Pair([row.into(), column.into()])).is_some_and(|cell| state.cells.contains(cell))
    }

    /// Whether some factor covers a cell.
    #[inline]
    pub fn covers<'i>(&self, row: impl Into<Id<'i>>, column: impl Into<Id<'i>>) -> bool {
        self.covering(row, column).next().is_some()
    }

    /// The factors that cover a cell.
    #[inline]
    pub fn covering<'i>(
        &self,
        row: impl Into<Id<'i>>,
        column: impl Into<Id<'i>>,
    ) -> impl Iterator<Item = Factor<'_>> + Clone {
        let state = &self.updater.state;
        let cell = state.find_cell(Pair([row.into(), column.into()]));
        cell.into_iter().flat_map(|cell| state.cover.covering(cell)).map(|index| Factor::at(state, index))
    }

    /// A row or a column, if it has a 1 or a factor.
    #[inline]
    pub fn line<'i>(&self, side: Side, id: impl Into<Id<'i>>) -> Option<Line<'_>> {
        let state = &self.updater.state;
        Some(Line { state, side, slot: state.find(side, id.into())? })
    }

    /// All rows or all columns: in order of first use, except that a new line takes the place of a dropped one.
    pub fn lines(&self, side: Side) -> impl Iterator<Item = Line<'_>> + Clone {
        let state = &self.updater.state;
        let lines = state.cells.directory(side);
        (0..lines.slots()).filter(|&slot| lines.is_used(slot)).map(move |slot| Line { state, side, slot })
    }

    /// The factors, in an order that is the same on every CPU.
    pub fn factors(&self) -> impl Iterator<Item = Factor<'_>> + Clone {
        let state = &self.updater.state;
        state.cover.factors().map(|(index, _)| Factor::at(state, index))
    }

    /// The factor with this id.
    pub fn factor(&self, id: u64) -> Result<Factor<'_>> {
        self.factors().find(|factor| factor.id() == id).ok_or(Error::NoSuchFactor)
    }
}
