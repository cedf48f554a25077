//! The batch methods: against their plain twins, on planted and real data, stopped early and out of memory.

#[path = "../plain/arena.rs"]
#[allow(dead_code)]
mod arena;

mod classic;
mod data;
mod host;
mod manual;
mod real;
mod search;
mod twin;
