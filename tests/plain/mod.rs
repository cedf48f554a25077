//! The slow, obvious twin of a model, and what it takes to run the two side by side. The fuzz targets share it.

pub mod arena;
pub mod damage;
pub mod frames;
pub mod ids;
pub mod recount;
pub mod script;
pub mod trial;
pub mod twin;
