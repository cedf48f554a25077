//! Doing without a factor on trial, which leaves optima that no single flip or swap can.

use super::Cursor;
use super::challenge::Challenge;
use crate::error::Result;
use crate::grow::grow;
use crate::memory::List;
use crate::sets::set_bits;
use crate::state::{Half, Side};

impl Challenge<'_> {
    /// The weakest factor or, as often, any.
    pub(super) fn suspect(&mut self) -> Option<usize> {
        let any = self.random.below(2 * self.cover.rank() as u64) as usize;
        self.cover.factors().nth(any).or_else(|| self.cover.weakest()).map(|(index, _)| index)
    }

    /// Takes a factor out of a settled cover and lets the others grow into its cells, which joins a group that was
    /// found in parts. All is undone unless `keep` then agrees.
    pub(super) fn try_without(&mut self, index: usize, keep: impl FnOnce(&mut Self) -> Result<bool>) -> Result<()> {
        self.try_handing_over(index, None, keep)
    }

    /// The same, but with an `heir`, only that half of that factor grows, and the cover need not be settled.
    fn try_handing_over(
        &mut self,
        index: usize,
        heir: Option<Cursor>,
        keep: impl FnOnce(&mut Self) -> Result<bool>,
    ) -> Result<()> {
        let (factor, mut log) = (self.cover.detach(self.cells, index), List::new(self.cells.heap()));
        // More flips than this are no longer a merge, and would make the worst case long.
        let most = factor.len(Side::Rows) as usize + factor.len(Side::Columns) as usize;
        let (mut cursor, mut logged) = (heir.unwrap_or(Cursor::START), Ok(()));
        cursor.settle(self.cover, self.cells, |_, flip| {
            log.len() < most && heir.is_none_or(|heir| (heir.index, heir.side) == (flip.index, flip.side)) && {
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

    /// Two factors with nearly the same rows, or columns, are slices of one group. No flip joins them, since neither
    /// gains from cells that the other covers. This hands one over to the other, if that costs next to nothing,
    /// and so frees a place.
    pub(super) fn try_joining_slices(&mut self) -> Result<()> {
        let any = self.random.below(self.cover.rank() as u64) as usize;
        let Some((index, _)) = self.cover.factors().nth(any) else { return Ok(()) };
        let Some(heir) = self.sibling_of(index) else { return Ok(()) };
        let (cost, worth) = (self.cover.cost(self.cells), self.cover.factor(index).worth(self.cover.costs()));
        let weakest = self.cover.weakest().map_or(0, |(_, factor)| factor.worth(self.cover.costs()));
        let allowed = weakest.min(worth / 16).max(0) as u64;
        // Lines that stay out of the heir can only lower the loss, but seldom halve it.
        if self.loss_by_joining(index, heir) > 2 * allowed as i64 {
            return Ok(());
        }
        self.try_handing_over(index, Some(heir), |this| Ok(this.cover.cost(this.cells) <= cost + allowed))
    }

    /// What the cost rises by if the heir takes the whole short side of the factor at `index`: as if that factor had
    /// the heir's long side. It is known from the gains, where a trial takes thousands of flips.
    fn loss_by_joining(&mut self, index: usize, heir: Cursor) -> i64 {
        let [half, wanted] = [index, heir.index].map(|index| &self.cover.factor(index).halves[heir.side.other()]);
        let gains = |of: &Half, without: &Half| -> i64 {
            of.members().without(without.members()).map(|slot| i64::from(half.gain(slot))).sum()
        };
        let (loss, work) = (gains(half, wanted) - gains(wanted, half), half.members().len() / 4);
        self.cover.charge(work.into());
        loss
    }

    /// A factor whose long side is nearly that of the factor at `index`, and the side on which it would grow.
    fn sibling_of(&mut self, index: usize) -> Option<Cursor> {
        let factor = self.cover.factor(index);
        let side = if factor.len(Side::Rows) >= factor.len(Side::Columns) { Side::Rows } else { Side::Columns };
        let len = factor.len(side);
        let is_as_long = |&other: &usize| self.cover.factor(other).len(side).abs_diff(len) <= len / 8;
        let sibling = self.sharers(index, side, 16).find(is_as_long);
        self.cover.charge(self.cover.rank() as u64 * 4);
        sibling.map(|index| Cursor { side: side.other(), index })
    }

    /// The other factors that have the first `count` lines of one side of the factor at `index`.
    pub(super) fn sharers(&self, index: usize, side: Side, count: usize) -> impl Iterator<Item = usize> {
        let members = move |index| self.cover.factor(index).halves[side].members();
        let first = members(index).iter().take(count);
        let others = first.clone().take(1).flat_map(move |slot| set_bits(self.cover.mask(side, slot)));
        others.filter(move |&other| other != index && first.clone().all(|slot| members(other).contains(slot)))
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
