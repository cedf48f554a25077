//! How a long call reports to its host, and learns that it should stop.

use core::ops::ControlFlow;

use crate::error::{Error, Result};

/// Where a long call stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Work done by this call so far, in the units of a budget: about one per cell or line visited.
    pub work: u64,
    /// The lowest cost that the call has reached, or 0 where it has none (as in loading).
    pub cost: u64,
}

/// A callback that sees the progress of a long call, and stops it by returning `Break`.
pub type Watcher<'a> = Option<&'a mut dyn FnMut(Progress) -> ControlFlow<()>>;

/// Counts the work of one call and reports it at a steady pace.
pub(crate) struct Pulse<'a> {
    watcher: Watcher<'a>,
    work: u64,
    next_report: u64,
    /// What the next report gives as the cost.
    pub cost: u64,
}

impl<'a> Pulse<'a> {
    /// Work between reports: around a millisecond.
    pub const INTERVAL: u64 = 1 << 19;

    pub fn new(watcher: Watcher<'a>) -> Self {
        Self { watcher, work: 0, next_report: 0, cost: 0 }
    }

    pub fn work(&self) -> u64 {
        self.work
    }

    /// Counts `work`, and fails with `Cancelled` if the host says stop. The first beat always reports.
    #[inline]
    pub fn beat(&mut self, work: u64) -> Result<()> {
        self.work = self.work.saturating_add(work);
        if self.work < self.next_report {
            return Ok(());
        }
        let progress = Progress { work: self.work, cost: self.cost };
        if self.watcher.as_mut().is_some_and(|watch| watch(progress).is_break()) {
            return Err(Error::Cancelled);
        }
        self.next_report = self.work.saturating_add(Self::INTERVAL);
        Ok(())
    }
}
