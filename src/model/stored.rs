//! Saving and loading.

use super::Model;
use crate::error::Result;
use crate::memory::{Heap, List, Memory};
use crate::progress::{Pulse, Watcher};
use crate::snapshot::{self, frames};

/// The bytes that the host saved with a model. They count toward that model's memory until they are dropped.
pub struct HostBytes(List<u8>);

impl core::ops::Deref for HostBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl core::fmt::Debug for HostBytes {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.0.fmt(out)
    }
}

impl Model {
    /// Hands a snapshot to `sink`, piece by piece, and stops at its first error. `host_bytes` are the host's own, such as
    /// its position in a log. Takes no memory but 25 KiB of stack.
    pub fn save(&self, host_bytes: &[u8], mut sink: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        snapshot::save(&self.updater, host_bytes, &mut sink)
    }

    /// A snapshot in a vector on the global allocator.
    pub fn to_bytes(&self, host_bytes: &[u8]) -> Result<alloc::vec::Vec<u8>> {
        frames::to_vec(|sink| self.save(host_bytes, sink))
    }

    /// Reads and validates a snapshot. The model goes on exactly as the saved one would have.
    ///
    /// `source` fills the start of a buffer and says how far, or 0 at the end of its input. It is never asked for a byte
    /// past the snapshot.
    pub fn load(
        mut source: impl FnMut(&mut [u8]) -> Result<usize>,
        memory: Memory,
        watcher: Watcher<'_>,
    ) -> Result<(Self, HostBytes)> {
        let (updater, host_bytes) = snapshot::load(&Heap::new(memory)?, &mut source, Pulse::new(watcher))?;
        Ok((Self::around(updater), HostBytes(host_bytes)))
    }

    /// Loads from a buffer that holds one snapshot and nothing else.
    pub fn from_bytes(bytes: &[u8], memory: Memory, watcher: Watcher<'_>) -> Result<(Self, HostBytes)> {
        frames::from_slice(bytes, |source| Self::load(source, memory, watcher))
    }
}
