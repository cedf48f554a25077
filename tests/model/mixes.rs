//! Random mixes of every operation, cost, mode and policy. `Trial` says what must hold after each step.

use dbmf::{Kernel, Side};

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
