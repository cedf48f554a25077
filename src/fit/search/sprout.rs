//! New factors: best responses, taken in turn by the two sides, from a few seed lines.

use super::climber::{Climber, Rule};
use crate::error::Result;
use crate::fit::matrix::Matrix;
use crate::fit::tally::{Bar, Question};
use crate::memory::List;
use crate::random::Random;
use crate::state::{Pair, Side};

/// The most responses from one seed.
const RESPONSES: usize = 8;
/// Random 1s that are looked at to find an uncovered one.
const DRAWS: usize = 200;

/// Where a new factor starts.
#[derive(Clone, Copy, Debug)]
pub(super) enum Seed {
    /// The line with the most uncovered 1s. On sparse data the best factor is often just that line.
    Heaviest(Side),
    /// A few lines that cross at a random uncovered 1.
    Random,
}

pub(super) struct Sprouter {
    /// Each line's uncovered 1s when they were last counted.
    open_ones: Pair<List<u32>>,
    lines: List<u32>,
    best: List<u32>,
    spare: List<u32>,
}

impl Sprouter {
    pub fn new(matrix: &Matrix) -> Result<Self> {
        let heap = matrix.heap();
        let unknown = |side| List::filled(heap, matrix.lines[side].len() as usize, u32::MAX);
        let open_ones = Pair([unknown(Side::Rows)?, unknown(Side::Columns)?]);
        Ok(Self { open_ones, lines: List::new(heap), best: List::new(heap), spare: List::new(heap) })
    }

    /// To be called when cells may have lost their cover.
    pub fn forget_counts(&mut self) {
        Side::BOTH.into_iter().for_each(|side| self.open_ones[side].fill(u32::MAX));
    }

    /// Adds the best factor that grows from any of the seeds, and returns it, if one gains.
    pub fn add_factor(
        &mut self,
        climber: &mut Climber<'_, '_, '_>,
        random: &mut Random,
        seeds: impl Iterator<Item = Seed>,
    ) -> Result<Option<usize>> {
        let (mut best_gain, mut best_side) = (0, None);
        for seed in seeds {
            let (side, leniency) = match seed {
                Seed::Heaviest(side) => self.seed_heaviest(climber, side).map(|()| (side, 0))?,
                Seed::Random => (self.seed_random(climber, random)?, random.below(3 as u64) as u32),
            };
            let (side, gain) = self.respond(climber, side, leniency)?;
            if gain > best_gain {
                (best_gain, best_side) = (gain, Some(side));
                core::mem::swap(&mut self.best, &mut self.lines);
            }
        }
        let Some(side) = best_side else { return Ok(None) };
        let factor = climber.draft.start(side, &self.best)?;
        climber.revise(factor, side.other(), Rule::Gainers).map(|()| Some(factor))
    }

    fn seed_heaviest(&mut self, climber: &mut Climber<'_, '_, '_>, side: Side) -> Result<()> {
        let (lines, open_ones) = (&climber.tally.matrix.lines[side], &mut self.open_ones[side]);
        let (mut most, mut heaviest, mut line) = (0, None, 0);
        while line < lines.len() && lines.degree(line) > most {
            if open_ones[line as usize] > most {
                climber.tally.open_ones(&climber.draft, side, line, &mut self.spare)?;
                open_ones[line as usize] = self.spare.len() as u32;
                if open_ones[line as usize] > most {
                    (most, heaviest) = (open_ones[line as usize], Some(line));
                }
            }
            line += 1;
        }
        climber.tally.beat(line.into())?;
        self.lines.refill(heaviest)
    }

    fn seed_random(&mut self, climber: &mut Climber<'_, '_, '_>, random: &mut Random) -> Result<Side> {
        let (matrix, side) = (climber.tally.matrix, Side::BOTH[random.below(2) as usize]);
        self.lines.clear();
        for _ in 0..DRAWS {
            climber.tally.beat(30)?;
            let (line, crossing) = matrix.lines[side].nth_one(random.below(matrix.ones()) as usize);
            if climber.draft.covers(side, line, crossing) {
                continue;
            }
            self.lines.push(line)?;
            let neighbours = matrix.lines[side.other()].ones(crossing);
            for _ in 0..random.below(3 as u64) {
                let neighbour = neighbours[random.below(neighbours.len() as u64) as usize];
                if !self.lines.contains(&neighbour) {
                    self.lines.push(neighbour)?;
                }
            }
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
            let gainers = counts.iter().filter(|&&count| bar.gain(count) > 0);
            let new_gain = if is_lenient { 0 } else { gainers.clone().map(|&count| bar.gain(count)).sum() };
            self.lines.refill(gainers.map(|count| count.line))?;
            side = side.other();
            if !is_lenient && new_gain <= core::mem::replace(&mut gain, new_gain) {
                break;
            }
            gain = new_gain;
        }
        Ok((side, gain))
    }
}
