//! What must hold for any stored bytes at all: they are refused, or they give something whole.

use std::ops::ControlFlow;

use dbmf::{Error, Memory, Model, Options, Policy, Progress, Side};

use super::arena::Arena;
use super::frames::{SNAPSHOT, seal};
use super::trial::snapshot;

const MOST_BYTES: usize = 1 << 24;
const MOST_WORK: u64 = 1 << 22;

/// Loads `contents` under right checksums, and if that works, uses the model. Says whether it did.
pub fn try_snapshot(contents: &[u8]) -> bool {
    let (arena, bytes) = (Arena::new(), seal(SNAPSHOT, 1, contents));
    let mut watcher = |progress: Progress| match progress.work {
        ..MOST_WORK => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    };
    let loaded = Model::from_bytes(&bytes, Memory { limit: Some(MOST_BYTES), ..arena.memory() }, Some(&mut watcher));
    let mut model = match loaded {
        Ok((model, _)) => model,
        Err(error) => {
            assert!(matches!(error, Error::Corrupt(_) | Error::OutOfMemory | Error::Cancelled), "{error}");
            return false;
        }
    };
    assert_whole(&model);
    for step in 0..6 {
        assert!(matches!(model.add(step % 3, step), Ok(_) | Err(Error::OutOfMemory)));
        model.remove(step, step % 2);
    }
    model.remove_line(Side::Rows, 1);
    model.refine(Some(MOST_WORK), None);
    assert_whole(&model);
    true
}

/// Panics unless the model can be saved and loaded, and has the counts of one built call by call.
fn assert_whole(model: &Model) {
    let bytes = snapshot(model);
    assert!(snapshot(&Model::from_bytes(&bytes, Memory::default(), None).unwrap().0) == bytes);

    let mut options: Options = model.options();
    (options.policy, options.refine_every) = (Policy::Online, 0);
    let mut built = Model::new(options).unwrap();
    for row in model.lines(Side::Rows) {
        row.ones().for_each(|column| assert_eq!(built.add(row.id(), column), Ok(true)));
    }
    let factors = model.factors().map(|factor| (factor.members(Side::Rows), factor.members(Side::Columns)));
    built.set_factors(factors, None).unwrap();

    let totals = |model: &Model| {
        let stats = model.stats();
        (stats.rows, stats.columns, stats.ones, stats.rank, stats.missed, stats.extra, stats.cost)
    };
    assert_eq!(totals(model), totals(&built));
    for (factor, expected) in model.factors().zip(built.factors()) {
        assert_eq!((factor.worth(), factor.ones()), (expected.worth(), expected.ones()));
        for side in Side::BOTH {
            assert!(model.lines(side).all(|line| factor.gain(side, line.id()) == expected.gain(side, line.id())));
        }
    }
}
