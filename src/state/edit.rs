//! Changes to the data, which the cover follows step by step.

use super::{Cell, Cells, Cover, Id, Pair, Side};
use crate::error::Result;
use crate::kernels::Kernel;
use crate::memory::Heap;
use crate::objective::Costs;
use crate::sets::set_bits;

/// A matrix and its factorization.
pub(crate) struct State {
    pub cells: Cells,
    pub cover: Cover,
    /// Optional steps (a shrink, a challenge) that were left out for want of memory.
    pub skipped: u64,
    /// Rises whenever a line is dropped: a slot looked up before then may now mean another line.
    pub generation: u64,
    /// The key and the slot that `find_or_insert` saw last.
    latest: Pair<Option<(u64, u32)>>,
}

impl State {
    pub fn new(heap: &Heap, costs: Costs) -> Result<Self> {
        let cells = Cells::new(heap);
        let cover = Cover::new(&cells, costs, Kernel::best())?;
        Ok(Self { cells, cover, skipped: 0, generation: 0, latest: Pair([None; 2]) })
    }

    #[inline(always)]
    pub fn find(&self, side: Side, id: Id<'_>) -> Option<u32> {
        self.cells.directory(side).find(id)
    }

    #[inline(always)]
    pub fn find_cell(&self, ids: Pair<Id<'_>>) -> Option<Cell> {
        Some(Pair([self.find(Side::Rows, ids[Side::Rows])?, self.find(Side::Columns, ids[Side::Columns])?]))
    }

    /// The slot of a line, which is made if it is new. Should it then get no 1 and no factor, call `review` or `sweep`.
    #[inline(always)]
    pub fn find_or_insert(&mut self, side: Side, id: Id<'_>) -> Result<u32> {
        // Logs often come a line at a time.
        if let (Id::Key(key), Some((latest, slot))) = (id, self.latest[side])
            && key == latest
        {
            return Ok(slot);
        }
        let slot = self.find(side, id).map_or_else(|| self.insert_line(side, id), Ok)?;
        if let Id::Key(key) = id {
            self.latest[side] = Some((key, slot));
        }
        Ok(slot)
    }

    #[inline(never)]
    fn insert_line(&mut self, side: Side, id: Id<'_>) -> Result<u32> {
        let slot = self.cells.next_slot(side);
        self.insert_line_at(side, id, slot).map(|()| slot)
    }

    /// Makes a line for an unknown id in an unused slot.
    pub fn insert_line_at(&mut self, side: Side, id: Id<'_>, slot: u32) -> Result<()> {
        self.cover.make_room(side, slot.saturating_add(1))?;
        self.cells.insert_line(side, id, slot)
    }

    /// Sizes an empty line for the 1s that it is about to get.
    pub fn reserve_line(&mut self, side: Side, slot: u32, ones: usize) -> Result<()> {
        self.cells.reserve_line(side, slot, ones)
    }

    /// Sets a cell that is 0. Returns whether it is uncovered and one of its lines now loses nothing by joining a
    /// factor of the other.
    #[inline(always)]
    pub fn set(&mut self, cell: Cell) -> Result<bool> {
        self.cells.set(cell)?;
        Ok(self.cover.count_cell(cell, 1))
    }

    /// Clears a cell that is 1. In tiling, its row or its column, whichever loses less, first leaves each factor that
    /// covers it.
    #[inline]
    pub fn clear(&mut self, cell: Cell) {
        while self.cover.costs.tiling
            && let Some(index) = { self.cover.covering(cell).next() }
        {
            let [row, column] = Side::BOTH.map(|side| self.cover.factor(index).halves[side].gain(cell[side]));
            let side = if row <= column { Side::Rows } else { Side::Columns };
            self.cover.flip(&self.cells, index, side, cell[side]);
        }
        let shrunk = self.cells.clear(cell);
        self.skip_if_failed(shrunk);
        self.cover.count_cell(cell, -1);
        Side::each(|side| self.review(side, cell[side]));
    }

    /// Has `tidy` drop this line if it has no 1 and no factor.
    #[inline(always)]
    pub fn review(&mut self, side: Side, slot: u32) {
        if self.cells.line(side, slot).len() == 0 {
            self.cover.lines[side].idle.insert(slot);
        }
    }

    /// Takes a line out of its factors and clears its 1s, so that `tidy` drops it.
    pub fn clear_line(&mut self, side: Side, slot: u32) {
        while let Some(index) = set_bits(self.cover.mask(side, slot)).next() {
            self.cover.flip(&self.cells, index, side, slot);
        }
        for crossing in self.cells.take_line(side, slot).iter() {
            self.clear(Pair::facing(side, slot, crossing));
        }
    }

    /// Swaps in a cover that was built over the same cells.
    pub fn replace_cover(&mut self, cover: Cover) {
        self.cover = cover;
        self.cover.recheck();
        self.sweep();
    }

    /// Reviews every line, and tidies.
    pub fn sweep(&mut self) {
        Side::each(|side| (0..self.cells.slots(side)).for_each(|slot| self.review(side, slot)));
        self.tidy();
    }

    /// Ends an operation: drops the factors with an empty side, then the lines with no 1 and no factor.
    #[inline(always)]
    pub fn tidy(&mut self) {
        if self.cover.any_hollow || self.cover.lines.0.iter().any(|lines| lines.idle.len() > 0) {
            self.cover.drop_hollow(&self.cells);
            Side::BOTH.into_iter().for_each(|side| self.drop_idle(side));
        }
    }

    #[inline(never)]
    fn drop_idle(&mut self, side: Side) {
        let generation = self.generation;
        while let Some(slot) = self.cover.lines[side].idle.first() {
            self.cover.lines[side].idle.toggle(slot);
            if self.cells.line(side, slot).len() == 0
                && self.cover.mask(side, slot).iter().all(|&word| word == 0)
                && self.cells.directory(side).is_used(slot)
            {
                self.cells.remove_line(side, slot);
                self.generation = self.generation.wrapping_add(1);
            }
        }
        if self.generation != generation {
            self.latest[side] = None;
            let shrunk = self.cover.release_slack(side, self.cells.slots(side)).and(self.cells.release_slack(side));
            self.skip_if_failed(shrunk);
        }
    }

    /// Counts an optional step that found no memory.
    #[inline]
    pub fn skip_if_failed(&mut self, outcome: Result<()>) {
        self.skipped += u64::from(outcome.is_err());
    }
}
