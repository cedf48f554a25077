//! Reading a model.

mod stats;
mod views;

pub use stats::Stats;
pub use views::{Factor, Line};
