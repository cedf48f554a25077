//! The C ABI: checks arguments, calls the Rust API, holds no logic. cbindgen turns it into `include/dbmf.h`.
//!
//! # Safety
//! Every export has the same contract, stated once at the top of the header (see `cbindgen.toml`): a pointer is null or
//! valid for what its type and its count say, callbacks return, and a handle is not changed while another thread uses
//! it. "The C contract" in a safety comment means this.

#![allow(non_camel_case_types, clippy::missing_safety_doc, clippy::too_many_arguments)]

// Plumbing, then one file per part of the header, in the header's order; the blank lines keep the formatter from sorting.
mod arguments;
mod callbacks;
mod handle;
mod ids;
mod status;

mod model;

mod events;

mod factorize;

mod queries;

mod stored;

mod scorer;

mod recommend;

mod bloom;

/// cbindgen:ignore
#[cfg(all(feature = "ffi-libc", not(feature = "std")))]
mod runtime;
