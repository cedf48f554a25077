//! Where a model's bytes come from: the host's allocator, the accounting and the limit.

mod heap;
mod hooks;
mod list;
#[cfg(test)]
mod tests;

pub(crate) use heap::Heap;
pub use hooks::{AllocateHook, FreeHook, Hooks};
pub(crate) use list::{Block, List};

/// The allocator and the limit of one model. The default is the global allocator with no limit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Memory {
    /// The host's allocator. With it, the global allocator is never called.
    pub hooks: Option<Hooks>,
    /// The most bytes that may be held at once.
    pub limit: Option<usize>,
}
