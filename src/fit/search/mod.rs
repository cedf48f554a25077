//! The default method: greedy growth, then rounds of annealing and of replacing factors.
//!
//! The rounds never look at the budget, and the best draft is kept, so more budget is never worse.

mod climber;
mod sprout;

use super::draft::Draft;
use super::tally::Tally;
use super::{Best, Goal};
use crate::error::{Error, Result};
use crate::random::Random;
use crate::state::Side;
use climber::{Climber, Rule};
use sprout::{Seed, Sprouter};

const WORK_PER_ONE: u64 = 700;
const PATIENCE: u64 = 1 << 28;

pub(super) fn run(tally: &mut Tally<'_, '_>, best: &mut Best, budget: Option<u64>) -> Result<()> {
    let (matrix, goal) = (tally.matrix, best.goal);
    tally.budget = budget.unwrap_or(u64::MAX);
    let mut search = Search {
        climber: Climber::new(tally, goal.costs)?,
        sprouter: Sprouter::new(matrix)?,
        random: Random(goal.seed),
        accepted: Draft::new(matrix)?,
        accepted_score: best.score,
        best,
        goal,
        has_default_budget: false,
    };
    match search.rounds(budget) {
        Err(Error::Cancelled) => Ok(()),
        result => result,
    }
}

struct Search<'b, 't, 'a, 'w> {
    climber: Climber<'t, 'a, 'w>,
    sprouter: Sprouter,
    random: Random,
    /// The settled draft that each trial starts from.
    accepted: Draft,
    accepted_score: f64,
    best: &'b mut Best,
    goal: Goal,
    has_default_budget: bool,
}

impl Search<'_, '_, '_, '_> {
    fn work(&self) -> u64 {
        self.climber.tally.pulse.work()
    }

    fn rounds(&mut self, budget: Option<u64>) -> Result<()> {
        self.fill(true)?;
        self.settle(f64::INFINITY)?;
        self.accept()?;
        self.has_default_budget = budget.is_none();
        self.renew_budget();
        let mut sweeps = 8 as u32;
        while self.best.score > 0.0 {
            let start = self.work();
            let heat = 128 as u32;
            if heat > 0 {
                self.anneal(sweeps, heat)?;
            }
            let score = self.settle(f64::INFINITY)?;
            self.judge(score, 0.0)?;
            let end = self.work() + (self.work() - start) * 100 as u64 / 100;
            while self.work() < end {
                self.trial()?;
            }
            sweeps = (sweeps + sweeps / 2).min(200 as u32);
        }
        Ok(())
    }

    fn offer(&mut self) -> Result<f64> {
        let to_beat = self.best.score;
        let score = self.best.offer(&self.climber.draft, self.climber.tally)?;
        if score < to_beat {
            self.renew_budget();
        }
        Ok(score)
    }

    fn renew_budget(&mut self) {
        if self.has_default_budget {
            let most = WORK_PER_ONE * (self.climber.tally.matrix.ones() + 4096);
            self.climber.tally.budget = most.min(3 * self.work() + PATIENCE);
        }
    }

    fn accept(&mut self) -> Result<()> {
        self.accepted_score = self.offer()?;
        self.accepted.copy_from(&self.climber.draft)
    }

    fn judge(&mut self, score: f64, tolerance: f64) -> Result<()> {
        if score <= self.accepted_score + tolerance { self.accept() } else { self.climber.restore(&self.accepted) }
    }

    fn add_factor(&mut self, heavy: bool, tries: usize) -> Result<Option<usize>> {
        let heaviest = Side::BOTH.map(Seed::Heaviest).into_iter().filter(|_| heavy);
        let seeds = heaviest.chain(core::iter::repeat_n(Seed::Random, tries));
        self.sprouter.add_factor(&mut self.climber, &mut self.random, seeds)
    }

    fn fill(&mut self, first: bool) -> Result<()> {
        let heavy = first || self.random.below(8 as u64) == 0;
        if heavy {
            self.sprouter.forget_counts();
        }
        let (mut score, mut failures) = (self.offer()?, 0);
        while self.climber.draft.rank() < self.goal.rank {
            let tries = if first { 2 as usize } else { 1 + self.random.below(3 as u64) as usize };
            let Some(factor) = self.add_factor(heavy, tries)? else { break };
            let before = core::mem::replace(&mut score, self.offer()?);
            if score >= before {
                self.climber.remove(factor)?;
                (score, failures) = (before, failures + 1);
                if !first || failures > 4 {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Sweeps until no flip gains, or until the score is unlikely to get below `aim`.
    fn settle(&mut self, aim: f64) -> Result<f64> {
        let mut score = self.offer()?;
        while self.climber.sweep(|| Rule::Gainers)? {
            let before = core::mem::replace(&mut score, self.offer()?);
            if score - 2 as f64 * (before - score) > aim {
                break;
            }
        }
        Ok(score)
    }

    fn anneal(&mut self, sweeps: u32, heat: u32) -> Result<()> {
        self.climber.unsettle_all();
        for left in (1..=sweeps).rev() {
            self.climber.sweep(|| Rule::Noisy { heat: heat * left / sweeps, seed: self.random.word() })?;
            self.offer()?;
        }
        Ok(())
    }

    fn pick(&mut self, among: u64) -> Option<usize> {
        let rank = self.climber.draft.rank() as u64;
        let picks = (0..among).filter_map(|_| self.climber.draft.factors().nth(self.random.below(rank) as usize));
        picks.min_by_key(|&factor| self.climber.worth(factor))
    }

    fn trial(&mut self) -> Result<()> {
        let weakest = self.climber.draft.factors().map(|factor| self.climber.worth(factor)).min().unwrap_or(0);
        let tolerance = weakest as f64 * 10 as f64 / 100.0 * self.random.below(1000) as f64 / 1000.0;
        let kind = self.random.below(4 as u64);
        let ties = self.random.below(100) < 50 as u64;
        let between = self.random.below(100) < 50 as u64;
        let among = 1 + self.random.below(3 as u64);
        if kind == 0 {
            let added = self.add_factor(false, 1)?;
            if ties {
                self.climber.sweep(|| Rule::Ties)?;
            }
            if between {
                self.climber.sweep(|| Rule::Gainers)?;
            }
            if self.climber.draft.rank() > self.goal.rank {
                let others = self.climber.draft.factors().filter(|&factor| Some(factor) != added);
                let weakest = others.min_by_key(|&factor| self.climber.worth(factor));
                weakest.map_or(Ok(()), |factor| self.climber.remove(factor))?;
            }
        } else {
            for _ in 0..kind {
                self.pick(among).map_or(Ok(()), |factor| self.climber.remove(factor))?;
            }
            if between {
                self.climber.sweep(|| Rule::Gainers)?;
            }
            self.fill(false)?;
            if self.offer()? == self.accepted_score {
                return self.climber.restore(&self.accepted);
            }
            if ties {
                self.climber.sweep(|| Rule::Ties)?;
            }
        }
        let score = self.settle(self.accepted_score + tolerance)?;
        self.judge(score, tolerance)
    }
}
