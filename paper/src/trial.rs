//! One algorithm on one matrix: a start on the first 1s, then the others as additions.

use std::fmt;

use cpu_time::ThreadTime;
use dbmf::{Event, FitOptions, Id, Memory, Method, Model, Options, Policy, Rank, Result};
use dbmf_planted::{Cell, Factor};

/// Additions between two points of [`Outcome::trace`].
const TRACE_STEP: usize = 500;

/// Where the first factors come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// The planted factors.
    Opt,
    /// Asso at the best threshold.
    Asso,
    /// Asso+MDL, which picks its own rank, up to the library's default of 512.
    Mdl,
    /// Panda.
    Panda,
    /// The adaptive policy from an empty model, which also takes the additions.
    Adaptive,
}

/// How the additions are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// One by one.
    Online,
    /// One by one, with refinements in between: the paper's "+iter".
    Refined,
    /// Not at all: the start is given every 1.
    Offline,
}

/// A row of the paper's tables, or a curve of its figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Algorithm(pub Start, pub Mode);

impl fmt::Display for Algorithm {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self.0 {
            Start::Opt => "Opt",
            Start::Asso => "Asso",
            Start::Mdl => "MDL",
            Start::Panda => "Panda",
            Start::Adaptive => "Adaptive",
        })?;
        out.write_str(match self.1 {
            Mode::Online => "",
            Mode::Refined => "+iter",
            Mode::Offline => " offline",
        })
    }
}

/// The share of the 1s that the start is given, as a numerator and a denominator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share(pub usize, pub usize);

impl Share {
    /// Every 1.
    pub const ALL: Self = Self(1, 1);
}

impl fmt::Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::ALL { out.write_str("All") } else { write!(out, "{}/{}", self.0, self.1) }
    }
}

/// What a run came to.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The error of the start, on the 1s that it was given.
    pub initial: u64,
    /// The error at the end.
    pub error: u64,
    /// The 1s that came after the start.
    pub additions: usize,
    /// The number of factors at the end.
    pub rank: u32,
    /// The description length at the end.
    pub bits: f64,
    /// CPU seconds for the additions, or for the start where there are none.
    pub seconds: f64,
    /// The additions so far and the error, every few hundred additions.
    pub trace: Vec<(usize, u64)>,
}

impl Outcome {
    /// The paper's relative error: what an addition adds on average, on a way from this start to `error`.
    pub fn relative(&self, error: u64) -> f64 {
        (error as f64 - self.initial as f64) / self.additions as f64
    }
}

/// A matrix, and the settings of the algorithms on it.
#[derive(Clone, Copy, Debug)]
pub struct Trial<'a> {
    /// Its 1s, in the order of their arrival.
    pub ones: &'a [Cell],
    /// The factors of [`Start::Opt`].
    pub planted: &'a [Factor],
    /// The rank of every start but [`Start::Mdl`].
    pub rank: u32,
    /// Asso keeps the best of these values of [`FitOptions::tau`].
    pub taus: &'a [Option<f64>],
    /// Additions between two refinements.
    pub refine_every: u64,
    /// Whether one more refinement follows the last addition.
    pub refine_last: bool,
}

/// A start, from which several runs can go on.
pub struct Started<'a> {
    snapshot: Vec<u8>,
    seconds: f64,
    rest: &'a [Cell],
    trial: Trial<'a>,
}

impl<'a> Trial<'a> {
    /// Factorizes the first 1s.
    pub fn start(self, start: Start, given: Share) -> Result<Started<'a>> {
        let (first, rest) = self.ones.split_at(self.ones.len() * given.0 / given.1);
        let mut options = Options::new(if start == Start::Mdl { Rank::AUTO } else { self.rank.into() });
        // With no factor yet, the online policy only stores the cells.
        options.policy = if start == Start::Adaptive { Policy::Adaptive } else { Policy::Online };
        let clock = ThreadTime::now();
        let mut model = Model::new(options)?;
        add(&mut model, first)?;
        match start {
            Start::Opt => {
                let keys = |lines: &'a [u32]| lines.iter().map(|&line| u64::from(line));
                model
                    .set_factors(self.planted.iter().map(|factor| (keys(&factor.rows), keys(&factor.columns))), None)?;
            }
            Start::Asso => self.fit_asso(&mut model)?,
            Start::Mdl => model.fit(&FitOptions::new(Method::Mdl), None)?,
            Start::Panda => model.fit(&FitOptions::new(Method::Panda), None)?,
            Start::Adaptive => {}
        }
        Ok(Started { seconds: clock.elapsed().as_secs_f64(), snapshot: model.to_bytes(&[])?, rest, trial: self })
    }

    fn fit_asso(&self, model: &mut Model) -> Result<()> {
        let mut fit =
            |tau| model.fit(&FitOptions { tau, ..FitOptions::new(Method::Asso) }, None).map(|()| model.stats());
        let errors = self.taus.iter().map(|&tau| Ok(fit(tau)?.error)).collect::<Result<Vec<_>>>()?;
        // The model holds the last fit.
        match (0..errors.len()).min_by_key(|&index| errors[index]) {
            Some(best) if best + 1 < errors.len() => fit(self.taus[best]).map(drop),
            _ => Ok(()),
        }
    }
}

impl Started<'_> {
    /// Adds the other 1s.
    pub fn finish(&self, mode: Mode) -> Result<Outcome> {
        let (mut model, _) = Model::from_bytes(&self.snapshot, Memory::default(), None)?;
        if mode == Mode::Refined {
            let mut options = model.options();
            options.refine_every = self.trial.refine_every;
            model.set_options(options)?;
        }
        let initial = model.stats().error;
        let (mut trace, mut additions) = (vec![(0, initial)], 0);
        let clock = ThreadTime::now();
        for cells in self.rest.chunks(TRACE_STEP) {
            add(&mut model, cells)?;
            additions += cells.len();
            trace.push((additions, model.stats().error));
        }
        if mode == Mode::Refined && self.trial.refine_last {
            model.refine(None, None);
        }
        let seconds = if additions == 0 { self.seconds } else { clock.elapsed().as_secs_f64() };
        let (stats, bits) = (model.stats(), model.description_length());
        Ok(Outcome { initial, error: stats.error, additions, rank: stats.rank, bits, seconds, trace })
    }
}

fn add(model: &mut Model, cells: &[Cell]) -> Result<()> {
    model.apply(cells.iter().map(|&(row, column)| Event::Add(Id::Key(row.into()), Id::Key(column.into())))).result
}
