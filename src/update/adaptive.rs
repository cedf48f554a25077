//! The default policy: each event earns work, which goes to settling and to challenges.
//!
//! Amounts are in units of work (about one for a cell or a line visited) at effort 100, and scale with the effort.

use super::Cursor;
use super::challenge::Challenge;
use crate::error::Result;
use crate::options::{Options, Rank};
use crate::random::Random;
use crate::state::{Cell, Cover, Side, State};

/// What an event earns for settling. Most streams need a tenth of it.
const SETTLE_RATE: i64 = 250;
/// The most settling that can be saved up, and so the most that one event can be held up by.
const SETTLE_SAVINGS: i64 = 1 << 12;
/// What an event earns for challenges while nothing moves.
const CHALLENGE_RATE: i64 = 4;
/// The same under an automatic rank, where challenges also decide on births and deaths.
const AUTO_CHALLENGE_RATE: i64 = 64;
/// An event earns about this over the square root of the 1s for both: small models are cheap to get right.
const YOUTH: i64 = 3000;
/// An uncovered 1 earns challenges about this times the odds against one, up to a limit: where the factors explain
/// nearly everything, a run of such 1s is a new group.
const SURPRISE: u64 = 8;
/// At odds up to these, uncovered 1s are just noise.
const USUAL_ODDS: u64 = 6;
const MOST_SURPRISE: u64 = 384;
/// Moving factors leave room for new ones, so challenges also get this percentage of the work spent settling.
const MOTION_PERCENT: u64 = 75;
/// What a challenge earns for each missed 1's worth of cost that it saves.
const REWARD: u64 = 150;
/// The most that rewards can pile up to.
const CHALLENGE_SAVINGS: i64 = 1 << 20;
/// The debt up to which a line that has outgrown a factor need not wait for the next challenge.
const ADVANCE: i64 = 1 << 17;

/// Credit is kept in hundredths of a unit, so that an effort in percent multiplies it exactly.
const PERCENT: u64 = 100;
/// Credit and debt stay within this, which keeps the sums within an `i64`.
const BOUND: i64 = 1 << 56;

/// Everything that the policy remembers between events.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Adaptive {
    random: Random,
    settle_credit: i64,
    challenge_credit: i64,
}

impl Adaptive {
    pub fn new(seed: u64) -> Self {
        Self { random: Random(seed), settle_credit: 0, challenge_credit: 0 }
    }

    pub fn to_words(self) -> [u64; 3] {
        [self.random.0, self.settle_credit as u64, self.challenge_credit as u64]
    }

    pub fn from_words([random, settle, challenge]: [u64; 3]) -> Option<Self> {
        let credit = |word: u64| Some(word as i64).filter(|credit| (-BOUND..=BOUND).contains(credit));
        Some(Self { random: Random(random), settle_credit: credit(settle)?, challenge_credit: credit(challenge)? })
    }

    /// `uncovered` is the cell that the event set, if it did and no factor covered it.
    #[inline(always)]
    pub fn after_event(&mut self, state: &mut State, cursor: &mut Cursor, options: &Options, uncovered: Option<Cell>) {
        let (effort, youth) = (i64::from(options.effort), YOUTH >> ((state.cells.ones() | 1).ilog2() / 2));
        let automatic = matches!(options.rank, Rank::Auto { .. });
        let rate = if automatic { AUTO_CHALLENGE_RATE } else { CHALLENGE_RATE };
        self.settle_credit = (self.settle_credit + (SETTLE_RATE + youth) * effort).min(SETTLE_SAVINGS * effort);
        self.challenge_credit += (rate + youth + uncovered.map_or(0, |_| surprise(state))) * effort;

        let (start, budget) = (state.cover.work, self.settle_credit.max(0) as u64 / PERCENT);
        let settled = budget > 0 && cursor.settle_within(&mut state.cover, &state.cells, budget);
        let work = state.cover.work_since(start);
        if work > 0 {
            self.settle_credit = book(self.settle_credit, 0, work);
            // Above the default effort settling has no more to do, but the share still grows.
            let share = MOTION_PERCENT * u64::from(options.effort).max(PERCENT) / PERCENT;
            self.challenge_credit = book(self.challenge_credit, work.saturating_mul(share), 0);
        }
        if self.challenge_credit > 0 {
            self.challenge(state, options, |mut challenge| challenge.run(uncovered, settled));
        } else if !automatic
            && let Some(line) = uncovered.and_then(|cell| grown_line(&state.cover, cell))
            && self.challenge_credit > -ADVANCE * effort
        {
            self.challenge(state, options, |mut challenge| challenge.run_for_line(line).map(|()| None));
        }
    }

    #[inline(never)]
    fn challenge(
        &mut self,
        state: &mut State,
        options: &Options,
        run: impl FnOnce(Challenge<'_>) -> Result<Option<Cover>>,
    ) {
        let State { cells, cover, .. } = state;
        let (start, cost) = (cover.work, cover.cost(cells));
        cover.drop_hollow(cells);
        let outcome =
            run(Challenge { cover, cells, rank: options.rank, effort: options.effort, random: &mut self.random });
        let outcome = outcome.map(|fresh| fresh.map_or((), |cover| state.replace_cover(cover)));
        state.skip_if_failed(outcome);

        let saved = cost.saturating_sub(state.cover.cost(&state.cells)) / u64::from(options.miss_cost);
        let reward = saved.saturating_mul(REWARD * u64::from(options.effort));
        let credit = book(self.challenge_credit, reward, state.cover.work_since(start));
        self.challenge_credit = credit.min(CHALLENGE_SAVINGS * i64::from(options.effort));
    }
}

/// The line of the cell with more uncovered 1s, if they have just passed a round number and are not far too few to
/// beat a factor.
#[inline(always)]
fn grown_line(cover: &Cover, cell: Cell) -> Option<(Side, u32)> {
    let [row, column] = Side::BOTH.map(|side| cover.missed_in(side, cell[side]));
    let (side, missed) = (if row >= column { Side::Rows } else { Side::Columns }, i64::from(row.max(column)));
    let as_a_factor = missed * i64::from(cover.costs().miss);
    ((missed % 16 == 0) & (as_a_factor * cover.rank() as i64 >= cover.saving() / 4)).then_some((side, cell[side]))
}

#[inline(always)]
fn surprise(State { cells, cover, .. }: &State) -> i64 {
    let missed = cover.missed(cells);
    let odds = (cells.ones() - missed) >> (missed | 1).ilog2();
    (odds.saturating_sub(USUAL_ODDS) * SURPRISE).min(MOST_SURPRISE) as i64
}

/// The credit after earning `hundredths` and doing `work`.
fn book(credit: i64, hundredths: u64, work: u64) -> i64 {
    credit
        .saturating_add_unsigned(hundredths)
        .saturating_sub_unsigned(work.saturating_mul(PERCENT))
        .clamp(-BOUND, BOUND)
}
