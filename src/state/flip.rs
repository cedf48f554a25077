//! Moving one line into a factor or out of it, 64 cells at a time.
//!
//! A flip first surveys the line: where its 1s are, and where its other factors cover it once or more. The flipped
//! factor's own scores follow from that, and so do those of the factors that it overlaps.

use super::survey::{Survey, is_sparse};
use super::{Cells, Cover, Factor, Half, Side};
use crate::kernels::{Bits, Kernel};
use crate::objective::{Area, Costs};
use crate::sets::{bit, set_bits};

/// Stands for the index of a factor that is not in the cover.
const OUTSIDE: usize = usize::MAX;

/// The factor that a line enters or leaves.
enum Flipped<'a> {
    At(usize),
    /// One that is being laid, by its half across the line.
    Outside(&'a Half),
}

impl Factor {
    /// Follows a line on `side` that has joined (`step` 1) or left (-1), and wipes its survey. Returns the work.
    #[inline(always)]
    fn follow(&mut self, kernel: Kernel, survey: &mut Survey, side: Side, step: i32, costs: Costs) -> u64 {
        let (shared, one) = (step * costs.extra as i32, step * (costs.miss + costs.extra) as i32);
        let (mut own, mut all) = (Area::default(), Area::default());
        let half = &mut self.halves[side.other()];
        half.move_bar(step, costs);
        let sparse = survey.is_sparse();
        survey.for_each_word(
            #[inline(always)]
            |word, ones, covered| {
                let inside = half.members().words()[word];
                own.count(inside & !covered, ones);
                all.count(inside, ones);
                half.add_inside(kernel, word, ones, step);
                let groups = [(covered, shared), (ones & !covered, one)];
                if sparse {
                    half.add_to_lanes(word, groups, inside);
                } else {
                    half.add_to_word(kernel, word, groups);
                }
            },
        );
        if !sparse {
            half.stir(survey.touched());
        }
        self.own.shift(own, step);
        self.ones = self.ones.wrapping_add_signed(all.ones as i64 * i64::from(step));
        survey.wipe() * 6
    }
}

impl Cover {
    /// Puts a line into the factor at `index` if it is outside, or takes it out. Never allocates.
    pub fn flip(&mut self, cells: &Cells, index: usize, side: Side, slot: u32) {
        self.kernel.run_as(
            #[inline(always)]
            |kernel| {
                let factor = &mut self.factors[index];
                let step = if factor.halves[side].toggle(slot) { 1 } else { -1 };
                factor.version += 1;
                self.any_hollow |= factor.is_hollow();
                self.survey.add_flipped(factor.halves[side.other()].members());
                self.survey_line(cells, index, side, slot);
                self.update_others(kernel, Flipped::At(index), side, slot, step);
                let work = self.factors[index].follow(kernel, &mut self.survey, side, step, self.costs);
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
        self.kernel.run_as(
            #[inline(always)]
            |kernel| {
                let step = if candidate.halves[side].toggle(slot) { 1 } else { -1 };
                self.survey.add_flipped(candidate.halves[side.other()].members());
                self.survey_line(cells, OUTSIDE, side, slot);
                let work = candidate.follow(kernel, &mut self.survey, side, step, self.costs);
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
        mut beat: impl FnMut(u64) -> Result<(), E>,
    ) -> Result<(), E> {
        let side = if candidate.len(Side::Rows) < candidate.len(Side::Columns) { Side::Rows } else { Side::Columns };
        candidate.halves[side].members().iter().try_for_each(|slot| {
            let start = self.work;
            self.lay_line(cells, &candidate.halves[side.other()], side, slot, step);
            beat(self.work_since(start))
        })
    }

    fn lay_line(&mut self, cells: &Cells, across: &Half, side: Side, slot: u32, step: i32) {
        self.kernel.run_as(
            #[inline(always)]
            |kernel| {
                self.survey.add_flipped(across.members());
                self.survey_line(cells, OUTSIDE, side, slot);
                self.update_others(kernel, Flipped::Outside(across), side, slot, step);
                let words = self.survey.wipe();
                self.charge(words);
            },
        );
    }

    /// Surveys the line's 1s and its factors other than `index`.
    #[inline(always)]
    fn survey_line(&mut self, cells: &Cells, index: usize, side: Side, slot: u32) {
        let (line, across) = (cells.line(side, slot), cells.slots(side.other()));
        let words = across.div_ceil(64) as usize;
        let mut work = 30 + u64::from(line.len().min(across / 32) + across / 4096);
        let others = set_bits(self.lines[side].masks.of(slot as usize)).filter(|&other| other != index).map(
            #[inline(always)]
            |other| {
                let halves = &self.factors[other].halves;
                if index != OUTSIDE {
                    halves[side].prefetch(slot);
                }
                let members = halves[side.other()].members();
                work += 5 + u64::from(members.len().min(across / 64));
                members
            },
        );
        self.survey.add_others(others, words);
        self.survey.add_ones(line, words);
        self.charge(work);
    }

    /// Updates every factor but `index`, and the totals, for the surveyed line's cells in the flipped factor.
    #[inline(always)]
    fn update_others(&mut self, kernel: Kernel, flipped: Flipped<'_>, side: Side, slot: u32, step: i32) {
        // A cell that becomes shared counts `extra` in a score; if it is a 1, it stops counting `miss + extra`.
        let (zero, one) = (step * self.costs.extra as i32, -step * self.costs.miss as i32);
        let Self { factors, lines, survey, .. } = self;
        let [rows, columns] = &mut lines.0;
        let (along, across) = if side == Side::Rows { (rows, columns) } else { (columns, rows) };
        let (index, half) = match flipped {
            Flipped::Outside(half) => (OUTSIDE, half),
            Flipped::At(index) => (index, &factors[index].halves[side.other()]),
        };
        let (strips, mut passes) = (survey.strips(half.members()), 1);
        let sparse = is_sparse(half.members().len().into(), strips.len() as u64);

        // The line's other factors: each sees the cells that no third factor covers.
        for other in set_bits(along.masks.of(slot as usize)) {
            if other == index {
                continue;
            }
            let (factor, mut lost) = (&mut factors[other], Area::default());
            let half = &mut factor.halves[side.other()];
            for strip in strips {
                let alone = strip.shared & half.members().words()[strip.word];
                let cells = alone | strip.fresh;
                lost.count(alone, strip.ones);
                let groups = [(cells & !strip.ones, zero), (cells & strip.ones, one)];
                if sparse {
                    half.add_to_lanes(strip.word, groups, 0);
                } else if cells != 0 {
                    half.add_to_word(kernel, strip.word, groups);
                    half.stir_word(strip.word);
                }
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
        for strip in strips {
            fresh.count(strip.fresh, strip.ones);
            let (ones, missed) = (strip.fresh & strip.ones, &mut across.missed[strip.word]);
            if ones.is_power_of_two() {
                missed[ones.trailing_zeros() as usize % 64] -= step;
            } else if ones != 0 {
                kernel.add_where(missed, ones, -step);
            }
        }
        along.missed.as_flattened_mut()[slot as usize] -= step * fresh.ones as i32;

        // They also change what the line would gain from each factor of the crossing lines.
        for group in 0..factors.mask_words() {
            let (mut deltas, mut seen) = ([0; 64], 0);
            let others = if index / 64 == group { !bit(index) } else { u64::MAX };
            for strip in strips {
                for lane in Bits(strip.fresh) {
                    let mask = across.masks.word(strip.word * 64 + lane, group) & others;
                    if mask != 0 {
                        seen |= mask;
                        kernel.add_where(&mut deltas, mask, if strip.ones & bit(lane) != 0 { one } else { zero });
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

        let work = passes * strips.len() as u64 * 4 + fresh.cells * 2;
        self.covered.shift(fresh, step);
        self.charge(work);
    }
}
