//! A factor: a set of rows and a set of columns.

use super::{Half, Pair, Side};
use crate::objective::{Area, Costs};

/// A factor in a [`super::Cover`], or a *candidate* outside it. A candidate has exact gains too, but covers nothing as
/// far as the other factors can tell. Its gains hold only while the cover and the cells stay as they are.
pub(crate) struct Factor {
    pub halves: Pair<Half>,
    /// 0 until it first enters a cover.
    pub id: u64,
    /// Rises with each change of its members.
    pub version: u64,
    /// The cells that it covers and no other factor does.
    pub own: Area,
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
        self.own.saving(costs)
    }
}
