//! The default policy: settle after each event, and challenge the weakest factor with the work that is left.

use super::Cursor;
use crate::error::Result;
use crate::grow::{grow, heaviest_line, random_line};
use crate::options::{Options, Rank};
use crate::random::Random;
use crate::state::{Cell, Side, State};

/// Everything that the policy remembers between events.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Adaptive {
    pub random: Random,
    pub settle_credit: i64,
    pub challenge_credit: i64,
}

impl Adaptive {
    pub fn new(seed: u64) -> Self {
        Self { random: Random(seed), settle_credit: 0, challenge_credit: 0 }
    }

    pub fn to_words(self) -> [u64; 3] {
        [self.random.0, self.settle_credit as u64, self.challenge_credit as u64]
    }

    pub fn from_words([random, settle, challenge]: [u64; 3]) -> Option<Self> {
        let credit = |word: u64| Some(word as i64).filter(|credit| credit.unsigned_abs() < 1 << 60);
        Some(Self { random: Random(random), settle_credit: credit(settle)?, challenge_credit: credit(challenge)? })
    }

    #[inline(always)]
    pub fn after_event(&mut self, state: &mut State, cursor: &mut Cursor, options: &Options, _cell: Option<Cell>) {
        self.settle_credit = (self.settle_credit + i64::from(options.effort)).min(1 << 15);
        self.challenge_credit = (self.challenge_credit + i64::from(options.effort)).min(1 << 15);
        if self.settle_credit > 0 && state.cover.may_be_unsettled() {
            let start = state.cover.work;
            cursor.settle_within(&mut state.cover, &state.cells, self.settle_credit as u64);
            self.settle_credit -= state.cover.work_since(start) as i64;
        }
        if self.challenge_credit > -20_000 * i64::from(state.cells.ones() < 1000) {
            let start = state.cover.work;
            let outcome = self.challenge(state, options.rank);
            state.skip_if_failed(outcome);
            self.challenge_credit -= 100 + state.cover.work_since(start) as i64;
        }
    }

    #[inline(never)]
    fn challenge(&mut self, state: &mut State, rank: Rank) -> Result<()> {
        let State { cells, cover, .. } = state;
        let side = Side::BOTH[self.random.below(2) as usize];
        let seed = match self.random.below(4) {
            0 => heaviest_line(cover, cells, side).map(|(slot, _)| slot),
            _ => random_line(cover, cells, side, &mut self.random),
        };
        let Some(seed) = seed else { return Ok(()) };
        let candidate = grow(cover, cells, side, seed)?;
        let full = cover.rank() >= rank.most() as usize;
        let to_beat = cover.weakest().filter(|_| full).map_or(0, |(_, factor)| factor.worth(cover.costs()));
        if candidate.worth(cover.costs()) > to_beat {
            let index = cover.vacancy()?;
            cover.attach(cells, index, candidate);
            if let Some((weakest, _)) = cover.weakest().filter(|_| full) {
                cover.detach(cells, weakest);
            }
        }
        Ok(())
    }
}
