//! Growing a newcomer, and giving it the place of the weakest factor.

use crate::error::Result;
use crate::grow::{Seed, grow, heaviest_line, random_line};
use crate::objective::Area;
use crate::options::Rank;
use crate::random::Random;
use crate::state::{Cell, Cells, Cover, Pair, Side};

/// Below this many 1s, factors are small enough for every challenge to try doing without one. Above, ever fewer do.
const SMALL: u64 = 2048;

/// One attempt to improve the set of factors.
pub(super) struct Challenge<'a> {
    pub cover: &'a mut Cover,
    pub cells: &'a Cells,
    pub rank: Rank,
    pub effort: u32,
    pub random: &'a mut Random,
}

impl Challenge<'_> {
    /// `latest` is the cell that was just set, and `settled` says that no line wants to flip. Returns a cover if
    /// one should take the place of the model's.
    pub fn run(&mut self, latest: Option<Cell>, settled: bool) -> Result<Option<Cover>> {
        self.cover.charge(100 + 2 * self.cover.rank() as u64);
        if self.is_automatic() {
            if let Some(fresh) = self.review_rank(settled)? {
                return Ok(Some(fresh));
            }
        } else if settled && self.random.below(1 + self.cells.ones() / SMALL) == 0 {
            self.try_replacing()?;
        } else {
            self.try_joining_slices()?;
        }
        // Several in a row while they only fill vacancies, so that a high rank is soon in use.
        for _ in 0..4 {
            let (Some(seed), rank) = (self.heavy_seed(), self.cover.rank()) else { break };
            self.enter(seed)?;
            if self.cover.rank() == rank {
                break;
            }
        }
        self.enter_random(latest).map(|()| None)
    }

    /// A short challenge by one line, if its uncovered 1s alone would do.
    pub fn run_for_line(&mut self, (side, slot): (Side, u32)) -> Result<()> {
        self.cover.charge(self.cover.rank() as u64 / 2);
        let missed = self.cover.missed_in(side, slot);
        if self.accepts_line(side, missed) { self.enter(Seed::whole(side, slot)) } else { Ok(()) }
    }

    fn is_automatic(&self) -> bool {
        matches!(self.rank, Rank::Auto { .. })
    }

    /// Grows a candidate, and gives it a place if it is wanted. That never raises the cost.
    fn enter(&mut self, seed: Seed) -> Result<()> {
        let candidate = grow(self.cover, self.cells, seed, self.to_beat())?;
        if !self.accepts(candidate.size(), candidate.own) {
            return Ok(());
        }
        let index = self.cover.vacancy()?;
        self.cover.attach(self.cells, index, candidate);
        if self.cover.rank() > self.rank.most() as usize
            && let Some((weakest, _)) = self.cover.weakest()
        {
            self.cover.detach(self.cells, weakest);
            self.cover.move_down(self.cells, index, weakest);
        }
        Ok(())
    }

    /// What a newcomer must be worth to get a place.
    fn to_beat(&self) -> i64 {
        let full = self.cover.rank() >= self.rank.most() as usize;
        let weakest = self.cover.weakest().filter(|_| full).map_or(0, |(_, factor)| factor.worth(self.cover.costs()));
        // The margin keeps near equals from trading places at every event.
        weakest + weakest.abs() / 64
    }

    /// Whether a new factor of this size, which alone would cover `own`, is wanted.
    fn accepts(&mut self, size: Pair<u32>, own: Area) -> bool {
        own.saving(self.cover.costs()) > self.to_beat().max(0)
            && (!self.is_automatic() || self.pays(self.cover.totals(self.cells), size, own))
    }

    /// The line with the most uncovered 1s, if those alone would make a factor that is wanted.
    fn heavy_seed(&mut self) -> Option<Seed> {
        let first = Side::BOTH[self.random.below(2) as usize];
        [first, first.other()].into_iter().find_map(|side| {
            let (slot, missed) = heaviest_line(self.cover, self.cells, side)?;
            self.accepts_line(side, missed).then_some(Seed::whole(side, slot))
        })
    }

    /// Whether a factor of one line and its `missed` 1s is wanted.
    fn accepts_line(&mut self, side: Side, missed: u32) -> bool {
        self.accepts(Pair::facing(side, 1, missed), Area { cells: missed.into(), ones: missed.into() })
    }

    pub fn enter_random(&mut self, latest: Option<Cell>) -> Result<()> {
        self.random_seed(latest).map_or(Ok(()), |seed| self.enter(seed))
    }

    /// A line of an uncovered 1: often of the latest, since that is where the data is moving.
    pub fn random_seed(&mut self, latest: Option<Cell>) -> Option<Seed> {
        let side = Side::BOTH[self.random.below(2) as usize];
        let latest = latest.filter(|&cell| self.cover.covering(cell).next().is_none() && self.random.below(2) == 0);
        let slot = latest.map(|cell| cell[side]).or_else(|| random_line(self.cover, self.cells, side, self.random))?;
        let whole = self.random.below(5) == 0;
        Some(if whole { Seed::whole(side, slot) } else { Seed::with_friends(side, slot, self.random) })
    }
}
