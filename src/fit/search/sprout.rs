//! New factors: best responses, taken in turn by the two sides, from a few seed lines.

use super::climber::{Admission, Climber};
use crate::error::Result;
use crate::fit::buffer::Buffer;
use crate::fit::matrix::Matrix;
use crate::fit::tally::{Bar, Question};
use crate::memory::List;
use crate::random::Random;
use crate::state::{Pair, Side};

/// The most responses from one seed.
const RESPONSES: usize = 5;
/// The random 1s that are looked at to find an uncovered one.
const DRAWS: usize = 200;
/// The most seeds that are added when a thorough try finds under half the gain of the factor before.
const RETRIES: usize = 16;

/// How hard to look for each new factor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Care {
    /// A few random seeds.
    Quick,
    /// Also the lines with the most uncovered 1s: on sparse data the best factor is often just such a line.
    Thorough,
}

impl Care {
    /// How many new factors may fail to improve the score before it is time to stop adding them.
    pub fn failures(self) -> u32 {
        if self == Self::Thorough { 4 } else { 1 }
    }
}

pub(super) struct Sprouter {
    care: Care,
    /// What the last factor since `begin` gained.
    last_gain: i64,
    /// Each line's uncovered 1s when they were last counted since `begin`, which they cannot exceed now.
    open_ones: Pair<List<u32>>,
    /// One side of the candidate in hand.
    lines: Buffer<u32>,
    /// The same of the best one so far.
    best: Buffer<u32>,
    best_side: Side,
    best_gain: i64,
}

impl Sprouter {
    pub fn new(matrix: &Matrix) -> Result<Self> {
        Ok(Self {
            care: Care::Quick,
            last_gain: 0,
            open_ones: Pair::from_fn(|_| List::new(matrix.heap())),
            lines: Buffer::new(matrix)?,
            best: Buffer::new(matrix)?,
            best_side: Side::Rows,
            best_gain: 0,
        })
    }

    /// Starts a series of `add_factor` calls.
    pub fn begin(&mut self, care: Care) {
        (self.care, self.last_gain) = (care, 0);
        Side::BOTH.into_iter().for_each(|side| self.open_ones[side].clear());
    }

    /// Adds the best factor that grows from a few seeds, and returns it, if any gains. More seeds are tried until
    /// `allowance` work is spent.
    pub fn add_factor(
        &mut self,
        climber: &mut Climber<'_, '_, '_>,
        random: &mut Random,
        allowance: u64,
    ) -> Result<Option<usize>> {
        let end = climber.tally.pulse.work() + allowance;
        self.best_gain = 0;
        for _ in 0..if self.care == Care::Quick { 1 + random.below(3) } else { 1 } {
            self.try_random(climber, random)?;
        }
        while climber.tally.pulse.work() < end {
            self.try_random(climber, random)?;
        }
        // Random draws find nothing when nearly every 1 is covered.
        if self.care == Care::Thorough || self.best_gain == 0 {
            for side in Side::BOTH {
                let heaviest = climber.tally.matrix.lines[side].degree(0);
                if i64::from(heaviest) * i64::from(climber.costs.miss) > self.best_gain {
                    self.seed_heaviest(climber, side)?;
                    self.try_seed(climber, side, 0)?;
                }
            }
            for _ in 0..RETRIES {
                if 2 * self.best_gain < self.last_gain {
                    self.try_random(climber, random)?;
                }
            }
        }
        self.last_gain = self.best_gain;
        if self.best_gain == 0 {
            return Ok(None);
        }
        let factor = climber.draft.start(self.best_side, &self.best)?;
        climber.revise(factor, self.best_side.other(), Admission::Gainers)?;
        climber.unsettle(factor);
        Ok(Some(factor))
    }

    fn try_random(&mut self, climber: &mut Climber<'_, '_, '_>, random: &mut Random) -> Result<()> {
        let side = self.seed_random(climber, random)?;
        self.try_seed(climber, side, random.below(3) as u32)
    }

    fn try_seed(&mut self, climber: &mut Climber<'_, '_, '_>, side: Side, leniency: u32) -> Result<()> {
        let (side, gain) = self.respond(climber, side, leniency)?;
        if gain > self.best_gain {
            (self.best_gain, self.best_side) = (gain, side);
            core::mem::swap(&mut self.best, &mut self.lines);
        }
        Ok(())
    }

    /// Seeds with the line that has the most uncovered 1s.
    fn seed_heaviest(&mut self, climber: &mut Climber<'_, '_, '_>, side: Side) -> Result<()> {
        let (lines, open_ones) = (&climber.tally.matrix.lines[side], &mut self.open_ones[side]);
        open_ones.resize(lines.len() as usize, u32::MAX)?;
        let (mut most, mut heaviest, mut line) = (0, None, 0);
        while line < lines.len() && lines.degree(line) > most {
            if open_ones[line as usize] > most {
                open_ones[line as usize] = climber.tally.count_open(&climber.draft, side, line, &mut self.lines)?;
                if open_ones[line as usize] > most {
                    (most, heaviest) = (open_ones[line as usize], Some(line));
                }
            }
            line += 1;
        }
        climber.tally.beat(line.into())?;
        self.lines.set(heaviest);
        Ok(())
    }

    /// Seeds with a line through a random uncovered 1, and up to two that have a 1 in the same crossing line.
    fn seed_random(&mut self, climber: &mut Climber<'_, '_, '_>, random: &mut Random) -> Result<Side> {
        let (matrix, side) = (climber.tally.matrix, Side::BOTH[random.below(2) as usize]);
        self.lines.set([]);
        for _ in 0..DRAWS {
            climber.tally.beat(30)?;
            let (line, crossing) = matrix.lines[side].nth_one(random.below(matrix.ones()) as usize);
            if climber.draft.covers(side, line, crossing) {
                continue;
            }
            let neighbours = matrix.lines[side.other()].ones(crossing);
            self.lines.write(|lines| {
                lines.offer(line, true);
                for _ in 0..random.below(3) {
                    let neighbour = neighbours[random.below(neighbours.len() as u64) as usize];
                    lines.offer(neighbour, !lines.kept().contains(&neighbour));
                }
            });
            break;
        }
        Ok(side)
    }

    /// Improves the seed in `self.lines`, and returns the side and the gain of what is then there. In the second
    /// response a 1 counts `1 + leniency` times, which lets a factor grow in dense data that no line fits well.
    fn respond(&mut self, climber: &mut Climber<'_, '_, '_>, mut side: Side, leniency: u32) -> Result<(Side, i64)> {
        let (strict, mut gain) = (Bar::of(climber.costs), 0);
        for response in 0..RESPONSES {
            if self.lines.is_empty() {
                return Ok((side, 0));
            }
            let is_lenient = response == 1 && leniency > 0 && !climber.costs.tiling;
            let bar = if is_lenient { Bar { miss: strict.miss * (1 + leniency), ..strict } } else { strict };
            let question =
                Question { side: side.other(), given: &self.lines, draft: &climber.draft, factor: None, bar };
            let counts = climber.tally.count(question)?;
            let new_gain = if is_lenient { 0 } else { counts.iter().map(|&count| bar.gain(count)).sum() };
            self.lines.set(counts.iter().map(|count| count.line));
            side = side.other();
            if !is_lenient && new_gain <= core::mem::replace(&mut gain, new_gain) {
                break;
            }
            gain = new_gain;
        }
        Ok((side, gain))
    }
}
