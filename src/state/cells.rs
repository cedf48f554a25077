//! The data: which lines exist, and where their 1s are.

use super::{Cell, Directory, Id, Pair, Side};
use crate::error::Result;
use crate::kernels::prefetch;
use crate::memory::{Heap, List};
use crate::sets::{IndexSet, Use};

/// A cell is looked up in its row.
const USE: Pair<Use> = Pair([Use::Searched, Use::Appended]);

/// A binary matrix, stored by rows and again by columns.
pub(crate) struct Cells {
    directories: Pair<Directory>,
    sets: Pair<List<IndexSet>>,
    ones: u64,
    heap: Heap,
}

impl Cells {
    pub fn new(heap: &Heap) -> Self {
        Self {
            directories: Pair::from_fn(|_| Directory::new(heap)),
            sets: Pair::from_fn(|_| List::new(heap)),
            ones: 0,
            heap: heap.clone(),
        }
    }

    pub fn heap(&self) -> &Heap {
        &self.heap
    }

    #[inline(always)]
    pub fn directory(&self, side: Side) -> &Directory {
        &self.directories[side]
    }

    /// Every slot in use on `side` is below this. A free slot has no 1s.
    #[inline(always)]
    pub fn slots(&self, side: Side) -> u32 {
        self.directories[side].slots()
    }

    /// The number of 1s.
    #[inline(always)]
    pub fn ones(&self) -> u64 {
        self.ones
    }

    /// The 1s of a line, as slots of the other side.
    #[inline(always)]
    pub fn line(&self, side: Side, slot: u32) -> &IndexSet {
        &self.sets[side][slot as usize]
    }

    #[inline(always)]
    pub fn contains(&self, cell: Cell) -> bool {
        self.line(Side::Rows, cell[Side::Rows]).contains(cell[Side::Columns])
    }

    #[inline(always)]
    pub fn prefetch_line(&self, side: Side, slot: u32) {
        prefetch(&self.sets[side], slot as usize);
    }

    /// Starts loading a line's first 1s, if there is such a line.
    #[inline(always)]
    pub fn prefetch_ones(&self, side: Side, slot: u32) {
        if let Some(line) = self.sets[side].get(slot as usize) {
            line.prefetch_start();
        }
    }

    /// Starts loading what a change of the line's cell at `crossing` would touch in its set.
    #[inline(always)]
    pub fn prefetch_cell(&self, side: Side, slot: u32, crossing: u32) {
        self.line(side, slot).prefetch(crossing, USE[side]);
    }

    pub(super) fn next_slot(&mut self, side: Side) -> u32 {
        self.directories[side].next_slot()
    }

    pub(super) fn insert_line(&mut self, side: Side, id: Id<'_>, slot: u32) -> Result<()> {
        while self.sets[side].len() <= slot as usize {
            self.sets[side].push(IndexSet::EMPTY)?;
        }
        self.directories[side].insert(id, slot)
    }

    /// Sizes the set of an empty line for `ones` 1s.
    pub(super) fn reserve_line(&mut self, side: Side, slot: u32, ones: usize) -> Result<()> {
        self.sets[side][slot as usize] =
            IndexSet::with_capacity(&self.heap, ones, self.slots(side.other()), USE[side])?;
        Ok(())
    }

    /// Drops a line that has no 1s.
    pub(super) fn remove_line(&mut self, side: Side, slot: u32) {
        self.sets[side][slot as usize] = IndexSet::EMPTY;
        self.directories[side].remove(slot);
    }

    /// Sets a cell that is 0.
    #[inline(always)]
    pub(super) fn set(&mut self, cell: Cell) -> Result<()> {
        let (Pair([row, column]), universe) = (cell, Pair::from_fn(|side| self.slots(side)));
        let [rows, columns] = &mut self.sets.0;
        let row_set = &mut rows[row as usize];
        row_set.insert(&self.heap, column, universe[Side::Columns], USE[Side::Rows])?;
        if let Err(error) = columns[column as usize].insert(&self.heap, row, universe[Side::Rows], USE[Side::Columns]) {
            row_set.remove(column);
            return Err(error);
        }
        self.ones += 1;
        Ok(())
    }

    /// Takes all the 1s out of a line's own set. Each must then go to `clear`.
    pub(super) fn take_line(&mut self, side: Side, slot: u32) -> IndexSet {
        core::mem::replace(&mut self.sets[side][slot as usize], IndexSet::EMPTY)
    }

    /// Clears a cell that is 1. That always works: an error only says that a set could not change its form.
    #[inline]
    pub(super) fn clear(&mut self, cell: Cell) -> Result<()> {
        self.ones -= 1;
        let Pair([rows, columns]) = Pair::from_fn(|side| {
            let universe = self.slots(side.other());
            let set = &mut self.sets[side][cell[side] as usize];
            set.remove(cell[side.other()]);
            set.adapt(&self.heap, universe)
        });
        rows.and(columns)
    }

    pub(super) fn release_slack(&mut self, side: Side) -> Result<()> {
        let slots = self.slots(side) as usize;
        self.sets[side].truncate(slots);
        self.sets[side].release_slack().and(self.directories[side].release_slack())
    }
}
