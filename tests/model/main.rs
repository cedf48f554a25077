//! The model through its public API: against its plain twin, out of memory, on damaged bytes and on hard shapes.

#[path = "../plain/mod.rs"]
mod plain;

mod batches;
mod bloom;
mod global;
mod limits;
mod memory;
mod mixes;
mod paper;
mod portable;
mod quality;
mod recommend;
mod shapes;
mod snapshots;
mod stored;

use dbmf::{Options, Policy};
use dbmf_planted::Random;

/// The seeds of a randomized test: `quick` of them, times `DBMF_ROUNDS` if that is set.
fn seeds(quick: u64) -> impl Iterator<Item = u64> {
    let rounds = std::env::var("DBMF_ROUNDS").map_or(1.0, |rounds| rounds.parse().expect("DBMF_ROUNDS is a number"));
    // Captured output shows only on failure, when its last line names the seed.
    (0..(quick as f64 * rounds).ceil() as u64).inspect(|seed| println!("seed {seed}"))
}

fn random_bytes(seed: u64, len: usize) -> Vec<u8> {
    let mut random = Random::new(seed);
    (0..len).map(|_| random.bits() as u8).collect()
}

fn options(rank: u32, policy: Policy) -> Options {
    let mut options = Options::new(rank);
    options.policy = policy;
    options
}
