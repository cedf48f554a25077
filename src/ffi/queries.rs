//! Questions about the data and the factors.

use super::arguments::{Growable, ListOut, out};
use super::ids::{dbmf_id, raw_side, side_of};
use super::model::dbmf_model;
use super::status::{boundary, dbmf_status};
use crate::error::Error;
use crate::query::{Factor, Line, Stats};
use crate::state::Side;

/// A model's sizes and its error, all exact.
#[repr(C)]
pub struct dbmf_stats {
    pub size: u32,
    /// The factors that there are now.
    pub rank: u32,
    /// Rows that have a 1 or a factor.
    pub rows: u64,
    /// Columns that have a 1 or a factor.
    pub columns: u64,
    pub ones: u64,
    /// `missed + extra`.
    pub error: u64,
    /// 1s that no factor covers.
    pub missed: u64,
    /// 0s that some factor covers.
    pub extra: u64,
    /// `miss_cost * missed + extra_cost * extra`.
    pub cost: u64,
    /// Bytes held from the allocator.
    pub bytes: u64,
    /// Events that have changed the model, across saves and loads.
    pub events: u64,
    /// Optional steps left out for want of memory since the model was made or loaded.
    pub skipped: u64,
    /// A running count of the work of events and refinement, in a budget's units. Only its differences mean anything.
    pub work: u64,
}

// SAFETY: as the trait says.
unsafe impl Growable for dbmf_stats {}

/// A group of rows and columns. It covers every cell where they cross.
#[repr(C)]
pub struct dbmf_factor {
    /// Above 0, the same for as long as it lives, and never used again.
    pub id: u64,
    /// Rises whenever its rows or columns change.
    pub version: u64,
    pub rows: u64,
    pub columns: u64,
    /// The 1s among its cells.
    pub ones: u64,
    /// How much the cost would rise without it.
    pub worth: i64,
    /// The share of its cells that are 1s.
    pub density: f64,
}

impl From<Factor<'_>> for dbmf_factor {
    fn from(factor: Factor<'_>) -> Self {
        Self {
            id: factor.id(),
            version: factor.version(),
            rows: factor.len(Side::Rows).into(),
            columns: factor.len(Side::Columns).into(),
            ones: factor.ones(),
            worth: factor.worth(),
            density: factor.density(),
        }
    }
}

/// Reads the sizes and the error, in constant time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_get_stats(model: *const dbmf_model, stats: *mut dbmf_stats) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe {
        let model = dbmf_model::read(model)?;
        let Stats { rank, rows, columns, ones, error, missed, extra, cost, bytes, events, skipped } = model.stats();
        let (size, work) = (0, model.work());
        let all =
            dbmf_stats { size, rank, rows, columns, ones, error, missed, extra, cost, bytes, events, skipped, work };
        Ok(all.write(stats)?)
    })
}

/// The Typed XOR DtM description length, which `auto_rank` lowers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_description_length(model: *const dbmf_model, bits: *mut f64) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe {
        out(bits)?.write(dbmf_model::read(model)?.description_length());
        Ok(())
    })
}

/// Whether a cell is 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_contains(
    model: *const dbmf_model,
    row: dbmf_id,
    column: dbmf_id,
    answer: *mut bool,
) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe {
        out(answer)?.write(dbmf_model::read(model)?.contains(row.get()?, column.get()?));
        Ok(())
    })
}

/// Whether some factor covers a cell.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_covers(
    model: *const dbmf_model,
    row: dbmf_id,
    column: dbmf_id,
    answer: *mut bool,
) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe {
        out(answer)?.write(dbmf_model::read(model)?.covers(row.get()?, column.get()?));
        Ok(())
    })
}

/// Lists the ids of the factors that cover a cell.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_covering(
    model: *const dbmf_model,
    row: dbmf_id,
    column: dbmf_id,
    factors: *mut u64,
    capacity: usize,
    total: *mut usize,
) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe {
        let covering = dbmf_model::read(model)?.covering(row.get()?, column.get()?).map(Factor::id);
        ListOut::new(factors, capacity, total)?.fill(covering.clone().count(), covering);
        Ok(())
    })
}

/// Lists all rows or all columns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_lines(
    model: *const dbmf_model,
    side: raw_side,
    lines: *mut dbmf_id,
    capacity: usize,
    total: *mut usize,
) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe {
        let (model, side) = (dbmf_model::read(model)?, side_of(side)?);
        let count = if side == Side::Rows { model.stats().rows } else { model.stats().columns };
        ListOut::new(lines, capacity, total)?.fill(count as usize, model.lines(side).map(|line| line.id().into()));
        Ok(())
    })
}

/// Lists the lines of the other side where a line has a 1, in no particular order. An unknown line has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_line_ones(
    model: *const dbmf_model,
    side: raw_side,
    line: dbmf_id,
    ones: *mut dbmf_id,
    capacity: usize,
    total: *mut usize,
) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe {
        let line = dbmf_model::read(model)?.line(side_of(side)?, line.get()?);
        let crossing = line.into_iter().flat_map(Line::ones).map(dbmf_id::from);
        ListOut::new(ones, capacity, total)?.fill(line.map_or(0, Line::count) as usize, crossing);
        Ok(())
    })
}

/// Lists the ids of the factors that a line is in. An unknown line is in none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_line_factors(
    model: *const dbmf_model,
    side: raw_side,
    line: dbmf_id,
    factors: *mut u64,
    capacity: usize,
    total: *mut usize,
) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe {
        let line = dbmf_model::read(model)?.line(side_of(side)?, line.get()?);
        let ids = line.into_iter().flat_map(Line::factors).map(Factor::id);
        ListOut::new(factors, capacity, total)?.fill(ids.clone().count(), ids);
        Ok(())
    })
}

/// Lists the factors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_factors(
    model: *const dbmf_model,
    factors: *mut dbmf_factor,
    capacity: usize,
    total: *mut usize,
) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe {
        let model = dbmf_model::read(model)?;
        ListOut::new(factors, capacity, total)?.fill(model.stats().rank as usize, model.factors().map(Into::into));
        Ok(())
    })
}

/// Reads the factor with this id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_get_factor(model: *const dbmf_model, id: u64, factor: *mut dbmf_factor) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe {
        out(factor)?.write(dbmf_model::read(model)?.factor(id)?.into());
        Ok(())
    })
}

/// Lists a factor's rows or columns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_factor_members(
    model: *const dbmf_model,
    id: u64,
    side: raw_side,
    members: *mut dbmf_id,
    capacity: usize,
    total: *mut usize,
) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe {
        let (list, side) = (ListOut::new(members, capacity, total)?, side_of(side)?);
        let factor = dbmf_model::read(model)?.factor(id)?;
        list.fill(factor.len(side) as usize, factor.members(side).map(dbmf_id::from));
        Ok(())
    })
}

/// How much lower the cost is with a line in a factor than without, whether it is in now or not. The line must be known.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_factor_gain(
    model: *const dbmf_model,
    id: u64,
    side: raw_side,
    line: dbmf_id,
    gain: *mut i64,
) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe {
        let found = dbmf_model::read(model)?.factor(id)?.gain(side_of(side)?, line.get()?);
        out(gain)?.write(found.ok_or(Error::InvalidArgument("the line is unknown"))?);
        Ok(())
    })
}
