//! The one error type.

use core::fmt;

/// Why a call failed. After any of these the model is valid and usable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The allocator refused, or the memory limit would be passed.
    OutOfMemory,
    /// An argument makes no sense; the text says which.
    InvalidArgument(&'static str),
    /// A documented limit would be passed; the text says which.
    LimitExceeded(&'static str),
    /// No living factor has this id.
    NoSuchFactor,
    /// The progress callback asked to stop.
    Cancelled,
    /// Stored bytes are damaged or of another kind; the text says how that showed.
    Corrupt(&'static str),
    /// Stored bytes have this format version, which is newer than the library.
    NewerFormat(u32),
    /// The host's read or write callback failed.
    Io,
}

/// The result of any call that can fail.
pub type Result<T> = core::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfMemory => out.write_str("out of memory"),
            Self::InvalidArgument(what) => write!(out, "invalid argument: {what}"),
            Self::LimitExceeded(what) => write!(out, "limit exceeded: {what}"),
            Self::NoSuchFactor => out.write_str("no factor has this id"),
            Self::Cancelled => out.write_str("cancelled"),
            Self::Corrupt(what) => write!(out, "damaged data: {what}"),
            Self::NewerFormat(version) => {
                write!(out, "format version {version} needs a newer dbmf")
            }
            Self::Io => out.write_str("reading or writing failed"),
        }
    }
}

impl core::error::Error for Error {}
