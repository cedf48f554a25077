//! The Basis Usage problem: the factors whose columns, together, come closest to a given set.
//!
//! It is NP-hard, so this is a local search: the best flip until none helps, then a try without each chosen factor.

use core::cmp::Reverse;

use super::workspace::Standing;
use super::{Scorer, Workspace};
use crate::error::Result;
use crate::memory::List;
use crate::state::Id;

/// A factor that a folded-in set of columns uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Its [id](crate::Factor::id). The model may have dropped it since the scorer was built.
    pub factor: u64,
    /// How much the set's cost would rise without it: above 0.
    pub gain: i64,
    /// How many of the set's columns it has.
    pub ones: u32,
    /// How many columns it has.
    pub columns: u32,
}

impl Scorer {
    /// The factors that a row with these columns would be in, at the model's costs, the highest gain first.
    ///
    /// Taking any one factor in or out does not lower the cost. Order, repeats and unknown columns make no difference.
    pub fn fold_in<'w, 'i>(
        &self,
        columns: impl IntoIterator<Item: Into<Id<'i>>>,
        workspace: &'w mut Workspace,
    ) -> Result<&'w [Usage]> {
        workspace.give(self, columns.into_iter().map(Into::into))?;
        workspace.meet_factors(self)?;
        let Workspace { given, standings, met, usages, trial, .. } = workspace;
        Search { scorer: self, given, met, standings, trial }.run()?;
        usages.clear();
        for factor in met.iter().map(|&factor| factor as usize).filter(|&factor| standings[factor].chosen) {
            let (Standing { gain, ones, .. }, columns) = (standings[factor], self.columns_of.get(factor).len() as u32);
            usages.push(Usage { factor: self.factor_ids[factor], gain, ones, columns })?;
        }
        usages.sort_unstable_by_key(|usage| (Reverse(usage.gain), usage.factor));
        Ok(usages)
    }
}

struct Search<'a> {
    scorer: &'a Scorer,
    given: &'a [u32],
    met: &'a [u32],
    /// Only the gains of factors in `met` mean anything: no other can gain.
    standings: &'a mut [Standing],
    trial: &'a mut List<u32>,
}

impl Search<'_> {
    fn run(&mut self) -> Result<()> {
        for &factor in self.met {
            let (standing, columns) =
                (&mut self.standings[factor as usize], self.scorer.columns_of.get(factor as usize));
            standing.gain = self.scorer.origin.costs.saving(columns.len() as u64, standing.ones.into());
        }
        self.settle(None)?;
        // One large factor can keep out several that would fit better.
        for &factor in self.met {
            if self.standings[factor as usize].chosen {
                let loss = self.flip(factor);
                if loss + self.settle(Some(factor))? <= 0 {
                    while let Some(flipped) = self.trial.pop() {
                        self.flip(flipped);
                    }
                    self.flip(factor);
                }
            }
        }
        self.settle(None).map(drop)
    }

    /// Makes the best flip, other than of `barred`, until none is left. Returns how far the cost fell.
    fn settle(&mut self, barred: Option<u32>) -> Result<i64> {
        let mut saved = 0;
        self.trial.clear();
        loop {
            let flips = self.met.iter().filter(|&&factor| Some(factor) != barred);
            let best = flips.filter_map(|&factor| Some((self.saving_of_flip(factor)?, Reverse(factor)))).max();
            let Some((_, Reverse(factor))) = best else { return Ok(saved) };
            self.trial.push(factor)?;
            saved += self.flip(factor);
        }
    }

    /// What a flip saves, if it is due: a factor belongs exactly if it gains, and in tiling covers no 0.
    fn saving_of_flip(&self, factor: u32) -> Option<i64> {
        let Standing { gain, chosen, ones, .. } = self.standings[factor as usize];
        let admitted =
            !self.scorer.origin.costs.tiling || ones as usize == self.scorer.columns_of.get(factor as usize).len();
        (chosen != (gain > 0) && admitted).then_some(gain.abs())
    }

    /// Takes a factor in or out, and returns how far the cost fell.
    fn flip(&mut self, factor: u32) -> i64 {
        let Self { scorer, given, standings, .. } = self;
        let step = if core::mem::take(&mut standings[factor as usize].chosen) { -1 } else { 1 };
        for &column in scorer.columns_of.get(factor as usize) {
            let holders = scorer.factors_of.get(column as usize);
            let covers = holders.iter().filter(|&&holder| standings[holder as usize].chosen).count();
            if holders.len() > 1 && covers < 2 {
                let value = scorer.origin.costs.saving(1, given.binary_search(&column).is_ok().into());
                for &holder in holders.iter().filter(|&&holder| holder != factor) {
                    // The column counts in the holder's gain only while no other chosen factor covers it.
                    let standing = &mut standings[holder as usize];
                    if covers == usize::from(standing.chosen) {
                        standing.gain -= step * value;
                    }
                }
            }
        }
        standings[factor as usize].chosen = step > 0;
        step * standings[factor as usize].gain
    }
}
