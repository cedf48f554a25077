//! A table of bits with rows of equal length.

use crate::error::{Error, Result};
use crate::memory::{Heap, List};

/// Sets the bits at these positions.
#[inline(always)]
pub(super) fn write_bits(words: &mut [u64], positions: &[u32]) {
    // Neighbours often share a word, and would each wait for the last one's write. Four distant runs do not.
    let (runs, rest) = positions.split_at(positions.len() / 4 * 4);
    let (mut set, len) = (|position: u32| words[position as usize / 64] |= 1 << (position % 64), runs.len() / 4);
    (0..len).for_each(|index| (0..4).for_each(|run| set(runs[run * len + index])));
    rest.iter().copied().for_each(set);
}

/// Rows of `stride` words each, in one block.
pub(super) struct Table {
    words: List<u64>,
    stride: usize,
}

impl Table {
    pub fn new(heap: &Heap, rows: usize, stride: usize) -> Result<Self> {
        let mut table = Self { words: List::new(heap), stride };
        table.resize(rows)?;
        Ok(table)
    }

    /// Adds empty rows, or drops the last ones.
    pub fn resize(&mut self, rows: usize) -> Result<()> {
        self.words.resize(rows.checked_mul(self.stride).ok_or(Error::OutOfMemory)?, 0)
    }

    /// Makes every row at least `stride` words long.
    pub fn widen(&mut self, stride: usize) -> Result<()> {
        if stride > self.stride {
            let mut wider = Self::new(self.words.heap(), self.words.len() / self.stride, stride)?;
            for (to, from) in wider.words.chunks_mut(stride).zip(self.words.chunks(self.stride)) {
                to[..from.len()].copy_from_slice(from);
            }
            *self = wider;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.stride
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.stride..][..self.stride]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [u64] {
        &mut self.words[row * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn word(&self, row: usize, word: usize) -> u64 {
        self.words[row * self.stride + word]
    }

    #[inline(always)]
    pub fn get(&self, row: usize, bit: usize) -> bool {
        self.word(row, bit / 64) >> (bit % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn toggle(&mut self, row: usize, bit: usize) {
        self.words[row * self.stride + bit / 64] ^= 1 << (bit % 64);
    }
}
