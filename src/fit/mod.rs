//! Batch methods. Each reads the cells and hands back factors.
//!
//! They work on a packed copy of the cells (`matrix`) and on factors as plain bits (`draft`). Their common step
//! (`tally`) counts what every line would gain in one factor, which moves many lines far faster than flips would.

mod asso;
mod buffer;
mod draft;
mod matrix;
mod options;
mod panda;
mod search;
mod table;
mod tally;

pub use options::{FitOptions, Method};

use crate::error::Result;
use crate::kernels::Kernel;
use crate::memory::List;
use crate::objective::Costs;
use crate::progress::Pulse;
use crate::state::{Cells, Pair, Side};
use draft::Draft;
use matrix::Matrix;
use tally::Tally;

/// What the model asks of any method.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Goal {
    pub costs: Costs,
    /// The most factors.
    pub rank: usize,
    /// Seek the shortest description, not the lowest cost.
    pub by_length: bool,
    pub seed: u64,
}

impl Goal {
    /// Lower is better.
    fn score(&self, matrix: &Matrix, draft: &Draft) -> f64 {
        if self.by_length { draft.bits(matrix) } else { draft.cost(matrix, self.costs) as f64 }
    }
}

/// The best draft that a method has offered; at first, the one with no factor.
struct Best {
    draft: Draft,
    score: f64,
    goal: Goal,
}

impl Best {
    fn new(matrix: &Matrix, goal: Goal) -> Result<Self> {
        let draft = Draft::new(matrix)?;
        Ok(Self { score: goal.score(matrix, &draft), draft, goal })
    }

    /// Keeps a copy if `draft` is better, and returns its score.
    fn offer(&mut self, draft: &Draft, tally: &mut Tally<'_, '_>) -> Result<f64> {
        let score = self.goal.score(tally.matrix, draft);
        // A search may hold one factor too many for a moment.
        if score < self.score && draft.rank() <= self.goal.rank {
            self.draft.copy_from(draft)?;
            self.score = score;
            tally.pulse.cost = draft.cost(tally.matrix, self.goal.costs);
        }
        // The logarithms of a description length take far longer than a count.
        tally.beat(draft.places() as u64 * if self.goal.by_length { 64 } else { 1 }).map(|()| score)
    }
}

/// The factors that a method found.
pub(crate) struct Found {
    /// The slots of each factor's rows and columns, ascending.
    pub factors: List<Pair<List<u32>>>,
    /// Their cost, or their description length if that was the goal.
    pub score: f64,
}

/// Runs the method that `options` name.
pub(crate) fn fit(
    cells: &Cells,
    options: &FitOptions,
    goal: Goal,
    kernel: Kernel,
    pulse: &mut Pulse<'_>,
) -> Result<Found> {
    let goal = Goal { by_length: goal.by_length || options.method == Method::Mdl, ..goal };
    let taus = options.taus()?;
    pulse.cost = goal.costs.of(cells.ones(), 0);
    let matrix = Matrix::new(cells, pulse)?;
    let mut best = Best::new(&matrix, goal)?;
    let mut tally = Tally::new(&matrix, kernel, pulse)?;
    match options.method {
        _ if matrix.ones() == 0 => {}
        Method::Search => search::run(&mut tally, &mut best, options.budget)?,
        Method::Asso | Method::Mdl => asso::run(&mut tally, &mut best, options.candidates, taus)?,
        Method::Panda => panda::run(&mut tally, &mut best)?,
    }
    let mut factors = List::new(cells.heap());
    for factor in best.draft.factors() {
        let mut slots = Pair::from_fn(|_| List::new(cells.heap()));
        for side in Side::BOTH {
            slots[side].refill(best.draft.members(factor, side).map(|line| matrix.lines[side].slot(line)))?;
            slots[side].sort_unstable();
        }
        factors.push(slots)?;
    }
    Ok(Found { factors, score: best.score })
}
