//! One thread's scratch memory, and the set of columns that a question is about.

use super::ranking::Scored;
use super::{Reason, Scorer, Usage};
use crate::error::Result;
use crate::memory::{Heap, List, Memory};
use crate::state::Id;

/// How a factor stands to the given columns.
#[derive(Clone, Copy, Default)]
pub(super) struct Standing {
    /// How many of them it has.
    pub ones: u32,
    /// In an explanation: what those bring to the score.
    pub weight: f32,
    /// In fold-in: how much lower the cost is with it than without.
    pub gain: i64,
    pub chosen: bool,
}

/// Scratch memory for a [`Scorer`]'s answers: one for each thread.
///
/// It works with any scorer. It grows to fit the largest question so far, and then allocates no more.
pub struct Workspace {
    /// The given columns that the scorer knows, rising.
    pub(super) given: List<u32>,
    /// By factor.
    pub(super) standings: List<Standing>,
    /// The factors that have a given column, rising.
    pub(super) met: List<u32>,
    pub(super) best: List<Scored>,
    pub(super) reasons: List<Reason>,
    pub(super) usages: List<Usage>,
    /// The factors that a trial of fold-in has flipped.
    pub(super) trial: List<u32>,
}

impl Workspace {
    /// An empty workspace that takes every byte from `memory`.
    pub fn new(memory: Memory) -> Result<Self> {
        let heap = &Heap::new(memory)?;
        Ok(Self {
            given: List::new(heap),
            standings: List::new(heap),
            met: List::new(heap),
            best: List::new(heap),
            reasons: List::new(heap),
            usages: List::new(heap),
            trial: List::new(heap),
        })
    }

    /// The bytes that it holds from its allocator.
    pub fn bytes(&self) -> u64 {
        self.given.heap().used() as u64
    }

    #[cfg(feature = "ffi")]
    pub(crate) fn heap(&self) -> &Heap {
        self.given.heap()
    }

    /// Takes the columns of the next question. Neither their order nor repeats matter.
    pub(super) fn give<'i>(&mut self, scorer: &Scorer, columns: impl Iterator<Item = Id<'i>>) -> Result<()> {
        let given = &mut self.given;
        given.clear();
        columns.filter_map(|id| scorer.directory.find(id)).try_for_each(|column| given.push(column))?;
        given.sort_unstable();
        let mut distinct = 0;
        for at in 0..given.len() {
            given[distinct] = given[at];
            distinct += usize::from(distinct == 0 || given[distinct - 1] != given[at]);
        }
        given.truncate(distinct);
        Ok(())
    }

    /// Finds the factors that have a given column.
    pub(super) fn meet_factors(&mut self, scorer: &Scorer) -> Result<()> {
        self.standings.clear();
        self.standings.resize(scorer.factor_ids.len(), Standing::default())?;
        for &column in self.given.iter() {
            scorer.factors_of.get(column as usize).iter().for_each(|&factor| self.standings[factor as usize].ones += 1);
        }
        self.met.clear();
        let mut met = (0..).zip(self.standings.iter()).filter(|(_, standing)| standing.ones > 0);
        met.try_for_each(|(factor, _)| self.met.push(factor))
    }
}

impl core::fmt::Debug for Workspace {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        out.debug_struct("Workspace").field("bytes", &self.bytes()).finish()
    }
}
