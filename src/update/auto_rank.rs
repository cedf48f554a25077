//! Under an automatic rank, a factor lives only while it shortens the description.

use super::challenge::Challenge;
use crate::error::Result;
use crate::objective::{Area, Totals};
use crate::state::{Cover, Factor, Pair, Side};

/// The work of weighing one factor in bits.
const LENGTH_WORK: u64 = 200;
/// More effort makes a better crowd of single lines, which takes a fresh start more blocks to beat.
const EFFORT_PER_FRESH_BLOCK: u32 = 64;
const MOST_FRESH_BLOCKS: u32 = 6;

impl Challenge<'_> {
    /// Drops factors that no longer pay, and now and then tries to do without some that do.
    pub(super) fn review_rank(&mut self, settled: bool) -> Result<Option<Cover>> {
        while let Some(index) = self.suspect() {
            let factor = self.cover.factor(index);
            if self.pays(self.totals_without(factor), factor.size(), factor.own) {
                break;
            }
            self.cover.detach(self.cells, index);
        }
        let suspect = match self.random.below(8) {
            0 if self.cover.rank() > 1 => return self.try_fresh_start(),
            1..=2 if settled => self.likely_part(),
            3 if settled => self.suspect(),
            _ => None,
        };
        if let Some(index) = suspect {
            let bits = self.length();
            self.try_without(index, |this| Ok(this.length() < bits))?;
        }
        Ok(None)
    }

    fn totals_without(&self, factor: &Factor) -> Totals {
        let with = self.cover.totals(self.cells);
        Totals { covered: with.covered - factor.own.cells, covered_ones: with.covered_ones - factor.own.ones, ..with }
    }

    /// Whether a factor of this size, which alone covers `own`, earns its place in the description `without`.
    pub(super) fn pays(&mut self, without: Totals, size: Pair<u32>, own: Area) -> bool {
        self.cover.charge(2 * LENGTH_WORK + self.cover.rank() as u64);
        let strongest = self.cover.factors().map(|(_, factor)| factor).max_by_key(|factor| factor.own.ones);
        let best = strongest.map_or(0.0, |factor| bits_saved(self.totals_without(factor), factor.size(), factor.own));
        // A factor that saves a trifle, beside both the strongest and its own bits, would only keep others from growing.
        let trifle = (best / 64.0).min(2.0 * without.factor_bits(size[Side::Rows], size[Side::Columns]));
        bits_saved(without, size, own) > trifle.max(0.0)
    }

    fn length(&mut self) -> f64 {
        self.cover.charge(self.cover.rank() as u64 * LENGTH_WORK / 2);
        self.cover.description_length(self.cells)
    }

    /// Whether the first few rows of a factor, or its first few columns, are all in one other factor too.
    fn shares_a_side(&self, index: usize) -> bool {
        Side::BOTH.into_iter().any(|side| self.sharers(index, side, 4).next().is_some())
    }

    /// A factor that shares a side with another, starting the search anywhere.
    fn likely_part(&mut self) -> Option<usize> {
        self.cover.charge(self.cover.rank() as u64 * 16);
        let start = self.random.below(self.cover.rank() as u64) as usize;
        let in_turn = self.cover.factors().skip(start).chain(self.cover.factors().take(start));
        in_turn.map(|(index, _)| index).find(|&index| self.shares_a_side(index))
    }

    /// Grows a few blocks from nothing, and returns them if they alone make a shorter description.
    ///
    /// On skewed data every heavy line pays a little as a factor of its own. Hundreds of those hide the blocks that
    /// would pay far more, since a block gains nothing from 1s that are covered already.
    fn try_fresh_start(&mut self) -> Result<Option<Cover>> {
        let blocks = (self.effort / EFFORT_PER_FRESH_BLOCK).clamp(1, MOST_FRESH_BLOCKS);
        let (to_beat, mut cover) = (self.length(), self.cover.successor(self.cells)?);
        let outcome = Challenge { cover: &mut cover, random: self.random, ..*self }.grow_below(to_beat, blocks);
        self.cover.work = cover.work;
        outcome.map(|shorter| shorter.then_some(cover))
    }

    /// Adds up to `most` blocks until the description is shorter than `to_beat`, while their pace can make it so.
    fn grow_below(&mut self, to_beat: f64, most: u32) -> Result<bool> {
        let start = self.length();
        for blocks in 1..=most {
            self.enter_random(None)?;
            let bits = self.length();
            if bits < to_beat {
                return Ok(true);
            }
            if (start - bits) * f64::from(most) <= (start - to_beat) * f64::from(blocks) {
                break;
            }
        }
        Ok(false)
    }
}

/// How much shorter the description `without` gets with a factor.
fn bits_saved(without: Totals, Pair([rows, columns]): Pair<u32>, own: Area) -> f64 {
    let with =
        Totals { covered: without.covered + own.cells, covered_ones: without.covered_ones + own.ones, ..without };
    without.error_bits() - with.error_bits() - with.factor_bits(rows, columns)
}
