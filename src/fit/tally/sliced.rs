//! Counting for dense data, with bit-sliced counters: plane `p` holds bit `p` of the counts of a chunk of lines, so
//! a few logical operations add one given line to 256 counts.

use super::Question;
use crate::error::Result;
use crate::fit::buffer::Buffer;
use crate::fit::draft::Count;
use crate::fit::matrix::{CHUNK, CHUNK_LINES, Lines};
use crate::kernels::{Bits, Kernel};
use crate::memory::{Heap, List};

type Chunk = [u64; CHUNK];

const EMPTY: Chunk = [0; CHUNK];
/// The given lines that are added at once.
const BATCH: usize = 8;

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

/// Up to eight planes as one byte for each line: that of bit `8 * k + b` of a word is byte `k` of that word in chunk `b`.
type Bytes = [Chunk; 8];

#[inline(always)]
fn to_bytes(planes: &[Chunk]) -> Bytes {
    let mut bytes = [EMPTY; 8];
    for plane in planes.iter().rev() {
        for (bit, bytes) in bytes.iter_mut().enumerate() {
            *bytes = each(|word| bytes[word] << 1 | plane[word] >> bit & 0x0101_0101_0101_0101);
        }
    }
    bytes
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
    pub fn count(
        &mut self,
        kernel: Kernel,
        matrix: &Lines,
        question: &Question<'_>,
        chunks: usize,
        answer: &mut Buffer<Count>,
    ) -> Result<()> {
        let slack = question.bar.slack;
        let planes = (u32::BITS - (question.given.len() as u32 + slack).leading_zeros()).max(3) as usize;
        self.counters.clear();
        self.counters.resize(chunks * (2 * planes + 1), EMPTY)?;
        // Counting the 1s from the slack up leaves one comparison to find the lines that may pass the bar.
        for counters in self.counters.chunks_exact_mut(2 * planes + 1) {
            Bits(slack.into()).for_each(|plane| counters[plane] = [!0; CHUNK]);
        }
        if self.batch.len() < chunks {
            self.batch.resize(chunks, [[EMPTY; 2]; BATCH])?;
        }
        kernel.run(
            #[inline(always)]
            || {
                for lines in question.given.chunks(BATCH) {
                    self.load(matrix, question, lines, chunks);
                    self.add(planes);
                }
            },
        );
        kernel.run(
            #[inline(always)]
            || match planes {
                ..=8 => self.read::<1>(question, planes, answer),
                9..=16 => self.read::<2>(question, planes, answer),
                _ => self.read::<4>(question, planes, answer),
            },
        );
        Ok(())
    }

    #[inline(always)]
    fn add(&mut self, planes: usize) {
        for (counters, batch) in self.counters.chunks_exact_mut(2 * planes + 1).zip(self.batch.iter()) {
            let (ones, rest) = counters.split_at_mut(planes);
            let (zeros, any) = rest.split_at_mut(planes);
            add_batch(ones, |line| each(|word| batch[line][0][word] & !batch[line][1][word]));
            add_batch(zeros, |line| each(|word| !(batch[line][0][word] | batch[line][1][word])));
            any[0] = batch.iter().fold(any[0], |any, line| each(|word| any[word] | line[0][word]));
        }
    }

    /// Turns the counters of the wanted lines into numbers, which have `N` bytes.
    #[inline(always)]
    fn read<const N: usize>(&self, question: &Question<'_>, planes: usize, answer: &mut Buffer<Count>) {
        let bar = question.bar;
        let shift = bar.miss.div_ceil(bar.extra).next_power_of_two().ilog2() as usize;
        let own = question.factor.map(|factor| question.draft.sets[question.side].row(factor).as_chunks().0);
        let mut bytes = [[[EMPTY; 8]; N]; 2];
        answer.write(
            #[inline(always)]
            |answer| {
                for (chunk, counters) in self.counters.chunks_exact(2 * planes + 1).enumerate() {
                    let (ones, zeros, any) = (&counters[..planes], &counters[planes..2 * planes], counters[2 * planes]);
                    let (hopeful, members) = (fewer(zeros, ones, shift), own.map_or(EMPTY, |own| own[chunk]));
                    let wanted = each(|word| (hopeful[word] & any[word]) | members[word]);
                    if wanted == EMPTY {
                        continue;
                    }
                    for (bytes, planes) in bytes.iter_mut().zip([ones, zeros]) {
                        for (bytes, planes) in bytes.iter_mut().zip(planes.chunks(8)) {
                            *bytes = to_bytes(planes);
                        }
                    }
                    for word in 0..CHUNK {
                        for bit in Bits(wanted[word]) {
                            let byte = |bytes: &Bytes| u32::from(bytes[bit % 8][word].to_le_bytes()[bit / 8]);
                            let number =
                                |bytes: &[Bytes; N]| bytes.iter().rev().fold(0, |sum, bytes| sum << 8 | byte(bytes));
                            let (ones, zeros) = (number(&bytes[0]) - bar.slack, number(&bytes[1]));
                            let line = (chunk * CHUNK_LINES + word * 64 + bit) as u32;
                            answer.offer(
                                Count { line, ones, zeros },
                                bar.admits(ones, zeros) | (members[word] >> bit & 1 == 1),
                            );
                        }
                    }
                }
            },
        );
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
