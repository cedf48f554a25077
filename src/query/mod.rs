//! Reading a model.

mod recommend;
mod stats;
mod views;

pub use recommend::{Capture, Ranking, Reason, Recommendation, Request, Scorer, Usage, Workspace};
pub use stats::Stats;
pub use views::{Factor, Line};
