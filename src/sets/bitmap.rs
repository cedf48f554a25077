//! Bitmaps with room reserved ahead, so that changing them never allocates.

use core::ops::Range;

use crate::error::Result;
use crate::kernels::Bits;
use crate::memory::{Heap, List};

/// The bit that stands for `index` within its word.
#[inline(always)]
pub(crate) fn bit(index: usize) -> u64 {
    1 << (index % 64)
}

/// The positions of the set bits of `words`, lowest first.
#[inline(always)]
pub(crate) fn set_bits(words: &[u64]) -> SetBits<'_> {
    SetBits { rest: words.iter(), bits: 0, base: 0usize.wrapping_sub(64) }
}

/// See [`set_bits`]. Written by hand because `flat_map` does not inline into a kernel.
#[derive(Clone)]
pub(crate) struct SetBits<'a> {
    rest: core::slice::Iter<'a, u64>,
    bits: u64,
    base: usize,
}

impl Iterator for SetBits<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.bits == 0 {
            self.bits = *self.rest.next()?;
            self.base = self.base.wrapping_add(64);
        }
        let lane = self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(self.base + lane)
    }
}

/// The words that one vector instruction can take.
pub(crate) const BLOCK: usize = 8;

/// See [`Marks::blocks`].
pub(crate) struct Blocks<'a>(SetBits<'a>);

impl Iterator for Blocks<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let block = self.0.next()? / BLOCK;
        self.0.bits &= !(((1 << BLOCK) - 1) << (block * BLOCK % 64));
        Some(block)
    }
}

/// A bitmap that knows the span of words outside which it is empty, so that a few marks are quick to find.
pub(crate) struct Marks {
    words: List<u64>,
    start: usize,
    end: usize,
}

impl Marks {
    pub fn new(heap: &Heap) -> Self {
        Self { words: List::new(heap), start: usize::MAX, end: 0 }
    }

    /// Makes room for marks below `len`, and drops whole words beyond.
    pub fn resize(&mut self, len: usize) -> Result<()> {
        self.words.resize(len.div_ceil(64), 0)?;
        self.end = self.end.min(self.words.len());
        Ok(())
    }

    #[inline(always)]
    fn span(&self) -> Range<usize> {
        self.start.min(self.end)..self.end
    }

    /// False only if nothing is marked.
    #[inline(always)]
    pub fn may_have_any(&self) -> bool {
        self.start < self.end
    }

    #[inline(always)]
    pub fn insert(&mut self, index: usize) {
        let word = &mut self.words[index / 64];
        // A word that has a mark is inside the span already.
        if *word == 0 {
            self.start = self.start.min(index / 64);
            self.end = self.end.max(index / 64 + 1);
        }
        *word |= bit(index);
    }

    /// Marks each index whose flag is set, without a branch.
    #[inline(always)]
    pub fn extend(&mut self, indices: impl Iterator<Item = (usize, bool)>) {
        let (words, mut start, mut end) = (&mut self.words[..], self.start, self.end);
        for (index, marked) in indices {
            words[index / 64] |= u64::from(marked) << (index % 64);
            (start, end) = (start.min(index / 64), end.max(index / 64 + 1));
        }
        (self.start, self.end) = (start, end);
    }

    /// Marks the index of each word of `bitmap` that has a bit set.
    #[inline(always)]
    pub fn insert_occupied(&mut self, bitmap: &[u64]) {
        for (marks, words) in self.words.iter_mut().zip(bitmap.chunks(64)) {
            let mut occupied = 0;
            for (lane, &word) in words.iter().enumerate() {
                occupied |= u64::from(word != 0) << lane;
            }
            *marks |= occupied;
        }
        (self.start, self.end) = (0, self.end.max(bitmap.len().div_ceil(64)));
    }

    /// The marks below 64, as bits.
    #[inline(always)]
    pub fn first_word(&self) -> u64 {
        self.words.first().copied().unwrap_or(0)
    }

    /// The reverse of `first_word`.
    #[inline(always)]
    pub fn insert_first_word(&mut self, marks: u64) {
        if let Some(word) = self.words.first_mut() {
            *word |= marks;
            (self.start, self.end) = (0, self.end.max(1));
        }
    }

    /// The runs of [`BLOCK`] indices that have a mark.
    #[inline(always)]
    pub fn blocks(&self) -> Blocks<'_> {
        Blocks(self.iter())
    }

    #[inline(always)]
    pub fn count(&self) -> u64 {
        let mut count = 0;
        for word in &self.words[self.span()] {
            count += u64::from(word.count_ones());
        }
        count
    }

    #[inline(always)]
    pub fn remove(&mut self, index: usize) {
        self.words[index / 64] &= !bit(index);
    }

    /// Marks everything below `len`.
    #[inline(always)]
    pub fn insert_below(&mut self, len: usize) {
        if let Some(last) = len.checked_sub(1) {
            self.words[..last / 64].fill(u64::MAX);
            self.words[last / 64] |= u64::MAX >> (63 - last % 64);
            (self.start, self.end) = (0, self.end.max(last / 64 + 1));
        }
    }

    #[inline(always)]
    pub fn insert_all(&mut self, other: &Self) {
        for (word, more) in self.words[other.span()].iter_mut().zip(&other.words[other.span()]) {
            *word |= more;
        }
        self.start = self.start.min(other.start);
        self.end = self.end.max(other.end);
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        let span = self.span();
        self.words[span].fill(0);
        (self.start, self.end) = (usize::MAX, 0);
    }

    /// The lowest mark. Narrows the span, so that taking marks in order is linear.
    #[inline(always)]
    pub fn first(&mut self) -> Option<usize> {
        while self.start < self.end {
            if let Some(lane) = Bits(self.words[self.start]).next() {
                return Some(self.start * 64 + lane);
            }
            self.start += 1;
        }
        (self.start, self.end) = (usize::MAX, 0);
        None
    }

    /// The lowest mark at or above `index`.
    #[inline(always)]
    pub fn first_from(&self, index: usize) -> Option<usize> {
        let (&word, rest) = self.words.get(index / 64..self.end)?.split_first()?;
        SetBits { rest: rest.iter(), bits: word & !(bit(index) - 1), base: index / 64 * 64 }.next()
    }

    #[inline(always)]
    pub fn iter(&self) -> SetBits<'_> {
        let span = self.span();
        SetBits { base: (span.start * 64).wrapping_sub(64), ..set_bits(&self.words[span]) }
    }

    pub fn release_slack(&mut self) -> Result<()> {
        self.words.release_slack()
    }
}

/// A bitmap over slots with a summary of its occupied words, so that a sparse one is quick to walk.
pub(crate) struct SlotSet {
    words: List<u64>,
    occupied: Marks,
    len: u32,
}

impl SlotSet {
    pub fn new(heap: &Heap) -> Self {
        Self { words: List::new(heap), occupied: Marks::new(heap), len: 0 }
    }

    /// Sets the room to `words` words. Any that are dropped must be empty. The words are padded to whole blocks.
    pub fn resize(&mut self, words: usize) -> Result<()> {
        self.occupied.resize(words)?;
        self.words.resize(words.next_multiple_of(BLOCK), 0)
    }

    pub fn release_slack(&mut self) -> Result<()> {
        self.words.release_slack().and(self.occupied.release_slack())
    }

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.len
    }

    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The indices of the words that hold a slot.
    #[inline(always)]
    pub fn occupied(&self) -> &Marks {
        &self.occupied
    }

    #[inline(always)]
    pub fn contains(&self, slot: u32) -> bool {
        self.words.get(slot as usize / 64).is_some_and(|word| word & bit(slot as usize) != 0)
    }

    /// Puts `slot` in if it is out, and out if it is in. Returns whether it is in now.
    #[inline(always)]
    pub fn toggle(&mut self, slot: u32) -> bool {
        let (index, bit) = (slot as usize / 64, bit(slot as usize));
        let word = &mut self.words[index];
        *word ^= bit;
        let inside = *word & bit != 0;
        if inside {
            self.occupied.insert(index);
            self.len += 1;
        } else {
            if *word == 0 {
                self.occupied.remove(index);
            }
            self.len -= 1;
        }
        inside
    }

    pub fn insert(&mut self, slot: u32) {
        if !self.contains(slot) {
            self.toggle(slot);
        }
    }

    /// The lowest slot.
    #[inline]
    pub fn first(&mut self) -> Option<u32> {
        let index = self.occupied.first()?;
        Some((index * 64) as u32 + self.words[index].trailing_zeros())
    }

    /// The slots, lowest first.
    pub fn iter(&self) -> impl Iterator<Item = u32> + Clone + '_ {
        self.slots_in(|index| self.words[index])
    }

    /// The slots that `other`, which has the same room, lacks.
    pub fn without<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = u32> + 'a {
        self.slots_in(|index| self.words[index] & !other.words[index])
    }

    /// The slots that `word` gives for each occupied index.
    fn slots_in(&self, word: impl Fn(usize) -> u64 + Clone) -> impl Iterator<Item = u32> + Clone {
        self.occupied.iter().flat_map(move |index| Bits(word(index)).map(move |lane| (index * 64 + lane) as u32))
    }
}
