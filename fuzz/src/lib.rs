//! The fuzz targets. Each has `run`, which panics on a fault and says whether the bytes were accepted, and `samples`,
//! good inputs to start from.

#[allow(dead_code)]
#[path = "../../tests/plain/mod.rs"]
mod plain;

pub mod bloom;
pub mod calls;
pub mod readers;
pub mod snapshot;
#[cfg(test)]
mod tests;
