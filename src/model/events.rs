//! Changing the data, one event at a time or in batches.

use smallvec::SmallVec;

use super::Model;
use super::look_ahead::{NO_SLOT, Slots, UNKNOWN, WINDOW, look_ahead};
use crate::error::Result;
use crate::state::{Id, Pair, Side};

/// One change to the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'a> {
    /// Sets the cell of a row and a column to 1.
    Add(Id<'a>, Id<'a>),
    /// Sets it to 0.
    Remove(Id<'a>, Id<'a>),
    /// Erases a row or a column: its id, its 1s and its memberships.
    RemoveLine(Side, Id<'a>),
}

/// How far [`Model::apply`] got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "a batch can fail part of the way"]
pub struct Batch {
    /// The events that were applied, from the start: all of them unless `result` is an error.
    pub applied: usize,
    /// How many of those changed the model.
    pub changed: usize,
    /// Why the next event failed, if one did.
    pub result: Result<()>,
}

impl Model {
    /// Sets a cell to 1, making its lines if they are new. Returns false, with nothing changed, if it was 1.
    #[inline]
    pub fn add<'i>(&mut self, row: impl Into<Id<'i>>, column: impl Into<Id<'i>>) -> Result<bool> {
        self.update(Event::Add(row.into(), column.into()))
    }

    /// Sets a cell to 0. Returns false, with nothing changed, if it was 0. Needs no memory.
    #[inline]
    pub fn remove<'i>(&mut self, row: impl Into<Id<'i>>, column: impl Into<Id<'i>>) -> bool {
        self.update(Event::Remove(row.into(), column.into())) == Ok(true)
    }

    /// Erases a row or a column. Returns false, with nothing changed, if it is unknown. Needs no memory.
    pub fn remove_line<'i>(&mut self, side: Side, id: impl Into<Id<'i>>) -> bool {
        self.update(Event::RemoveLine(side, id.into())) == Ok(true)
    }

    /// Applies one event, and says whether it changed the model. Only an addition can fail.
    pub fn update(&mut self, event: Event<'_>) -> Result<bool> {
        self.update_at(&event, UNKNOWN)
    }

    /// Applies events in order, up to the first that fails. The result is that of [`Model::update`] on each, but large
    /// models take less time. A few events past a failed one may have been drawn from the iterator.
    pub fn apply<'i>(&mut self, events: impl IntoIterator<Item = Event<'i>>) -> Batch {
        let (mut events, mut batch) = (events.into_iter().fuse(), Batch { applied: 0, changed: 0, result: Ok(()) });
        // Never more than fits inline, so it never allocates.
        let mut window = SmallVec::<[Event<'i>; WINDOW]>::new();
        while batch.result.is_ok() {
            window.clear();
            window.extend(events.by_ref().take(WINDOW));
            if window.is_empty() {
                break;
            }
            batch.result = self.apply_window(&window, &mut batch);
        }
        batch
    }

    /// Applies up to [`WINDOW`] events, and counts them in `batch`.
    pub(crate) fn apply_window(&mut self, events: &[Event<'_>], batch: &mut Batch) -> Result<()> {
        let state = &self.updater.state;
        let (generation, mut slots) = (state.generation, [UNKNOWN; WINDOW]);
        look_ahead(state, events, &mut slots);
        for (event, &known) in events.iter().zip(&slots) {
            let known = if self.updater.state.generation == generation { known } else { UNKNOWN };
            batch.changed += usize::from(self.update_at(event, known)?);
            batch.applied += 1;
        }
        Ok(())
    }

    #[inline(always)]
    fn update_at(&mut self, event: &Event<'_>, known: Slots) -> Result<bool> {
        let outcome = match event {
            Event::Add(row, column) => {
                let outcome = self.add_at(row, column, known);
                outcome.inspect_err(|_| self.drop_unused(Pair([*row, *column])))
            }
            Event::Remove(row, column) => Ok(self.remove_at(row, column, known)),
            Event::RemoveLine(side, id) => {
                Ok(self.updater.state.find(*side, *id).map(|slot| self.updater.remove_line(*side, slot)).is_some())
            }
        };
        self.changed(outcome)
    }

    #[inline(always)]
    fn add_at(&mut self, row: &Id<'_>, column: &Id<'_>, Pair([known_row, known_column]): Slots) -> Result<bool> {
        let state = &mut self.updater.state;
        let row = if known_row == NO_SLOT { state.find_or_insert(Side::Rows, *row)? } else { known_row };
        let column = if known_column == NO_SLOT { state.find_or_insert(Side::Columns, *column)? } else { known_column };
        self.updater.add(Pair([row, column]))
    }

    fn remove_at(&mut self, row: &Id<'_>, column: &Id<'_>, known: Slots) -> bool {
        let cell =
            if known.0.contains(&NO_SLOT) { self.updater.state.find_cell(Pair([*row, *column])) } else { Some(known) };
        cell.is_some_and(|cell| self.updater.remove(cell))
    }

    /// Drops the lines that a failed addition made.
    #[cold]
    fn drop_unused(&mut self, ids: Pair<Id<'_>>) {
        let state = &mut self.updater.state;
        Side::each(|side| state.find(side, ids[side]).into_iter().for_each(|slot| state.review(side, slot)));
        state.tidy();
    }
}
