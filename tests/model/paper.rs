//! Algorithm 1 and the iterative update give the twin's factors after every event.

use std::collections::BTreeSet;

use dbmf::{Kernel, Options, Policy};
use dbmf_planted::Random;

use crate::plain::script::{Change, Step};
use crate::plain::trial::Trial;
use crate::plain::twin::{Cell, Members, cells_of};
use crate::seeds;

const SIZE: [usize; 2] = [150, 90];

/// Streams planted factors with holes and noise into a model that knows half the data and a corner of each factor.
fn stream(seed: u64, mut options: Options, kernel: Kernel) {
    options.policy = Policy::Online;
    let (rank, random) = (options.rank.most(), &mut Random::new(seed));
    // A few factors must each be larger than their corners, or there may be nothing to grow.
    let (least, spread) = if rank > 20 { (2, 7) } else { (8, 24) };
    let mut lines = |all: usize| {
        let count = least + random.below(spread);
        random.subset(count, all as u32).into_iter().map(|line| line as usize).collect::<BTreeSet<_>>()
    };
    let planted: Vec<Members> = (0..rank).map(|_| SIZE.map(&mut lines)).collect();
    let corner = |members: &Members| members.each_ref().map(|lines| lines.iter().copied().take(2).collect());
    let corners: Vec<Members> = planted.iter().map(corner).collect();

    let mut cells: Vec<Cell> = planted.iter().flat_map(cells_of).filter(|_| random.chance(0.9)).collect();
    cells.extend((0..200).map(|_| SIZE.map(|lines| random.index(lines))));
    random.shuffle(&mut cells);
    let (known, rest) = cells.split_at(cells.len() / 2);
    let additions = |cells: &[Cell]| Step::Events(cells.iter().copied().map(Change::Add).collect());

    let mut trial = Trial::new(SIZE, options, kernel, 0..0);
    trial.step(&additions(known));
    trial.step(&additions(&corners.iter().flat_map(cells_of).collect::<Vec<_>>()));
    trial.step(&Step::SetFactors(corners));
    assert_eq!(trial.subject.stats().rank, rank);
    for cells in rest.chunks(100) {
        trial.step(&additions(cells));
        trial.recount();
    }
    let members: usize = trial.twin.factors().iter().flatten().map(BTreeSet::len).sum();
    assert!(members > 4 * rank as usize, "the factors never grew");
    trial.step(&Step::Refine { budget: None });
    trial.recount();
}

fn at_every_rank_with_every_kernel(adjust: impl Fn(&mut Options)) {
    for seed in seeds(1) {
        for rank in [1, 6, 64, 65, 130] {
            let mut options = Options::new(rank);
            adjust(&mut options);
            Kernel::available().for_each(|kernel| stream(seed * 1000 + u64::from(rank), options, kernel));
        }
    }
}

#[test]
fn algorithm_1() {
    at_every_rank_with_every_kernel(|_| {});
}

#[test]
fn algorithm_1_with_refinement() {
    at_every_rank_with_every_kernel(|options| options.refine_every = 150);
}

#[test]
fn algorithm_1_with_costs() {
    at_every_rank_with_every_kernel(|options| (options.miss_cost, options.extra_cost) = (3, 2));
}

#[test]
fn algorithm_1_in_tiling() {
    at_every_rank_with_every_kernel(|options| options.tiling = true);
}
