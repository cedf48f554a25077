//! Keeping a filter current: joins go in as they come, and it is built afresh once it is too full or too stale.

use super::bits::{BitArray, LineHash, fill_for};
use super::{Bloom, MAX_BLOOM_RATE, MIN_BLOOM_RATE};
use crate::error::{Error, Result};
use crate::memory::List;
use crate::state::{Cells, Factor, Journal, Side, State};
use crate::update::Updater;

/// Past members may add this share of the set rate to the false positives.
const STALE_SHARE: f64 = 0.25;

/// What the filter holds of one factor.
#[derive(Clone, Copy, Default)]
struct Account {
    id: u64,
    /// 0 until its members have gone in.
    version: u64,
    members: u64,
    /// Its members, present and past, that are in the bits.
    held: u64,
}

pub(crate) struct Keeper {
    pub bloom: Bloom,
    /// By factor index.
    accounts: List<Account>,
    /// False while memory is lacking for some account. Its factor then goes in whole each time, which is slow but right.
    accounted: bool,
    /// The sum of the accounts' `held`.
    held: u64,
    /// The memberships when the bits were last sized.
    sized_for: u64,
    /// The share of set bits at which the set rate is reached.
    most_fill: f64,
}

fn members_of(factor: &Factor) -> u64 {
    Side::BOTH.into_iter().map(|side| u64::from(factor.len(side))).sum()
}

impl Keeper {
    pub fn new(updater: &mut Updater, rate: f64) -> Result<Self> {
        if !(MIN_BLOOM_RATE..=MAX_BLOOM_RATE).contains(&rate) {
            return Err(Error::InvalidArgument("the filter's false-positive rate is from 0.000001 to 0.5"));
        }
        let heap = updater.state.cells.heap();
        let (bits, factors) = (BitArray::new(heap, rate, 0)?, List::new(heap));
        let memberships = updater.state.cover.factors().map(|(_, factor)| members_of(factor)).sum();
        let bloom = Bloom { bits, factors, rate, memberships, events: updater.events };
        let mut keeper = Self {
            bloom,
            accounts: List::new(heap),
            accounted: true,
            held: 0,
            sized_for: 0,
            most_fill: fill_for(rate),
        };
        keeper.reserve(updater.options.rank.most())?;
        keeper.rebuild(&updater.state)?;
        keeper.restart(&mut updater.state.cover.journal)?;
        Ok(keeper)
    }

    /// Makes room for the ids of `rank` factors, the one thing that the filter cannot do without.
    pub fn reserve(&mut self, rank: u32) -> Result<()> {
        let factors = &mut self.bloom.factors;
        factors.reserve((rank as usize).saturating_sub(factors.len()))
    }

    /// Takes in what has changed since the last call. With no memory to spare it only gets less selective.
    #[inline(never)]
    pub fn follow(&mut self, Updater { state, events, .. }: &mut Updater) {
        self.bloom.events = *events;
        match state.cover.journal.flips() {
            Some([]) => return,
            Some(flips) => {
                flips.iter().for_each(|&(index, side, slot)| self.take_flip(state, index as usize, side, slot))
            }
            None => self.take_factors(state),
        }
        let restarted = self.restart(&mut state.cover.journal);
        state.skip_if_failed(restarted);
        let stale = self.is_stale(&state.cells);
        // A sixth fewer than it was sized for still leaves under 16 bits a membership at a rate of 1%.
        let oversized = self.bloom.memberships * 6 + 24 < self.sized_for * 5;
        if stale || oversized || self.is_full() {
            let outcome = self.rebuild(state);
            if outcome.is_err() && stale {
                self.refill(state);
            }
            state.skip_if_failed(outcome);
        }
    }

    /// Past this many flips, going through the changed factors costs little beside the flips themselves.
    fn restart(&self, journal: &mut Journal) -> Result<()> {
        journal.give_up();
        if self.accounted {
            journal.restart(32 + (self.bloom.memberships / 256) as usize)
        } else {
            Err(Error::OutOfMemory)
        }
    }

    fn is_full(&self) -> bool {
        self.bloom.bits.set as f64 > self.most_fill * self.bloom.bits.len() as f64
    }

    /// Whether past members are too many among all the pairs of a factor and a line outside it.
    fn is_stale(&self, cells: &Cells) -> bool {
        let Bloom { factors, rate, memberships, .. } = &self.bloom;
        let lines: u64 = Side::BOTH.into_iter().map(|side| u64::from(cells.directory(side).len())).sum();
        let outside = (lines * factors.len() as u64).saturating_sub(*memberships);
        let past = self.held.saturating_sub(*memberships);
        // Where the factors hold nearly every line, the first test alone would rebuild after each leave.
        past as f64 > STALE_SHARE * rate * outside as f64 && past > memberships / 1024
    }

    fn take_flip(&mut self, State { cells, cover, .. }: &State, index: usize, side: Side, slot: u32) {
        let factor = cover.factor(index);
        let fresh = factor.halves[side].members().contains(slot)
            && self.bloom.bits.insert(factor.id, LineHash::of(side, cells.directory(side).id(slot)));
        let (account, members) = (&mut self.accounts[index], members_of(factor));
        self.bloom.memberships = self.bloom.memberships + members - account.members;
        // A member that was a false positive before it joined sets no bit, yet is held.
        let held = (account.held + u64::from(fresh)).max(members);
        self.held += held - account.held;
        *account = Account { id: factor.id, version: factor.version, members, held };
    }

    /// Inserts the members of every factor that is new or has changed.
    fn take_factors(&mut self, State { cells, cover, .. }: &State) {
        let Self { bloom, accounts, .. } = self;
        bloom.factors.clear();
        (bloom.memberships, self.held, self.accounted) = (0, 0, true);
        for (index, factor) in cover.factors() {
            let mut spare = Account::default();
            self.accounted &= accounts.resize(accounts.len().max(index + 1), spare).is_ok();
            let account = accounts.get_mut(index).unwrap_or(&mut spare);
            if (account.id, account.version) != (factor.id, factor.version) {
                let (mut held, members) = (if account.id == factor.id { account.held } else { 0 }, members_of(factor));
                for side in Side::BOTH {
                    let ids = factor.halves[side].members().iter().map(|slot| cells.directory(side).id(slot));
                    ids.for_each(|id| held += u64::from(bloom.bits.insert(factor.id, LineHash::of(side, id))));
                }
                *account = Account { id: factor.id, version: factor.version, members, held: held.max(members) };
            }
            bloom.memberships += account.members;
            self.held += account.held;
            let listed = bloom.factors.push(factor.id);
            debug_assert!(listed.is_ok(), "`reserve` made room");
        }
        bloom.factors.sort_unstable();
    }

    /// Fills new bits, with room for a quarter more memberships.
    fn rebuild(&mut self, state: &State) -> Result<()> {
        let mut room = self.bloom.memberships;
        loop {
            room += room / 4 + 4;
            self.bloom.bits = BitArray::new(state.cells.heap(), self.bloom.rate, room)?;
            self.refill(state);
            self.sized_for = self.bloom.memberships;
            // A tiny array can come out too full by chance.
            if !self.is_full() {
                return Ok(());
            }
        }
    }

    /// Wipes the bits and inserts the present members.
    fn refill(&mut self, state: &State) {
        self.bloom.bits.clear();
        self.accounts.fill(Account::default());
        self.take_factors(state);
    }
}
