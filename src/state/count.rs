//! Following one cell that is set or cleared: a few additions, whatever the size of the factors.

use super::{Cell, Cover, Pair, Side};
use crate::kernels::{Bits, prefetch};
use crate::objective::Area;

impl Cover {
    /// Counts a cell that has become 1 (`step` 1) or 0 (-1). Returns whether it is uncovered and one of its lines now
    /// loses nothing by joining a factor of the other.
    #[inline(always)]
    pub(super) fn count_cell(&mut self, cell: Cell, step: i32) -> bool {
        // The plain case has a copy of its own: one word to a mask, as up to rank 64, and no counts for tiling.
        if self.factors.mask_words() <= 1 && !self.costs.tiling {
            self.count_cell_in::<true>(cell, step)
        } else {
            self.count_cell_in::<false>(cell, step)
        }
    }

    #[inline(always)]
    fn count_cell_in<const PLAIN: bool>(&mut self, cell: Cell, step: i32) -> bool {
        let delta = step * (self.costs.miss + self.costs.extra) as i32;
        let Self { factors, lines, .. } = self;
        let words = if PLAIN { 1 } else { factors.mask_words() };
        let (mut covers, mut last) = (0, 0);
        for word in 0..words {
            let Pair([row, column]) = Pair::from_fn(|side| lines[side].masks.word(cell[side] as usize, word));
            for lane in Bits(row & column) {
                (covers, last) = (covers + 1, word * 64 + lane);
                factors[last].ones = factors[last].ones.wrapping_add_signed(step.into());
            }
        }
        if covers == 0 {
            let mut stirred = false;
            Side::each(
                #[inline(always)]
                |side| {
                    let slot = cell[side] as usize;
                    lines[side].missed.as_flattened_mut()[slot] += step;
                    for word in 0..words {
                        let (factors, mut queued) = (&mut factors.0[word * 64..], 0);
                        for lane in Bits(lines[side.other()].masks.word(cell[side.other()] as usize, word)) {
                            let Some(Some(factor)) = factors.get_mut(lane) else { break };
                            let half = &mut factor.halves[side];
                            // Tiling never covers a 0, so it only ever sets and clears uncovered cells.
                            if !PLAIN {
                                half.add_inside_line(slot, step);
                            }
                            if half.add_to_outsider(slot, delta) {
                                queued |= 1 << lane;
                            }
                        }
                        for lane in Bits(queued) {
                            lines[side].unsettled.insert(word * 64 + lane);
                            stirred = true;
                        }
                    }
                },
            );
            return stirred;
        }
        let one = Area { cells: 0, ones: 1 };
        self.covered.shift(one, step);
        if covers == 1 {
            let factor = &mut factors[last];
            factor.own.shift(one, step);
            Side::each(
                #[inline(always)]
                |side| {
                    if factor.halves[side].add_to_member(cell[side] as usize, delta) {
                        lines[side].unsettled.insert(last);
                    }
                },
            );
        }
        false
    }

    #[inline(always)]
    pub fn prefetch_line(&self, side: Side, slot: u32) {
        self.lines[side].masks.prefetch(slot as usize);
        prefetch(self.lines[side].missed.as_flattened(), slot as usize);
    }

    /// Starts loading a line's scores in some of the first 64 factors.
    #[inline(always)]
    pub fn prefetch_in(&self, factors: u64, side: Side, slot: u32) {
        for index in Bits(factors) {
            self.factors[index].halves[side].prefetch(slot);
        }
    }

    /// Starts loading the scores that a change of this cell would move, in the first factor of each of its lines. More
    /// factors cost more than they save.
    #[inline(always)]
    pub fn prefetch_scores(&self, cell: Cell) {
        Side::each(
            #[inline(always)]
            |side| {
                if let Some(index) = Bits(self.lines[side.other()].masks.word(cell[side.other()] as usize, 0)).next() {
                    self.factors[index].halves[side].prefetch(cell[side]);
                }
            },
        );
    }
}
