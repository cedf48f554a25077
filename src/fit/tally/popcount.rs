//! Counting for a short side of long lines: one pass over each line's bitmap.

use super::Question;
use crate::error::Result;
use crate::fit::buffer::{Buffer, Writer};
use crate::fit::draft::Count;
use crate::fit::matrix::{Lines, Matrix};
use crate::fit::table::write_bits;
use crate::kernels::{Bits, Kernel};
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

    #[inline(always)]
    fn scan(&mut self, lines: &Lines, question: &Question<'_>, answer: &mut Writer<'_, Count>) {
        let Question { side, draft, bar, .. } = *question;
        let (given, open) = (&self.given[..], &mut self.open[..]);
        for line in 0..lines.len() {
            let (mut cells, mut open_len) = (given, question.given.len() as u32);
            let mut is_shared = false;
            for word in 0..question.mask_words() {
                for bit in Bits(question.others(side, line, word)) {
                    let set = draft.sets[side.other()].row(64 * word + bit);
                    if !core::mem::replace(&mut is_shared, true) {
                        open.copy_from_slice(given);
                    }
                    open.iter_mut().zip(set).for_each(|(open, set)| *open &= !set);
                }
            }
            if is_shared {
                (cells, open_len) = (&*open, open.iter().map(|word| word.count_ones()).sum());
            }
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
fn ones_among(lines: &Lines, line: u32, cells: &[u64]) -> u32 {
    match lines.bitmap(line) {
        Some(bitmap) => bitmap.iter().zip(cells).map(|(ones, cells)| (ones & cells).count_ones()).sum(),
        None => lines.ones(line).iter().map(|&one| (cells[one as usize / 64] >> (one % 64) & 1) as u32).sum(),
    }
}
