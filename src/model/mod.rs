//! The public API: one type, with its methods in a file for each job.

#[cfg(feature = "bloom")]
mod bloom;
mod events;
mod fit;
mod look_ahead;
mod queries;
mod recommend;
mod stored;

pub use events::{Batch, Event};
#[cfg(feature = "ffi")]
pub(crate) use look_ahead::WINDOW;
pub use stored::HostBytes;

use crate::error::{Error, Result};
use crate::kernels::Kernel;
use crate::memory::{Heap, List, Memory};
use crate::options::Options;
use crate::progress::{Pulse, Watcher};
use crate::state::{Cover, Id, Pair, Side, State};
use crate::update::Updater;

/// A binary matrix and a Boolean factorization of it that follows every change.
///
/// Methods on `&self` never allocate, and any number of threads may call them at once. A method that fails has changed
/// nothing.
pub struct Model {
    pub(crate) updater: Updater,
    #[cfg(feature = "bloom")]
    keeper: Option<crate::bloom::Keeper>,
}

impl Model {
    /// An empty model on the global allocator.
    pub fn new(options: Options) -> Result<Self> {
        Self::with_memory(options, Memory::default())
    }

    /// An empty model that takes every byte from `memory`.
    pub fn with_memory(options: Options, memory: Memory) -> Result<Self> {
        Updater::new(&Heap::new(memory)?, options).map(Self::around)
    }

    fn around(updater: Updater) -> Self {
        Self {
            updater,
            #[cfg(feature = "bloom")]
            keeper: None,
        }
    }

    /// Ends every call that may have changed a factor, and passes its outcome on.
    #[inline(always)]
    fn changed<T>(&mut self, outcome: T) -> T {
        #[cfg(feature = "bloom")]
        if let Some(keeper) = &mut self.keeper {
            keeper.follow(&mut self.updater);
        }
        outcome
    }

    #[cfg(feature = "ffi")]
    pub(crate) fn heap(&self) -> &Heap {
        self.updater.state.cells.heap()
    }

    /// The settings.
    pub fn options(&self) -> Options {
        self.updater.options
    }

    /// Changes any settings, at any time.
    ///
    /// A lower rank drops the factors that are worth least at once; the adaptive policy fills a higher one as events
    /// come. New costs recount the model. Tiling can be turned on only while no 0 is covered.
    pub fn set_options(&mut self, options: Options) -> Result<()> {
        #[cfg(feature = "bloom")]
        if let Some(keeper) = &mut self.keeper {
            options.check().and_then(|()| keeper.reserve(options.rank.most()))?;
        }
        let outcome = self.updater.set_options(options);
        self.changed(outcome)
    }

    /// Uses another instruction set. Only the speed changes.
    pub fn set_kernel(&mut self, kernel: Kernel) {
        self.updater.state.cover.kernel = kernel;
    }

    /// The paper's iterative update: flips lines until each is in exactly the factors where it lowers the cost.
    ///
    /// Stops early, keeping what it has done, once `budget` work is spent or the watcher says so. Returns whether it
    /// got to the end.
    pub fn refine(&mut self, budget: Option<u64>, watcher: Watcher<'_>) -> bool {
        let settled = self.updater.refine(budget.unwrap_or(u64::MAX), &mut Pulse::new(watcher));
        self.changed(settled)
    }

    /// Replaces the factors by the host's, each given as its rows and its columns.
    ///
    /// Unknown lines are made. A factor with an empty side is left out. Fails if there are more factors than the rank
    /// allows, or if one covers a 0 in tiling.
    pub fn set_factors<'i, L>(&mut self, factors: impl IntoIterator<Item = (L, L)>, watcher: Watcher<'_>) -> Result<()>
    where
        L: IntoIterator<Item: Into<Id<'i>>>,
    {
        let Updater { state, options, .. } = &mut self.updater;
        let cover = cover_of(state, factors, options.rank.most(), &mut Pulse::new(watcher));
        let outcome = cover.map(|cover| state.replace_cover(cover)).inspect_err(|_| state.sweep());
        self.changed(outcome)
    }
}

fn cover_of<'i, L>(
    state: &mut State,
    factors: impl IntoIterator<Item = (L, L)>,
    most: u32,
    pulse: &mut Pulse<'_>,
) -> Result<Cover>
where
    L: IntoIterator<Item: Into<Id<'i>>>,
{
    let mut all = List::new(state.cells.heap());
    for (rows, columns) in factors {
        let mut members = Pair::from_fn(|_| List::new(state.cells.heap()));
        for (side, ids) in [(Side::Rows, rows), (Side::Columns, columns)] {
            for id in ids {
                members[side].push(state.find_or_insert(side, id.into())?)?;
                pulse.beat(16)?;
            }
        }
        if members.0.iter().all(|slots| !slots.is_empty()) {
            if all.len() == most as usize {
                return Err(Error::InvalidArgument("there are more factors than the rank allows"));
            }
            all.push(members)?;
        }
    }
    let mut cover = state.cover.successor(&state.cells)?;
    for members in all.iter() {
        cover.add_factor(&state.cells, Pair::from_fn(|side| &members[side][..]), pulse)?;
    }
    Ok(cover)
}

impl core::fmt::Debug for Model {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        out.debug_struct("Model").field("options", &self.options()).field("stats", &self.stats()).finish()
    }
}
