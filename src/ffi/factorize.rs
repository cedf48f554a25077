//! Changing the factors while the data stands still.

use core::ffi::c_void;
use core::ops::Range;

use super::arguments::{Growable, NEWER_FIELD, array, choose, given, tell};
use super::callbacks::{dbmf_progress_fn, watcher};
use super::ids::{IdList, dbmf_ids, raw_side, side_of};
use super::model::dbmf_model;
use super::status::{dbmf_error, dbmf_status, reporting};
use crate::error::{Error, Result};
use crate::fit::{FitOptions, Method};

/// A way to factorize all the cells at once.
#[repr(u32)]
pub enum dbmf_method {
    /// Greedy growth, local search and annealing: the lowest cost. More budget is never worse.
    DBMF_SEARCH = 0,
    DBMF_ASSO = 1,
    /// May stop short of the rank.
    DBMF_PANDA = 2,
    /// Asso at the rank and tau with the shortest description. The model's rank is the most that it may pick.
    DBMF_MDL = 3,
}

pub type raw_method = u32;

/// The settings of one fit. Rank, costs, tiling and seed are the model's.
#[repr(C)]
pub struct dbmf_fit_options {
    pub size: u32,
    pub method: raw_method,
    /// Asso's threshold, above 0 and at most 1. Default: the best of 0.1 to 0.9.
    pub tau: f64,
    /// The work after which the search stops. Default: in proportion to the 1s. UINT64_MAX: until the callback says so.
    pub budget: u64,
    /// The side whose lines make Asso's candidates. On a long, narrow matrix the short side is far quicker.
    pub candidates: raw_side,
    /// Must be 0.
    pub reserved: u32,
}

// SAFETY: as the trait says.
unsafe impl Growable for dbmf_fit_options {}

impl dbmf_fit_options {
    fn get(self) -> Result<FitOptions> {
        if self.reserved != 0 {
            return Err(NEWER_FIELD);
        }
        let methods = [
            (dbmf_method::DBMF_SEARCH as u32, Method::Search),
            (dbmf_method::DBMF_ASSO as u32, Method::Asso),
            (dbmf_method::DBMF_PANDA as u32, Method::Panda),
            (dbmf_method::DBMF_MDL as u32, Method::Mdl),
        ];
        Ok(FitOptions {
            method: choose(self.method, methods, "the method is not a dbmf_method")?,
            tau: given(self.tau),
            candidates: side_of(self.candidates)?,
            budget: given(self.budget),
        })
    }
}

/// Factorizes all the cells anew; `options` is optional. The search keeps the model's own factors if it finds no better,
/// and succeeds with its best so far if the callback says stop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_fit(
    model: *mut dbmf_model,
    options: *const dbmf_fit_options,
    progress: dbmf_progress_fn,
    context: *mut c_void,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let how = if options.is_null() { FitOptions::default() } else { dbmf_fit_options::read(options)?.get()? };
            dbmf_model::change(model, |model| model.fit(&how, Some(&mut watcher(progress, context))))
        })
    }
}

/// Flips lines into and out of factors while that lowers the cost. Once `budget` work is spent (0: no bound) or the
/// callback says stop, it keeps what it has done and succeeds, with `settled` (optional) false.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_refine(
    model: *mut dbmf_model,
    budget: u64,
    progress: dbmf_progress_fn,
    context: *mut c_void,
    settled: *mut bool,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let mut watch = watcher(progress, context);
            tell(settled, dbmf_model::change(model, |model| Ok(model.refine(given(budget), Some(&mut watch))))?);
            Ok(())
        })
    }
}

/// Replaces the factors by `count` of the host's. Factor i has the next `row_counts[i]` of `rows` and the next
/// `column_counts[i]` of `columns`. Unknown lines are made, and a factor with an empty side is left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_set_factors(
    model: *mut dbmf_model,
    count: usize,
    row_counts: *const usize,
    rows: dbmf_ids,
    column_counts: *const usize,
    columns: dbmf_ids,
    progress: dbmf_progress_fn,
    context: *mut c_void,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let (rows, columns) = (IdList::new(rows)?.checked()?, IdList::new(columns)?.checked()?);
            let row_parts = parts(array(row_counts, count)?, rows.len())?;
            let column_parts = parts(array(column_counts, count)?, columns.len())?;
            let factors = row_parts.zip(column_parts).map(|(down, across)| (rows.part(down), columns.part(across)));
            dbmf_model::change(model, |model| model.set_factors(factors, Some(&mut watcher(progress, context))))
        })
    }
}

/// Cuts `0..total` into consecutive parts of these lengths.
fn parts(lengths: &[usize], total: usize) -> Result<impl Iterator<Item = Range<usize>>> {
    if lengths.iter().try_fold(0, |sum: usize, &length| sum.checked_add(length)) != Some(total) {
        return Err(Error::InvalidArgument("the factors' counts do not add up to the ids given"));
    }
    Ok(lengths.iter().scan(0, |end, length| {
        *end += length;
        Some(*end - length..*end)
    }))
}
