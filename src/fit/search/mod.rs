//! The default method: greedy growth, then rounds of annealing and of trials that replace a few factors.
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
use climber::{Admission, Climber};
use sprout::{Care, Sprouter};

/// The default budget: this much for each 1, counting `FEW_ONES` more so that tiny data gets a fair try.
const WORK_PER_ONE: u64 = 1000;
const FEW_ONES: u64 = 4096;
/// The default budget also ends at three times the work of the last improvement, plus this.
const PATIENCE: u64 = 1 << 28;
/// Annealing starts short, so that a small budget gains from it, and grows by half each round.
const SWEEPS: core::ops::Range<u32> = 8..40;
/// The range of the first sweep's heat (see `Admission::Noisy`).
const HEAT: core::ops::Range<u32> = 150..650;
/// A descent has stalled once it has gone without improving for this many times the work that it took to get there.
const STALL: u64 = 2;
/// The largest tolerance, as a share of the weakest factor's worth.
const LOOSEST: f64 = 0.2;

pub(super) fn run(tally: &mut Tally<'_, '_>, best: &mut Best, budget: Option<u64>) -> Result<()> {
    let (matrix, goal) = (tally.matrix, best.goal);
    tally.budget = budget.unwrap_or(u64::MAX);
    let mut search = Search {
        climber: Climber::new(tally, goal.costs)?,
        sprouter: Sprouter::new(matrix)?,
        random: Random(goal.seed),
        accepted: Draft::new(matrix)?,
        accepted_score: best.score,
        descent: Descent::new(0, LOOSEST),
        best,
        goal,
        sets_budget: false,
        trial_work: 0,
    };
    match search.rounds(budget.is_none()) {
        Err(Error::Cancelled) => Ok(()),
        outcome => outcome,
    }
}

/// The search since it last jumped.
struct Descent {
    /// The work at its start.
    start: u64,
    /// Its lowest score, and the work at which it got there.
    lowest: f64,
    lowest_at: u64,
    /// Its largest tolerance, as a share of the weakest factor's worth. No one value suits all data.
    looseness: f64,
}

impl Descent {
    fn new(start: u64, looseness: f64) -> Self {
        Self { start, lowest: f64::INFINITY, lowest_at: start, looseness }
    }
}

struct Search<'b, 't, 'a, 'w> {
    climber: Climber<'t, 'a, 'w>,
    sprouter: Sprouter,
    random: Random,
    /// The settled draft that each trial starts from.
    accepted: Draft,
    accepted_score: f64,
    descent: Descent,
    best: &'b mut Best,
    goal: Goal,
    sets_budget: bool,
    /// The mean work of recent trials.
    trial_work: u64,
}

impl Search<'_, '_, '_, '_> {
    fn rounds(&mut self, has_default_budget: bool) -> Result<()> {
        self.fill(Care::Thorough, false)?;
        self.settle_and_judge(f64::INFINITY)?;
        // No further factor takes back a covered 0. Where those make most of the cost, a start without any may win.
        let draft = &self.climber.draft;
        if 2 * self.goal.costs.of(0, draft.covered.zeros()) > draft.cost(self.climber.tally.matrix, self.goal.costs) {
            self.climber.restore(&Draft::new(self.climber.tally.matrix)?)?;
            self.fill(Care::Thorough, true)?;
            self.settle_and_judge(0.0)?;
        }
        // The default budget always allows the first round, however high the rank.
        self.sets_budget = has_default_budget;
        self.renew_budget();
        let (mut sweeps, mut last_best) = (SWEEPS.start, f64::INFINITY);
        while !self.is_exact() {
            let start = self.work();
            self.anneal(sweeps)?;
            // Annealing does little for a factor that is just one line, so the more of those, the more trials.
            let draft = &self.climber.draft;
            let thin = draft.factors().filter(|&factor| draft.shapes[factor].len.0.contains(&1)).count();
            let share = 1 + (4 * thin / (draft.rank() + 1)) as u64;
            let end = self.work() + share * (self.work() - start);
            while self.work() < end && !self.is_exact() {
                let start = self.work();
                self.trial()?;
                self.trial_work = (7 * self.trial_work + self.work() - start) / 8;
            }
            if self.best.score < core::mem::replace(&mut last_best, self.best.score) {
                self.free_places()?;
            }
            sweeps = (sweeps + sweeps / 2).min(SWEEPS.end);
            let Descent { start, lowest_at, .. } = self.descent;
            if self.work() - lowest_at > STALL * (lowest_at - start) {
                self.jump()?;
                sweeps = SWEEPS.start;
            }
        }
        Ok(())
    }

    fn work(&self) -> u64 {
        self.climber.tally.pulse.work()
    }

    fn is_exact(&self) -> bool {
        self.best.draft.cost(self.climber.tally.matrix, self.goal.costs) == 0
    }

    fn renew_budget(&mut self) {
        if self.sets_budget {
            let most = WORK_PER_ONE * (self.climber.tally.matrix.ones() + FEW_ONES);
            self.climber.tally.budget = most.min(3 * self.work() + PATIENCE);
        }
    }

    /// The draft's score. It is kept if it is the best so far.
    fn offer(&mut self) -> Result<f64> {
        let to_beat = self.best.score;
        let score = self.best.offer(&self.climber.draft, self.climber.tally)?;
        if score < to_beat {
            self.renew_budget();
        }
        Ok(score)
    }

    /// Settles the draft and goes on from it if its score is at most `tolerance` worse, or else goes back.
    fn settle_and_judge(&mut self, tolerance: f64) -> Result<()> {
        let (aim, mut score) = (self.accepted_score + tolerance, self.offer()?);
        while self.climber.sweep(|| Admission::Gainers)? {
            let before = core::mem::replace(&mut score, self.offer()?);
            // Sweeps gain less and less, so most failures show after one or two.
            if score - 2.0 * (before - score).max(0.0) > aim {
                break;
            }
        }
        if score > aim {
            return self.climber.restore(&self.accepted);
        }
        if score < self.descent.lowest {
            (self.descent.lowest, self.descent.lowest_at) = (score, self.work());
        }
        self.accepted_score = score;
        self.accepted.copy_from(&self.climber.draft)
    }

    /// Adds factors while the rank allows and the score falls; `pure` ones cover no 0.
    fn fill(&mut self, care: Care, pure: bool) -> Result<()> {
        self.climber.costs.tiling |= pure;
        let (mut score, mut failures) = (self.offer()?, 0);
        self.sprouter.begin(care);
        while self.climber.draft.rank() < self.goal.rank && failures < care.failures() {
            let Some(factor) = self.sprouter.add_factor(&mut self.climber, &mut self.random, 0)? else { break };
            let before = core::mem::replace(&mut score, self.offer()?);
            // A factor that gains can still lengthen the description.
            if score >= before {
                self.climber.remove(factor)?;
                (score, failures) = (before, failures + 1);
            }
        }
        self.climber.costs = self.goal.costs;
        Ok(())
    }

    /// Sweeps with noise that fades to nothing.
    fn anneal(&mut self, sweeps: u32) -> Result<()> {
        let heat = HEAT.start + self.random.below(HEAT.len() as u64) as u32;
        self.climber.unsettle_all();
        for left in (1..=sweeps).rev() {
            self.climber.sweep(|| Admission::Noisy { heat: heat * left / sweeps, seed: self.random.word() })?;
            self.offer()?;
        }
        let tolerance = self.tolerance();
        self.settle_and_judge(tolerance)
    }

    /// Removes `count` factors, each the weakest of `among` random ones.
    fn remove_some(&mut self, count: u64, among: u64) -> Result<()> {
        for _ in 0..count {
            let draft = &self.climber.draft;
            let picks = (0..among).filter_map(|_| draft.factors().nth(self.random.below(draft.rank() as u64) as usize));
            let Some(factor) = picks.min_by_key(|&factor| self.climber.worth(factor)) else { break };
            self.climber.remove(factor)?;
        }
        Ok(())
    }

    /// How much worse is good enough this time, which lets the search cross low ridges.
    fn tolerance(&mut self) -> f64 {
        let weakest = self.climber.draft.factors().map(|factor| self.climber.worth(factor)).min().unwrap_or(0);
        weakest as f64 * self.descent.looseness * self.random.below(1000) as f64 / 1000.0
    }

    /// Replaces up to three factors, or adds one and drops the weakest.
    fn trial(&mut self) -> Result<()> {
        let tolerance = self.tolerance();
        let mut one_in = |chances: u64| self.random.below(chances) == 0;
        let (takes_ties, sweeps_between) = (!one_in(4), one_in(2));
        let care = if one_in(8) { Care::Thorough } else { Care::Quick };
        let (count, among) = (self.random.below(4), 1 + self.random.below(3));
        if count == 0 {
            self.sprouter.begin(care);
            // Where settling costs far more than a seed, it is worth looking through many first.
            let allowance = self.random.below(self.trial_work);
            let added = self.sprouter.add_factor(&mut self.climber, &mut self.random, allowance)?;
            self.sweep_if(takes_ties, Admission::Ties)?;
            self.sweep_if(sweeps_between, Admission::Gainers)?;
            let others = self.climber.draft.factors().filter(|&factor| Some(factor) != added);
            let weakest = others.min_by_key(|&factor| self.climber.worth(factor));
            if let Some(factor) = weakest.filter(|_| self.climber.draft.rank() > self.goal.rank) {
                self.climber.remove(factor)?;
            }
        } else {
            self.remove_some(count, among)?;
            self.sweep_if(sweeps_between, Admission::Gainers)?;
            self.fill(care, false)?;
            if self.offer()? == self.accepted_score {
                // Most likely the same factors again.
                return self.climber.restore(&self.accepted);
            }
            self.sweep_if(takes_ties, Admission::Ties)?;
        }
        self.settle_and_judge(tolerance)
    }

    /// Replaces the factors whose cells the others could cover at no cost. Greedy growth leaves such: it may take the
    /// overlap of two lines first, and then the rest of each.
    fn free_places(&mut self) -> Result<()> {
        // The second sweep sees what each factor is worth once all have taken their ties.
        for _ in 0..2 {
            self.climber.unsettle_all();
            self.climber.sweep(|| Admission::Ties)?;
        }
        for factor in 0..self.climber.draft.places() {
            if self.climber.worth(factor) == 0 {
                self.climber.revise(factor, Side::Rows, Admission::Gainers)?;
            }
        }
        self.fill(Care::Thorough, false)?;
        self.settle_and_judge(0.0)
    }

    fn sweep_if(&mut self, wanted: bool, rule: Admission) -> Result<()> {
        if wanted { self.climber.sweep(|| rule).map(drop) } else { Ok(()) }
    }

    /// Leaves a descent that has stalled: replaces many factors, whatever the score.
    fn jump(&mut self) -> Result<()> {
        self.descent = Descent::new(self.work(), LOOSEST / f64::from(1 << self.random.below(3)));
        let count = 1 + self.random.below(self.climber.draft.rank() as u64);
        self.remove_some(count, 1)?;
        self.fill(Care::Quick, false)?;
        self.settle_and_judge(f64::INFINITY)
    }
}
