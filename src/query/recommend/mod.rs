//! Recommendations and fold-in, which `docs/recommendations.md` describes.
//!
//! A [`Capture`] copies what it needs from a model, `learn` turns that into a vector for each column, and the
//! [`Scorer`] that holds those answers from then on, in a [`Workspace`].
//!
//! Every sum of floats runs in an order that the data fixes, and nothing is fused, so each CPU gets the same bits.

mod algebra;
mod capture;
mod explain;
mod fold_in;
mod learn;
mod lists;
mod ranking;
mod scorer;
mod vectors;
mod workspace;

pub use capture::Capture;
pub use explain::Reason;
pub use fold_in::Usage;
pub use ranking::{Ranking, Recommendation, Request};
pub use scorer::Scorer;
pub use workspace::Workspace;
