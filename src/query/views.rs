//! Borrowed views of one line and of one factor. None of their methods allocates.

use crate::sets::set_bits;
use crate::state::{self, Id, Side, State};

/// A row or a column of a model.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub(crate) state: &'a State,
    pub(crate) side: Side,
    pub(crate) slot: u32,
}

impl<'a> Line<'a> {
    /// The host's id of it.
    pub fn id(self) -> Id<'a> {
        self.state.cells.directory(self.side).id(self.slot)
    }

    /// How many 1s it has.
    pub fn count(self) -> u32 {
        self.state.cells.line(self.side, self.slot).len()
    }

    /// The lines of the other side where it has a 1, in no particular order.
    pub fn ones(self) -> impl Iterator<Item = Id<'a>> + Clone {
        let crossing = self.state.cells.directory(self.side.other());
        self.state.cells.line(self.side, self.slot).iter().map(|slot| crossing.id(slot))
    }

    /// The factors that it is in.
    pub fn factors(self) -> impl Iterator<Item = Factor<'a>> + Clone {
        set_bits(self.state.cover.mask(self.side, self.slot)).map(|index| Factor::at(self.state, index))
    }
}

/// A group of rows and columns. It covers every cell where they cross.
#[derive(Clone, Copy)]
pub struct Factor<'a> {
    state: &'a State,
    factor: &'a state::Factor,
}

impl<'a> Factor<'a> {
    pub(crate) fn at(state: &'a State, index: usize) -> Self {
        Self { state, factor: state.cover.factor(index) }
    }

    /// Its id: above 0, the same for as long as it lives, and never used again.
    pub fn id(self) -> u64 {
        self.factor.id
    }

    /// Rises whenever its rows or columns change.
    pub fn version(self) -> u64 {
        self.factor.version
    }

    /// How many rows or columns it has: at least one.
    pub fn len(self, side: Side) -> u32 {
        self.factor.len(side)
    }

    /// Its rows or columns, in an order that is the same on every CPU.
    pub fn members(self, side: Side) -> impl Iterator<Item = Id<'a>> + Clone {
        let lines = self.state.cells.directory(side);
        self.factor.halves[side].members().iter().map(|slot| lines.id(slot))
    }

    /// Whether this line is in it.
    pub fn contains<'i>(self, side: Side, id: impl Into<Id<'i>>) -> bool {
        self.state.find(side, id.into()).is_some_and(|slot| self.factor.halves[side].members().contains(slot))
    }

    /// How much lower the cost is with this line in it than without, whether it is in now or not. `None` for an
    /// unknown line.
    pub fn gain<'i>(self, side: Side, id: impl Into<Id<'i>>) -> Option<i64> {
        Some(self.factor.halves[side].gain(self.state.find(side, id.into())?).into())
    }

    /// The 1s among its cells.
    pub fn ones(self) -> u64 {
        self.factor.ones
    }

    /// The share of its cells that are 1s.
    pub fn density(self) -> f64 {
        self.ones() as f64 / (f64::from(self.len(Side::Rows)) * f64::from(self.len(Side::Columns)))
    }

    /// How much the cost would rise without it.
    pub fn worth(self) -> i64 {
        self.factor.worth(self.state.cover.costs())
    }
}
