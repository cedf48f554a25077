//! Building a scorer, in one call or in steps.

use core::ffi::c_void;

use super::arguments::{Growable, given, out};
use super::callbacks::{dbmf_memory, dbmf_progress_fn, memory_of, watcher};
use super::handle::Opaque;
use super::model::dbmf_model;
use super::status::{boundary, dbmf_error, dbmf_status, reporting};
use crate::error::Error;
use crate::query::{Capture, Scorer};

/// An immutable recommender, built from a model now and then. It outlives any change to the model, and the model itself.
pub struct dbmf_scorer;

impl Opaque for dbmf_scorer {
    type Value = Scorer;
}

/// A scorer in the making, for a host that must not hold its model for long.
pub struct dbmf_capture;

impl Opaque for dbmf_capture {
    /// `None` once it has been solved.
    type Value = Option<Capture>;
}

const SPENT: Error = Error::InvalidArgument("the capture has been solved already");

/// A scorer's sizes.
#[repr(C)]
pub struct dbmf_scorer_stats {
    pub size: u32,
    pub rank: u32,
    pub columns: u64,
    pub bytes: u64,
    /// The model's `events` when the build began. The model's count now, less this, is the scorer's age.
    pub events: u64,
}

// SAFETY: as the trait says.
unsafe impl Growable for dbmf_scorer_stats {}

/// Builds a scorer. It has its own `memory`, and counts toward no model's bytes or limit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_scorer_create(
    model: *const dbmf_model,
    memory: *const dbmf_memory,
    progress: dbmf_progress_fn,
    context: *mut c_void,
    scorer: *mut *mut dbmf_scorer,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let (handle, memory) = (out(scorer)?, memory_of(memory)?);
            handle.write(dbmf_model::pin(model, |model| {
                let scorer = Scorer::new(model, memory, Some(&mut watcher(progress, context)))?;
                dbmf_scorer::make(scorer.heap().clone(), scorer)
            })?);
            Ok(())
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_scorer_destroy(scorer: *mut dbmf_scorer) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe { dbmf_scorer::destroy(scorer) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_scorer_get_stats(
    scorer: *const dbmf_scorer,
    stats: *mut dbmf_scorer_stats,
) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe {
        let scorer = dbmf_scorer::handle(scorer)?.read()?;
        let (rank, columns, bytes, events) = (scorer.rank(), scorer.columns().into(), scorer.bytes(), scorer.events());
        Ok(dbmf_scorer_stats { size: 0, rank, columns, bytes, events }.write(stats)?)
    })
}

/// Starts to build a scorer in steps. The capture and its scorer share `memory`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_capture_create(
    memory: *const dbmf_memory,
    capture: *mut *mut dbmf_capture,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let (handle, capture) = (out(capture)?, Capture::new(memory_of(memory)?)?);
            handle.write(dbmf_capture::make(capture.heap().clone(), Some(capture))?);
            Ok(())
        })
    }
}

/// Copies about `budget` more 1s (0: a fraction of a millisecond's worth). Call it until `complete`; the model may
/// change in between.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_capture_step(
    capture: *mut dbmf_capture,
    model: *const dbmf_model,
    budget: u64,
    complete: *mut bool,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let (complete, budget) = (out(complete)?, given(budget).unwrap_or(Capture::STEP));
            complete.write(dbmf_capture::handle(capture)?.change(|capture| {
                dbmf_model::pin(model, |model| capture.as_mut().ok_or(SPENT)?.step(model, budget))
            })?);
            Ok(())
        })
    }
}

/// Makes the scorer from a complete capture: most of the work, with no need of the model. The capture is then spent,
/// even if memory ran out or the callback said stop, and can only be destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_capture_solve(
    capture: *mut dbmf_capture,
    progress: dbmf_progress_fn,
    context: *mut c_void,
    scorer: *mut *mut dbmf_scorer,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let handle = out(scorer)?;
            handle.write(dbmf_capture::handle(capture)?.change(|capture| {
                let otherwise =
                    if capture.is_some() { Error::InvalidArgument("the capture has steps left") } else { SPENT };
                let complete = capture.take_if(|capture| capture.is_complete()).ok_or(otherwise)?;
                let scorer = complete.solve(Some(&mut watcher(progress, context)))?;
                Ok(dbmf_scorer::make(scorer.heap().clone(), scorer)?)
            })?);
            Ok(())
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_capture_destroy(capture: *mut dbmf_capture) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe { dbmf_capture::destroy(capture) })
}
