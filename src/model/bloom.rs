//! The optional Bloom filter of a model's memberships.

use super::Model;
use crate::bloom::{Bloom, Keeper};
use crate::error::Result;
use crate::state::Journal;

impl Model {
    /// Keeps a Bloom filter of the factors' memberships at this false-positive rate, or with `None` drops it.
    ///
    /// Its bytes count toward the model's. It changes no factor, answer or snapshot, so a loaded model has none.
    ///
    /// ```
    /// use dbmf::{Bloom, Memory, Model, Options};
    ///
    /// let mut model = Model::new(Options::new(2))?;
    /// model.set_bloom(Some(0.01))?;
    /// model.set_factors([(["ann", "bob"], ["tea", "jam"])], None)?;
    /// let blob = model.bloom().expect("it is on").to_bytes()?;
    ///
    /// let reader = Bloom::from_bytes(&blob, Memory::default())?;
    /// assert!(reader.may_cover("ann", "jam"));
    /// # Ok::<(), dbmf::Error>(())
    /// ```
    pub fn set_bloom(&mut self, rate: Option<f64>) -> Result<()> {
        self.keeper = rate.map(|rate| Keeper::new(&mut self.updater, rate)).transpose()?;
        if rate.is_none() {
            self.updater.state.cover.journal = Journal::new(self.updater.state.cells.heap());
        }
        Ok(())
    }

    /// The filter, if it is on. It reflects every call so far.
    pub fn bloom(&self) -> Option<&Bloom> {
        self.keeper.as_ref().map(|keeper| &keeper.bloom)
    }
}

/// Runs the examples of the manual's page.
#[cfg(doctest)]
#[doc = include_str!("../../docs/bloom.md")]
struct Page;
