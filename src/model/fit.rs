//! Factorizing all the cells at once.

use super::Model;
use crate::error::{Error, Result};
use crate::fit::{FitOptions, Goal, Method, fit};
use crate::options::Rank;
use crate::progress::{Pulse, Watcher};
use crate::state::Pair;
use crate::update::Updater;

impl Model {
    /// Replaces the factors by those that a batch method finds, at the model's rank, costs, tiling and seed.
    ///
    /// [`Method::Search`] ends with the best that it has when its budget is spent or the watcher says stop, and leaves
    /// the model's factors alone unless it has better ones. The other methods have nothing to show before their end,
    /// so a stop is [`Error::Cancelled`].
    ///
    /// ```
    /// use dbmf::{FitOptions, Model, Options, Policy};
    ///
    /// // With no factors to start from, the online policy only stores the cells.
    /// let mut options = Options::new(2);
    /// options.policy = Policy::Online;
    /// let mut model = Model::new(options)?;
    /// for (row, column) in [(1, 1), (1, 2), (2, 1), (2, 2), (2, 3), (3, 2), (3, 3)] {
    ///     model.add(row, column)?;
    /// }
    /// model.fit(&FitOptions::default(), None)?;
    /// assert_eq!(model.stats().error, 0);
    /// # Ok::<(), dbmf::Error>(())
    /// ```
    pub fn fit(&mut self, how: &FitOptions, watcher: Watcher<'_>) -> Result<()> {
        let Updater { state, options, .. } = &mut self.updater;
        let (cells, mut pulse) = (&state.cells, Pulse::new(watcher));
        let by_length = matches!(options.rank, Rank::Auto { .. });
        let goal = Goal { costs: options.costs(), rank: options.rank.most() as usize, by_length, seed: options.seed };
        let found = match fit(cells, how, goal, state.cover.kernel, &mut pulse) {
            Err(Error::Cancelled) if how.method == Method::Search => return Ok(()),
            found => found?,
        };
        if how.method == Method::Search {
            let own = if by_length { state.cover.description_length(cells) } else { state.cover.cost(cells) as f64 };
            if own <= found.score {
                return Ok(());
            }
            // The host may have said stop already, and is not asked again.
            pulse = Pulse::new(None);
        }
        let mut cover = state.cover.successor(cells)?;
        for members in found.factors.iter() {
            cover.add_factor(cells, Pair::from_fn(|side| &members[side][..]), &mut pulse)?;
        }
        state.replace_cover(cover);
        self.changed(Ok(()))
    }
}
