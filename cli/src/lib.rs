//! The `dbmf` command, as a library: its readers and its report can be fuzzed and timed alone.
//!
//! Each module imports only those above it:
//!
//! | Module | Job |
//! |---|---|
//! | `spelling` | Ids and numbers as text |
//! | [`input`] | From a person's file to cells |
//! | `system` | Signals, pipes, atomic files, the progress bar |
//! | `saved` | Model files, and the window that they carry |
//! | [`groups`] | Factors for people: ordered, as a table, CSV, JSON or Matrix Market |
//! | [`report`] | The HTML page |
//! | `commands` | Arguments, and one file for each command |
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod commands;
pub mod groups;
pub mod input;
pub mod report;
mod saved;
mod spelling;
mod system;

pub use commands::run;
