//! Asking a scorer: recommendations and fold-in.

use core::ffi::c_void;

use super::arguments::{Growable, LentList, out, start_of};
use super::callbacks::{dbmf_memory, memory_of};
use super::handle::Opaque;
use super::ids::{IdList, dbmf_id, dbmf_ids};
use super::model::dbmf_model;
use super::scorer::dbmf_scorer;
use super::status::{Outcome, boundary, dbmf_error, dbmf_status, reporting};
use crate::error::Result;
use crate::memory::List;
use crate::model::Model;
use crate::query::{Ranking, Reason, Request, Scorer, Usage, Workspace};
use crate::state::Id;

/// One thread's scratch memory, for any scorer. It grows to fit the largest question, and holds the last answer.
pub struct dbmf_workspace;

/// A workspace, with room for an answer in C's types.
pub(super) struct Desk {
    workspace: Workspace,
    recommendations: List<dbmf_recommendation>,
    reasons: List<dbmf_reason>,
    usages: List<dbmf_usage>,
}

impl Opaque for dbmf_workspace {
    type Value = Desk;
}

/// What to recommend.
#[repr(C)]
pub struct dbmf_request {
    pub size: u32,
    /// The most explaining factors to give for each column.
    pub reasons: u32,
    /// The most columns to return.
    pub count: usize,
    /// Optional: whether a column may be returned.
    pub filter: Option<unsafe extern "C" fn(context: *mut c_void, column: dbmf_id) -> bool>,
    pub context: *mut c_void,
}

// SAFETY: as the trait says; a zeroed filter is `None`.
unsafe impl Growable for dbmf_request {}

/// A factor that speaks for a recommendation.
#[repr(C)]
pub struct dbmf_reason {
    /// Its id. The model may have dropped it since the scorer was built.
    pub factor: u64,
    /// What the row's columns in this factor bring to the score.
    pub weight: f32,
    /// Whether the recommended column is in the factor too.
    pub holds_column: bool,
}

#[repr(C)]
pub struct dbmf_recommendation {
    /// A name points into the scorer.
    pub column: dbmf_id,
    /// Higher is better. It is no probability: compare it within one answer only.
    pub score: f32,
    pub reason_count: u32,
    /// The weightiest first; NULL if there are none.
    pub reasons: *const dbmf_reason,
}

/// A factor that a folded-in set of columns uses.
#[repr(C)]
pub struct dbmf_usage {
    pub factor: u64,
    /// How much the set's cost would rise without it.
    pub gain: i64,
    /// How many of the set's columns it has.
    pub ones: u32,
    /// How many columns it has.
    pub columns: u32,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_workspace_create(
    memory: *const dbmf_memory,
    workspace: *mut *mut dbmf_workspace,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let (handle, workspace) = (out(workspace)?, Workspace::new(memory_of(memory)?)?);
            let heap = workspace.heap().clone();
            let (recommendations, reasons, usages) = (List::new(&heap), List::new(&heap), List::new(&heap));
            handle.write(dbmf_workspace::make(heap, Desk { workspace, recommendations, reasons, usages })?);
            Ok(())
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_workspace_destroy(workspace: *mut dbmf_workspace) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe { dbmf_workspace::destroy(workspace) })
}

/// The best columns where a row has no 1, best first, from the 1s that it has now. An unknown row gets popular columns,
/// and a column that the model no longer has is never returned. `results` lasts until the workspace is next used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_recommend(
    scorer: *const dbmf_scorer,
    model: *const dbmf_model,
    row: dbmf_id,
    request: *const dbmf_request,
    workspace: *mut dbmf_workspace,
    results: *mut *const dbmf_recommendation,
    count: *mut usize,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let (row, results) = (row.get()?, LentList::new(results, count)?);
            dbmf_model::handle(model)?.pin(|hosted| {
                answer(scorer, request, workspace, results, |scorer, request, workspace| {
                    scorer.recommend(&hosted.model, row, request, workspace)
                })
            })
        })
    }
}

/// The same for a set of columns that is no row of the model. `model` is optional: it rules out removed columns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_recommend_for(
    scorer: *const dbmf_scorer,
    model: *const dbmf_model,
    columns: dbmf_ids,
    request: *const dbmf_request,
    workspace: *mut dbmf_workspace,
    results: *mut *const dbmf_recommendation,
    count: *mut usize,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let (columns, results) = (IdList::new(columns)?.checked()?, LentList::new(results, count)?);
            let ask = |model: Option<&Model>| {
                answer(scorer, request, workspace, results, |scorer, request, workspace| {
                    scorer.recommend_for(model, columns.part(0..columns.len()), request, workspace)
                })
            };
            if model.is_null() { ask(None) } else { dbmf_model::handle(model)?.pin(|hosted| ask(Some(&hosted.model))) }
        })
    }
}

/// Runs `rank`, and lends its answer to C. The pointers are under the C contract.
unsafe fn answer(
    scorer: *const dbmf_scorer,
    request: *const dbmf_request,
    workspace: *mut dbmf_workspace,
    results: LentList<'_, dbmf_recommendation>,
    rank: impl for<'s, 'w> FnOnce(&'s Scorer, Request<'_>, &'w mut Workspace) -> Result<Ranking<'s, 'w>>,
) -> Outcome {
    // SAFETY: the caller's promise.
    let (scorer, desk, dbmf_request { count, reasons, filter, context, .. }) =
        unsafe { (dbmf_scorer::handle(scorer)?, dbmf_workspace::handle(workspace)?, dbmf_request::read(request)?) };
    // SAFETY: as above.
    let mut filter = filter.map(|filter| move |column: Id<'_>| unsafe { filter(context, column.into()) });
    let request = Request { count, reasons: reasons as usize, filter: filter.as_mut().map(|filter| filter as _) };
    scorer.pin(|scorer| {
        desk.change(|desk| {
            keep(rank(scorer, request, &mut desk.workspace)?, &mut desk.recommendations, &mut desk.reasons)?;
            results.lend(&desk.recommendations);
            Ok(())
        })
    })
}

fn keep(ranking: Ranking<'_, '_>, kept: &mut List<dbmf_recommendation>, reasons: &mut List<dbmf_reason>) -> Result<()> {
    kept.clear();
    reasons.clear();
    for &Reason { factor, weight, holds_column } in ranking.clone().flat_map(|best| best.reasons) {
        reasons.push(dbmf_reason { factor, weight, holds_column })?;
    }
    let mut rest = &reasons[..];
    for best in ranking {
        let own;
        (own, rest) = rest.split_at(best.reasons.len());
        let (column, reason_count) = (best.column.into(), own.len() as u32);
        kept.push(dbmf_recommendation { column, score: best.score, reason_count, reasons: start_of(own) })?;
    }
    Ok(())
}

/// The factors that a row with these columns would be in, the highest gain first. `results` lasts as above.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_fold_in(
    scorer: *const dbmf_scorer,
    columns: dbmf_ids,
    workspace: *mut dbmf_workspace,
    results: *mut *const dbmf_usage,
    count: *mut usize,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let (columns, results) = (IdList::new(columns)?.checked()?, LentList::new(results, count)?);
            let desk = dbmf_workspace::handle(workspace)?;
            dbmf_scorer::handle(scorer)?.pin(|scorer| {
                desk.change(|Desk { workspace, usages, .. }| {
                    usages.clear();
                    for &Usage { factor, gain, ones, columns } in
                        scorer.fold_in(columns.part(0..columns.len()), workspace)?
                    {
                        usages.push(dbmf_usage { factor, gain, ones, columns })?;
                    }
                    results.lend(usages);
                    Ok(())
                })
            })
        })
    }
}
