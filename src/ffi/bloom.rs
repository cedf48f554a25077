//! The Bloom filter: a model's own, or one loaded from a blob.

use core::ffi::c_void;

use super::arguments::{Growable, ListOut, array, given, out};
use super::callbacks::{dbmf_memory, dbmf_read_fn, dbmf_write_fn, memory_of, sink, source};
use super::handle::Opaque;
use super::ids::{dbmf_id, raw_side, side_of};
use super::model::dbmf_model;
use super::status::{Outcome, boundary, dbmf_error, dbmf_status, reporting};
use super::stored::fill_buffer;
use crate::bloom::{Bloom, BloomStats};
use crate::error::{Error, Result};

/// A Bloom filter of the factors' memberships: it may say "yes" wrongly, never "no". Its blob needs no model to answer.
pub struct dbmf_bloom;

impl Opaque for dbmf_bloom {
    type Value = Bloom;
}

/// A model lends its filter as its own address with this bit set, so that every use passes the model's gate.
const LENT: usize = 1;

const OFF: Error = Error::InvalidArgument("the model's Bloom filter is off");

/// `pointer` is null, a loaded filter, or one lent by a living model.
impl dbmf_bloom {
    fn lender(pointer: *const Self) -> Option<*const dbmf_model> {
        (pointer.addr() & LENT != 0).then(|| pointer.map_addr(|address| address & !LENT).cast())
    }

    unsafe fn read<'a>(pointer: *const Self) -> Outcome<&'a Bloom> {
        // SAFETY: the caller's promise.
        unsafe {
            match Self::lender(pointer) {
                Some(model) => Ok(dbmf_model::read(model)?.bloom().ok_or(OFF)?),
                None => Self::handle(pointer)?.read(),
            }
        }
    }

    unsafe fn pin(pointer: *const Self, body: impl FnOnce(&Bloom) -> Result<()>) -> Outcome {
        // SAFETY: the caller's promise.
        unsafe {
            match Self::lender(pointer) {
                Some(model) => dbmf_model::pin(model, |model| body(model.bloom().ok_or(OFF)?)),
                None => Self::handle(pointer)?.pin(|bloom| Ok(body(bloom)?)),
            }
        }
    }
}

/// A filter's size and rates.
#[repr(C)]
pub struct dbmf_bloom_stats {
    pub size: u32,
    pub rank: u32,
    /// The false-positive rate per membership that the host set.
    pub rate: f64,
    /// The rate now. It passes `rate` only when memory has run out.
    pub expected_rate: f64,
    /// The rows and columns of all factors, added up.
    pub memberships: u64,
    pub bits: u64,
    /// The model's `events` that it reflects.
    pub events: u64,
}

// SAFETY: as the trait says.
unsafe impl Growable for dbmf_bloom_stats {}

/// Keeps a filter at this false-positive rate per membership, from 0.000001 to 0.5; 0 drops it. It counts toward the
/// model's bytes, and changes no factor, answer or snapshot: a loaded model has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_set_bloom(model: *mut dbmf_model, rate: f64, error: *mut dbmf_error) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe { reporting(error, || dbmf_model::change(model, |model| model.set_bloom(given(rate)))) }
}

/// Lends the model's filter, or NULL if it is off. It follows every change, and to use it is to read the model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_get_bloom(model: *const dbmf_model, bloom: *mut *const dbmf_bloom) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe {
        let lent = dbmf_model::read(model)?.bloom().map(|_| model.map_addr(|address| address | LENT).cast());
        out(bloom)?.write(lent.unwrap_or(core::ptr::null()));
        Ok(())
    })
}

/// False only if the line is not in the factor with this id. A factor that does not exist holds nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_bloom_may_contain(
    bloom: *const dbmf_bloom,
    factor: u64,
    side: raw_side,
    line: dbmf_id,
    answer: *mut bool,
) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe {
        out(answer)?.write(dbmf_bloom::read(bloom)?.may_contain(factor, side_of(side)?, line.get()?));
        Ok(())
    })
}

/// False only if no factor covers the cell.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_bloom_may_cover(
    bloom: *const dbmf_bloom,
    row: dbmf_id,
    column: dbmf_id,
    answer: *mut bool,
) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe {
        out(answer)?.write(dbmf_bloom::read(bloom)?.may_cover(row.get()?, column.get()?));
        Ok(())
    })
}

/// Lists the ids of the factors, rising.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_bloom_factors(
    bloom: *const dbmf_bloom,
    factors: *mut u64,
    capacity: usize,
    total: *mut usize,
) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe {
        let ids = dbmf_bloom::read(bloom)?.factors();
        ListOut::new(factors, capacity, total)?.fill(ids.len(), ids.iter().copied());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_bloom_get_stats(bloom: *const dbmf_bloom, stats: *mut dbmf_bloom_stats) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe {
        let BloomStats { rate, expected_rate, memberships, bits, rank, events } = dbmf_bloom::read(bloom)?.stats();
        Ok(dbmf_bloom_stats { size: 0, rank, rate, expected_rate, memberships, bits, events }.write(stats)?)
    })
}

/// Exports the filter as a versioned, checksummed blob. These four work as their namesakes do for a model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_bloom_save(
    bloom: *const dbmf_bloom,
    write: dbmf_write_fn,
    context: *mut c_void,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe { reporting(error, || dbmf_bloom::pin(bloom, |bloom| bloom.save(sink(write, context)?))) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_bloom_save_buffer(
    bloom: *const dbmf_bloom,
    buffer: *mut c_void,
    capacity: usize,
    size: *mut usize,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let bloom = dbmf_bloom::read(bloom)?;
            fill_buffer(ListOut::new(buffer.cast(), capacity, size)?, |sink| bloom.save(sink))
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_bloom_load(
    read: dbmf_read_fn,
    memory: *const dbmf_memory,
    context: *mut c_void,
    bloom: *mut *mut dbmf_bloom,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let (handle, bloom) = (out(bloom)?, Bloom::load(source(read, context)?, memory_of(memory)?)?);
            handle.write(dbmf_bloom::make(bloom.heap().clone(), bloom)?);
            Ok(())
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_bloom_load_buffer(
    buffer: *const c_void,
    size: usize,
    memory: *const dbmf_memory,
    bloom: *mut *mut dbmf_bloom,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let (handle, bloom) = (out(bloom)?, Bloom::from_bytes(array(buffer.cast(), size)?, memory_of(memory)?)?);
            handle.write(dbmf_bloom::make(bloom.heap().clone(), bloom)?);
            Ok(())
        })
    }
}

/// Frees a loaded filter. A lent one is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_bloom_destroy(bloom: *mut dbmf_bloom) -> dbmf_status {
    boundary(|| match dbmf_bloom::lender(bloom) {
        Some(_) => Err(Error::InvalidArgument("a lent filter belongs to its model").into()),
        // SAFETY: the C contract.
        None => unsafe { dbmf_bloom::destroy(bloom) },
    })
}
