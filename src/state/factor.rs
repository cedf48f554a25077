//! A factor: a set of rows and a set of columns.

use super::{Half, Pair, Side};
use crate::objective::Costs;

/// Some cells, and how many of them are 1s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub cells: u64,
    pub ones: u64,
}

impl Tally {
    /// Counts the lanes `cells` of a word whose 1s are `ones`.
    #[inline(always)]
    pub(super) fn count(&mut self, cells: u64, ones: u64) {
        self.cells += u64::from(cells.count_ones());
        self.ones += u64::from((cells & ones).count_ones());
    }

    /// Adds `other` (`step` 1) or takes it away (-1).
    #[inline(always)]
    pub(super) fn shift(&mut self, other: Self, step: i32) {
        self.cells = self.cells.wrapping_add_signed(other.cells as i64 * i64::from(step));
        self.ones = self.ones.wrapping_add_signed(other.ones as i64 * i64::from(step));
    }
}

/// A factor in a [`super::Cover`], or a *candidate* outside it. A candidate has exact gains too, but covers nothing as
/// far as the other factors can tell. Its gains hold only while the cover and the cells stay as they are.
pub(crate) struct Factor {
    pub halves: Pair<Half>,
    /// 0 until it first enters a cover.
    pub id: u64,
    /// Rises with each change of its members.
    pub version: u64,
    /// The cells that it covers and no other factor does.
    pub own: Tally,
    /// The 1s among all its cells.
    pub ones: u64,
}

impl Factor {
    #[inline(always)]
    pub fn len(&self, side: Side) -> u32 {
        self.halves[side].members().len()
    }

    /// Its numbers of rows and of columns.
    pub fn size(&self) -> Pair<u32> {
        Pair::from_fn(|side| self.len(side))
    }

    /// Whether a side is empty, so that it covers nothing.
    #[inline(always)]
    pub fn is_hollow(&self) -> bool {
        self.len(Side::Rows) == 0 || self.len(Side::Columns) == 0
    }

    /// How much lower the cost is with it than without.
    #[inline(always)]
    pub fn worth(&self, costs: Costs) -> i64 {
        costs.saving(self.own.cells, self.own.ones)
    }
}
