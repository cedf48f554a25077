//! Binary matrices and event streams with planted Boolean factors.
//!
//! A [`Plan`] says how large the matrix and its factors are. [`Plan::matrix`] gives its 1s, each
//! once, in random order. [`Plan::stream`] gives events drawn with replacement, in [`Phase`]s
//! between which the factors drift. The same plan gives the same output on every CPU.
//!
//! ```
//! use dbmf_planted::{Phase, Plan};
//!
//! let matrix = Plan::paper(10, 0.1).seed(7).matrix(0.05, 100)?;
//! assert_eq!(matrix.error(), dbmf_planted::error(&matrix.factors, matrix.ones.iter().copied()));
//!
//! // Twenty factors, half of which are replaced midway; a tenth of the events are noise.
//! let plan = Plan::drift(20);
//! let events = 3 * plan.window();
//! let phases = [Phase::new(20, events), Phase::new(20, events).replacing(10)];
//! let stream = plan.stream(0.1, &phases)?;
//! assert_eq!(stream.factors(0)[10..], stream.factors(1)[..10]);
//! assert_eq!(stream.events().count() as u64, 2 * events);
//! # Ok::<(), dbmf_planted::Error>(())
//! ```
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod data_set;
mod matrix;
mod plan;
mod random;
mod stream;

use std::collections::HashSet;

pub use data_set::data_set;
pub use matrix::Matrix;
pub use plan::{Error, Plan};
pub use random::Random;
pub use stream::{Phase, Stream};

/// A row and a column, both counted from 0.
pub type Cell = (u32, u32);

/// A planted factor: it covers every cell in one of its rows and one of its columns.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Factor {
    /// Its rows, ascending.
    pub rows: Vec<u32>,
    /// Its columns, ascending.
    pub columns: Vec<u32>,
}

impl Factor {
    /// Every cell that the factor covers.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        let cells_of = |&row| self.columns.iter().map(move |&column| (row, column));
        self.rows.iter().flat_map(cells_of)
    }
}

/// The uncovered 1s plus the covered 0s of `factors` on the matrix with these 1s, which may repeat.
///
/// This is a plain recount, for a window of a stream. A [`Matrix`] already knows its error.
pub fn error(factors: &[Factor], ones: impl IntoIterator<Item = Cell>) -> u64 {
    let ones: HashSet<Cell> = ones.into_iter().collect();
    let covered: HashSet<Cell> = factors.iter().flat_map(Factor::cells).collect();
    ones.symmetric_difference(&covered).count() as u64
}
