//! Says plainly how much of the data the groups explain.

use dbmf::{MAX_COST, Model, Policy, Rank};

use crate::spelling::{count, counted, percent};

/// Where less than this share of the 1s is covered, other settings are worth a try.
const LITTLE: f64 = 0.5;

/// The size of the data, what the groups explain of it, and advice where that is little.
pub fn explanation(model: &Model) -> Vec<String> {
    let (stats, options) = (model.stats(), model.options());
    if stats.ones == 0 {
        return vec!["The model holds no data.".to_owned()];
    }
    let covered = (stats.ones - stats.missed) as f64 / stats.ones as f64;
    let mut sentences = vec![
        format!(
            "{}, {}, {}.",
            counted(stats.rows, "row"),
            counted(stats.columns, "column"),
            counted(stats.ones, "one")
        ),
        format!(
            "With {}, {} of the ones are explained. The error is {}: {} missed, {} wrongly covered.",
            counted(stats.rank.into(), "group"),
            percent(covered),
            count(stats.error),
            counted(stats.missed, "one"),
            counted(stats.extra, "zero"),
        ),
    ];
    if options.policy == Policy::Online && stats.rank == 0 {
        sentences.push("The online policy only grows groups that exist. Try --warm N to fit some first.".to_owned());
    } else if covered < LITTLE {
        let miss_cost = format!("--miss-cost {} to accept looser groups", (4 * options.miss_cost).min(MAX_COST));
        let remedies = [
            if options.tiling { "it without --tiling to accept looser groups" } else { &miss_cost },
            match options.rank {
                Rank::Fixed(_) => "--rank auto to get as many groups as the data supports",
                Rank::Auto { .. } => "a fixed --rank to get groups that --rank auto finds too weak",
            },
        ];
        let remedies = remedies.join(", or ");
        sentences.push(format!("That is little, as is usual for sparse data. Try {remedies}."));
    }
    sentences
}
