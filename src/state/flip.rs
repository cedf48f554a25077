//! Moving one line into a factor or out of it, 64 cells at a time.
//!
//! A flip first surveys the line: where its 1s are, and where its other factors cover it once or more. The flipped
//! factor's own scores follow from that, and so do those of the factors that it overlaps.

use super::{Cells, Cover, Factor, Half, Side};
use crate::error::Result;
use crate::kernels::{Bits, add_where};
use crate::memory::{Heap, List};
use crate::objective::{Area, Costs};
use crate::sets::{IndexSet, Marks, Stored, bit, set_bits};

/// Stands for the index of a factor that is not in the cover.
const OUTSIDE: usize = usize::MAX;

/// 64 cells of the line that is being flipped.
#[derive(Clone, Copy, Default)]
struct Strip {
    ones: u64,
    /// Covered by another factor.
    covered: u64,
    /// Covered by two other factors or more.
    covered_twice: u64,
    /// In the flipped factor.
    inside: u64,
}

/// Scratch for flips. Between them it is all zero.
pub(super) struct Survey {
    strips: List<Strip>,
    touched: Marks,
    /// The words that hold the flipped factor's other half, in the first `inside_len` entries.
    inside_words: List<u32>,
    inside_len: usize,
}

impl Survey {
    pub fn new(heap: &Heap) -> Self {
        Self { strips: List::new(heap), touched: Marks::new(heap), inside_words: List::new(heap), inside_len: 0 }
    }

    pub fn resize(&mut self, words: usize) -> Result<()> {
        self.strips.resize(words, Strip::default())?;
        self.touched.resize(words)?;
        self.inside_words.resize(words, 0)
    }

    pub fn release_slack(&mut self) -> Result<()> {
        self.strips.release_slack().and(self.touched.release_slack()).and(self.inside_words.release_slack())
    }

    #[inline(always)]
    fn add_ones(&mut self, line: &IndexSet, words: usize) {
        let strips = &mut self.strips[..words];
        match line.stored() {
            Stored::Entries(entries) => {
                // A vacant entry adds nothing to the first word: cheaper than a branch that cannot be predicted.
                let word = |entry: u32| if entry == IndexSet::VACANT { 0 } else { entry as usize / 64 };
                for &entry in entries {
                    strips[word(entry)].ones |= u64::from(entry != IndexSet::VACANT) << (entry % 64);
                }
                self.touched.extend(entries.iter().map(|&entry| word(entry)));
            }
            Stored::Words(ones) => {
                strips.iter_mut().zip(ones).for_each(|(strip, &ones)| strip.ones = ones);
                self.touched.insert_below(ones.len().min(words));
            }
        }
    }

    #[inline(always)]
    fn add_other(&mut self, half: &Half) {
        let (members, strips) = (half.members().words(), &mut self.strips[..]);
        for word in half.members().occupied().iter() {
            let strip = &mut strips[word];
            strip.covered_twice |= strip.covered & members[word];
            strip.covered |= members[word];
        }
        self.touched.insert_all(half.members().occupied());
    }

    #[inline(always)]
    fn add_flipped(&mut self, half: &Half) {
        let (members, strips, words) = (half.members().words(), &mut self.strips[..], &mut self.inside_words[..]);
        let mut len = 0;
        for word in half.members().occupied().iter() {
            strips[word].inside = members[word];
            words[len] = word as u32;
            len += 1;
        }
        self.inside_len = len;
        self.touched.insert_all(half.members().occupied());
    }

    #[inline(always)]
    fn inside(&self) -> impl Iterator<Item = (usize, Strip)> {
        let strips = &self.strips[..];
        self.inside_words[..self.inside_len].iter().map(move |&word| (word as usize, strips[word as usize]))
    }

    /// Hands out the strips that hold anything, and wipes the survey. Returns how many there were.
    #[inline(always)]
    fn drain(&mut self, mut visit: impl FnMut(usize, Strip)) -> u64 {
        let (strips, mut count) = (&mut self.strips[..], 0);
        for word in self.touched.iter() {
            let strip = core::mem::take(&mut strips[word]);
            count += u64::from(strip.ones | strip.covered | strip.inside != 0);
            visit(word, strip);
        }
        self.touched.clear();
        count
    }

    /// Updates the flipped factor, whose line on `side` has joined (`step` 1) or left (-1). Returns the work.
    #[inline(always)]
    fn drain_into(&mut self, factor: &mut Factor, side: Side, step: i32, costs: Costs) -> u64 {
        let (shared, one) = (step * costs.extra as i32, step * (costs.miss + costs.extra) as i32);
        let (mut own, mut all) = (Area::default(), Area::default());
        let half = &mut factor.halves[side.other()];
        half.move_bar(step, costs);
        let strips = self.drain(
            #[inline(always)]
            |word, strip| {
                own.count(strip.inside & !strip.covered, strip.ones);
                all.count(strip.inside, strip.ones);
                half.add_inside(word, strip.ones, step);
                half.add_to_word(word, [(strip.covered, shared), (strip.ones & !strip.covered, one)], strip.inside);
            },
        );
        factor.own.shift(own, step);
        factor.ones = factor.ones.wrapping_add_signed(all.ones as i64 * i64::from(step));
        strips * 6
    }
}

impl Cover {
    /// Puts a line into the factor at `index` if it is outside, or takes it out. Never allocates.
    pub fn flip(&mut self, cells: &Cells, index: usize, side: Side, slot: u32) {
        self.kernel.run(
            #[inline(always)]
            || {
                let factor = &mut self.factors[index];
                let step = if factor.halves[side].toggle(slot) { 1 } else { -1 };
                factor.version += 1;
                self.any_hollow |= factor.is_hollow();
                self.survey.add_flipped(&factor.halves[side.other()]);
                self.survey_line(cells, index, side, slot);
                self.update_others(index, side, slot, step);
                let work = self.survey.drain_into(&mut self.factors[index], side, step, self.costs);
                self.charge(work);
                self.lines[side].masks.toggle(slot, index);
                #[cfg(feature = "bloom")]
                self.journal.note(index, side, slot);
                for (half, lines) in self.factors[index].halves.0.iter().zip(&mut self.lines.0) {
                    if half.has_pending() {
                        lines.unsettled.insert(index);
                    }
                }
                if cells.line(side, slot).len() == 0 {
                    self.lines[side].idle.insert(slot);
                }
            },
        );
    }

    /// The same for a candidate, which leaves the other factors alone and so costs less.
    pub fn flip_candidate(&mut self, cells: &Cells, candidate: &mut Factor, side: Side, slot: u32) {
        self.kernel.run(
            #[inline(always)]
            || {
                let step = if candidate.halves[side].toggle(slot) { 1 } else { -1 };
                self.survey.add_flipped(&candidate.halves[side.other()]);
                self.survey_line(cells, OUTSIDE, side, slot);
                let work = self.survey.drain_into(candidate, side, step, self.costs);
                self.charge(work);
            },
        );
    }

    /// Shows the other factors that a candidate now covers its cells (`step` 1), or no longer does (-1). `beat` hears
    /// the work of each line; if it fails, the cover is left half done.
    pub(super) fn lay<E>(
        &mut self,
        cells: &Cells,
        candidate: &Factor,
        step: i32,
        mut beat: impl FnMut(u64) -> core::result::Result<(), E>,
    ) -> core::result::Result<(), E> {
        let side = if candidate.len(Side::Rows) < candidate.len(Side::Columns) { Side::Rows } else { Side::Columns };
        candidate.halves[side].members().iter().try_for_each(|slot| {
            let start = self.work;
            self.lay_line(cells, &candidate.halves[side.other()], side, slot, step);
            beat(self.work_since(start))
        })
    }

    fn lay_line(&mut self, cells: &Cells, across: &Half, side: Side, slot: u32, step: i32) {
        self.kernel.run(
            #[inline(always)]
            || {
                self.survey.add_flipped(across);
                self.survey_line(cells, OUTSIDE, side, slot);
                self.update_others(OUTSIDE, side, slot, step);
                let strips = self.survey.drain(|_, _| {});
                self.charge(strips);
            },
        );
    }

    /// Surveys the line's 1s and its factors other than `index`.
    #[inline(always)]
    fn survey_line(&mut self, cells: &Cells, index: usize, side: Side, slot: u32) {
        let (line, across) = (cells.line(side, slot), cells.slots(side.other()));
        self.survey.add_ones(line, across.div_ceil(64) as usize);
        let mut work = 30 + u64::from(line.len().min(across / 32) + across / 4096);
        for other in set_bits(self.lines[side].masks.of(slot as usize)) {
            if other != index {
                let half = &self.factors[other].halves[side.other()];
                self.survey.add_other(half);
                work += 5 + u64::from(half.members().len().min(across / 64));
            }
        }
        self.charge(work);
    }

    /// Updates every factor but `index`, and the totals, for the surveyed line's cells in the flipped factor.
    #[inline(always)]
    fn update_others(&mut self, index: usize, side: Side, slot: u32, step: i32) {
        // A cell that becomes shared counts `extra` in a score; if it is a 1, it stops counting `miss + extra`.
        let (zero, one) = (step * self.costs.extra as i32, -step * self.costs.miss as i32);
        let Self { factors, lines, survey, .. } = self;
        let [rows, columns] = &mut lines.0;
        let (along, across) = if side == Side::Rows { (rows, columns) } else { (columns, rows) };
        let mut passes = 1;

        // The line's other factors: each sees the cells that no third factor covers.
        for other in set_bits(along.masks.of(slot as usize)) {
            if other == index {
                continue;
            }
            let (factor, mut lost) = (&mut factors[other], Area::default());
            let half = &mut factor.halves[side.other()];
            for (word, strip) in survey.inside() {
                let alone = strip.inside & half.members().words()[word] & !strip.covered_twice;
                let cells = alone | (strip.inside & !strip.covered);
                lost.count(alone, strip.ones);
                half.add_to_word(word, [(cells & !strip.ones, zero), (cells & strip.ones, one)], 0);
            }
            if half.has_pending() {
                across.unsettled.insert(other);
            }
            factor.own.shift(lost, -step);
            let delta = lost.zeros() as i32 * zero + lost.ones as i32 * one;
            if factor.halves[side].add_to_member(slot as usize, delta) {
                along.unsettled.insert(other);
            }
            passes += 1;
        }

        // The cells that only the flipped factor covers change the error.
        let mut fresh = Area::default();
        for (word, strip) in survey.inside() {
            let cells = strip.inside & !strip.covered;
            fresh.count(cells, strip.ones);
            let (ones, missed) = (cells & strip.ones, &mut across.missed[word]);
            if ones.is_power_of_two() {
                missed[ones.trailing_zeros() as usize % 64] -= step;
            } else if ones != 0 {
                add_where(missed, ones, -step);
            }
        }
        along.missed.as_flattened_mut()[slot as usize] -= step * fresh.ones as i32;

        // They also change what the line would gain from each factor of the crossing lines.
        for group in 0..factors.mask_words() {
            let (mut deltas, mut seen) = ([0; 64], 0);
            let others = if index / 64 == group { !bit(index) } else { u64::MAX };
            for (word, strip) in survey.inside() {
                for lane in Bits(strip.inside & !strip.covered) {
                    let mask = across.masks.word(word * 64 + lane, group) & others;
                    if mask != 0 {
                        seen |= mask;
                        add_where(&mut deltas, mask, if strip.ones & bit(lane) != 0 { one } else { zero });
                    }
                }
            }
            for lane in Bits(seen) {
                let other = group * 64 + lane;
                if factors[other].halves[side].add_to_outsider(slot as usize, deltas[lane]) {
                    along.unsettled.insert(other);
                }
            }
        }

        let work = passes * survey.inside_len as u64 * 4 + fresh.cells * 2;
        self.covered.shift(fresh, step);
        self.charge(work);
    }
}
