//! Saving and loading.

use core::ffi::c_void;

use super::arguments::{LentList, ListOut, array, out};
use super::callbacks::{dbmf_memory, dbmf_progress_fn, dbmf_read_fn, dbmf_write_fn, memory_of, sink, source, watcher};
use super::handle::Opaque;
use super::model::{Hosted, dbmf_model};
use super::status::{Failure, Outcome, boundary, dbmf_error, dbmf_status, reporting};
use crate::error::Result;
use crate::model::Model;

/// Hands a snapshot to `write`, piece by piece, without allocating. `host_bytes` are the host's own, such as its
/// position in a log. A snapshot is versioned, checksummed and the same on every CPU.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_save(
    model: *const dbmf_model,
    host_bytes: *const c_void,
    host_size: usize,
    write: dbmf_write_fn,
    context: *mut c_void,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let (host_bytes, sink) = (array(host_bytes.cast(), host_size)?, sink(write, context)?);
            dbmf_model::pin(model, |model| model.save(host_bytes, sink))
        })
    }
}

/// Saves to a buffer. `size` gets the snapshot's size, with DBMF_BUFFER_TOO_SMALL too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_save_buffer(
    model: *const dbmf_model,
    host_bytes: *const c_void,
    host_size: usize,
    buffer: *mut c_void,
    capacity: usize,
    size: *mut usize,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let (model, host_bytes) = (dbmf_model::read(model)?, array(host_bytes.cast(), host_size)?);
            fill_buffer(ListOut::new(buffer.cast(), capacity, size)?, |sink| model.save(host_bytes, sink))
        })
    }
}

/// Copies what `produce` writes into the host's buffer, and counts on past its end.
pub(super) fn fill_buffer(
    mut buffer: ListOut<'_, u8>,
    produce: impl FnOnce(&mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>,
) -> Outcome {
    let (room, mut size) = (buffer.room(), 0usize);
    produce(&mut |piece| {
        let rest = room.get_mut(size..).unwrap_or_default();
        rest.iter_mut().zip(piece).for_each(|(place, &byte)| _ = place.write(byte));
        size = size.saturating_add(piece.len());
        Ok(())
    })?;
    let fits = size <= room.len();
    buffer.fill(size, core::iter::empty());
    if fits { Ok(()) } else { Err(Failure::Boundary(dbmf_status::DBMF_BUFFER_TOO_SMALL)) }
}

/// Reads and validates a snapshot; `read` is never asked for a byte past it. The model goes on exactly as the saved one
/// would have. Both callbacks get `context`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_load(
    read: dbmf_read_fn,
    memory: *const dbmf_memory,
    progress: dbmf_progress_fn,
    context: *mut c_void,
    model: *mut *mut dbmf_model,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let (handle, mut watch) = (out(model)?, watcher(progress, context));
            let (model, host_bytes) = Model::load(source(read, context)?, memory_of(memory)?, Some(&mut watch))?;
            handle.write(Hosted { model, host_bytes: Some(host_bytes) }.into_handle()?);
            Ok(())
        })
    }
}

/// Loads from a buffer that holds one snapshot and nothing else.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_load_buffer(
    buffer: *const c_void,
    size: usize,
    memory: *const dbmf_memory,
    progress: dbmf_progress_fn,
    context: *mut c_void,
    model: *mut *mut dbmf_model,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let (handle, mut watch) = (out(model)?, watcher(progress, context));
            let (model, host_bytes) =
                Model::from_bytes(array(buffer.cast(), size)?, memory_of(memory)?, Some(&mut watch))?;
            handle.write(Hosted { model, host_bytes: Some(host_bytes) }.into_handle()?);
            Ok(())
        })
    }
}

/// The host's bytes from the snapshot that a model was loaded from, valid until it is destroyed; NULL and 0 if none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_host_bytes(
    model: *const dbmf_model,
    bytes: *mut *const c_void,
    size: *mut usize,
) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe {
        LentList::new(bytes.cast(), size)?
            .lend(dbmf_model::handle(model)?.read()?.host_bytes.as_deref().unwrap_or_default());
        Ok(())
    })
}
