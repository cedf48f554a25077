//! The factors of a matrix, with the counts that make every gain and the error known at all times.

use super::masks::Masks;
use super::survey::Survey;
use super::{Cell, Cells, Factor, Pair, Rule, Side};
use crate::error::{Error, Result};
use crate::kernels::{Bits, Kernel, Lanes};
use crate::memory::List;
use crate::objective::{Area, Costs, Totals};
use crate::sets::{Marks, SlotSet};

/// Factors by index. An index is a bit in the lines' masks, and is used again once its factor has gone.
pub(super) struct Factors(pub List<Option<Factor>>);

impl Factors {
    /// The words of a mask that can have a bit set.
    #[inline(always)]
    pub fn mask_words(&self) -> usize {
        self.0.len().div_ceil(64)
    }
}

impl core::ops::Index<usize> for Factors {
    type Output = Factor;

    #[inline(always)]
    fn index(&self, index: usize) -> &Factor {
        self.0[index].as_ref().expect("indices come from masks, which name living factors only")
    }
}

impl core::ops::IndexMut<usize> for Factors {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut Factor {
        self.0[index].as_mut().expect("indices come from masks, which name living factors only")
    }
}

/// What a cover keeps for every line of one side, besides the scores.
pub(super) struct Lines {
    pub masks: Masks,
    /// Each line's uncovered 1s.
    pub missed: List<Lanes>,
    /// The factors whose half on this side has words queued.
    pub unsettled: Marks,
    /// Lines that may be left with no 1 and no factor.
    pub idle: SlotSet,
    /// The words of lines that every table has room for.
    pub room: usize,
}

/// A factorization of some [`Cells`], which every method that needs them is handed. Several covers can stand over the
/// same cells while these do not change, which is how a fit works beside the model's own factors.
pub(crate) struct Cover {
    pub(super) factors: Factors,
    pub(super) lines: Pair<Lines>,
    pub(super) covered: Area,
    pub(super) survey: Survey,
    pub(super) costs: Costs,
    /// Whether some factor may have an empty side.
    pub(super) any_hollow: bool,
    pub(super) rank: usize,
    pub kernel: Kernel,
    /// The id of the next new factor.
    pub next_id: u64,
    /// Work done so far. It wraps; callers take differences. It depends on the data alone, never on its layout.
    pub work: u64,
    /// Must hear of every change of a factor in the cover.
    #[cfg(feature = "bloom")]
    pub journal: super::Journal,
}

impl Cover {
    /// No factors over `cells`.
    pub fn new(cells: &Cells, costs: Costs, kernel: Kernel) -> Result<Self> {
        let heap = cells.heap();
        let lines = Pair::from_fn(|_| Lines {
            masks: Masks::new(heap),
            missed: List::new(heap),
            unsettled: Marks::new(heap),
            idle: SlotSet::new(heap),
            room: 0,
        });
        let mut cover = Self {
            factors: Factors(List::new(heap)),
            lines,
            covered: Area::default(),
            survey: Survey::new(heap),
            costs,
            any_hollow: false,
            rank: 0,
            kernel,
            next_id: 1,
            work: 0,
            #[cfg(feature = "bloom")]
            journal: super::Journal::new(heap),
        };
        for side in Side::BOTH {
            cover.make_room(side, cells.slots(side))?;
            for (missed, slot) in cover.lines[side].missed.as_flattened_mut().iter_mut().zip(0..cells.slots(side)) {
                *missed = cells.line(side, slot).len() as i32;
            }
        }
        Ok(cover)
    }

    /// No factors, with this cover's costs and kernel, and ids that go on from its own.
    pub fn successor(&self, cells: &Cells) -> Result<Self> {
        self.successor_at(cells, self.costs)
    }

    pub(super) fn successor_at(&self, cells: &Cells, costs: Costs) -> Result<Self> {
        Ok(Self { next_id: self.next_id, work: self.work, ..Self::new(cells, costs, self.kernel)? })
    }

    #[inline(always)]
    pub fn costs(&self) -> Costs {
        self.costs
    }

    /// The number of factors.
    #[inline(always)]
    pub fn rank(&self) -> usize {
        self.rank
    }

    #[inline(always)]
    pub fn factor(&self, index: usize) -> &Factor {
        &self.factors[index]
    }

    /// The factors with their indices, lowest first.
    pub fn factors(&self) -> impl Iterator<Item = (usize, &Factor)> + Clone {
        self.factors.0.iter().enumerate().filter_map(|(index, factor)| Some((index, factor.as_ref()?)))
    }

    /// The factor that is worth least, the first of equals.
    pub fn weakest(&self) -> Option<(usize, &Factor)> {
        // Two plain passes are quicker than `min_by_key`, which moves its pairs through memory.
        let least = self.factors().map(|(_, factor)| factor.worth(self.costs)).min()?;
        self.factors().find(|(_, factor)| factor.worth(self.costs) == least)
    }

    /// The indices of a line's factors, as bits.
    #[inline(always)]
    pub fn mask(&self, side: Side, slot: u32) -> &[u64] {
        self.lines[side].masks.of(slot as usize)
    }

    /// The indices of the factors that cover a cell.
    #[inline(always)]
    pub fn covering(&self, cell: Cell) -> impl Iterator<Item = usize> + Clone + '_ {
        let Pair([row, column]) = Pair::from_fn(|side| self.mask(side, cell[side]));
        let common = row.iter().zip(column).map(|(row, column)| row & column).enumerate();
        common.flat_map(|(word, bits)| Bits(bits).map(move |lane| word * 64 + lane))
    }

    /// Each line's uncovered 1s, by slot.
    #[inline(always)]
    pub fn missed_by_line(&self, side: Side) -> &[Lanes] {
        &self.lines[side].missed
    }

    /// One line's uncovered 1s.
    #[inline(always)]
    pub fn missed_in(&self, side: Side, slot: u32) -> u32 {
        self.missed_by_line(side).as_flattened()[slot as usize] as u32
    }

    #[inline]
    pub fn missed(&self, cells: &Cells) -> u64 {
        cells.ones() - self.covered.ones
    }

    #[inline]
    pub fn extra(&self) -> u64 {
        self.covered.zeros()
    }

    #[inline]
    pub fn cost(&self, cells: &Cells) -> u64 {
        self.costs.of(self.missed(cells), self.extra())
    }

    /// How much lower the cost is than with no factor.
    #[inline]
    pub fn saving(&self) -> i64 {
        self.covered.saving(self.costs)
    }

    pub fn totals(&self, cells: &Cells) -> Totals {
        let [rows, columns] = Side::BOTH.map(|side| cells.directory(side).len().into());
        Totals { rows, columns, ones: cells.ones(), covered: self.covered.cells, covered_ones: self.covered.ones }
    }

    pub fn description_length(&self, cells: &Cells) -> f64 {
        let sizes = self.factors().map(|(_, factor)| (factor.len(Side::Rows), factor.len(Side::Columns)));
        self.totals(cells).bits(sizes)
    }

    #[inline(always)]
    pub fn charge(&mut self, work: u64) {
        self.work = self.work.wrapping_add(work);
    }

    /// The work done since `self.work` was `start`.
    #[inline(always)]
    pub fn work_since(&self, start: u64) -> u64 {
        self.work.wrapping_sub(start)
    }

    /// Makes room for `slots` lines in every table, so that no flip has to allocate.
    #[inline]
    pub(super) fn make_room(&mut self, side: Side, slots: u32) -> Result<()> {
        let words = (slots as usize).div_ceil(64);
        if words <= self.lines[side].room {
            return Ok(());
        }
        let most = self.costs.max_lines() as usize / 64;
        if words > most {
            return Err(Error::LimitExceeded("a side holds fewer than 2^31 / (miss_cost + extra_cost) lines"));
        }
        self.resize(side, (words + (words / 8).min(16)).min(most))
    }

    fn resize(&mut self, side: Side, words: usize) -> Result<()> {
        let lines = &mut self.lines[side];
        lines.room = lines.room.min(words);
        lines.masks.resize(words * 64)?;
        lines.missed.resize(words, [0; 64])?;
        lines.idle.resize(words)?;
        for factor in self.factors.0.iter_mut().flatten() {
            factor.halves[side].resize(words)?;
        }
        self.survey.resize(words.max(self.lines[side.other()].room))?;
        self.lines[side].room = words;
        Ok(())
    }

    /// Gives memory back once the lines fill under a quarter of the room.
    pub(super) fn release_slack(&mut self, side: Side, slots: u32) -> Result<()> {
        let words = (slots as usize).div_ceil(64).max(1);
        if words * 4 > self.lines[side].room {
            return Ok(());
        }
        self.resize(side, words)?;
        self.recheck();
        let lines = &mut self.lines[side];
        let tables = lines.masks.release_slack().and(lines.missed.release_slack()).and(lines.idle.release_slack());
        let halves = self.factors.0.iter_mut().flatten().map(|factor| factor.halves[side].release_slack());
        halves.fold(tables.and(self.survey.release_slack()), Result::and)
    }

    /// Queues every word that could hold a line to flip. Needed when the [`Rule`] changes.
    pub fn recheck(&mut self) {
        for (index, factor) in self.factors.0.iter_mut().enumerate() {
            for side in Side::BOTH {
                if let Some(factor) = factor {
                    factor.halves[side].recheck();
                    self.lines[side].unsettled.insert(index);
                }
            }
        }
    }

    /// False only if no line wants to flip.
    #[inline(always)]
    pub fn may_be_unsettled(&mut self) -> bool {
        self.lines.0.iter_mut().any(|lines| lines.unsettled.first().is_some())
    }

    /// The lowest factor from `index` on whose half on `side` has words queued.
    #[inline(always)]
    pub fn first_unsettled(&self, side: Side, index: usize) -> Option<usize> {
        self.lines[side].unsettled.first_from(index)
    }

    /// `Half::next_flips` of a factor. Whoever leaves some of them undone calls `revisit`.
    #[inline]
    pub fn next_flips(&mut self, index: usize, side: Side, rule: Rule) -> Option<(u32, u64)> {
        let flips = self.factors[index].halves[side].next_flips(self.kernel, rule);
        if flips.is_none() {
            self.lines[side].unsettled.remove(index);
        }
        flips
    }

    /// Queues a line of a factor for another look.
    pub fn revisit(&mut self, index: usize, side: Side, slot: u32) {
        self.factors[index].halves[side].revisit(slot);
        self.lines[side].unsettled.insert(index);
    }

    /// Takes a flip back, version and all.
    pub fn unflip(&mut self, cells: &Cells, index: usize, side: Side, slot: u32) {
        self.flip(cells, index, side, slot);
        self.factors[index].version -= 2;
    }
}
