//! The choice of a batch method, and its settings.

use crate::error::{Error, Result};
use crate::state::Side;

/// τ is compared in integers, as a count of these parts of 1.
pub(super) const TAU_PARTS: u32 = 1_000_000_000;

/// A way to factorize all the cells at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Greedy growth, local search and annealing. It reaches the lowest cost, and more budget is never worse.
    #[default]
    Search,
    /// Miettinen's Asso: picks greedily among candidates that come from associations between lines.
    Asso,
    /// Panda, by Lucchese, Orlando and Perego: lowers the cost plus the number of memberships, so it may stop short
    /// of the rank.
    Panda,
    /// Asso+MDL, by Miettinen and Vreeken: Asso at the rank and τ with the shortest description. The model's rank is
    /// only the most that it may pick.
    Mdl,
}

/// The settings of one call of `Model::fit`. Rank, costs, tiling and seed are the model's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FitOptions {
    /// [`Method::Search`] by default.
    pub method: Method,
    /// The association threshold of Asso and Asso+MDL, above 0 and at most 1, to nine decimals. `None` takes the best
    /// of 0.1, 0.2, … 0.9.
    pub tau: Option<f64>,
    /// The lines whose associations make the candidates of Asso and Asso+MDL; rows by default, as in the paper. On a
    /// long, narrow matrix the short side is far quicker.
    pub candidates: Side,
    /// The work after which the search stops, in the units that the progress callback sees. `None` is an amount in
    /// proportion to the 1s. With `u64::MAX`, it goes on until the callback stops it or the cost is 0.
    pub budget: Option<u64>,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self::new(Method::Search)
    }
}

impl FitOptions {
    /// `method` with its default settings.
    pub fn new(method: Method) -> Self {
        Self { method, tau: None, candidates: Side::Rows, budget: None }
    }

    /// The thresholds to try, in `TAU_PARTS`.
    pub(super) fn taus(&self) -> Result<impl Iterator<Item = u32>> {
        const TENTH: u32 = TAU_PARTS / 10;
        let range = match self.tau {
            None => TENTH..=9 * TENTH,
            Some(tau) if tau > 0.0 && tau <= 1.0 => {
                // Rounds down, so that 2/3 admits two of three, but not for the error of a decimal written in binary.
                let parts = ((tau * f64::from(TAU_PARTS) + 0.001) as u32).max(1);
                parts..=parts
            }
            Some(_) => return Err(Error::InvalidArgument("tau must be above 0 and at most 1")),
        };
        Ok(range.step_by(TENTH as usize))
    }
}
