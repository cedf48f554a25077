//! Status codes, error texts, and the boundary that every export runs inside.

use core::ffi::{CStr, c_char};
use core::fmt::{self, Write};

use crate::error::Error;

/// How a call ended.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum dbmf_status {
    DBMF_OK = 0,
    /// The allocator refused, or the memory limit would be passed.
    DBMF_OUT_OF_MEMORY = 1,
    /// NULL, a bad enum value, or another argument that makes no sense.
    DBMF_INVALID_ARGUMENT = 2,
    /// A documented limit would be passed.
    DBMF_LIMIT_EXCEEDED = 3,
    /// No living factor has this id.
    DBMF_NO_SUCH_FACTOR = 4,
    /// The progress callback asked to stop.
    DBMF_CANCELLED = 5,
    /// Stored bytes are damaged or of another kind.
    DBMF_CORRUPT = 6,
    /// Stored bytes have a format that is newer than the library.
    DBMF_NEWER_FORMAT = 7,
    /// A read or write callback failed.
    DBMF_IO = 8,
    /// The buffer cannot hold the result.
    DBMF_BUFFER_TOO_SMALL = 9,
    /// Another call is using the handle, such as the one whose callback made this call.
    DBMF_BUSY = 10,
    /// A fault in the library. A handle that it was changing can only be destroyed.
    DBMF_INTERNAL = 11,
}

use dbmf_status::*;

/// C may pass any number where it expects an enum, so such arguments arrive as integers. The header shows the enum.
pub type raw_status = i32;

const MESSAGES: [(dbmf_status, &CStr); 12] = [
    (DBMF_OK, c"success"),
    (DBMF_OUT_OF_MEMORY, c"out of memory"),
    (DBMF_INVALID_ARGUMENT, c"invalid argument"),
    (DBMF_LIMIT_EXCEEDED, c"limit exceeded"),
    (DBMF_NO_SUCH_FACTOR, c"no factor has this id"),
    (DBMF_CANCELLED, c"cancelled"),
    (DBMF_CORRUPT, c"damaged data"),
    (DBMF_NEWER_FORMAT, c"the format needs a newer dbmf"),
    (DBMF_IO, c"reading or writing failed"),
    (DBMF_BUFFER_TOO_SMALL, c"the buffer is too small"),
    (DBMF_BUSY, c"another call is using the handle"),
    (DBMF_INTERNAL, c"internal error"),
];

fn message_of(status: raw_status) -> &'static CStr {
    MESSAGES.iter().find(|(known, _)| *known as raw_status == status).map_or(c"unknown status", |(_, message)| message)
}

/// A static text for any status.
#[unsafe(no_mangle)]
pub extern "C" fn dbmf_status_message(status: raw_status) -> *const c_char {
    message_of(status).as_ptr()
}

/// Why a call failed, in more detail than its status.
#[repr(C)]
pub struct dbmf_error {
    pub status: dbmf_status,
    /// Ends in a NUL. For example "limit exceeded: the rank is from 1 to 4,096".
    pub message: [c_char; 156],
}

/// An error of the Rust API, or one that only C can meet.
#[derive(Clone, Copy)]
pub(super) enum Failure {
    Core(Error),
    Boundary(dbmf_status),
}

pub(super) type Outcome<T = ()> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Core(error)
    }
}

impl Failure {
    fn status(self) -> dbmf_status {
        match self {
            Self::Boundary(status) => status,
            Self::Core(Error::OutOfMemory) => DBMF_OUT_OF_MEMORY,
            Self::Core(Error::InvalidArgument(_)) => DBMF_INVALID_ARGUMENT,
            Self::Core(Error::LimitExceeded(_)) => DBMF_LIMIT_EXCEEDED,
            Self::Core(Error::NoSuchFactor) => DBMF_NO_SUCH_FACTOR,
            Self::Core(Error::Cancelled) => DBMF_CANCELLED,
            Self::Core(Error::Corrupt(_)) => DBMF_CORRUPT,
            Self::Core(Error::NewerFormat(_)) => DBMF_NEWER_FORMAT,
            Self::Core(Error::Io) => DBMF_IO,
        }
    }

    #[cold]
    fn describe(self) -> dbmf_error {
        let mut error = dbmf_error { status: self.status(), message: [0; _] };
        let [text @ .., _terminator] = &mut error.message;
        let mut text = Truncating(text.iter_mut());
        let _always_ok = match self {
            Self::Core(error) => write!(text, "{error}"),
            Self::Boundary(status) => text.write_str(message_of(status as raw_status).to_str().unwrap_or_default()),
        };
        error
    }
}

/// Keeps as much text as fits.
struct Truncating<'a>(core::slice::IterMut<'a, c_char>);

impl Write for Truncating<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().zip(&mut self.0).for_each(|(byte, place)| *place = byte as c_char);
        Ok(())
    }
}

/// Runs the body of an export that has no `dbmf_error`. No panic gets past it.
#[inline(always)]
pub(super) fn boundary(body: impl FnOnce() -> Outcome) -> dbmf_status {
    contain_panic(body).map_or_else(Failure::status, |()| DBMF_OK)
}

/// As [`boundary`], and describes a failure in `error`, which is null or writable.
#[inline(always)]
pub(super) unsafe fn reporting(error: *mut dbmf_error, body: impl FnOnce() -> Outcome) -> dbmf_status {
    boundary(|| {
        contain_panic(body).inspect_err(|failure| {
            if !error.is_null() {
                // SAFETY: the caller's promise.
                unsafe { error.write(failure.describe()) };
            }
        })
    })
}

#[inline(always)]
fn contain_panic(body: impl FnOnce() -> Outcome) -> Outcome {
    // Unwind safety: a handle that was being changed is poisoned, so nobody sees what the panic left.
    #[cfg(feature = "std")]
    return std::panic::catch_unwind(core::panic::AssertUnwindSafe(body))
        .unwrap_or(Err(Failure::Boundary(DBMF_INTERNAL)));
    #[cfg(not(feature = "std"))]
    body()
}
