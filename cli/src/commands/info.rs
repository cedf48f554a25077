//! `dbmf info`.

use std::num::NonZeroU64;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use dbmf::{Policy, Rank};
use serde::Serialize;

use super::summary::Statistics;
use crate::groups::explanation;
use crate::saved::Saved;
use crate::spelling::count;
use crate::system::{print, print_json};

#[derive(Args)]
#[command(after_help = "Examples:\n  dbmf info shop.dbmf\n  dbmf info shop.dbmf --json")]
pub struct Info {
    /// A model, saved by -o or by any other host of the library
    model: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Settings {
    /// As `--rank` takes it.
    rank: String,
    policy: &'static str,
    effort: u32,
    miss_cost: u32,
    extra_cost: u32,
    tiling: bool,
    refine_every: u64,
    seed: u64,
    window: u64,
}

#[derive(Serialize)]
struct Json {
    #[serde(flatten)]
    statistics: Statistics,
    /// The events that have changed the model.
    changes: u64,
    settings: Settings,
}

impl Settings {
    fn of(saved: &Saved) -> Self {
        let dbmf::Options { rank, policy, effort, miss_cost, extra_cost, tiling, refine_every, seed, .. } =
            saved.model.options();
        let rank = match rank {
            Rank::Fixed(rank) => rank.to_string(),
            Rank::Auto { max } => format!("auto:{max}"),
        };
        let policy = match policy {
            Policy::Adaptive => "adaptive",
            Policy::Online => "online",
        };
        let window = saved.window().map_or(0, NonZeroU64::get);
        Self { rank, policy, effort, miss_cost, extra_cost, tiling, refine_every, seed, window }
    }
}

impl Info {
    pub fn run(self) -> Result<()> {
        let saved = Saved::load(&self.model)?;
        let (model, settings) = (&saved.model, Settings::of(&saved));
        let stats = model.stats();
        if self.json {
            return print_json(&Json { statistics: Statistics::of(model), changes: stats.events, settings });
        }
        let or = |number: u64, none: &str| if number == 0 { none.to_owned() } else { count(number) };
        let settings = [
            ("rank", settings.rank),
            ("policy", settings.policy.to_owned()),
            ("effort", settings.effort.to_string()),
            ("miss cost", settings.miss_cost.to_string()),
            ("extra cost", settings.extra_cost.to_string()),
            ("tiling", if settings.tiling { "yes" } else { "no" }.to_owned()),
            ("refine every", or(settings.refine_every, "never")),
            ("window", or(settings.window, "none")),
            ("seed", settings.seed.to_string()),
        ];
        let statistics = [
            ("rows", stats.rows),
            ("columns", stats.columns),
            ("ones", stats.ones),
            ("groups", stats.rank.into()),
            ("error", stats.error),
            ("missed", stats.missed),
            ("extra", stats.extra),
            ("cost", stats.cost),
            ("bits", model.description_length().round() as u64),
            ("bytes", stats.bytes),
            ("changes", stats.events),
        ];
        let statistics = statistics.map(|(name, number)| (name, count(number)));
        print(|out| {
            writeln!(out, "{}", explanation(model).join("\n"))?;
            for (heading, entries) in [("Settings", &settings[..]), ("Statistics", &statistics)] {
                writeln!(out, "\n{heading}")?;
                entries.iter().try_for_each(|(name, value)| writeln!(out, "  {name:<13} {value}"))?;
            }
            Ok(())
        })
    }
}
