//! Each line's factors, as bits.

use crate::error::Result;
use crate::kernels::prefetch;
use crate::memory::{Heap, List};
use crate::sets::bit;

/// One bit per factor index for every line of a side: a single word up to rank 64.
pub(super) struct Masks {
    words: List<u64>,
    stride: usize,
}

impl Masks {
    pub fn new(heap: &Heap) -> Self {
        Self { words: List::new(heap), stride: 1 }
    }

    #[inline(always)]
    pub fn of(&self, slot: usize) -> &[u64] {
        &self.words[slot * self.stride..][..self.stride]
    }

    /// One word of a line's mask.
    #[inline(always)]
    pub fn word(&self, slot: usize, word: usize) -> u64 {
        self.words[slot * self.stride + word]
    }

    #[inline(always)]
    pub fn prefetch(&self, slot: usize) {
        prefetch(&self.words, slot * self.stride);
    }

    #[inline(always)]
    pub fn toggle(&mut self, slot: u32, factor: usize) {
        self.words[slot as usize * self.stride + factor / 64] ^= bit(factor);
    }

    pub fn resize(&mut self, lines: usize) -> Result<()> {
        self.words.resize(lines.saturating_mul(self.stride), 0)
    }

    pub fn release_slack(&mut self) -> Result<()> {
        self.words.release_slack()
    }

    /// Makes room for `words` words a line.
    pub fn widen(&mut self, words: usize) -> Result<()> {
        if words > self.stride { self.set_stride(words) } else { Ok(()) }
    }

    /// Gives up the words past the first `words`, which must be empty.
    pub fn narrow(&mut self, words: usize) -> Result<()> {
        if words.max(1) < self.stride { self.set_stride(words.max(1)) } else { Ok(()) }
    }

    fn set_stride(&mut self, stride: usize) -> Result<()> {
        let (lines, common) = (self.words.len() / self.stride, stride.min(self.stride));
        let mut words = List::filled(self.words.heap(), lines.saturating_mul(stride), 0)?;
        for (new, old) in words.chunks_exact_mut(stride).zip(self.words.chunks_exact(self.stride)) {
            new[..common].copy_from_slice(&old[..common]);
        }
        *self = Self { words, stride };
        Ok(())
    }
}
