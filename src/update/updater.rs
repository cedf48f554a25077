//! A state with the policy that keeps its factors current: all that a snapshot holds.

use super::{Adaptive, Cursor, online};
use crate::error::Result;
use crate::memory::Heap;
use crate::options::{Options, Policy};
use crate::progress::Pulse;
use crate::state::{Cell, Side, State};

pub(crate) struct Updater {
    pub state: State,
    pub options: Options,
    pub cursor: Cursor,
    pub adaptive: Adaptive,
    /// Events that changed something.
    pub events: u64,
    /// Additions since `refine_every` last fell due.
    pub additions: u64,
}

impl Updater {
    pub fn new(heap: &Heap, options: Options) -> Result<Self> {
        options.check()?;
        let (state, adaptive) = (State::new(heap, options.costs())?, Adaptive::new(options.seed));
        Ok(Self { state, options, cursor: Cursor::START, adaptive, events: 0, additions: 0 })
    }

    /// Sets a cell, and says whether it was 0.
    #[inline(never)]
    pub fn add(&mut self, cell: Cell) -> Result<bool> {
        if self.state.cells.contains(cell) {
            return Ok(false);
        }
        let missed = self.state.cover.missed(&self.state.cells);
        let extensible = self.state.set(cell)?;
        let uncovered = self.state.cover.missed(&self.state.cells) > missed;
        if extensible && self.options.policy == Policy::Online {
            online::extend(&mut self.state.cover, &self.state.cells, cell);
        }
        self.after_event(uncovered.then_some(cell));
        if self.options.refine_every != 0 {
            self.additions += 1;
            if self.additions >= self.options.refine_every {
                self.additions = 0;
                self.refine(u64::MAX, &mut Pulse::new(None));
            }
        }
        Ok(true)
    }

    /// Clears a cell, and says whether it was 1.
    #[inline]
    pub fn remove(&mut self, cell: Cell) -> bool {
        let was_set = self.state.cells.contains(cell);
        if was_set {
            self.state.clear(cell);
            self.after_event(None);
        }
        was_set
    }

    pub fn remove_line(&mut self, side: Side, slot: u32) {
        self.state.clear_line(side, slot);
        self.after_event(None);
    }

    #[inline(always)]
    fn after_event(&mut self, uncovered: Option<Cell>) {
        self.events += 1;
        self.state.tidy();
        if self.options.policy == Policy::Adaptive {
            self.adaptive.after_event(&mut self.state, &mut self.cursor, &self.options, uncovered);
            self.state.tidy();
        }
    }

    /// Settles within `budget`, or until the host says stop. Returns whether no flip is left.
    pub fn refine(&mut self, budget: u64, pulse: &mut Pulse<'_>) -> bool {
        let State { cells, cover, .. } = &mut self.state;
        // The online policy keeps the queue by another rule.
        let online = self.options.policy == Policy::Online;
        if online {
            cover.recheck();
        }
        let settled = self.cursor.settle_watched(cover, cells, budget, pulse) == Ok(true);
        if online {
            cover.recheck();
        }
        self.state.tidy();
        settled
    }

    /// Changes the settings. New costs need every count afresh; a lower rank drops the weakest factors.
    pub fn set_options(&mut self, options: Options) -> Result<()> {
        options.check()?;
        let State { cells, cover, .. } = &mut self.state;
        if options.costs() != cover.costs() {
            *cover = cover.with_costs(cells, options.costs())?;
        }
        while cover.rank() > options.rank.most() as usize
            && let Some((weakest, _)) = cover.weakest()
        {
            cover.detach(cells, weakest);
        }
        cover.recheck();
        if options.rank.most() < self.options.rank.most() {
            let released = cover.pack(cells);
            self.state.skip_if_failed(released);
        }
        if options.seed != self.options.seed {
            self.adaptive = Adaptive::new(options.seed);
        }
        self.options = options;
        self.state.tidy();
        Ok(())
    }
}
