//! The options that set up a model and a batch method.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum, value_parser};
use dbmf::{FitOptions, MAX_COST, MAX_EFFORT, MAX_RANK, Method, Options, Policy, Rank, Side};

/// The settings that a model keeps. Those not given stay as they are in a loaded model.
#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelSettings {
    /// The most groups, or "auto" for as many as the data supports (up to 512; "auto:N" for N)
    #[arg(long, short = 'k', value_name = "K", value_parser = rank)]
    rank: Option<Rank>,
    /// What the groups do after an event [default: adaptive]
    #[arg(long, value_enum)]
    policy: Option<PolicyName>,
    /// Work per event, in percent: more is slower and lowers the error [default: 100]
    #[arg(long, value_name = "PERCENT", value_parser = value_parser!(u32).range(1..=MAX_EFFORT.into()))]
    effort: Option<u32>,
    /// The price of a 1 that no group covers: more gives larger, looser groups [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_COST.into()))]
    miss_cost: Option<u32>,
    /// The price of a 0 that a group covers [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_COST.into()))]
    extra_cost: Option<u32>,
    /// Never cover a 0 (--tiling=false ends that in a loaded model)
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(hide_possible_values = true)]
    tiling: Option<bool>,
    /// Refine in full after every N additions; 0 for never [default: 0]
    #[arg(long, value_name = "N")]
    refine_every: Option<u64>,
    /// The same events and seed give the same groups [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

#[derive(Clone, Copy, ValueEnum)]
enum PolicyName {
    /// Starts from nothing, and replaces weak groups by better ones
    Adaptive,
    /// Miettinen's update: only grows the groups of --warm or --model
    Online,
}

fn rank(text: &str) -> Result<Rank, String> {
    let most = |text: &str| text.parse().ok().filter(|most| (1..=MAX_RANK).contains(most));
    let rank = match text.to_ascii_lowercase().strip_prefix("auto") {
        Some("") => Some(Rank::AUTO),
        Some(rest) => rest.strip_prefix(':').and_then(most).map(|max| Rank::Auto { max }),
        None => most(text).map(Rank::Fixed),
    };
    rank.ok_or(format!("expected a number from 1 to {MAX_RANK}, auto, or auto:N"))
}

impl ModelSettings {
    /// The options of a new model.
    pub fn for_new_model(&self, method: &MethodSettings) -> Result<Options> {
        let picks_rank = matches!(method.method, Some(MethodName::Mdl | MethodName::Panda));
        let rank = self.rank.or(picks_rank.then_some(Rank::AUTO));
        let rank = rank.context("say how many groups to find, as in --rank 20, or use --rank auto")?;
        Ok(self.applied_to(Options::new(rank)))
    }

    pub fn applied_to(&self, mut options: Options) -> Options {
        options.rank = self.rank.unwrap_or(options.rank);
        options.policy = match self.policy {
            Some(PolicyName::Adaptive) => Policy::Adaptive,
            Some(PolicyName::Online) => Policy::Online,
            None => options.policy,
        };
        options.effort = self.effort.unwrap_or(options.effort);
        options.miss_cost = self.miss_cost.unwrap_or(options.miss_cost);
        options.extra_cost = self.extra_cost.unwrap_or(options.extra_cost);
        options.tiling = self.tiling.unwrap_or(options.tiling);
        options.refine_every = self.refine_every.unwrap_or(options.refine_every);
        options.seed = self.seed.unwrap_or(options.seed);
        options
    }
}

/// How to factorize many events at once.
#[derive(Args)]
#[command(next_help_heading = "Batch method")]
pub struct MethodSettings {
    /// How to fit [default: search, or asso if --tau or --candidates is given]
    #[arg(long, value_enum)]
    method: Option<MethodName>,
    /// Asso's threshold, above 0 and at most 1 [default: the best of 0.1, 0.2, ... 0.9]
    #[arg(long, value_name = "T", value_parser = tau)]
    tau: Option<f64>,
    /// The side that Asso's candidates come from; the shorter one is quicker [default: rows]
    #[arg(long, value_enum, value_name = "SIDE")]
    candidates: Option<SideName>,
    /// Search for this long, and keep the best
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
}

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    /// Greedy growth, local search and annealing: the lowest error
    Search,
    /// Miettinen's Asso
    Asso,
    /// Panda, which also counts the size of the groups
    Panda,
    /// Asso at the rank and threshold with the shortest description
    Mdl,
}

#[derive(Clone, Copy, ValueEnum)]
enum SideName {
    #[value(alias = "row")]
    Rows,
    #[value(alias = "column")]
    Columns,
}

fn tau(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&tau| tau > 0.0 && tau <= 1.0).ok_or("expected a number above 0 and at most 1")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("expected a number of seconds, such as 10 or 0.5")
}

/// A batch method, ready to run.
#[derive(Clone, Copy)]
pub struct Fitting {
    pub options: FitOptions,
    pub time_limit: Option<Duration>,
}

impl MethodSettings {
    pub fn any_given(&self) -> bool {
        self.method.is_some() || self.sets_up_asso() || self.time_limit.is_some()
    }

    fn sets_up_asso(&self) -> bool {
        self.tau.is_some() || self.candidates.is_some()
    }

    pub fn fitting(&self) -> Result<Fitting> {
        let method = match self.method {
            None if self.sets_up_asso() => Method::Asso,
            None | Some(MethodName::Search) => Method::Search,
            Some(MethodName::Asso) => Method::Asso,
            Some(MethodName::Panda) => Method::Panda,
            Some(MethodName::Mdl) => Method::Mdl,
        };
        ensure!(
            !self.sets_up_asso() || matches!(method, Method::Asso | Method::Mdl),
            "--tau and --candidates belong to --method asso and --method mdl"
        );
        let mut options = FitOptions::new(method);
        options.tau = self.tau;
        if let Some(SideName::Columns) = self.candidates {
            options.candidates = Side::Columns;
        }
        options.budget = self.time_limit.map(|_| u64::MAX);
        Ok(Fitting { options, time_limit: self.time_limit })
    }
}
