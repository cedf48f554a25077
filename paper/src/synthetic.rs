//! The three experiments on planted matrices without noise.

use dbmf::Result;
use dbmf_planted::Plan;
use rayon::prelude::*;

use crate::trial::{Algorithm, Mode, Share, Start, Trial};

/// The curves of Figures 1 and 2. Those of one start stand together, and share it.
pub const CURVES: [Algorithm; 9] = [
    Algorithm(Start::Opt, Mode::Online),
    Algorithm(Start::Opt, Mode::Refined),
    Algorithm(Start::Asso, Mode::Online),
    Algorithm(Start::Asso, Mode::Refined),
    Algorithm(Start::Asso, Mode::Offline),
    Algorithm(Start::Panda, Mode::Online),
    Algorithm(Start::Panda, Mode::Refined),
    Algorithm(Start::Panda, Mode::Offline),
    Algorithm(Start::Adaptive, Mode::Online),
];

/// What the matrices of one point have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting {
    /// The planted factors, and the rank of every algorithm.
    pub rank: u32,
    /// The expected density, in percent.
    pub density: u32,
    /// The 1s that the start is given.
    pub given: Share,
}

impl Setting {
    /// The values that stay put while another one varies.
    pub const BASE: Self = Self { rank: 15, density: 10, given: Share(2, 3) };
}

/// An experiment: the setting that it varies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Experiment {
    /// From 5 to 25.
    Rank,
    /// From 1 to 30%.
    Density,
    /// Sequences from a tenth to half of the 1s.
    Length,
}

impl Experiment {
    /// In the paper's order.
    pub const ALL: [Self; 3] = [Self::Rank, Self::Density, Self::Length];

    /// Its points, from left to right.
    pub fn settings(self) -> Vec<Setting> {
        match self {
            Self::Rank => [5, 10, 15, 20, 25].map(|rank| Setting { rank, ..Setting::BASE }).into(),
            Self::Density => [1, 5, 10, 15, 20, 25, 30].map(|density| Setting { density, ..Setting::BASE }).into(),
            Self::Length => [Share(9, 10), Share(4, 5), Share(2, 3), Share(3, 5), Share(1, 2)]
                .map(|given| Setting { given, ..Setting::BASE })
                .into(),
        }
    }
}

/// Where an algorithm ended on one matrix.
#[derive(Clone, Copy, Debug)]
pub struct Score {
    /// The error.
    pub error: f64,
    /// The error in percent of the 1s.
    pub percent: f64,
    /// The error that an addition added on average. An offline run counts from the start of the online one.
    pub relative: f64,
}

/// The scores at one setting.
#[derive(Clone, Debug)]
pub struct Point {
    /// What its matrices have in common.
    pub setting: Setting,
    /// For each matrix, a score for each of [`CURVES`].
    scores: Vec<Vec<Score>>,
}

impl Point {
    /// Runs every algorithm on the matrices of the first `matrices` seeds.
    pub fn run(setting: Setting, matrices: u32) -> Result<Self> {
        let scores = (0..matrices).into_par_iter().with_max_len(1).map(|seed| score(setting, seed.into()));
        Ok(Self { setting, scores: scores.collect::<Result<_>>()? })
    }

    /// The mean and the standard deviation of a measure over the matrices, for the curve at this index in [`CURVES`].
    pub fn spread(&self, curve: usize, measure: fn(&Score) -> f64) -> (f64, f64) {
        let (values, count) = (self.scores.iter().map(|scores| measure(&scores[curve])), self.scores.len() as f64);
        let mean = values.clone().sum::<f64>() / count;
        (mean, (values.map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0).max(1.0)).sqrt())
    }
}

/// Every point of the three experiments, the one that they share only once.
pub fn run(matrices: u32) -> Result<Vec<Point>> {
    let mut settings = Vec::new();
    for setting in Experiment::ALL.into_iter().flat_map(Experiment::settings) {
        if !settings.contains(&setting) {
            settings.push(setting);
        }
    }
    settings.into_par_iter().map(|setting| Point::run(setting, matrices)).collect()
}

fn score(setting: Setting, seed: u64) -> Result<Vec<Score>> {
    let plan = Plan::paper(setting.rank, f64::from(setting.density) / 100.0).seed(seed);
    let matrix = plan.matrix(0.0, 0).expect("the factors fit the matrix");
    let trial = Trial {
        ones: &matrix.ones,
        planted: &matrix.factors,
        rank: setting.rank,
        taus: &[Some(0.3), Some(0.5), Some(0.7), Some(0.9)],
        refine_every: 1000,
        refine_last: true,
    };
    let mut scores = Vec::new();
    for curves in CURVES.chunk_by(|one, next| one.0 == next.0) {
        let started = trial.start(curves[0].0, setting.given)?;
        let online = started.finish(Mode::Online)?;
        for &Algorithm(start, mode) in curves {
            let error = match mode {
                Mode::Online => online.error,
                Mode::Refined => started.finish(mode)?.error,
                Mode::Offline => trial.start(start, Share::ALL)?.finish(mode)?.error,
            };
            let percent = 100.0 * error as f64 / matrix.ones.len() as f64;
            scores.push(Score { error: error as f64, percent, relative: online.relative(error) });
        }
    }
    Ok(scores)
}
