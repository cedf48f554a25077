//! Local search on a draft: revising one side of one factor at a time.

use crate::error::Result;
use crate::fit::buffer::Buffer;
use crate::fit::draft::{Count, Draft};
use crate::fit::tally::{Bar, Question, Tally};
use crate::memory::List;
use crate::objective::Costs;
use crate::random::mix;
use crate::state::{Pair, Side};

/// Which lines a revision makes members.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Admission {
    /// Those that gain.
    Gainers,
    /// Also those that neither gain nor lose. That costs nothing, and may let them leave another factor.
    Ties,
    /// Those that gain once noise is added: up to `heat / 256` times the root of the line's open cells, so that thin
    /// factors are shaken no harder than thick ones.
    Noisy { heat: u32, seed: u64 },
    /// None, which removes the factor.
    Nobody,
}

pub(super) struct Climber<'t, 'a, 'w> {
    pub tally: &'t mut Tally<'a, 'w>,
    pub draft: Draft,
    pub costs: Costs,
    /// For each side, the factors in which a line may now gain by a flip.
    unsettled: Pair<List<u64>>,
    given: Buffer<u32>,
}

impl<'t, 'a, 'w> Climber<'t, 'a, 'w> {
    pub fn new(tally: &'t mut Tally<'a, 'w>, costs: Costs) -> Result<Self> {
        let (heap, draft) = (tally.matrix.heap(), Draft::new(tally.matrix)?);
        let given = Buffer::new(tally.matrix)?;
        Ok(Self { tally, draft, costs, unsettled: Pair::from_fn(|_| List::new(heap)), given })
    }

    /// Goes back to a settled draft.
    pub fn restore(&mut self, draft: &Draft) -> Result<()> {
        Side::BOTH.into_iter().for_each(|side| self.unsettled[side].fill(0));
        self.draft.copy_from(draft)
    }

    /// Chooses the members on one side of a factor anew, and notes which factors that may have unsettled.
    pub fn revise(&mut self, factor: usize, side: Side, rule: Admission) -> Result<()> {
        let Self { tally, draft, unsettled, given, costs } = self;
        given.set(draft.members(factor, side.other()));
        Side::BOTH.into_iter().try_for_each(|side| unsettled[side].resize(draft.masks[side].stride(), 0))?;
        let mut bar = Bar::of(*costs);
        let price = i64::from(bar.miss.min(bar.extra));
        bar.slack = match rule {
            Admission::Gainers | Admission::Nobody => 0,
            Admission::Ties => 1,
            Admission::Noisy { heat, .. } => heat * (given.len() as u32).isqrt() / 256 + 1,
        };
        tally.beat(u64::from(draft.shapes[factor].end[side.other()]) / 64)?;
        let counts = tally.count(Question { side, given, draft, factor: Some(factor), bar })?;

        let unsettle =
            |factors: &mut [u64], mask: &[u64]| factors.iter_mut().zip(mask).for_each(|(to, from)| *to |= from);
        let mut flips = 0;
        let flipped = |mask: &[u64]| {
            unsettle(&mut unsettled[side.other()], mask);
            flips += 1;
        };
        match rule {
            Admission::Gainers => draft.revise(factor, side, counts, |count| bar.gain(count) > 0, flipped),
            Admission::Ties => draft.revise(factor, side, counts, |count| bar.gain(count) >= 0, flipped),
            Admission::Noisy { heat, seed } => {
                let is_member = |count: Count| {
                    let random = mix(seed ^ u64::from(count.line));
                    let noise = i64::from(random as u8) - i64::from((random >> 8) as u8);
                    let root = root(count.ones + count.zeros + 1);
                    // The noise is in units of 1 / (256 × 256 × 16).
                    bar.gain(count).saturating_mul(1 << 20) > price * noise * i64::from(heat) * root
                };
                draft.revise(factor, side, counts, is_member, flipped);
            }
            Admission::Nobody => draft.revise(factor, side, counts, |_| false, flipped),
        }
        if flips > 0 {
            given.iter().for_each(|&line| unsettle(&mut unsettled[side], draft.masks[side.other()].row(line as usize)));
            unsettled[side.other()][factor / 64] |= 1 << (factor % 64);
        }
        unsettled[side][factor / 64] &= !(1 << (factor % 64));
        unsettled[side][factor / 64] |= u64::from(rule != Admission::Gainers) << (factor % 64);
        tally.beat(8 * flips + 2 * (tally.answer().len() + given.len()) as u64)
    }

    pub fn remove(&mut self, factor: usize) -> Result<()> {
        let Pair([rows, columns]) = self.draft.shapes[factor].len;
        self.revise(factor, if rows > columns { Side::Rows } else { Side::Columns }, Admission::Nobody)
    }

    /// Revises each unsettled side of each factor, and says whether there was any.
    pub fn sweep(&mut self, mut rule: impl FnMut() -> Admission) -> Result<bool> {
        let mut revised = false;
        for factor in 0..self.draft.places() {
            for side in Side::BOTH {
                let is_unsettled =
                    self.unsettled[side].get(factor / 64).is_some_and(|word| word >> (factor % 64) & 1 == 1);
                if is_unsettled && self.draft.shapes[factor].len[side] > 0 {
                    self.revise(factor, side, rule())?;
                    revised = true;
                }
            }
        }
        Ok(revised)
    }

    pub fn unsettle(&mut self, factor: usize) {
        Side::BOTH.into_iter().for_each(|side| self.unsettled[side][factor / 64] |= 1 << (factor % 64));
    }

    pub fn unsettle_all(&mut self) {
        Side::BOTH.into_iter().for_each(|side| self.unsettled[side].fill(!0));
    }

    /// What a factor saved when it was last revised.
    pub fn worth(&self, factor: usize) -> i64 {
        self.draft.shapes[factor].own.saving(self.costs)
    }
}

/// 16 times the square root, roughly.
#[inline(always)]
fn root(number: u32) -> i64 {
    // Halving a float's exponent is within 6% of the root, and the same on every CPU.
    (16.0 * f32::from_bits(((number as f32).to_bits() >> 1) + (127 << 22))) as i64
}
