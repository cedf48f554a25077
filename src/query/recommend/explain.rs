//! Which factors a recommendation comes from.
//!
//! A score is a sum with a term for each given column, so a factor's part is the sum over the given columns that it has.

use super::scorer::BLOCK;
use super::{Scorer, Workspace};
use crate::error::Result;

/// A factor that speaks for a recommendation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reason {
    /// Its [id](crate::Factor::id). The model may have dropped it since the scorer was built.
    pub factor: u64,
    /// What the row's columns in this factor bring to the score: above 0. A column counts in each of its factors.
    pub weight: f32,
    /// Whether the recommended column is in the factor too.
    pub holds_column: bool,
}

impl Scorer {
    /// Gives each of the workspace's best columns up to `most` reasons.
    pub(super) fn explain(&self, most: usize, workspace: &mut Workspace) -> Result<()> {
        workspace.reasons.clear();
        if most == 0 {
            return Ok(());
        }
        workspace.meet_factors(self)?;
        let Workspace { given, standings, met, best, reasons, .. } = workspace;
        for scored in best.iter_mut() {
            let column = scored.column as usize;
            let (code, unit) = (&self.codes[column], self.blocks[column / BLOCK].units[column % BLOCK]);
            self.origin.kernel.run(
                #[inline(always)]
                || {
                    for &own in given.iter() {
                        let term = code.dot(&self.codes[own as usize]) as f32 * self.evidence[own as usize] * unit;
                        for &factor in self.factors_of.get(own as usize) {
                            standings[factor as usize].weight += term;
                        }
                    }
                },
            );
            let start = reasons.len();
            for &factor in met.iter() {
                let weight = core::mem::take(&mut standings[factor as usize].weight);
                if weight > 0.0 {
                    let holds_column = self.factors_of.get(column).binary_search(&factor).is_ok();
                    reasons.push(Reason { factor: self.factor_ids[factor as usize], weight, holds_column })?;
                }
            }
            reasons[start..].sort_unstable_by(|a, b| b.weight.total_cmp(&a.weight).then(a.factor.cmp(&b.factor)));
            reasons.truncate(start.saturating_add(most));
            scored.reasons = start..reasons.len();
        }
        Ok(())
    }
}
