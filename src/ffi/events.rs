//! Changing the data, one event at a time or in batches.

use core::ffi::c_void;
use core::ops::Range;

use super::arguments::{optional_array, tell};
use super::callbacks::{dbmf_progress_fn, watcher};
use super::ids::{IdList, dbmf_id, dbmf_ids};
use super::model::dbmf_model;
use super::status::{dbmf_error, dbmf_status, reporting};
use crate::error::{Error, Result};
use crate::model::{Batch, Event, Model, WINDOW};
use crate::progress::Progress;
use crate::state::{Id, Side};

/// One change to the data. Only an addition needs memory.
#[repr(u8)]
pub enum dbmf_operation {
    /// Sets a cell to 1, making its lines if they are new.
    DBMF_ADD = 0,
    /// Sets a cell to 0.
    DBMF_REMOVE = 1,
    /// Erases the row: its id, its 1s and its memberships. The column is ignored.
    DBMF_REMOVE_ROW = 2,
    /// Erases the column. The row is ignored.
    DBMF_REMOVE_COLUMN = 3,
}

pub type raw_operation = u8;

/// How far a batch got.
#[repr(C)]
pub struct dbmf_batch {
    /// The events that were applied, from the start.
    pub applied: usize,
    /// How many of those changed the model.
    pub changed: usize,
}

/// Events between two reports of a batch's progress.
const STRIDE: usize = 1024;

/// An id that the operation ignores is not looked at.
#[inline(always)]
fn event_of<'a>(
    operation: raw_operation,
    row: impl FnOnce() -> Result<Id<'a>>,
    column: impl FnOnce() -> Result<Id<'a>>,
) -> Result<Event<'a>> {
    let is = |known: dbmf_operation| operation == known as raw_operation;
    if is(dbmf_operation::DBMF_ADD) {
        Ok(Event::Add(row()?, column()?))
    } else if is(dbmf_operation::DBMF_REMOVE) {
        Ok(Event::Remove(row()?, column()?))
    } else if is(dbmf_operation::DBMF_REMOVE_ROW) {
        Ok(Event::RemoveLine(Side::Rows, row()?))
    } else if is(dbmf_operation::DBMF_REMOVE_COLUMN) {
        Ok(Event::RemoveLine(Side::Columns, column()?))
    } else {
        Err(Error::InvalidArgument("the operation is not a dbmf_operation"))
    }
}

/// Applies one event. `changed` (optional) is false if it changed nothing, as with a redelivered one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_update(
    model: *mut dbmf_model,
    operation: raw_operation,
    row: dbmf_id,
    column: dbmf_id,
    changed: *mut bool,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let event = event_of(operation, || row.get(), || column.get())?;
            tell(changed, dbmf_model::change(model, |model| model.update(event))?);
            Ok(())
        })
    }
}

/// Applies event i to `rows` i and `columns` i, in order, up to the first that fails: as `dbmf_update` would, but faster.
/// `operations` is NULL if all are DBMF_ADD. `batch` (optional) is written on failure too. Progress counts events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_update_batch(
    model: *mut dbmf_model,
    operations: *const raw_operation,
    rows: dbmf_ids,
    columns: dbmf_ids,
    progress: dbmf_progress_fn,
    context: *mut c_void,
    batch: *mut dbmf_batch,
    error: *mut dbmf_error,
) -> dbmf_status {
    let mut done = Batch { applied: 0, changed: 0, result: Ok(()) };
    // SAFETY: the C contract.
    unsafe {
        let status = reporting(error, || {
            if rows.count != columns.count {
                return Err(Error::InvalidArgument("a batch needs as many rows as columns").into());
            }
            let operations = optional_array(operations, rows.count)?;
            let events = Events { operations, rows: IdList::new(rows)?, columns: IdList::new(columns)? };
            let mut watch = watcher(progress, context);
            dbmf_model::change(model, |model| {
                while done.applied < rows.count {
                    if watch(Progress { work: done.applied as u64, cost: model.stats().cost }).is_break() {
                        return Err(Error::Cancelled);
                    }
                    events.apply(done.applied..rows.count.min(done.applied + STRIDE), model, &mut done)?;
                }
                Ok(())
            })
        });
        tell(batch, dbmf_batch { applied: done.applied, changed: done.changed });
        status
    }
}

/// The arrays of a batch, all of one length.
struct Events<'a> {
    operations: Option<&'a [raw_operation]>,
    rows: IdList<'a>,
    columns: IdList<'a>,
}

impl Events<'_> {
    /// Each arm gets a loop of its own, so that the usual forms pay for no choice that they do not have.
    fn apply(&self, range: Range<usize>, model: &mut Model, batch: &mut Batch) -> Result<()> {
        let operations = self.operations;
        match (self.rows, self.columns) {
            lists @ (IdList::Keys(_), IdList::Keys(_)) => apply_range(operations, lists, range, model, batch),
            lists @ (IdList::Packed { .. }, IdList::Packed { .. }) => {
                apply_range(operations, lists, range, model, batch)
            }
            lists @ (IdList::Ids(_), IdList::Ids(_)) => apply_range(operations, lists, range, model, batch),
            lists => apply_range(operations, lists, range, model, batch),
        }
    }
}

/// Applies the events up to the first that is malformed or fails.
#[inline(always)]
fn apply_range(
    operations: Option<&[raw_operation]>,
    (rows, columns): (IdList<'_>, IdList<'_>),
    range: Range<usize>,
    model: &mut Model,
    batch: &mut Batch,
) -> Result<()> {
    let mut window = [Event::RemoveLine(Side::Rows, Id::Key(0)); WINDOW];
    for start in range.clone().step_by(WINDOW) {
        let len = WINDOW.min(range.end - start);
        for (offset, at) in (start..start + len).enumerate() {
            let operation = operations.map_or(dbmf_operation::DBMF_ADD as raw_operation, |all| all[at]);
            match event_of(
                operation,
                #[inline(always)]
                || rows.get(at),
                #[inline(always)]
                || columns.get(at),
            ) {
                Ok(event) => window[offset] = event,
                Err(error) => return model.apply_window(&window[..offset], batch).and(Err(error)),
            }
        }
        model.apply_window(&window[..len], batch)?;
    }
    Ok(())
}
