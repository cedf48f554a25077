//! Rows and columns as one notion, so that no routine is written twice.

use core::ops::{Index, IndexMut};

/// All rows, or all columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The first id of an event: a user, say.
    Rows,
    /// The second id of an event: an item, say.
    Columns,
}

impl Side {
    /// Rows, then columns.
    pub const BOTH: [Self; 2] = [Self::Rows, Self::Columns];

    /// Visits rows, then columns. Unlike a loop, each visit is compiled for its own side.
    #[inline(always)]
    pub(crate) fn each(mut visit: impl FnMut(Self)) {
        visit(Self::Rows);
        visit(Self::Columns);
    }

    /// The opposite side.
    #[inline(always)]
    pub fn other(self) -> Self {
        match self {
            Self::Rows => Self::Columns,
            Self::Columns => Self::Rows,
        }
    }
}

/// One value for the rows and one for the columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pair<T>(pub [T; 2]);

/// A cell, as the slots of its row and its column.
pub(crate) type Cell = Pair<u32>;

impl<T> Pair<T> {
    #[inline(always)]
    pub fn from_fn(mut make: impl FnMut(Side) -> T) -> Self {
        Self([make(Side::Rows), make(Side::Columns)])
    }

    /// `value` for `side` and `opposite` for the other.
    #[inline(always)]
    pub fn facing(side: Side, value: T, opposite: T) -> Self {
        Self(if side == Side::Rows { [value, opposite] } else { [opposite, value] })
    }
}

impl<T> Index<Side> for Pair<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, side: Side) -> &T {
        &self.0[side as usize]
    }
}

impl<T> IndexMut<Side> for Pair<T> {
    #[inline(always)]
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self.0[side as usize]
    }
}
