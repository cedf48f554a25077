//! Events drawn with replacement from factors that drift.

use crate::plan::check_share;
use crate::{Cell, Error, Factor, Plan, Random};

/// A stretch of a stream in which the factors stay the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Phase {
    /// Its factors: it keeps those of the phase before, and drops the oldest or adds new ones to
    /// reach this number. At 0 every event is noise.
    pub rank: u32,
    /// So many of the oldest factors are dropped in any case.
    pub replaced: u32,
    /// Its length.
    pub events: u64,
}

impl Phase {
    /// A phase that keeps as many factors as its rank allows.
    pub fn new(rank: u32, events: u64) -> Self {
        Self { rank, replaced: 0, events }
    }

    /// The same phase, with new factors in place of the `replaced` oldest.
    pub fn replacing(self, replaced: u32) -> Self {
        Self { replaced, ..self }
    }
}

/// The factors of each phase. The events are drawn on demand, and take no memory.
#[derive(Clone, Debug)]
pub struct Stream {
    plan: Plan,
    noise: f64,
    phases: Vec<(Vec<Factor>, u64)>,
    seed: u64,
}

impl Plan {
    /// A stream in which a share `noise` of the events name any cell, and the others a cell of one
    /// of the current factors. The phases set the rank; the plan's own is not used.
    pub fn stream(&self, noise: f64, phases: &[Phase]) -> Result<Stream, Error> {
        check_share(noise)?;
        let mut random = Random::new(self.seed);
        let mut factors = Vec::new();
        let mut planted = Vec::new();
        for phase in phases {
            let kept = (factors.len() as u32).saturating_sub(phase.replaced).min(phase.rank);
            factors.drain(..factors.len() - kept as usize);
            factors.extend(self.draw(phase.rank - kept, &mut random)?);
            planted.push((factors.clone(), phase.events));
        }
        Ok(Stream { plan: *self, noise, phases: planted, seed: random.bits() })
    }
}

impl Stream {
    /// The factors of a phase, oldest first.
    ///
    /// # Panics
    /// If there is no such phase.
    pub fn factors(&self, phase: usize) -> &[Factor] {
        &self.phases[phase].0
    }

    /// The events of one phase.
    ///
    /// # Panics
    /// If there is no such phase.
    pub fn phase(&self, phase: usize) -> impl Iterator<Item = Cell> {
        let (factors, events) = &self.phases[phase];
        let mut random = Random::new(Random::new(self.seed ^ phase as u64).bits());
        (0..*events).map(move |_| {
            if factors.is_empty() || random.chance(self.noise) {
                return (random.below(self.plan.rows), random.below(self.plan.columns));
            }
            let Factor { rows, columns } = &factors[random.index(factors.len())];
            (rows[random.index(rows.len())], columns[random.index(columns.len())])
        })
    }

    /// The events of all phases, in order.
    pub fn events(&self) -> impl Iterator<Item = Cell> {
        (0..self.phases.len()).flat_map(|phase| self.phase(phase))
    }
}
