//! Where the bytes come from, what happens when there are none, and that they go back.

use std::hint::black_box;
use std::io::Write;

use dbmf::{Error, Event, FitOptions, Id, Kernel, Memory, Method, Model, Options, Policy, Rank, Scorer, Side};
use dbmf_planted::Random;

use crate::global::allocations;
use crate::plain::arena::Arena;
use crate::plain::ids::id_of;
use crate::plain::script::{Change, Script, Step};
use crate::plain::trial::{Trial, set_factors, snapshot};
use crate::plain::twin::{Members, cells_of};
use crate::{options, random_bytes, seeds};

const METHODS: [Method; 4] = [Method::Search, Method::Asso, Method::Panda, Method::Mdl];

fn block(rows: std::ops::Range<usize>, columns: std::ops::Range<usize>) -> Members {
    [rows.collect(), columns.collect()]
}

fn additions(members: &Members) -> Step {
    Step::Events(cells_of(members).filter(|[row, column]| (row + 2 * column) % 11 != 10).map(Change::Add).collect())
}

fn fit(method: Method) -> FitOptions {
    FitOptions { tau: Some(0.6), budget: Some(20_000), ..FitOptions::new(method) }
}

/// Fails the first request of a script, then the second, and so on to the last: once, and until an error says so.
fn fail_every_allocation(script: &Script) {
    let run = |refused| {
        let mut trial = Trial::new(script.size, script.options, Kernel::best(), refused);
        script.steps.iter().for_each(|step| trial.step(step));
        trial.recount();
        (trial.arena.requests.get(), trial.failures as u64 + trial.skips)
    };
    let (requests, troubles) = run(0..0);
    assert!(requests > 50 && troubles == 0);
    println!("{requests} requests");
    for first in 0..requests {
        for end in [first + 1, usize::MAX] {
            assert!(run(first..end).1 > 0, "request {first} failed with no error and no counted skip");
        }
    }
}

#[test]
fn every_allocation_can_fail_under_the_adaptive_policy() {
    for rank in [Rank::Fixed(2), Rank::Auto { max: 3 }] {
        let removals = Step::Events((0..4).map(|row| Change::RemoveLine(Side::Rows, row)).collect());
        let [first, second] = [block(0..4, 0..5), block(3..8, 4..8)].each_ref().map(additions);
        let steps = vec![Step::SetBloom(Some(0.01)), first, second, Step::Reload, removals];
        fail_every_allocation(&Script { size: [8, 8], options: Options::new(rank), steps });
    }
}

#[test]
fn every_allocation_can_fail_as_tables_grow_and_shrink() {
    let (mut tiling, tall) = (options(70, Policy::Online), block(0..270, 0..1));
    tiling.tiling = true;
    let steps = vec![
        Step::Events(cells_of(&block(0..2, 0..2)).map(Change::Add).collect()),
        Step::SetFactors(vec![block(0..2, 0..1), block(0..1, 1..2)]),
        Step::SetOptions(tiling),
        Step::Events(cells_of(&tall).filter(|[row, _]| row % 3 != 2 || *row < 9).map(Change::Add).collect()),
        Step::Events((2..270).rev().map(|row| Change::RemoveLine(Side::Rows, row)).collect()),
        Step::Refine { budget: None },
    ];
    let size = [270, 2];
    fail_every_allocation(&Script { size, options: options(2, Policy::Online), steps });
}

#[test]
fn every_allocation_can_fail_past_rank_64() {
    let steps = vec![Step::SetFactors(vec![block(0..1, 0..1); 65])];
    fail_every_allocation(&Script { size: [1, 1], options: options(65, Policy::Online), steps });
}

#[test]
fn every_allocation_can_fail_in_each_fit() {
    for method in METHODS {
        let steps = vec![additions(&block(0..4, 0..5)), additions(&block(3..8, 4..8)), Step::Fit(fit(method))];
        fail_every_allocation(&Script { size: [8, 8], options: options(2, Policy::Online), steps });
    }
}

#[test]
fn with_hooks_the_global_allocator_is_never_called() {
    for seed in seeds(20) {
        let (script, arena) = (Script::from_bytes(&random_bytes(seed, 300)), Arena::new());
        let mut bytes = Vec::with_capacity(1 << 20);
        let calls = allocations(|| {
            let mut model = Model::with_memory(script.options, arena.memory()).unwrap();
            for step in &script.steps {
                match step {
                    Step::Events(changes) => model.apply(changes.iter().map(|change| change.event())).result.unwrap(),
                    Step::Refine { budget } => _ = model.refine(*budget, None),
                    Step::SetOptions(options) => _ = model.set_options(*options),
                    Step::SetFactors(factors) => _ = set_factors(&mut model, factors),
                    Step::Fit(how) => model.fit(how, None).unwrap(),
                    Step::SetBloom(rate) => model.set_bloom(*rate).unwrap(),
                    Step::NewScorer => _ = Scorer::new(&model, arena.memory(), None).unwrap(),
                    Step::Reload | Step::Starve(_) => {
                        bytes.clear();
                        model.save(b"host", |piece| bytes.write_all(piece).map_err(|_| Error::Io)).unwrap();
                        model = Model::from_bytes(&bytes, arena.memory(), None).unwrap().0;
                    }
                }
            }
            METHODS.into_iter().for_each(|method| model.fit(&fit(method), None).unwrap());
        });
        assert_eq!(calls, 0);
    }
}

fn ask_everything(model: &Model) -> usize {
    let mut answers = black_box((model.stats(), model.description_length(), model.options())).0.rank as usize;
    for side in Side::BOTH {
        for line in model.lines(side) {
            answers += model.line(side, line.id()).unwrap().ones().count() + line.factors().count();
            for other in line.ones() {
                answers += usize::from(model.contains(line.id(), other)) + usize::from(model.covers(other, line.id()));
                answers += model.covering(line.id(), other).count();
            }
        }
        for factor in model.factors() {
            black_box((model.factor(factor.id()).unwrap().version(), factor.density(), factor.worth()));
            answers +=
                factor.members(side).filter(|&id| factor.contains(side, id) && factor.gain(side, id).is_some()).count();
        }
    }
    model.save(b"", |_| Ok(())).unwrap();
    answers
}

#[test]
fn queries_and_saving_never_allocate_and_share_a_model_between_threads() {
    for seed in seeds(10) {
        let trial = Trial::run(&Script::from_bytes(&random_bytes(seed, 200)), Kernel::best());
        let (model, requests, mut answers) = (&trial.subject, trial.arena.requests.get(), 0);
        assert_eq!(allocations(|| answers = ask_everything(model)), 0);
        std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| assert_eq!(ask_everything(model), answers))));
        assert_eq!(trial.arena.requests.get(), requests);
    }
}

#[test]
fn a_model_with_ten_ones_takes_kilobytes() {
    let mut model = Model::new(Options::new(30)).unwrap();
    (0..10).for_each(|one| _ = model.add(one / 3, one % 4).unwrap());
    assert!(model.stats().bytes < 16_000, "{model:?}");
}

/// A cell of one of eight blocks of rows, each with its own columns and a few of any other.
fn clustered_cell(random: &mut Random, rows: u32) -> (u64, u64) {
    let row = random.below(rows);
    (row.into(), if random.chance(0.9) { row % 8 * 20 + random.below(20) } else { random.below(500) }.into())
}

#[test]
fn the_limit_holds_and_removals_work_at_it() {
    for (seed, limit) in seeds(2).zip([150_000, 400_000].into_iter().cycle()) {
        let (arena, random) = (Arena::new(), &mut Random::new(seed));
        let mut model = Model::with_memory(Options::new(8), Memory { limit: Some(limit), ..arena.memory() }).unwrap();
        let (mut cells, mut refusals) = (Vec::new(), 0);
        while refusals < 100 {
            let (row, column) = clustered_cell(random, 20 + cells.len() as u32 / 10);
            match model.add(row, column) {
                Ok(changed) => cells.extend(changed.then_some((row, column))),
                Err(error) => refusals += u32::from(error == Error::OutOfMemory && !model.contains(row, column)),
            }
        }
        assert!(model.stats().bytes as usize > limit / 2 && model.stats().ones == cells.len() as u64);
        let before = snapshot(&model);
        for method in METHODS {
            assert_eq!(model.fit(&fit(method), None), Err(Error::OutOfMemory));
        }
        assert!(snapshot(&model) == before);

        random.shuffle(&mut cells);
        assert!(cells.iter().all(|&(row, column)| model.remove(row, column)));
        model.refine(None, None);
        let stats = model.stats();
        assert_eq!((stats.ones, stats.rows, stats.columns, stats.rank), (0, 0, 0, 0));
        assert!(stats.bytes < 16_000, "{stats:?}");
        assert!(arena.peak.get() <= limit);
        assert_eq!(model.add(1, 1), Ok(true));
    }
}

#[test]
fn removals_work_when_the_allocator_refuses_everything() {
    let (arena, random) = (Arena::new(), &mut Random::new(1));
    let mut model = Model::with_memory(Options::new(8), arena.memory()).unwrap();
    let cells: Vec<_> = (0..20_000).map(|_| clustered_cell(random, 2000)).collect();
    model.apply(cells.iter().map(|&(row, column)| Event::Add(row.into(), column.into()))).result.unwrap();
    let full = model.stats().bytes;
    arena.refuse(0..usize::MAX);
    model.apply(cells[..5000].iter().map(|&(row, column)| Event::Remove(row.into(), column.into()))).result.unwrap();
    model.apply((0..2000).map(|row| Event::RemoveLine(Side::Rows, row.into()))).result.unwrap();
    let stats = model.stats();
    assert!(stats.ones == 0 && stats.rows == 0 && stats.skipped > 0 && stats.bytes < full / 2, "{stats:?} from {full}");
}

#[test]
fn churn_with_ever_new_ids_leaves_memory_flat() {
    const WINDOW: u64 = 6000;
    for named in [false, true] {
        // Each row lives for 12 events and each column for a window, after which neither is seen again.
        let ids = |event: u64| {
            let row = event / 12;
            [row, event / WINDOW * 1000 + row % 5 * 20 + (event * 7) % 15].map(|key| (key, format!("line {key:09}")))
        };
        fn id((key, name): &(u64, String), named: bool) -> Id<'_> {
            if named { name.as_str().into() } else { Id::Key(*key) }
        }
        let (mut model, mut peaks) = (Model::new(Options::new(10)).unwrap(), [0; 13]);
        for event in 0..13 * WINDOW {
            let [row, column] = ids(event);
            model.add(id(&row, named), id(&column, named)).unwrap();
            if let Some([row, column]) = event.checked_sub(WINDOW).map(ids) {
                model.remove(id(&row, named), id(&column, named));
            }
            let peak = &mut peaks[(event / WINDOW) as usize];
            *peak = model.stats().bytes.max(*peak);
        }
        let settled = peaks[1].max(peaks[2]);
        assert!(peaks[3..].iter().all(|&peak| peak <= settled + settled / 10), "{peaks:?}");
    }
}

#[test]
fn ids_of_any_size_cost_the_same() {
    let bytes = |id: fn(usize) -> Id<'static>| {
        let mut model = Model::new(Options::new(3)).unwrap();
        (0..300).for_each(|one| _ = model.add(id(one / 10), id(one % 17)).unwrap());
        model.stats().bytes
    };
    assert_eq!(bytes(|line| id_of(3 * line)), bytes(|line| id_of(3 * line + 1)));
}
