//! Changing the data, one event at a time or in batches.

use core::ffi::c_void;
use core::ops::Range;

use super::arguments::{optional_array, tell};
use super::callbacks::{dbmf_progress_fn, watcher};
use super::ids::{IdList, dbmf_id, dbmf_ids};
use super::model::dbmf_model;
use super::status::{dbmf_error, dbmf_status, reporting};
use crate::error::{Error, Result};
use crate::model::{Batch, Event, Model};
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
#[derive(Default)]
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
    let mut done = dbmf_batch::default();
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
                    let part = events.apply(done.applied..rows.count.min(done.applied + STRIDE), model);
                    done.applied += part.applied;
                    done.changed += part.changed;
                    part.result?;
                }
                Ok(())
            })
        });
        tell(batch, done);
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
    /// Each arm gets a loop of its own, so that plain keys pay for no choice that they do not have.
    fn apply(&self, range: Range<usize>, model: &mut Model) -> Batch {
        let add = dbmf_operation::DBMF_ADD as raw_operation;
        match *self {
            Self { operations, rows: IdList::Keys(rows), columns: IdList::Keys(columns) } => {
                let cells = rows[range.clone()].iter().zip(&columns[range.clone()]);
                let keys =
                    |operation, (&row, &column)| event_of(operation, || Ok(Id::Key(row)), || Ok(Id::Key(column)));
                match operations {
                    None => apply_well_formed(cells.map(|cell| keys(add, cell)), model),
                    Some(all) => {
                        apply_well_formed(all[range].iter().zip(cells).map(|(&one, cell)| keys(one, cell)), model)
                    }
                }
            }
            Self { operations, rows, columns } => {
                let event =
                    |at: usize| event_of(operations.map_or(add, |all| all[at]), || rows.get(at), || columns.get(at));
                apply_well_formed(range.map(event), model)
            }
        }
    }
}

fn apply_well_formed<'a>(events: impl Iterator<Item = Result<Event<'a>>>, model: &mut Model) -> Batch {
    let mut well_formed = Ok(());
    let batch = model.apply(events.map_while(|event| event.map_err(|error| well_formed = Err(error)).ok()));
    // If both failed, the model's failure came at an earlier event.
    Batch { result: batch.result.and(well_formed), ..batch }
}
