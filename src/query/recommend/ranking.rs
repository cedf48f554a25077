//! The columns that score highest for a given set.

use core::cmp::Ordering;
use core::ops::Range;

use super::scorer::BLOCK;
use super::vectors::{Code, Vector};
use super::{Reason, Scorer, Workspace};
use crate::error::Result;
use crate::kernels::Bits;
use crate::memory::List;
use crate::state::{Directory, Id};

/// What to recommend.
pub struct Request<'f> {
    /// The most columns to return.
    pub count: usize,
    /// The most explaining factors to give for each.
    pub reasons: usize,
    /// Says whether a column may be returned. It is asked only about those that could be, once each.
    pub filter: Option<&'f mut dyn FnMut(Id<'_>) -> bool>,
}

impl Request<'_> {
    /// The best `count` columns, with no filter and no reasons.
    pub fn top(count: usize) -> Self {
        Self { count, reasons: 0, filter: None }
    }
}

/// One recommended column. Its id borrows the scorer, and its reasons the workspace.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recommendation<'s, 'w> {
    /// The column.
    pub column: Id<'s>,
    /// Higher is better. It is finite, but no probability: compare it within one answer only.
    pub score: f32,
    /// The factors that bring most to the score, the weightiest first.
    pub reasons: &'w [Reason],
}

/// An answer: recommendations from the best down. Of equal ones, the more popular comes first.
#[derive(Clone)]
pub struct Ranking<'s, 'w> {
    directory: &'s Directory,
    best: core::slice::Iter<'w, Scored>,
    reasons: &'w [Reason],
}

impl<'s, 'w> Iterator for Ranking<'s, 'w> {
    type Item = Recommendation<'s, 'w>;

    fn next(&mut self) -> Option<Self::Item> {
        let Scored { column, score, reasons } = self.best.next()?.clone();
        Some(Recommendation { column: self.directory.id(column), score, reasons: &self.reasons[reasons] })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.best.size_hint()
    }
}

impl ExactSizeIterator for Ranking<'_, '_> {}

impl core::fmt::Debug for Ranking<'_, '_> {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        out.debug_list().entries(self.clone()).finish()
    }
}

#[derive(Clone)]
pub(super) struct Scored {
    pub column: u32,
    pub score: f32,
    /// Where its reasons are in the workspace.
    pub reasons: Range<usize>,
}

fn best_first(left: &Scored, right: &Scored) -> Ordering {
    right.score.total_cmp(&left.score).then(left.column.cmp(&right.column))
}

/// The sum of the given columns' vectors.
struct Taste {
    code: Code<i16>,
    unit: f32,
    /// A little over its length, so that rounding cannot break a bound.
    reach: f32,
}

impl Scorer {
    /// Ranks the columns outside `given` that `exists` and the request's filter both accept.
    pub(crate) fn rank_for<'s, 'w, 'i>(
        &'s self,
        given: impl Iterator<Item = Id<'i>>,
        exists: impl Fn(Id<'_>) -> bool,
        Request { count, reasons, mut filter }: Request<'_>,
        workspace: &'w mut Workspace,
    ) -> Result<Ranking<'s, 'w>> {
        workspace.give(self, given)?;
        let Workspace { given, best, .. } = workspace;
        let mut accept = |column: u32| {
            given.binary_search(&column).is_err() && {
                let id = self.directory.id(column);
                exists(id) && filter.as_mut().is_none_or(|filter| filter(id))
            }
        };
        best.clear();
        if count > 0 {
            self.find_best(&self.taste(given), count, &mut accept, best)?;
        }
        self.explain(reasons, workspace)?;
        Ok(Ranking { directory: &self.directory, best: workspace.best.iter(), reasons: &workspace.reasons })
    }

    fn taste(&self, given: &[u32]) -> Taste {
        let (code, unit) = self.origin.kernel.run(
            #[inline(always)]
            || {
                let mut sum = Vector::ZERO;
                for &column in given {
                    sum.add(self.evidence[column as usize], &self.codes[column as usize].0);
                }
                sum.to_shorts()
            },
        );
        Taste { code, unit, reach: 1.001 * unit * code.norm() }
    }

    fn find_best(
        &self,
        taste: &Taste,
        count: usize,
        accept: &mut dyn FnMut(u32) -> bool,
        best: &mut List<Scored>,
    ) -> Result<()> {
        // `count` accepted columns score at least this, and come earlier than any that is left.
        let (mut bar, mut scores) = (f32::NEG_INFINITY, [0.0; BLOCK]);
        for (index, block) in self.blocks.iter().enumerate() {
            if taste.reach * block.reach + block.priors[0] <= bar {
                continue;
            }
            for lane in Bits(self.score_block(taste, index, bar, &mut scores)) {
                let (column, score) = ((index * BLOCK + lane) as u32, scores[lane]);
                if score > bar && accept(column) {
                    best.push(Scored { column, score, reasons: 0..0 })?;
                    if best.len() / 2 >= count {
                        bar = best.select_nth_unstable_by(count - 1, best_first).1.score;
                        best.truncate(count);
                    }
                }
            }
        }
        best.sort_unstable_by(best_first);
        best.truncate(count);
        Ok(())
    }

    /// Scores a block, and returns the lanes above `bar`.
    fn score_block(&self, taste: &Taste, index: usize, bar: f32, scores: &mut [f32; BLOCK]) -> u64 {
        let (block, codes) = (&self.blocks[index], &self.codes[index * BLOCK..]);
        self.origin.kernel.run(
            #[inline(always)]
            || {
                // Locals, so that the taste stays in registers.
                let (own, mut dots) = (taste.code, [0; BLOCK]);
                for (dot, code) in dots.iter_mut().zip(codes) {
                    *dot = own.dot(code);
                }
                let mut above = 0;
                for (lane, score) in scores.iter_mut().enumerate() {
                    *score = dots[lane] as f32 * taste.unit * block.units[lane] + block.priors[lane];
                    above |= u64::from(*score > bar) << lane;
                }
                above & u64::MAX >> BLOCK.saturating_sub(codes.len())
            },
        )
    }
}
