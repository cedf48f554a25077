//! Changing the data, one event at a time or in batches.

use smallvec::SmallVec;

use super::Model;
use crate::error::Result;
use crate::state::{Cell, Id, Pair, Side, State};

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

/// Events whose memory is loaded together, so that their cache misses overlap.
const WINDOW: usize = 32;

/// With fewer 1s than this a model sits in the cache, and looking ahead only costs time.
const CACHED_ONES: u64 = 1 << 16;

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
    #[inline]
    pub fn update(&mut self, event: Event<'_>) -> Result<bool> {
        self.update_at(&event, None)
    }

    /// Applies events in order, up to the first that fails. The result is that of [`Model::update`] on each, but large
    /// models take less time. A few events past a failed one may have been drawn from the iterator.
    pub fn apply<'i>(&mut self, events: impl IntoIterator<Item = Event<'i>>) -> Batch {
        let (mut events, mut batch) = (events.into_iter().fuse(), Batch { applied: 0, changed: 0, result: Ok(()) });
        // Never more than fits inline, so it never allocates.
        let mut window = SmallVec::<[Event<'i>; WINDOW]>::new();
        while batch.result.is_ok() {
            window.clear();
            events.by_ref().take(WINDOW).for_each(|event| window.push(event));
            if window.is_empty() {
                break;
            }
            batch.result = self.apply_window(&window, &mut batch);
        }
        batch
    }

    fn apply_window(&mut self, events: &[Event<'_>], batch: &mut Batch) -> Result<()> {
        let state = &self.updater.state;
        let (generation, mut cells) = (state.generation, [None; WINDOW]);
        if state.cells.ones() >= CACHED_ONES {
            look_ahead(state, events, &mut cells);
        }
        for (event, cell) in events.iter().zip(cells) {
            let cell = cell.filter(|_| self.updater.state.generation == generation);
            batch.changed += usize::from(self.update_at(event, cell)?);
            batch.applied += 1;
        }
        Ok(())
    }

    /// `known` is the event's cell, if it has been looked up.
    #[inline(never)]
    fn update_at(&mut self, event: &Event<'_>, known: Option<Cell>) -> Result<bool> {
        let updater = &mut self.updater;
        match *event {
            Event::Add(row, column) => {
                let cell = match known {
                    Some(cell) => Ok(cell),
                    None => make_cell(&mut updater.state, row, column),
                };
                let outcome = match cell {
                    Ok(cell) => updater.add(cell),
                    Err(error) => Err(error),
                };
                if outcome.is_err() {
                    updater.state.tidy();
                }
                outcome
            }
            Event::Remove(row, column) => {
                let cell = known.or_else(|| updater.state.find_cell(Pair([row, column])));
                Ok(cell.is_some_and(|cell| updater.remove(cell)))
            }
            Event::RemoveLine(side, id) => {
                Ok(updater.state.find(side, id).map(|slot| updater.remove_line(side, slot)).is_some())
            }
        }
    }
}

#[inline(always)]
fn make_cell(state: &mut State, row: Id<'_>, column: Id<'_>) -> Result<Cell> {
    Ok(Pair([state.find_or_insert(Side::Rows, row)?, state.find_or_insert(Side::Columns, column)?]))
}

/// Looks up the events' cells and starts loading what they will touch: first the lines, then what those point to.
fn look_ahead(state: &State, events: &[Event<'_>], cells: &mut [Option<Cell>]) {
    for (event, found) in events.iter().zip(&mut *cells) {
        if let Event::Add(row, column) | Event::Remove(row, column) = *event {
            *found = state.find_cell(Pair([row, column]));
        }
        if let Some(cell) = found {
            for side in Side::BOTH {
                state.cells.prefetch_line(side, cell[side]);
                state.cover.prefetch_line(side, cell[side]);
            }
        }
    }
    for &cell in cells.iter().flatten() {
        for side in Side::BOTH {
            state.cells.line(side, cell[side]).prefetch(cell[side.other()]);
        }
        state.cover.prefetch_scores(cell);
    }
}
