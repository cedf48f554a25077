//! The settings of a model.

use crate::error::{Error, Result};
use crate::objective::{Costs, MAX_COST};

/// The largest rank.
pub const MAX_RANK: u32 = 4096;
/// The largest [`Options::effort`].
pub const MAX_EFFORT: u32 = 1_000_000;

/// How many factors a model may have. It has fewer while more would not help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rank {
    /// This many, from 1 to [`MAX_RANK`].
    Fixed(u32),
    /// As many as shorten the description length.
    Auto {
        /// The most, from 1 to [`MAX_RANK`].
        max: u32,
    },
}

impl Rank {
    /// Automatic, up to 512 factors.
    pub const AUTO: Self = Self::Auto { max: 512 };

    /// The most factors that this allows.
    pub fn most(self) -> u32 {
        match self {
            Self::Fixed(most) | Self::Auto { max: most } => most,
        }
    }
}

impl From<u32> for Rank {
    fn from(rank: u32) -> Self {
        Self::Fixed(rank)
    }
}

/// What the factors do after an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Policy {
    /// Starts from nothing, settles after each event, and replaces weak factors by better ones.
    #[default]
    Adaptive,
    /// Algorithm 1 of the paper: grows the factors that a fit or the host gave it, and makes none itself.
    Online,
}

/// The settings of a model. Start from [`Options::new`] and change fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// How many factors there may be.
    pub rank: Rank,
    /// What the factors do after an event.
    pub policy: Policy,
    /// The work that an event earns the adaptive policy, in percent of the default, from 1 to [`MAX_EFFORT`].
    pub effort: u32,
    /// The price of an uncovered 1, from 1 to [`MAX_COST`].
    pub miss_cost: u32,
    /// The price of a covered 0, from 1 to [`MAX_COST`].
    pub extra_cost: u32,
    /// Never cover a 0.
    pub tiling: bool,
    /// Refine in full after this many additions; 0 for never.
    pub refine_every: u64,
    /// The same events and seed give the same factors everywhere.
    pub seed: u64,
}

impl Options {
    /// The defaults for this rank: the adaptive policy at effort 100, both costs 1, seed 0.
    pub fn new(rank: impl Into<Rank>) -> Self {
        Self {
            rank: rank.into(),
            policy: Policy::default(),
            effort: 100,
            miss_cost: 1,
            extra_cost: 1,
            tiling: false,
            refine_every: 0,
            seed: 0,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let within = |value: u32, most: u32, rule: &'static str| match value {
            0 => Err(Error::InvalidArgument(rule)),
            _ if value > most => Err(Error::LimitExceeded(rule)),
            _ => Ok(()),
        };
        within(self.rank.most(), MAX_RANK, "the rank is from 1 to 4,096")?;
        within(self.effort, MAX_EFFORT, "the effort is from 1 to 1,000,000")?;
        within(self.miss_cost, MAX_COST, "miss_cost is from 1 to 1,000")?;
        within(self.extra_cost, MAX_COST, "extra_cost is from 1 to 1,000")
    }

    pub(crate) fn costs(&self) -> Costs {
        Costs { miss: self.miss_cost, extra: self.extra_cost, tiling: self.tiling }
    }
}
