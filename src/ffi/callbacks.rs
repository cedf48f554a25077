//! The host's callbacks and allocator, as the Rust API wants them.

use core::ffi::{c_int, c_void};
use core::ops::ControlFlow;

use super::arguments::{Growable, NULL, given};
use crate::error::{Error, Result};
use crate::memory::{Hooks, Memory};
use crate::progress::Progress;

/// Sees a long call's work so far and the lowest cost that it has reached (0 where it has none). Nonzero stops the call.
pub type dbmf_progress_fn = Option<unsafe extern "C" fn(context: *mut c_void, work: u64, cost: u64) -> c_int>;

/// Takes the next `size` bytes of the output. Nonzero is a failure.
pub type dbmf_write_fn = Option<unsafe extern "C" fn(context: *mut c_void, bytes: *const c_void, size: usize) -> c_int>;

/// Puts up to `capacity` bytes in `buffer`, and their number in `filled`: 0 at the end of the input. Nonzero is a failure.
pub type dbmf_read_fn = Option<
    unsafe extern "C" fn(context: *mut c_void, buffer: *mut c_void, capacity: usize, filled: *mut usize) -> c_int,
>;

/// `progress` must be callable with `context` for as long as the result is used; likewise in the next two functions.
pub(super) unsafe fn watcher(
    progress: dbmf_progress_fn,
    context: *mut c_void,
) -> impl FnMut(Progress) -> ControlFlow<()> {
    // SAFETY: the caller's promise.
    move |now| match progress.map_or(0, |progress| unsafe { progress(context, now.work, now.cost) }) {
        0 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    }
}

pub(super) unsafe fn sink(write: dbmf_write_fn, context: *mut c_void) -> Result<impl FnMut(&[u8]) -> Result<()>> {
    let write = write.ok_or(NULL)?;
    // SAFETY: the caller's promise.
    Ok(move |bytes: &[u8]| match unsafe { write(context, bytes.as_ptr().cast(), bytes.len()) } {
        0 => Ok(()),
        _ => Err(Error::Io),
    })
}

pub(super) unsafe fn source(
    read: dbmf_read_fn,
    context: *mut c_void,
) -> Result<impl FnMut(&mut [u8]) -> Result<usize>> {
    let read = read.ok_or(NULL)?;
    Ok(move |buffer: &mut [u8]| {
        let mut filled = 0;
        // SAFETY: the caller's promise.
        let failed = unsafe { read(context, buffer.as_mut_ptr().cast(), buffer.len(), &mut filled) } != 0;
        if failed || filled > buffer.len() { Err(Error::Io) } else { Ok(filled) }
    })
}

/// Where every byte of a handle comes from. NULL in place of this struct means malloc, with no limit.
#[repr(C)]
pub struct dbmf_memory {
    pub size: u32,
    /// The most bytes that may be held at once; 0 for no limit.
    pub limit: usize,
    /// Returns `size` bytes (never 0) aligned to at least 8, or NULL. Give both hooks or neither.
    pub allocate: Option<unsafe extern "C" fn(context: *mut c_void, size: usize) -> *mut c_void>,
    /// Takes back a block, with the size that it was asked for.
    pub release: Option<unsafe extern "C" fn(context: *mut c_void, block: *mut c_void, size: usize)>,
    pub context: *mut c_void,
}

// SAFETY: as the trait says; a zeroed hook is `None`.
unsafe impl Growable for dbmf_memory {}

/// `memory` is null or readable, and its hooks keep the promises of [`Hooks::new`].
pub(super) unsafe fn memory_of(memory: *const dbmf_memory) -> Result<Memory> {
    if memory.is_null() {
        return Ok(Memory::default());
    }
    // SAFETY: the caller's promise.
    let memory = unsafe { dbmf_memory::read(memory) }?;
    let hooks = match (memory.allocate, memory.release) {
        // SAFETY: the caller's promise.
        (Some(allocate), Some(release)) => Some(unsafe { Hooks::new(memory.context, allocate, release) }),
        (None, None) => None,
        _ => return Err(Error::InvalidArgument("give both allocator hooks or neither")),
    };
    Ok(Memory { hooks, limit: given(memory.limit) })
}
