//! Panda: each factor grows from a core without 0s, for as long as the cost plus the memberships does not rise.

use core::cmp::Reverse;

use super::Best;
use super::buffer::Buffer;
use super::draft::{Count, Draft};
use super::matrix::Matrix;
use super::tally::{Bar, Tally};
use crate::error::Result;
use crate::memory::List;
use crate::sets::set_bits;
use crate::state::Pair;
use crate::state::Side::{self, Columns, Rows};

pub(super) fn run(tally: &mut Tally<'_, '_>, best: &mut Best) -> Result<()> {
    let (matrix, costs) = (tally.matrix, best.goal.costs);
    let (heap, columns, bar) = (matrix.heap(), &matrix.lines[Columns], Bar::of(costs));
    let mut draft = Draft::new(matrix)?;
    let mut open_ones = List::collect(heap, (0..columns.len()).map(|column| columns.degree(column)))?;
    let mut order = List::new(heap);
    for _ in 0..best.goal.rank {
        order.refill((0..columns.len()).filter(|&column| open_ones[column as usize] > 0))?;
        order.sort_unstable_by_key(|&column| (Reverse(open_ones[column as usize]), columns.slot(column)));
        tally.beat(16 * u64::from(columns.len()) + u64::from(matrix.lines[Rows].len()))?;
        let Some((&first, later)) = order.split_first() else { break };
        let mut pattern = Pattern::new(matrix, &draft, bar)?;
        let queue = pattern.find_core(tally, first, later, &open_ones)?;
        pattern.extend(tally, &queue)?;
        if pattern.surplus < 0 {
            break;
        }
        let counts = List::collect(heap, pattern.members[Columns].iter().map(|&line| pattern.count(Columns, line)))?;
        let Pattern { members, .. } = pattern;
        let factor = draft.start(Rows, &members[Rows])?;
        draft.revise(factor, Columns, &counts, |_| true, |_| ());
        counts.iter().for_each(|count| open_ones[count.line as usize] -= count.ones);
        tally.pulse.cost = draft.cost(matrix, costs);
    }
    // Panda has its own measure, so its last draft stands even if a prefix has a shorter description.
    best.score = f64::INFINITY;
    best.offer(&draft, tally).map(drop)
}

/// A line's cells in the pattern's lines of the other side.
#[derive(Clone, Copy, Default)]
struct Standing {
    open_ones: u32,
    covered: u32,
    is_member: bool,
}

/// The next factor.
struct Pattern<'a> {
    draft: &'a Draft,
    bar: Bar,
    members: Pair<List<u32>>,
    counts: Pair<List<Standing>>,
    /// What it saves, less its memberships.
    surplus: i64,
    open: Buffer<u32>,
    covered: List<u64>,
}

impl<'a> Pattern<'a> {
    fn new(matrix: &Matrix, draft: &'a Draft, bar: Bar) -> Result<Self> {
        let heap = matrix.heap();
        let counts = |side| List::filled(heap, matrix.lines[side].len() as usize, Standing::default());
        let (members, counts) = (Pair::from_fn(|_| List::new(heap)), Pair([counts(Rows)?, counts(Columns)?]));
        Ok(Self { draft, bar, members, counts, surplus: 0, open: Buffer::new(matrix)?, covered: List::new(heap) })
    }

    /// Intersects the `later` columns into the `first`, and returns those that would have raised the cost.
    fn find_core(
        &mut self,
        tally: &mut Tally<'_, '_>,
        first: u32,
        later: &[u32],
        open_ones: &[u32],
    ) -> Result<List<u32>> {
        let heap = tally.matrix.heap();
        let (mut rows, mut columns, mut queue) = (List::new(heap), List::collect(heap, [first])?, List::new(heap));
        // A row is in the core if it has a 1 in as many of its columns as there are.
        let mut depth = List::filled(heap, self.counts[Rows].len(), 0)?;
        tally.open_ones(self.draft, Columns, first, &mut self.open)?;
        rows.extend_from_slice(&self.open)?;
        rows.iter().for_each(|&row| depth[row as usize] = 1);
        for &column in later {
            let (height, width) = (rows.len() as i64, columns.len() as i64);
            let surplus = |height: i64, width: i64| i64::from(self.bar.miss) * height * width - height - width;
            let is_no_worse = |kept: usize| kept > 0 && surplus(kept as i64, width + 1) >= surplus(height, width);
            if is_no_worse(open_ones[column as usize] as usize) {
                tally.open_ones(self.draft, Columns, column, &mut self.open)?;
                let kept = || self.open.iter().copied().filter(|&row| depth[row as usize] == columns.len() as u32);
                if is_no_worse(kept().count()) {
                    rows.refill(kept())?;
                    rows.iter().for_each(|&row| depth[row as usize] += 1);
                    columns.push(column)?;
                    continue;
                }
            }
            queue.push(column)?;
        }
        rows.iter().try_for_each(|&row| self.join(tally, Rows, row))?;
        columns.iter().try_for_each(|&column| self.join(tally, Columns, column))?;
        Ok(queue)
    }

    /// Adds, in turn, every row and the next queued column that does not raise the cost.
    fn extend(&mut self, tally: &mut Tally<'_, '_>, queue: &[u32]) -> Result<()> {
        let matrix = tally.matrix;
        self.admit(tally, Rows, 0..matrix.lines[Rows].len())?;
        for &column in queue {
            if self.admit(tally, Columns, [column])? {
                // Only a row with a 1 in the new column can have gained.
                self.admit(tally, Rows, matrix.lines[Columns].ones(column).iter().copied())?;
            }
        }
        Ok(())
    }

    /// Lets those of `lines` join that pay for their membership, and says whether any did.
    fn admit(&mut self, tally: &mut Tally<'_, '_>, side: Side, lines: impl IntoIterator<Item = u32>) -> Result<bool> {
        let before = self.members[side].len();
        for line in lines {
            if !self.counts[side][line as usize].is_member && self.bar.gain(self.count(side, line)) > 0 {
                self.join(tally, side, line)?;
            }
        }
        Ok(self.members[side].len() > before)
    }

    fn count(&self, side: Side, line: u32) -> Count {
        let Standing { open_ones: ones, covered, .. } = self.counts[side][line as usize];
        Count { line, ones, zeros: self.members[side.other()].len() as u32 - covered - ones }
    }

    fn join(&mut self, tally: &mut Tally<'_, '_>, side: Side, line: u32) -> Result<()> {
        self.surplus += self.bar.gain(self.count(side, line)) - 1;
        self.members[side].push(line)?;
        self.counts[side][line as usize].is_member = true;
        tally.open_ones(self.draft, side, line, &mut self.open)?;
        let crossing = &mut self.counts[side.other()];
        self.open.iter().for_each(|&other| crossing[other as usize].open_ones += 1);

        self.covered.clear();
        for factor in self.draft.factors_of(side, line) {
            let words = (self.draft.shapes[factor].end[side.other()] as usize).div_ceil(64);
            self.covered.resize(words.max(self.covered.len()), 0)?;
            let set = self.draft.sets[side.other()].row(factor);
            self.covered.iter_mut().zip(set).for_each(|(covered, set)| *covered |= set);
        }
        let covered = set_bits(&self.covered).map(|other| crossing[other].covered += 1).count();
        tally.beat((covered + self.covered.len()) as u64)
    }
}
