//! Counting for dense data, with bit-sliced counters: plane `p` holds bit `p` of the counts of a chunk of lines, so
//! a few logical operations add one given line to 256 counts.

use core::array::from_fn;

use super::Question;
use crate::error::Result;
use crate::fit::draft::Count;
use crate::fit::matrix::{CHUNK, CHUNK_LINES, Lines};
use crate::kernels::Bits;
use crate::memory::{Heap, List};

type Chunk = [u64; CHUNK];

const EMPTY: Chunk = [0; CHUNK];
/// The given lines that are added at once.
const BATCH: usize = 8;

/// Bit `i` of the index, as byte `i`.
const SPREAD: [u64; 256] = {
    let (mut table, mut index) = ([0; 256], 1);
    while index < 256 {
        table[index] = table[index >> 1] << 8 | (index & 1) as u64;
        index += 1;
    }
    table
};

#[inline(always)]
fn each(make: impl Fn(usize) -> u64) -> Chunk {
    [make(0), make(1), make(2), make(3)]
}

/// Adds `a` and `b` to `sum`, and returns the carry.
#[inline(always)]
fn full_add(sum: &mut Chunk, a: Chunk, b: Chunk) -> Chunk {
    let (old, odd) = (*sum, each(|word| a[word] ^ b[word]));
    *sum = each(|word| old[word] ^ odd[word]);
    each(|word| (a[word] & b[word]) | (old[word] & odd[word]))
}

/// Adds a batch to the counters by a tree of full adders (Harley and Seal).
#[inline(always)]
fn add_batch(planes: &mut [Chunk], input: impl Fn(usize) -> Chunk) {
    let [ones, twos, fours, higher @ ..] = planes else { return };
    let (a, b) = (full_add(ones, input(0), input(1)), full_add(ones, input(2), input(3)));
    let first = full_add(twos, a, b);
    let (a, b) = (full_add(ones, input(4), input(5)), full_add(ones, input(6), input(7)));
    let second = full_add(twos, a, b);
    let mut carry = full_add(fours, first, second);
    for plane in higher {
        carry = full_add(plane, carry, EMPTY);
    }
}

/// The counts of the eight lines from `bit` on.
#[inline(always)]
fn unslice(planes: &[Chunk], word: usize, bit: usize) -> [u32; 8] {
    let mut counts = [0; 8];
    for (byte, planes) in planes.chunks(8).enumerate() {
        let spread = |plane: &Chunk| SPREAD[usize::from((plane[word] >> bit) as u8)];
        let bytes = planes.iter().rev().fold(0, |bytes, plane| 2 * bytes + spread(plane)).to_le_bytes();
        counts = from_fn(|line| counts[line] | u32::from(bytes[line]) << (8 * byte));
    }
    counts
}

/// The lines where `zeros < ones << shift`.
#[inline(always)]
fn fewer(zeros: &[Chunk], ones: &[Chunk], shift: usize) -> Chunk {
    let mut below = EMPTY;
    for plane in 0..zeros.len() + shift {
        let zeros = *zeros.get(plane).unwrap_or(&EMPTY);
        let ones = *ones.get(plane.wrapping_sub(shift)).unwrap_or(&EMPTY);
        below = each(|word| (ones[word] & !zeros[word]) | (below[word] & !(zeros[word] ^ ones[word])));
    }
    below
}

pub(super) struct Scratch {
    /// For each chunk: the planes of its uncovered 1s, those of its uncovered 0s, and the lines that have any 1.
    counters: List<Chunk>,
    /// For each chunk: the 1s of each line of a batch, and its cells that count for nothing.
    batch: List<[[Chunk; 2]; BATCH]>,
}

impl Scratch {
    pub fn new(heap: &Heap) -> Self {
        Self { counters: List::new(heap), batch: List::new(heap) }
    }

    /// Answers for the lines of the first `chunks` chunks.
    #[inline(always)]
    pub fn count(
        &mut self,
        matrix: &Lines,
        question: &Question<'_>,
        chunks: usize,
        answer: &mut List<Count>,
    ) -> Result<()> {
        let bar = question.bar;
        // Counting the 1s from the slack up leaves one comparison to find the lines that may pass the bar.
        let slack = bar.slack;
        let planes = (u32::BITS - (question.given.len() as u32 + slack).leading_zeros()).max(3) as usize;
        self.counters.clear();
        self.counters.resize(chunks * (2 * planes + 1), EMPTY)?;
        for counters in self.counters.chunks_exact_mut(2 * planes + 1) {
            Bits(slack.into()).for_each(|plane| counters[plane] = [!0; CHUNK]);
        }
        if self.batch.len() < chunks {
            self.batch.resize(chunks, [[EMPTY; 2]; BATCH])?;
        }
        for lines in question.given.chunks(BATCH) {
            self.load(matrix, question, lines, chunks);
            for (counters, batch) in self.counters.chunks_exact_mut(2 * planes + 1).zip(self.batch.iter()) {
                let (ones, rest) = counters.split_at_mut(planes);
                let (zeros, any) = rest.split_at_mut(planes);
                add_batch(ones, |line| each(|word| batch[line][0][word] & !batch[line][1][word]));
                add_batch(zeros, |line| each(|word| !(batch[line][0][word] | batch[line][1][word])));
                any[0] = batch.iter().fold(any[0], |any, line| each(|word| any[word] | line[0][word]));
            }
        }

        let shift = bar.miss.div_ceil(bar.extra).next_power_of_two().ilog2() as usize;
        let own = question.factor.map(|factor| question.draft.sets[question.side].row(factor));
        for (chunk, counters) in self.counters.chunks_exact(2 * planes + 1).enumerate() {
            let (ones, zeros, any) = (&counters[..planes], &counters[planes..2 * planes], counters[2 * planes]);
            let hopeful = fewer(zeros, ones, shift);
            for word in 0..CHUNK {
                let members = own.map_or(0, |own| own[chunk * CHUNK + word]);
                let mut lines = (hopeful[word] & any[word]) | members;
                while lines != 0 {
                    let first = lines.trailing_zeros() as usize & 56;
                    let (ones, zeros) = (unslice(ones, word, first), unslice(zeros, word, first));
                    for bit in Bits(lines >> first & 0xff) {
                        let line = (chunk * CHUNK_LINES + word * 64 + first + bit) as u32;
                        let (ones, zeros) = (ones[bit % 8] - slack, zeros[bit % 8]);
                        if bar.admits(ones, zeros) || members >> (first + bit) & 1 == 1 {
                            answer.push(Count { line, ones, zeros })?;
                        }
                    }
                    lines &= !(0xff << first);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn load(&mut self, matrix: &Lines, question: &Question<'_>, lines: &[u32], chunks: usize) {
        let (batch, sets) = (&mut self.batch[..chunks], &question.draft.sets[question.side]);
        for place in 0..BATCH {
            let Some(&line) = lines.get(place) else {
                batch.iter_mut().for_each(|chunk| chunk[place] = [EMPTY, [!0; CHUNK]]);
                continue;
            };
            if let Some(bitmap) = matrix.bitmap(line) {
                batch.iter_mut().zip(bitmap.as_chunks().0).for_each(|(chunk, &ones)| chunk[place] = [ones, EMPTY]);
            } else {
                batch.iter_mut().for_each(|chunk| chunk[place] = [EMPTY; 2]);
                for &one in matrix.ones(line) {
                    let Some(chunk) = batch.get_mut(one as usize / CHUNK_LINES) else { break };
                    chunk[place][0][one as usize / 64 % CHUNK] |= 1 << (one % 64);
                }
            }
            for word in 0..question.mask_words() {
                let mut factors = Bits(question.others(question.side.other(), line, word));
                // Three factors a pass, repeating one if need be, saves passes and mispredicted branches.
                while let Some(first) = factors.next() {
                    let set = |bit: usize| &sets.row(64 * word + bit).as_chunks::<CHUNK>().0[..chunks];
                    let (a, b, c) =
                        (set(first), set(factors.next().unwrap_or(first)), set(factors.next().unwrap_or(first)));
                    for (((chunk, a), b), c) in batch.iter_mut().zip(a).zip(b).zip(c) {
                        let old = chunk[place][1];
                        chunk[place][1] = each(|word| old[word] | a[word] | b[word] | c[word]);
                    }
                }
            }
        }
    }
}
