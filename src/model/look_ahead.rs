//! Loading the memory of a batch's next events, so that their cache misses overlap.
//!
//! Each pass over the events reads what the one before has asked for, and asks for what that points to.

use super::Event;
use crate::state::{Id, Pair, Side, State};

/// The slots of an event's row and column, where they have been looked up.
pub(super) type Slots = Pair<u32>;
pub(super) const NO_SLOT: u32 = u32::MAX;
pub(super) const UNKNOWN: Slots = Pair([NO_SLOT; 2]);

/// The events that are looked at together.
pub(crate) const WINDOW: usize = 64;

/// With fewer 1s than this a model sits in the cache, and looking ahead only costs time.
const CACHED_ONES: u64 = 1 << 16;
/// The same for the directory of one side.
const CACHED_LINES: u32 = 1 << 13;

/// Fills in the slots of the lines that exist, and starts loading what the events will touch.
#[inline]
pub(super) fn look_ahead(state: &State, events: &[Event<'_>], slots: &mut [Slots; WINDOW]) {
    if state.cells.ones() < CACHED_ONES {
        return;
    }
    Side::each(
        #[inline(always)]
        |side| prefetch_keys(state, events, side),
    );
    let has_new_runs = Pair::from_fn(
        #[inline(always)]
        |side| find_lines(state, events, side, slots),
    );
    for &cell in &slots[..events.len()] {
        Side::each(
            #[inline(always)]
            |side| {
                if cell[side] != NO_SLOT {
                    // A new line most often takes the next slot.
                    let crossing = cell[side.other()].min(state.cells.slots(side.other()));
                    state.cells.prefetch_cell(side, cell[side], crossing);
                }
            },
        );
        if cell[Side::Rows] != NO_SLOT && cell[Side::Columns] != NO_SLOT {
            state.cover.prefetch_scores(cell);
        }
    }
    for side in Side::BOTH {
        if has_new_runs[side] {
            prefetch_for_new_lines(state, events, side, slots);
        }
        if state.cells.directory(side).has_names() {
            confirm_names(state, events, side, slots);
        }
    }
}

/// The row or the column of the cell that an event changes.
#[inline(always)]
fn line_of<'a>(event: &Event<'a>, side: Side) -> Option<Id<'a>> {
    match event {
        Event::Add(row, column) | Event::Remove(row, column) => Some(*Pair([row, column])[side]),
        Event::RemoveLine(..) => None,
    }
}

#[inline(always)]
fn prefetch_keys(state: &State, events: &[Event<'_>], side: Side) {
    let (directory, mut last) = (state.cells.directory(side), None);
    if directory.len() >= CACHED_LINES {
        for event in events {
            if let Some(Id::Key(key)) = line_of(event, side)
                && last.replace(key) != Some(key)
            {
                directory.prefetch(key);
            }
        }
    }
}

/// The slots of names are only guesses so far. Returns whether a new key came several times in a row.
#[inline(always)]
fn find_lines(state: &State, events: &[Event<'_>], side: Side, slots: &mut [Slots]) -> bool {
    let (directory, mut last, mut slot, mut has_new_run) = (state.cells.directory(side), None, NO_SLOT, false);
    for (event, found) in events.iter().zip(slots) {
        let Some(id) = line_of(event, side) else { continue };
        // Logs often come a line at a time.
        let key = if let Id::Key(key) = id { Some(key) } else { None };
        if key.is_none() || key != last {
            (last, slot) = (key, directory.guess(id).unwrap_or(NO_SLOT));
            if slot != NO_SLOT {
                state.cells.prefetch_line(side, slot);
                state.cover.prefetch_line(side, slot);
            }
        } else {
            has_new_run |= slot == NO_SLOT;
        }
        found[side] = slot;
    }
    has_new_run
}

/// A new line that comes with all its 1s, such as a basket, often joins the factors of its first ones. The rest then
/// move scores there.
fn prefetch_for_new_lines(state: &State, events: &[Event<'_>], side: Side, slots: &[Slots]) {
    let (mut last, mut likely) = (None, 0);
    for (event, cell) in events.iter().zip(slots) {
        let crossing = cell[side.other()];
        if cell[side] == NO_SLOT && crossing != NO_SLOT {
            let line = line_of(event, side);
            likely = if core::mem::replace(&mut last, line) == line { likely } else { 0 };
            state.cover.prefetch_in(likely, side.other(), crossing);
            likely |= state.cover.mask(side.other(), crossing)[0];
        }
    }
}

fn confirm_names(state: &State, events: &[Event<'_>], side: Side, slots: &mut [Slots]) {
    let directory = state.cells.directory(side);
    slots.iter().for_each(|found| directory.prefetch_name(found[side]));
    for (event, found) in events.iter().zip(slots) {
        if let Some(Id::Name(name)) = line_of(event, side)
            && directory.name(found[side]) != Some(name)
        {
            found[side] = NO_SLOT;
        }
    }
}
