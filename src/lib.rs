//! Keeps a Boolean matrix factorization current while the data changes.
//!
//! A stream of (row, column) events goes in. At every moment it is explained by a few overlapping groups of rows and
//! columns, the *factors*, and the error of that explanation is known exactly.
//!
//! ```
//! use dbmf::{Model, Options, Side};
//!
//! let mut model = Model::new(Options::new(2))?;
//! for user in [1, 2, 3] {
//!     for item in ["tea", "scones", "jam"] {
//!         model.add(user, item)?;
//!     }
//! }
//! assert_eq!(model.stats().error, 0);
//! assert!(model.covers(2, "jam"));
//! for factor in model.factors() {
//!     println!("{} users, {} items", factor.len(Side::Rows), factor.len(Side::Columns));
//! }
//! # Ok::<(), dbmf::Error>(())
//! ```

#![no_std]
#![deny(unsafe_code)]
#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

// Each module imports only from those listed before it; the blank lines keep the formatter from sorting them.
mod error;
mod progress;
mod random;

#[allow(unsafe_code)]
mod memory;

#[allow(unsafe_code)]
mod kernels;

mod objective;
mod options;
mod sets;
mod state;

mod fit;
mod grow;
mod update;

mod query;
mod snapshot;

#[cfg(feature = "bloom")]
mod bloom;

mod model;

#[cfg(feature = "ffi")]
#[allow(unsafe_code)]
mod ffi;

#[cfg(feature = "bloom")]
pub use bloom::{Bloom, BloomStats, MAX_BLOOM_RATE, MIN_BLOOM_RATE};
pub use error::{Error, Result};
pub use fit::{FitOptions, Method};
pub use kernels::Kernel;
pub use memory::{AllocateHook, FreeHook, Hooks, Memory};
pub use model::{Batch, Event, HostBytes, Model};
pub use objective::MAX_COST;
pub use options::{MAX_EFFORT, MAX_RANK, Options, Policy, Rank};
pub use progress::{Progress, Watcher};
pub use query::{Capture, Ranking, Reason, Recommendation, Request, Scorer, Usage, Workspace};
pub use query::{Factor, Line, Stats};
pub use state::{Id, MAX_NAME_BYTES, Side};

/// Runs the examples of the manual.
#[cfg(doctest)]
#[doc = concat!(include_str!("../README.md"), include_str!("../docs/choosing.md"))]
struct Manual;
