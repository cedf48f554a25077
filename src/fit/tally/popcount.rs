//! Counting for a short side of long lines: one pass over each line's bitmap.

use super::Question;
use crate::error::Result;
use crate::fit::buffer::{Buffer, Writer};
use crate::fit::draft::Count;
use crate::fit::matrix::{Lines, Matrix};
use crate::fit::table::write_bits;
use crate::kernels::Kernel;
use crate::memory::{Heap, List};

pub(super) struct Scratch {
    given: List<u64>,
    /// The given lines where the line in hand is not covered.
    open: List<u64>,
}

impl Scratch {
    pub fn new(heap: &Heap) -> Self {
        Self { given: List::new(heap), open: List::new(heap) }
    }

    pub fn count(
        &mut self,
        kernel: Kernel,
        matrix: &Matrix,
        question: &Question<'_>,
        answer: &mut Buffer<Count>,
    ) -> Result<()> {
        let words = matrix.lines[question.side.other()].stride();
        self.given.clear();
        self.given.resize(words, 0)?;
        self.open.resize(words, 0)?;
        write_bits(&mut self.given, question.given);
        kernel.run(
            #[inline(always)]
            || {
                answer.write(
                    #[inline(always)]
                    |answer| self.scan(&matrix.lines[question.side], question, answer),
                )
            },
        );
        Ok(())
    }

    /// The number of `bits` that are in none of the `sets`.
    pub fn count_outside<'a>(
        &mut self,
        kernel: Kernel,
        bits: &[u64],
        sets: impl Iterator<Item = &'a [u64]>,
    ) -> Result<u32> {
        self.open.resize(bits.len(), 0)?;
        Ok(kernel.run(
            #[inline(always)]
            || subtract(&mut self.open, bits, sets).unwrap_or_else(|| count(bits)),
        ))
    }

    #[inline(always)]
    fn scan(&mut self, lines: &Lines, question: &Question<'_>, answer: &mut Writer<'_, Count>) {
        let Question { side, draft, bar, .. } = *question;
        let (given, open) = (&self.given[..], &mut self.open[..]);
        for line in 0..lines.len() {
            let others = draft.factors_of(side, line).filter(|&factor| Some(factor) != question.factor);
            let (cells, open_len) =
                match subtract(open, given, others.map(|factor| draft.sets[side.other()].row(factor))) {
                    Some(len) => (&*open, len),
                    None => (given, question.given.len() as u32),
                };
            let is_member = question.factor.is_some_and(|factor| draft.sets[side].get(factor, line as usize));
            let most = lines.degree(line).min(open_len);
            if is_member || bar.admits(most, open_len - most) {
                let ones = ones_among(lines, line, cells);
                if is_member || bar.admits(ones, open_len - ones) && (ones > 0 || ones_among(lines, line, given) > 0) {
                    answer.offer(Count { line, ones, zeros: open_len - ones }, true);
                }
            }
        }
    }
}

#[inline(always)]
fn count(bits: &[u64]) -> u32 {
    bits.iter().map(|word| word.count_ones()).sum()
}

/// Writes the `bits` that are in none of the `sets` to `rest`, and counts them; unless there is no set.
#[inline(always)]
fn subtract<'a>(rest: &mut [u64], bits: &[u64], mut sets: impl Iterator<Item = &'a [u64]>) -> Option<u32> {
    rest.iter_mut().zip(bits).zip(sets.next()?).for_each(|((rest, bits), set)| *rest = bits & !set);
    for set in sets {
        rest.iter_mut().zip(set).for_each(|(rest, set)| *rest &= !set);
    }
    Some(count(rest))
}

#[inline(always)]
fn ones_among(lines: &Lines, line: u32, cells: &[u64]) -> u32 {
    match lines.bitmap(line) {
        Some(bitmap) => bitmap.iter().zip(cells).map(|(ones, cells)| (ones & cells).count_ones()).sum(),
        None => lines.ones(line).iter().map(|&one| (cells[one as usize / 64] >> (one % 64) & 1) as u32).sum(),
    }
}
