//! `dbmf demo`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use dbmf::Options;
use dbmf_planted::{Factor, Plan};

use super::run::Run;
use super::summary::OutputSettings;
use crate::input::Cells;
use crate::saved::Saved;

/// What the shoppers of each planted group buy.
const THEMES: [&str; 5] = [
    "flour,sugar,yeast,vanilla,cocoa,raisins,icing",
    "spaghetti,basil,parmesan,tomatoes,olive oil,pesto,oregano",
    "rice,ginger,soy sauce,tofu,sesame,noodles,pak choi",
    "coffee,muesli,yoghurt,honey,bananas,jam,toast",
    "charcoal,sausages,mustard,buns,beer,ketchup,corn",
];
/// For the products that groups share.
const STAPLES: &str = "eggs,butter,milk,salt,onions,garlic,bread,pepper,lemons,cheese";
/// For the products in no group.
const SUNDRIES: &str = "soap,batteries,candles,sponges,matches,stamps,shampoo,tissues,foil,plasters,bulbs,\
    pens,glue,string,tulips,razors,cat food,bin bags,toothpaste,socks";

/// With this seed the groups share only a few products, so each keeps its theme.
const PLAN: Plan = Plan { rows: 160, columns: 44, rank: THEMES.len() as u32, height: 30, width: 7, seed: 10 };
/// The share of planted purchases that do not happen, and the number of stray ones.
const DROPPED: f64 = 0.08;
const NOISE: u64 = 140;

#[derive(Args)]
#[command(after_help = "Examples:\n  dbmf demo\n  dbmf demo --report demo.html -o demo.dbmf")]
pub struct Demo {
    #[command(flatten)]
    outputs: OutputSettings,
}

impl Demo {
    pub fn run(self) -> Result<ExitCode> {
        let outputs = self.outputs.check(None, None)?;
        let matrix = PLAN.matrix(DROPPED, NOISE)?;
        let (products, mut log) = (product_names(&matrix.factors), Cells::default());
        for &(row, column) in &matrix.ones {
            log.push(format!("shopper {}", row + 1).as_str().into(), products[column as usize].as_str().into());
        }
        let mut run = Run::new(Saved::new(Options::new(PLAN.rank))?)?;
        run.add(&log, 0..log.len())?;
        outputs.conclude(run, "a made-up shop's log of shoppers and products", None)
    }
}

/// Names each column after the group that it was planted in, so that a right answer reads right.
fn product_names(factors: &[Factor]) -> Vec<String> {
    let mut themes = THEMES.map(|theme| theme.split(','));
    let (mut staples, mut sundries) = (STAPLES.split(','), SUNDRIES.split(','));
    let name = |column: u32| {
        let mut owners = (0..factors.len()).filter(|&factor| factors[factor].columns.contains(&column));
        let name = match (owners.next(), owners.next()) {
            (None, _) => sundries.next(),
            (Some(owner), None) => themes[owner].next(),
            _ => staples.next(),
        };
        name.map_or_else(|| format!("product {column}"), str::to_owned)
    };
    (0..PLAN.columns).map(name).collect()
}
