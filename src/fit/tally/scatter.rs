//! Counting for sparse data: only lines that have a 1 in the given lines are visited.

use super::{Overlaps, Question};
use crate::error::Result;
use crate::fit::buffer::Buffer;
use crate::fit::draft::Count;
use crate::fit::matrix::Matrix;
use crate::kernels::Bits;
use crate::memory::{Heap, List};

/// Marks the count of a line that is in `touched`.
const TOUCHED: u32 = 1 << 31;

pub(super) struct Scratch {
    /// Uncovered 1s by line; all 0 between questions.
    ones: List<u32>,
    touched: List<u32>,
    /// For each overlapping factor, which of the given lines it has, by their position.
    overlap_bits: List<u64>,
    /// Where each factor's bits start.
    overlap_starts: List<usize>,
    union: List<u64>,
}

impl Scratch {
    pub fn new(heap: &Heap) -> Self {
        Self {
            ones: List::new(heap),
            touched: List::new(heap),
            overlap_bits: List::new(heap),
            overlap_starts: List::new(heap),
            union: List::new(heap),
        }
    }

    /// Answers for the lines below `limit`, and returns the work.
    pub fn count(
        &mut self,
        matrix: &Matrix,
        question: &Question<'_>,
        overlaps: &Overlaps,
        limit: u32,
        answer: &mut Buffer<Count>,
    ) -> Result<u64> {
        let (side, given) = (question.side, question.given.len() as u32);
        if self.ones.len() < limit as usize {
            self.ones.resize(limit as usize, 0)?;
            self.touched.resize(limit as usize + 1, 0)?;
        }
        self.index_overlaps(question, overlaps)?;
        let (members, touched, mut work) = self.scatter(matrix, question, limit);
        answer.write(|answer| {
            for position in 0..touched {
                let line = self.touched[position];
                let ones = core::mem::take(&mut self.ones[line as usize]) & !TOUCHED;
                let (mut factors, mut shared) = (0, 0u32);
                for (word, &overlapping) in overlaps.mask.iter().enumerate() {
                    for bit in Bits(question.draft.masks[side].word(line as usize, word) & overlapping) {
                        factors += 1;
                        shared = shared.saturating_add(overlaps.lines[64 * word + bit]);
                    }
                }
                let is_wanted = |zeros| position < members || question.bar.admits(ones, zeros);
                // The sum counts a cell twice if two factors cover it, but is often enough to rule the line out.
                if factors > 1 && is_wanted((given - ones).saturating_sub(shared)) {
                    shared = self.shared(question, overlaps, line);
                    work += factors * self.union.len() as u64;
                }
                let zeros = (given - ones).saturating_sub(shared);
                answer.offer(Count { line, ones, zeros }, is_wanted(zeros));
            }
        });
        Ok(work + touched as u64 * (2 + overlaps.mask.len() as u64))
    }

    /// Counts the uncovered 1s. Returns the number of members, which lead the touched lines, of those, and the work.
    fn scatter(&mut self, matrix: &Matrix, question: &Question<'_>, limit: u32) -> (usize, usize, u64) {
        let (side, draft) = (question.side, question.draft);
        let (counts, touched) = (&mut self.ones[..limit as usize], &mut self.touched[..]);
        let (mut len, mut work) = (0, 0);
        let mut touch = |line: u32, is_open: bool| {
            let count = &mut counts[line as usize];
            touched[len] = line;
            len += usize::from(*count == 0);
            *count = (*count + u32::from(is_open)) | TOUCHED;
        };
        let members = question.factor.map_or(0, |factor| {
            draft.members(factor, side).for_each(|line| touch(line, false));
            draft.shapes[factor].len[side] as usize
        });
        for &crossing in question.given {
            let ones = matrix.lines[side.other()].ones(crossing);
            let others = |word| question.others(side.other(), crossing, word);
            let mut words = (0..question.mask_words()).filter(|&word| others(word) != 0);
            let lines = ones.iter().copied().take_while(|&line| line < limit);
            let is_open = |line: u32, word, others: u64| draft.masks[side].word(line as usize, word) & others == 0;
            let mut visit = |line, is_open| {
                touch(line, is_open);
                work += 1;
            };
            match (words.next().map(|word| (word, others(word))), words.next()) {
                (None, _) => lines.for_each(|line| visit(line, true)),
                (Some((word, others)), None) => lines.for_each(|line| visit(line, is_open(line, word, others))),
                _ => lines.for_each(|line| {
                    visit(line, (0..question.mask_words()).all(|word| is_open(line, word, others(word))));
                }),
            }
        }
        (members, len, work + 8 * question.given.len() as u64)
    }

    fn index_overlaps(&mut self, question: &Question<'_>, overlaps: &Overlaps) -> Result<()> {
        if overlaps.factors.len() < 2 {
            return Ok(());
        }
        let words = question.given.len().div_ceil(64);
        self.union.resize(words, 0)?;
        self.overlap_bits.clear();
        self.overlap_bits.resize(words * overlaps.factors.len(), 0)?;
        self.overlap_starts.resize(overlaps.lines.len(), 0)?;
        for (index, &factor) in overlaps.factors.iter().enumerate() {
            self.overlap_starts[factor] = index * words;
        }
        for (position, &line) in question.given.iter().enumerate() {
            for word in 0..question.mask_words() {
                for bit in Bits(question.others(question.side.other(), line, word)) {
                    self.overlap_bits[self.overlap_starts[64 * word + bit] + position / 64] |= 1 << (position % 64);
                }
            }
        }
        Ok(())
    }

    /// How many of a line's cells in the given lines other factors cover.
    fn shared(&mut self, question: &Question<'_>, overlaps: &Overlaps, line: u32) -> u32 {
        self.union.iter_mut().for_each(|word| *word = 0);
        for (word, &overlapping) in overlaps.mask.iter().enumerate() {
            for bit in Bits(question.draft.masks[question.side].word(line as usize, word) & overlapping) {
                let bits = &self.overlap_bits[self.overlap_starts[64 * word + bit]..];
                self.union.iter_mut().zip(bits).for_each(|(union, bits)| *union |= bits);
            }
        }
        self.union.iter().map(|word| word.count_ones()).sum()
    }
}
