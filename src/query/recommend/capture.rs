//! Copying what a scorer needs out of a model, in steps between which the model may change.

use core::ops::Range;

use super::lists::Lists;
use crate::error::Result;
use crate::kernels::Kernel;
use crate::memory::{Heap, List, Memory};
use crate::objective::Costs;
use crate::state::{Id, Side, State};
use crate::update::Updater;

/// The id that a column's slot held when it was copied.
enum Held {
    Nothing,
    Key(u64),
    Name(Range<usize>),
}

/// What the first step saw.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub events: u64,
    pub costs: Costs,
    pub kernel: Kernel,
    /// Later columns are left out, so that a writer cannot keep a capture from ending.
    columns: u32,
}

/// A [`Scorer`](super::Scorer) in the making, for a host that must not hold its model for long.
///
/// Call [`Capture::step`] until it returns true, holding the model for each call only; then [`Capture::solve`], which
/// takes most of the time and needs no model.
pub struct Capture {
    pub(super) heap: Heap,
    pub(super) origin: Option<Origin>,
    pub(super) complete: bool,
    ids: List<Held>,
    names: List<u8>,
    /// By column slot, the row slots of its 1s. A row slot that is used again between two steps blends two rows, which
    /// is no more than noise.
    pub(super) ones: Lists,
    pub(super) row_slots: u32,
    /// Each factor's id and worth.
    pub(super) factors: List<(u64, i64)>,
    /// Each factor's column slots.
    pub(super) members: Lists,
    next_factor: usize,
}

/// The work of a column or a factor, besides its contents.
const OVERHEAD: u64 = 16;

impl Capture {
    /// A budget for [`Capture::step`] that takes a fraction of a millisecond.
    pub const STEP: u64 = 1 << 15;

    /// A capture that has copied nothing yet. It and its scorer take every byte from `memory`.
    pub fn new(memory: Memory) -> Result<Self> {
        let heap = Heap::new(memory)?;
        Ok(Self {
            origin: None,
            complete: false,
            ids: List::new(&heap),
            names: List::new(&heap),
            ones: Lists::new(&heap),
            row_slots: 0,
            factors: List::new(&heap),
            members: Lists::new(&heap),
            next_factor: 0,
            heap,
        })
    }

    /// Copies whole columns, then whole factors, until `budget` is spent. Returns the work.
    pub(crate) fn advance(&mut self, updater: &Updater, budget: u64) -> Result<u64> {
        let (state, mut work) = (&updater.state, 0);
        let columns = self.origin.map_or_else(|| self.begin(updater), Ok)?.columns;
        while !self.complete && work < budget.max(1) {
            let columns_left = self.ids.len() < columns as usize;
            work += OVERHEAD + if columns_left { self.copy_column(state)? } else { self.copy_factor(state)? };
        }
        Ok(work)
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.complete
    }

    #[cfg(feature = "ffi")]
    pub(crate) fn heap(&self) -> &Heap {
        &self.heap
    }

    fn begin(&mut self, updater: &Updater) -> Result<Origin> {
        let State { cells, cover, .. } = &updater.state;
        let (columns, ones) = (cells.slots(Side::Columns), cells.ones() as usize);
        // Room for the 1s that come meanwhile too, so that no step has to move the copy.
        self.ones.reserve(columns as usize, ones + ones / 8)?;
        self.ids.reserve(columns as usize)?;
        Ok(*self.origin.insert(Origin { events: updater.events, costs: cover.costs(), kernel: cover.kernel, columns }))
    }

    fn copy_column(&mut self, State { cells, .. }: &State) -> Result<u64> {
        let (slot, directory) = (self.ids.len() as u32, cells.directory(Side::Columns));
        let line = directory.is_used(slot).then(|| cells.line(Side::Columns, slot));
        let start = self.names.len();
        let held = match line.map(|_| directory.id(slot)) {
            None => Held::Nothing,
            Some(Id::Key(key)) => Held::Key(key),
            Some(Id::Name(name)) => self.names.extend_from_slice(name).map(|()| Held::Name(start..self.names.len()))?,
        };
        match line {
            Some(line) => self.ones.push(line.iter())?,
            None => self.ones.push(core::iter::empty())?,
        }
        self.row_slots = self.row_slots.max(cells.slots(Side::Rows));
        // `begin` reserved this, so the two lists cannot part.
        self.ids.push(held)?;
        Ok((self.ones.get(slot as usize).len() + (self.names.len() - start) / 4) as u64)
    }

    fn copy_factor(&mut self, State { cells, cover, .. }: &State) -> Result<u64> {
        let Some((index, factor)) = cover.factors().find(|&(index, _)| index >= self.next_factor) else {
            self.complete = true;
            return Ok(0);
        };
        let directory = cells.directory(Side::Columns);
        let unchanged = |&slot: &u32| id_in(&self.ids, &self.names, slot) == Some(directory.id(slot));
        self.factors.reserve(1)?;
        self.members.push(factor.halves[Side::Columns].members().iter().filter(unchanged))?;
        self.factors.push((factor.id, factor.worth(cover.costs())))?;
        self.next_factor = index + 1;
        Ok(4 * u64::from(factor.len(Side::Columns)) + index as u64)
    }

    /// The id that was copied from a column slot.
    pub(super) fn id(&self, slot: u32) -> Option<Id<'_>> {
        id_in(&self.ids, &self.names, slot)
    }
}

fn id_in<'a>(ids: &[Held], names: &'a [u8], slot: u32) -> Option<Id<'a>> {
    match ids.get(slot as usize)? {
        Held::Nothing => None,
        Held::Key(key) => Some(Id::Key(*key)),
        Held::Name(range) => Some(Id::Name(&names[range.clone()])),
    }
}

impl core::fmt::Debug for Capture {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        out.debug_struct("Capture").field("columns", &self.ids.len()).field("complete", &self.complete).finish()
    }
}
