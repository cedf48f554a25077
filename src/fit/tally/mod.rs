//! The step that all methods are made of: given the lines of a factor on one side, count what each line of the other
//! side would gain by joining it.
//!
//! There are three ways to count, with the same answer. Each question takes the one with the least work, by estimates
//! that depend on the data alone. A unit of that work takes about as long as visiting one cell.

mod popcount;
mod scatter;
mod sliced;

use super::buffer::Buffer;
use super::draft::{Count, Draft};
use super::matrix::{CHUNK_LINES, Matrix};
use crate::error::{Error, Result};
use crate::kernels::{Bits, Kernel};
use crate::memory::List;
use crate::objective::Costs;
use crate::progress::Pulse;
use crate::state::Side;

/// The lines that a caller wants to hear of: those that have a 1 in the given lines, covered or not, and would gain
/// by joining at these prices if they had `slack` more uncovered 1s.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bar {
    pub miss: u32,
    pub extra: u32,
    pub slack: u32,
}

impl Bar {
    /// Lines that gain under `costs`.
    pub fn of(costs: Costs) -> Self {
        // No line has so many 1s that they make up for one 0 at this price.
        let (miss, extra) = if costs.tiling { (1, 1 << 31) } else { (costs.miss, costs.extra) };
        Self { miss, extra, slack: 0 }
    }

    #[inline(always)]
    pub fn gain(self, count: Count) -> i64 {
        i64::from(self.miss) * i64::from(count.ones) - i64::from(self.extra) * i64::from(count.zeros)
    }

    #[inline(always)]
    fn admits(self, ones: u32, zeros: u32) -> bool {
        u64::from(self.miss) * (u64::from(ones) + u64::from(self.slack)) > u64::from(self.extra) * u64::from(zeros)
    }
}

/// Which lines of `side` would join the `given` lines of the other side?
#[derive(Clone, Copy)]
pub(super) struct Question<'a> {
    pub side: Side,
    pub given: &'a [u32],
    /// Cells that these factors cover count for nothing.
    pub draft: &'a Draft,
    /// Except this one, whose members are always in the answer.
    pub factor: Option<usize>,
    pub bar: Bar,
}

impl Question<'_> {
    /// One word of a line's factors, without the one in question.
    #[inline(always)]
    fn others(&self, side: Side, line: u32, word: usize) -> u64 {
        let own = self.factor.map_or(0, |factor| u64::from(factor / 64 == word) << (factor % 64));
        self.draft.masks[side].word(line as usize, word) & !own
    }

    #[inline(always)]
    fn mask_words(&self) -> usize {
        self.draft.masks[self.side].stride()
    }
}

/// The other factors that have some of the given lines.
struct Overlaps {
    mask: List<u64>,
    factors: List<usize>,
    /// For each place of the draft, how many of the given lines it has.
    lines: List<u32>,
}

impl Overlaps {
    /// Returns the number of such memberships.
    #[inline(always)]
    fn find(&mut self, question: &Question<'_>) -> Result<u64> {
        self.factors.iter().for_each(|&factor| self.lines[factor] = 0);
        self.factors.clear();
        self.mask.resize(question.mask_words(), 0)?;
        self.lines.resize(64 * question.mask_words(), 0)?;
        for (word, lines) in self.lines.as_chunks_mut::<64>().0.iter_mut().enumerate() {
            let mut any = 0;
            for &line in question.given {
                let others = question.others(question.side.other(), line, word);
                Bits(others).for_each(|bit| lines[bit] += 1);
                any |= others;
            }
            self.mask[word] = any;
            Bits(any).try_for_each(|bit| self.factors.push(64 * word + bit))?;
        }
        Ok(self.factors.iter().map(|&factor| u64::from(self.lines[factor])).sum())
    }

    /// A number of lines, past which all are too light to be in the answer.
    #[inline(always)]
    fn limit(&self, matrix: &Matrix, question: &Question<'_>) -> u32 {
        let (side, shapes) = (question.side, &question.draft.shapes);
        let is_too_light = |line: u32| {
            let reaching = self.factors.iter().filter(|&&factor| shapes[factor].end[side] > line);
            let shared: u64 = reaching.map(|&factor| u64::from(self.lines[factor])).sum();
            let open = (question.given.len() as u64).saturating_sub(shared).max(1) as u32;
            let ones = matrix.lines[side].degree(line).min(open);
            !question.bar.admits(ones, open - ones)
        };
        let (mut low, mut high) = (question.factor.map_or(0, |own| shapes[own].end[side]), matrix.lines[side].len());
        while high - low > 32 {
            let middle = low + (high - low) / 2;
            *(if is_too_light(middle) { &mut high } else { &mut low }) = middle;
        }
        high
    }
}

/// Answers [`Question`]s, and counts the work.
pub(super) struct Tally<'a, 'w> {
    pub matrix: &'a Matrix,
    pub pulse: &'a mut Pulse<'w>,
    /// The work at which every call fails as if the host had cancelled.
    pub budget: u64,
    pub kernel: Kernel,
    overlaps: Overlaps,
    scatter: scatter::Scratch,
    sliced: sliced::Scratch,
    popcount: popcount::Scratch,
    answer: Buffer<Count>,
}

impl<'a, 'w> Tally<'a, 'w> {
    pub fn new(matrix: &'a Matrix, kernel: Kernel, pulse: &'a mut Pulse<'w>) -> Result<Self> {
        let heap = matrix.heap();
        Ok(Self {
            matrix,
            pulse,
            budget: u64::MAX,
            kernel,
            overlaps: Overlaps { mask: List::new(heap), factors: List::new(heap), lines: List::new(heap) },
            scatter: scatter::Scratch::new(heap),
            sliced: sliced::Scratch::new(heap),
            popcount: popcount::Scratch::new(heap),
            answer: Buffer::new(matrix)?,
        })
    }

    /// Counts work, and fails if the host or the budget says stop.
    #[inline]
    pub fn beat(&mut self, work: u64) -> Result<()> {
        self.pulse.beat(work)?;
        if self.pulse.work() < self.budget { Ok(()) } else { Err(Error::Cancelled) }
    }

    /// The counts of the lines that `question` asks for, in no particular order.
    pub fn count(&mut self, question: Question<'_>) -> Result<&[Count]> {
        let Self { matrix, overlaps, scatter, sliced, popcount, answer, .. } = self;
        let (lines, given) = (&matrix.lines[question.side.other()], question.given.len() as u64);
        let popcount_work = u64::from(matrix.lines[question.side].len()) * (lines.stride() as u64 / 4 + 16);
        // The other two ways pay a dozen units for each given line before they count anything.
        let work = if popcount_work < 12 * given {
            popcount.count(self.kernel, matrix, &question, answer)?;
            popcount_work + given
        } else if matrix.lines[question.side].len() as usize <= CHUNK_LINES && given >= 4 {
            // With one chunk of lines there is nothing to prune.
            sliced.count(self.kernel, lines, &question, 1, answer)?;
            (given + 8) * (9 + question.mask_words() as u64)
        } else {
            let memberships = overlaps.find(&question)?;
            let limit = overlaps.limit(matrix, &question);
            let (mut ones, mut light_ones) = (0, 0);
            for &line in question.given {
                let degree = u64::from(lines.degree(line).min(limit));
                ones += degree;
                light_ones += if line < lines.heavy() { 0 } else { degree };
            }
            let chunks = (limit as usize).div_ceil(CHUNK_LINES);
            let sliced_work = (given + memberships / 4 + 16) * (chunks as u64 + 2) * 2 + light_ones / 2;
            let counting = if sliced_work < ones + 8 * given {
                sliced.count(self.kernel, lines, &question, chunks, answer).map(|()| sliced_work)?
            } else {
                // Its visits miss the cache, so each takes as long as two elsewhere.
                2 * scatter.count(matrix, &question, overlaps, limit, answer)?
            };
            counting + memberships + given * question.mask_words() as u64
        };
        self.beat(work + 2 * self.answer.len() as u64 + 200)?;
        Ok(&self.answer)
    }

    /// The answer to the last question.
    pub fn answer(&self) -> &[Count] {
        &self.answer
    }

    /// The number of a line's uncovered 1s. `spare` is overwritten.
    pub fn count_open(&mut self, draft: &Draft, side: Side, line: u32, spare: &mut Buffer<u32>) -> Result<u32> {
        let Some(bitmap) = self.matrix.lines[side].bitmap(line) else {
            return self.open_ones(draft, side, line, spare).map(|()| spare.len() as u32);
        };
        let sets = draft.factors_of(side, line).map(|factor| draft.sets[side.other()].row(factor));
        let open = self.popcount.count_outside(self.kernel, bitmap, sets)?;
        self.beat(bitmap.len() as u64 + 16).map(|()| open)
    }

    /// Writes the uncovered 1s of a line over `ones`.
    pub fn open_ones(&mut self, draft: &Draft, side: Side, line: u32, ones: &mut Buffer<u32>) -> Result<()> {
        let all = self.matrix.lines[side].ones(line);
        ones.set(all.iter().copied());
        let mut work = all.len() as u64 / 4 + 8;
        for (word, &mask) in draft.masks[side].row(line as usize).iter().enumerate().filter(|word| *word.1 != 0) {
            work += ones.len() as u64;
            ones.retain(|crossing| draft.masks[side.other()].word(crossing as usize, word) & mask == 0);
        }
        self.beat(work)
    }
}
