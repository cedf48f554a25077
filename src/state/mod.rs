//! The data, its factors, and the exact counts that tie them together.
//!
//! [`Cells`] holds the data and [`Cover`] the factors. A [`State`] changes in four ways only: a cell is set, a cell is
//! cleared, a line is flipped, or whole factors come and go. Each keeps every count exact.

mod cells;
mod count;
mod cover;
mod directory;
mod edit;
mod factor;
mod flip;
mod half;
#[cfg(feature = "bloom")]
mod journal;
mod masks;
mod roster;
mod side;
mod survey;

pub(crate) use cells::Cells;
pub(crate) use cover::Cover;
pub(crate) use directory::Directory;
pub use directory::{Id, MAX_NAME_BYTES};
pub(crate) use edit::State;
pub(crate) use factor::Factor;
pub(crate) use half::{Half, Rule};
#[cfg(feature = "bloom")]
pub(crate) use journal::Journal;
pub use side::Side;
pub(crate) use side::{Cell, Pair};
