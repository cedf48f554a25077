//! Where a scorer meets a model: building one, and asking it about the model's rows.

use super::Model;
use crate::error::Result;
use crate::memory::Memory;
use crate::progress::{Pulse, Watcher};
use crate::query::{Capture, Ranking, Request, Scorer, Workspace};
use crate::state::{Id, Side};

impl Capture {
    /// Copies about `budget` more 1s from the model, in whole columns and at least one. Returns whether the capture is
    /// complete. The model may change between two steps, and a step that failed can be tried again.
    pub fn step(&mut self, model: &Model, budget: u64) -> Result<bool> {
        self.advance(&model.updater, budget).map(|_| self.is_complete())
    }
}

impl Scorer {
    /// Builds a scorer in one call, with every byte from `memory`. It counts toward no model's bytes or limit.
    ///
    /// ```
    /// use dbmf::{Id, Memory, Model, Options, Request, Scorer, Workspace};
    ///
    /// let mut model = Model::new(Options::new(2))?;
    /// for (user, item) in [(1, "tea"), (1, "jam"), (2, "tea"), (2, "jam"), (3, "ale"), (4, "ale"), (5, "ale")] {
    ///     model.add(user, item)?;
    /// }
    /// let scorer = Scorer::new(&model, Memory::default(), None)?;
    /// let mut workspace = Workspace::new(Memory::default())?;
    /// model.add(6, "tea")?;
    /// let best = scorer.recommend(&model, 6, Request::top(1), &mut workspace)?.next();
    /// assert_eq!(best.map(|best| best.column), Some(Id::from("jam")));
    /// # Ok::<(), dbmf::Error>(())
    /// ```
    pub fn new(model: &Model, memory: Memory, watcher: Watcher<'_>) -> Result<Self> {
        let (mut capture, mut pulse) = (Capture::new(memory)?, Pulse::new(watcher));
        while !capture.is_complete() {
            pulse.beat(capture.advance(&model.updater, Capture::STEP)?)?;
        }
        capture.solve_with(&mut pulse)
    }

    /// The events that have changed the model since the build began.
    pub fn age(&self, model: &Model) -> u64 {
        model.updater.events.saturating_sub(self.events())
    }

    /// The best columns where a row has no 1, from the 1s that it has now. An unknown row gets popular columns.
    ///
    /// A column that the model no longer has is never returned, and one that is newer than the scorer plays no part.
    pub fn recommend<'s, 'w, 'i>(
        &'s self,
        model: &Model,
        row: impl Into<Id<'i>>,
        request: Request<'_>,
        workspace: &'w mut Workspace,
    ) -> Result<Ranking<'s, 'w>> {
        let ones = model.line(Side::Rows, row).into_iter().flat_map(|row| row.ones());
        self.recommend_for(Some(model), ones, request, workspace)
    }

    /// The same for a set of columns that is no row of the model. Order, repeats and unknown columns make no difference.
    ///
    /// With no model, the scorer cannot know which columns have been removed since it was built.
    pub fn recommend_for<'s, 'w, 'i>(
        &'s self,
        model: Option<&Model>,
        columns: impl IntoIterator<Item: Into<Id<'i>>>,
        request: Request<'_>,
        workspace: &'w mut Workspace,
    ) -> Result<Ranking<'s, 'w>> {
        let exists = |id: Id<'_>| model.is_none_or(|model| model.line(Side::Columns, id).is_some());
        self.rank_for(columns.into_iter().map(Into::into), exists, request, workspace)
    }
}

/// Runs the examples of the manual's page.
#[cfg(doctest)]
#[doc = include_str!("../../docs/recommendations.md")]
struct Page;
