//! Random mixes of every operation, cost, mode and policy. `Trial` says what must hold after each step.

use dbmf::{Kernel, Memory, Model, Options, Side};

use crate::plain::script::{Change, Script, Step};
use crate::plain::trial::{Trial, snapshot};
use crate::plain::twin::cell_at;
use crate::{random_bytes, seeds};

#[test]
fn every_mix_agrees_with_the_twin() {
    let kernels: Vec<Kernel> = Kernel::available().collect();
    for seed in seeds(120) {
        Trial::run(&Script::from_bytes(&random_bytes(seed, 400)), kernels[seed as usize % kernels.len()]);
    }
}

/// In a matrix that is nearly empty, most words of 64 lines are off the queue, so one that is missed shows.
#[test]
fn every_mix_agrees_with_the_twin_on_a_wide_sparse_matrix() {
    for seed in seeds(30) {
        let mut script = Script::from_bytes(&[&[8, 8], &random_bytes(seed + 1000, 100)[..]].concat());
        let diagonal = (0..script.size[0]).map(|line| Change::Add([line, line]));
        let refined = |step| [step, Step::Reload, Step::Refine { budget: None }];
        let steps = script.steps.into_iter().flat_map(refined);
        script.steps = [Step::Events(diagonal.collect())].into_iter().chain(steps).collect();
        let mut trial = Trial::new(script.size, script.options, Kernel::best(), 0..0);
        script.steps.iter().for_each(|step| trial.step(step));
        trial.recount();
    }
}

#[test]
fn events_that_change_no_cell_leave_the_snapshot_as_it_is() {
    for seed in seeds(20) {
        let script = Script::from_bytes(&random_bytes(!seed, 150));
        let mut trial = Trial::run(&script, Kernel::best());
        let (before, twin) = (snapshot(&trial.subject), &trial.twin);
        let mut idle = Vec::new();
        for side in Side::BOTH {
            for line in twin.lines(side) {
                let across = twin.lines(side.other());
                let cells = across.step_by(1 + line % 7).map(|crossing| cell_at(side, line, crossing));
                idle.extend(cells.map(|cell| if twin.is_one(cell) { Change::Add(cell) } else { Change::Remove(cell) }));
                idle.extend((!twin.exists(side, line)).then_some(Change::RemoveLine(side, line)));
            }
        }
        trial.step(&Step::Events(idle));
        assert!(snapshot(&trial.subject) == before);
    }
}

/// Sparse lines keep their words off the queue, which the small matrices of the mixes seldom do.
#[test]
fn a_member_that_loses_is_found_wherever_its_factor_came_from() {
    let block = (1..=3).flat_map(|row| (1..=6).map(move |column| (row, column)));
    let ones = block.chain((100..=170).map(|line| (line, line))).chain([(999, 6)]);
    for seed in seeds(30) {
        let mut options = Options::new(1);
        options.seed = seed;
        let mut model = Model::new(options).unwrap();
        ones.clone().for_each(|(row, column): (u64, u64)| _ = model.add(row, column).unwrap());
        assert!(model.refine(None, None));
        assert_eq!(model.stats().error, 72, "grown by challenges");

        model.set_factors([(vec![1, 2, 3, 999], vec![1, 2, 3, 4, 5, 6])], None).unwrap();
        let (mut loaded, _) = Model::from_bytes(&snapshot(&model), Memory::default(), None).unwrap();
        assert!(model.refine(None, None) && loaded.refine(None, None));
        assert_eq!([model.stats().error, loaded.stats().error], [72, 72], "given by the host, and loaded");
    }
}

#[test]
fn lowering_the_rank_gives_the_memory_of_the_masks_back() {
    let streamed = |rank: u32| {
        let mut model = Model::new(Options::new(rank)).unwrap();
        (0..3000).for_each(|line| _ = model.add(line, line / 2).unwrap());
        model
    };
    let mut model = streamed(1000);
    assert!(model.stats().rank > 500);
    model.set_options(Options::new(4)).unwrap();
    assert!(model.stats().bytes < streamed(4).stats().bytes * 5 / 4);
}
