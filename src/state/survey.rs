//! Scratch for one flip: where the line's 1s are, and where its other factors cover it.

use crate::error::Result;
use crate::memory::{Heap, List};
use crate::sets::{BLOCK, IndexSet, Marks, SlotSet, Stored};

/// Whether so few bits in so many words are quicker one by one than as vectors. It is decided for a whole flip, since a
/// choice for each word could not be predicted.
#[inline(always)]
pub(super) fn is_sparse(bits: u64, words: u64) -> bool {
    bits * 2 < words * 5
}

/// Up to this many words, going through all of a factor's is quicker than finding those that have a member.
const NARROW: usize = 64;

#[inline(always)]
fn cover([once, twice]: &mut [[u64; BLOCK]; 2], more: &[u64; BLOCK]) {
    *twice = core::array::from_fn(|word| twice[word] | (once[word] & more[word]));
    *once = core::array::from_fn(|word| once[word] | more[word]);
}

/// 64 cells of the line, of which some are in the flipped factor.
#[derive(Clone, Copy, Default)]
pub(super) struct Strip {
    pub word: usize,
    pub ones: u64,
    /// In the flipped factor and in no other.
    pub fresh: u64,
    /// In the flipped factor and in just one other.
    pub shared: u64,
}

/// Between flips its bitmaps are all zero.
pub(super) struct Survey {
    ones: List<u64>,
    /// Covered by another factor, and by two or more.
    covered: List<[[u64; BLOCK]; 2]>,
    /// The words where a bitmap or the flipped factor has a bit.
    touched: Marks,
    /// The bits that were added to those.
    bits: u64,
    strips: List<Strip>,
}

impl Survey {
    pub fn new(heap: &Heap) -> Self {
        Self {
            ones: List::new(heap),
            covered: List::new(heap),
            touched: Marks::new(heap),
            bits: 0,
            strips: List::new(heap),
        }
    }

    pub fn resize(&mut self, words: usize) -> Result<()> {
        self.ones.resize(words.next_multiple_of(BLOCK), 0)?;
        self.covered.resize(words.div_ceil(BLOCK), [[0; BLOCK]; 2])?;
        self.touched.resize(words)?;
        self.strips.resize(words, Strip::default())
    }

    pub fn release_slack(&mut self) -> Result<()> {
        let bitmaps = self.ones.release_slack().and(self.covered.release_slack());
        bitmaps.and(self.touched.release_slack()).and(self.strips.release_slack())
    }

    #[inline(always)]
    pub fn add_ones(&mut self, line: &IndexSet, words: usize) {
        let ones = &mut self.ones[..words];
        self.bits += u64::from(line.len());
        match line.stored() {
            Stored::Entries(entries) => self.touched.extend(entries.iter().map(|&entry| {
                // A vacant entry adds nothing to the first word: cheaper than a branch that cannot be predicted.
                let is_slot = entry != IndexSet::VACANT;
                let word = if is_slot { entry as usize / 64 } else { 0 };
                ones[word] |= u64::from(is_slot) << (entry % 64);
                (word, is_slot)
            })),
            Stored::Words(bitmap) => {
                let bitmap = &bitmap[..words.min(bitmap.len())];
                ones[..bitmap.len()].copy_from_slice(bitmap);
                self.touched.insert_occupied(bitmap);
            }
        }
    }

    /// Takes the members of the line's other factors, on a side of `words` words.
    #[inline(always)]
    pub fn add_others<'a>(&mut self, others: impl Iterator<Item = &'a SlotSet>, words: usize) {
        let (covered, mut bits) = (&mut self.covered[..words.div_ceil(BLOCK)], 0);
        if words <= NARROW {
            let mut touched = 0;
            for members in others {
                for (block, more) in covered.iter_mut().zip(members.words().as_chunks().0) {
                    cover(block, more);
                }
                touched |= members.occupied().first_word();
                bits += u64::from(members.len());
            }
            self.touched.insert_first_word(touched);
        } else {
            for members in others {
                let more = members.words().as_chunks().0;
                for block in members.occupied().blocks() {
                    cover(&mut covered[block], &more[block]);
                }
                self.touched.insert_all(members.occupied());
                bits += u64::from(members.len());
            }
        }
        self.bits += bits;
    }

    #[inline(always)]
    pub fn add_flipped(&mut self, members: &SlotSet) {
        self.touched.insert_all(members.occupied());
        self.bits += u64::from(members.len());
    }

    /// The strips of the flipped factor's `members`.
    #[inline(always)]
    pub fn strips(&mut self, members: &SlotSet) -> &[Strip] {
        let (ones, covered, strips, mut len) = (&self.ones[..], &self.covered[..], &mut self.strips[..], 0);
        for word in members.occupied().iter() {
            let (inside, [once, twice]) = (members.words()[word], &covered[word / BLOCK]);
            let (once, twice) = (once[word % BLOCK], twice[word % BLOCK]);
            strips[len] = Strip { word, ones: ones[word], fresh: inside & !once, shared: inside & once & !twice };
            len += 1;
        }
        &strips[..len]
    }

    #[inline(always)]
    pub fn is_sparse(&self) -> bool {
        is_sparse(self.bits, self.touched.count())
    }

    #[inline(always)]
    pub fn touched(&self) -> &Marks {
        &self.touched
    }

    /// Each touched word, with its 1s and its cells that another factor covers.
    #[inline(always)]
    pub fn for_each_word(&self, mut visit: impl FnMut(usize, u64, u64)) {
        let (ones, covered) = (&self.ones[..], &self.covered[..]);
        for word in self.touched.iter() {
            visit(word, ones[word], covered[word / BLOCK][0][word % BLOCK]);
        }
    }

    /// Returns how many words were touched.
    #[inline(always)]
    pub fn wipe(&mut self) -> u64 {
        let (ones, covered) = (self.ones.as_chunks_mut::<BLOCK>().0, &mut self.covered[..]);
        for block in self.touched.blocks() {
            (ones[block], covered[block]) = Default::default();
        }
        let words = self.touched.count();
        self.touched.clear();
        self.bits = 0;
        words
    }
}
