//! What the factors do when the data changes.

mod adaptive;
mod auto_rank;
mod challenge;
mod online;
mod settle;
mod trial;
mod updater;

pub(crate) use adaptive::Adaptive;
pub(crate) use settle::Cursor;
pub(crate) use updater::Updater;
