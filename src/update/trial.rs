//! Doing without a factor on trial, which leaves optima that no single flip or swap can.

use super::Cursor;
use super::challenge::Challenge;
use crate::error::Result;
use crate::grow::grow;
use crate::memory::List;
use crate::state::Side;

impl Challenge<'_> {
    /// The weakest factor or, as often, any.
    pub(super) fn suspect(&mut self) -> Option<usize> {
        let any = self.random.below(2 * self.cover.rank() as u64) as usize;
        self.cover.factors().nth(any).or_else(|| self.cover.weakest()).map(|(index, _)| index)
    }

    /// Takes a factor out of a settled cover and lets the others grow into its cells, which joins a group that was
    /// found in parts. All is undone unless `keep` then agrees.
    pub(super) fn try_without(&mut self, index: usize, keep: impl FnOnce(&mut Self) -> Result<bool>) -> Result<()> {
        let (factor, mut log) = (self.cover.detach(self.cells, index), List::new(self.cells.heap()));
        // More flips than this are no longer a merge, and would make the worst case long.
        let most = factor.len(Side::Rows) as usize + factor.len(Side::Columns) as usize;
        let (mut cursor, mut logged) = (Cursor::START, Ok(()));
        cursor.settle(self.cover, self.cells, |_, flip| {
            log.len() < most && {
                logged = log.push(flip);
                logged.is_ok()
            }
        });
        let kept = logged.and_then(|()| keep(self));
        if kept != Ok(true) {
            log.iter().rev().for_each(|flip| self.cover.unflip(self.cells, flip.index, flip.side, flip.slot));
            self.cover.attach(self.cells, index, factor);
        }
        self.cover.drop_hollow(self.cells);
        kept.map(drop)
    }

    /// Under a fixed rank: does without a suspect if a newcomer in its place then makes the cost lower.
    pub(super) fn try_replacing(&mut self) -> Result<()> {
        let (Some(index), cost) = (self.suspect(), self.cover.cost(self.cells)) else { return Ok(()) };
        self.try_without(index, |this| {
            let to_beat = this.cover.cost(this.cells) as i64 - cost as i64;
            let Some(seed) = this.random_seed(None) else { return Ok(to_beat <= 0) };
            let candidate = grow(this.cover, this.cells, seed, to_beat)?;
            let wins = candidate.worth(this.cover.costs()) > to_beat;
            if wins {
                this.cover.attach(this.cells, index, candidate);
            }
            Ok(wins)
        })
    }
}
