//! Counting cells.

use super::Costs;

/// Some cells, and how many of them are 1s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Area {
    pub cells: u64,
    pub ones: u64,
}

impl Area {
    #[inline(always)]
    pub fn zeros(self) -> u64 {
        self.cells - self.ones
    }

    /// What covering these cells saves.
    #[inline(always)]
    pub fn saving(self, costs: Costs) -> i64 {
        costs.saving(self.cells, self.ones)
    }

    /// Counts the lanes `cells` of a word whose 1s are `ones`.
    #[inline(always)]
    pub fn count(&mut self, cells: u64, ones: u64) {
        self.cells += u64::from(cells.count_ones());
        self.ones += u64::from((cells & ones).count_ones());
    }

    /// Adds `other` (`step` 1) or takes it away (-1).
    #[inline(always)]
    pub fn shift(&mut self, other: Self, step: i32) {
        self.cells = self.cells.wrapping_add_signed(other.cells as i64 * i64::from(step));
        self.ones = self.ones.wrapping_add_signed(other.ones as i64 * i64::from(step));
    }
}
