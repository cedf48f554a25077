//! What a scorer holds, and how a capture becomes one.

use core::cmp::Reverse;

use super::Capture;
use super::capture::Origin;
use super::learn::{Embedding, Lesson};
use super::lists::Lists;
use super::vectors::Code;
use crate::error::{Error, Result};
use crate::memory::{Heap, List};
use crate::progress::{Pulse, Watcher};
use crate::state::Directory;

/// A column counts for its 1s to this power: a popular one says less about a row.
const DAMPING: f32 = -0.3;
/// A score is multiplied by its column's 1s to this power, which undoes most of the damping.
const BOOST: f32 = 0.2;
/// What a column that every row has adds to its score. It decides where a row's own columns say nothing.
const POPULARITY: f32 = 0.01;

/// Columns that are scored, or passed over, together.
pub(super) const BLOCK: usize = 64;

/// What a scorer knows of a block of columns, besides their codes. Lanes past the last column are 0.
#[derive(Clone, Copy)]
pub(super) struct Block {
    /// The unit of each code, for its column as a candidate.
    pub units: [f32; BLOCK],
    /// Each column's score for a row that has nothing. They never rise from one column to the next.
    pub priors: [f32; BLOCK],
    /// The length of the longest vector.
    pub reach: f32,
}

/// Recommends columns and folds sets of columns in.
///
/// It never changes and owns all that it needs, so it outlives its model and any number of threads may use it at once,
/// each with a [`Workspace`](super::Workspace). The host builds a new one now and then, and swaps it in.
pub struct Scorer {
    pub(super) origin: Origin,
    /// A column's slot here is its index in all that follows: the one with most 1s first.
    pub(super) directory: Directory,
    pub(super) codes: List<Code>,
    /// The unit of each code, for its column as one of a row's.
    pub(super) evidence: List<f32>,
    pub(super) blocks: List<Block>,
    /// The worthiest first.
    pub(super) factor_ids: List<u64>,
    pub(super) columns_of: Lists,
    pub(super) factors_of: Lists,
}

impl Scorer {
    /// The model's [`events`](crate::Stats::events) when the build began.
    pub fn events(&self) -> u64 {
        self.origin.events
    }

    /// How many columns it knows.
    pub fn columns(&self) -> u32 {
        self.directory.len()
    }

    /// How many factors it knows.
    pub fn rank(&self) -> u32 {
        self.factor_ids.len() as u32
    }

    /// The bytes that it holds from its allocator.
    pub fn bytes(&self) -> u64 {
        self.codes.heap().used() as u64
    }

    #[cfg(feature = "ffi")]
    pub(crate) fn heap(&self) -> &Heap {
        self.codes.heap()
    }
}

impl Capture {
    /// Makes the scorer, with no need of the model. Fails if [`Capture::step`] has not yet returned true.
    pub fn solve(self, watcher: Watcher<'_>) -> Result<Scorer> {
        self.solve_with(&mut Pulse::new(watcher))
    }

    pub(crate) fn solve_with(self, pulse: &mut Pulse<'_>) -> Result<Scorer> {
        let origin =
            self.origin.filter(|_| self.complete).ok_or(Error::InvalidArgument("the capture has steps left"))?;
        let heap = &self.heap.clone();
        let (directory, slots) = self.columns_by_popularity(pulse)?;
        let counts = List::collect(heap, slots.iter().map(|&slot| self.ones.get(slot as usize).len() as f32))?;
        let (factor_ids, factors_of, columns_of) = self.factors_by_worth(&slots, pulse)?;
        let rows = self.ones.transposed(&slots, self.row_slots as usize, pulse)?;
        drop((self, slots));

        let damping = List::collect(heap, counts.iter().map(|count| libm::powf(count.max(1.0), DAMPING)))?;
        let lesson = Lesson { rows: &rows, damping: &damping, heap, kernel: origin.kernel };
        let embedding = lesson.learn(&columns_of, pulse)?;
        let occupied = (0..rows.len()).filter(|&row| !rows.get(row).is_empty()).count();
        let blocks = blocks(heap, &embedding, &counts, occupied, pulse)?;
        let Embedding { codes, units: mut evidence } = embedding;
        evidence.iter_mut().zip(damping.iter()).for_each(|(unit, damping)| *unit *= damping);
        Ok(Scorer { origin, directory, codes, evidence, blocks, factor_ids, columns_of, factors_of })
    }

    /// The scorer's columns, and the slot that each was copied from.
    fn columns_by_popularity(&self, pulse: &mut Pulse<'_>) -> Result<(Directory, List<u32>)> {
        let keys = (0..self.ones.len()).map(|slot| (Reverse(self.ones.get(slot).len() as u32), slot as u32));
        let mut order = List::collect(&self.heap, keys)?;
        order.sort_unstable();
        let (mut directory, mut slots) = (Directory::new(&self.heap), List::with_capacity(&self.heap, order.len())?);
        for &(_, slot) in order.iter() {
            // A column that was removed and made again between two steps can have been copied twice.
            if let Some(id) = self.id(slot).filter(|&id| directory.find(id).is_none()) {
                directory.insert(id, slots.len() as u32)?;
                slots.push(slot)?;
            }
            pulse.beat(32)?;
        }
        Ok((directory, slots))
    }

    /// The factors' ids, each column's factors, and each factor's columns.
    fn factors_by_worth(&self, slots: &[u32], pulse: &mut Pulse<'_>) -> Result<(List<u64>, Lists, Lists)> {
        let mut order = List::collect(&self.heap, 0..self.factors.len() as u32)?;
        order.sort_unstable_by_key(|&factor| (Reverse(self.factors[factor as usize].1), factor));
        let ids = List::collect(&self.heap, order.iter().map(|&factor| self.factors[factor as usize].0))?;
        let columns_of =
            self.members.transposed(&order, self.ones.len(), pulse)?.transposed(slots, ids.len(), pulse)?;
        order.sort_unstable();
        Ok((ids, columns_of.transposed(&order, slots.len(), pulse)?, columns_of))
    }
}

fn blocks(
    heap: &Heap,
    embedding: &Embedding,
    counts: &[f32],
    rows: usize,
    pulse: &mut Pulse<'_>,
) -> Result<List<Block>> {
    let empty = Block { units: [0.0; BLOCK], priors: [0.0; BLOCK], reach: 0.0 };
    let mut blocks = List::filled(heap, counts.len().div_ceil(BLOCK), empty)?;
    for (column, &count) in counts.iter().enumerate() {
        let (block, lane) = (&mut blocks[column / BLOCK], column % BLOCK);
        block.units[lane] = embedding.units[column] * libm::powf(count, BOOST);
        block.priors[lane] = POPULARITY * count / rows.max(1) as f32;
        block.reach = block.reach.max(block.units[lane] * embedding.codes[column].norm());
        pulse.beat(16)?;
    }
    Ok(blocks)
}

impl core::fmt::Debug for Scorer {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let mut out = out.debug_struct("Scorer");
        out.field("events", &self.events()).field("columns", &self.columns()).field("rank", &self.rank()).finish()
    }
}
