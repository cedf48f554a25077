//! Hard shapes cost memory and counted work in proportion to 1s + rank × lines.

use std::time::Instant;

use dbmf::{Event, FitOptions, MAX_COST, MAX_RANK, Memory, Model, Options, Policy, Rank, Side};

use crate::plain::arena::Arena;
use crate::plain::trial::snapshot;

struct Shape {
    name: &'static str,
    /// The event of this number, in a stream of that many.
    event: fn(u64, u64) -> Event<'static>,
    adjust: fn(&mut Options),
}

fn add(row: u64, column: u64) -> Event<'static> {
    Event::Add(row.into(), column.into())
}

fn remove(row: u64, column: u64) -> Event<'static> {
    Event::Remove(row.into(), column.into())
}

/// Rows of ten 1s, in eight kinds, with the keys that `key` gives.
fn groups(number: u64, key: fn(u64) -> u64) -> Event<'static> {
    add(key(number / 10), key(number / 10 % 8 * 7 + number % 10))
}

fn square(number: u64, events: u64) -> Event<'static> {
    add(number / events.isqrt(), number % events.isqrt())
}

const fn shape(name: &'static str, event: fn(u64, u64) -> Event<'static>) -> Shape {
    Shape { name, event, adjust: |_| {} }
}

const SHAPES: &[Shape] = &[
    shape("one row", |number, _| add(0, number)),
    shape("one column", |number, _| add(number, 0)),
    shape("all 1s", square),
    shape("the identity", |number, _| add(number, number)),
    shape("a row and a column", |number, _| if number % 2 == 0 { add(0, number) } else { add(number, 0) }),
    shape("keys in progression", |number, _| groups(number, |line| line * 0x10_0000)),
    shape("keys that share 32 bits", |number, _| groups(number, |line| line << 32 | 0xdead_beef)),
    shape("one cell for ever", |number, _| if number % 2 == 0 { add(1, 1) } else { remove(1, 1) }),
    shape("one cell for ever, in a large model", |number, events| match number % 2 {
        _ if number < events / 2 => groups(number, |line| line),
        0 => add(u64::MAX, 0),
        _ => remove(u64::MAX, 0),
    }),
    shape("one cell for ever, under a long row", |number, events| match number % 2 {
        _ if number < events / 2 => add(0, number),
        0 => remove(0, 0),
        _ => add(0, 0),
    }),
    shape("one row, taken apart", |number, events| match number.checked_sub(events / 2) {
        None => add(0, number),
        Some(column) => remove(0, column),
    }),
    shape("all 1s, taken apart", |number, events| match number.checked_sub(events / 2) {
        None => square(number, events / 2),
        Some(line) => Event::RemoveLine(Side::BOTH[line as usize % 2], (line / 2).into()),
    }),
    Shape { adjust: |options| options.rank = Rank::Fixed(MAX_RANK), ..shape("all 1s, the largest rank", square) },
    Shape { adjust: |options| options.rank = Rank::AUTO, ..shape("the identity, automatic rank", |n, _| add(n, n)) },
    Shape { adjust: |options| options.tiling = true, ..shape("all 1s, tiling", square) },
    Shape {
        adjust: |options| (options.miss_cost, options.extra_cost) = (MAX_COST, MAX_COST),
        ..shape("all 1s, the largest costs", square)
    },
    Shape {
        adjust: |options| options.miss_cost = MAX_COST,
        ..shape("groups, the largest miss_cost", |number, _| groups(number, |line| line))
    },
];

/// What a stream cost, for each unit of events + rank × lines at its largest.
#[derive(Debug)]
struct Spent {
    peak_bytes: f64,
    allocated_bytes: f64,
    work: f64,
}

impl Spent {
    /// The same bounds hold at every size.
    fn is_modest(&self) -> bool {
        self.peak_bytes <= 250.0 && self.work <= 1000.0
    }
}

fn stream(shape: &Shape, events: u64, policy: Policy, arena: &Arena) -> (Model, Spent) {
    let mut options = Options::new(8);
    (shape.adjust)(&mut options);
    let (mut model, mut size) = (Model::with_memory(options, arena.memory()).unwrap(), 0);
    for start in (0..events).step_by(1000) {
        // The online policy needs factors to start from.
        if start == 1000 {
            options.policy = policy;
            model.set_options(options).unwrap();
        }
        model.apply((start..start + 1000).map(|number| (shape.event)(number, events))).result.unwrap();
        let stats = model.stats();
        size = size.max(events + u64::from(stats.rank) * (stats.rows + stats.columns));
    }
    model.refine(None, None);
    let [peak_bytes, allocated_bytes, work] =
        [arena.peak.get() as u64, arena.turnover.get(), model.work()].map(|total| total as f64 / size as f64);
    (model, Spent { peak_bytes, allocated_bytes, work })
}

#[test]
fn hard_shapes_cost_in_proportion_to_their_size() {
    let mut excesses = Vec::new();
    for shape in SHAPES {
        for policy in [Policy::Adaptive, Policy::Online] {
            let [small, large] = [10_000, 80_000].map(|events| stream(shape, events, policy, &Arena::new()).1);
            // A quadratic cost would be eight times as high. The policy's own spending is still rising at these sizes.
            let in_step = |cost: fn(&Spent) -> f64| cost(&large) <= 3.0 * cost(&small) + 10.0;
            let linear = in_step(|spent| spent.allocated_bytes) && in_step(|spent| spent.work);
            if !linear || !large.is_modest() {
                excesses.push(format!("{}, {policy:?}: {small:.0?}, then {large:.0?}", shape.name));
            }
        }
    }
    assert!(excesses.is_empty(), "{excesses:#?}");
}

#[test]
fn a_million_empty_factors_cost_nothing() {
    let arena = Arena::new();
    let mut model = Model::with_memory(Options::new(MAX_RANK), arena.memory()).unwrap();
    model.set_factors(std::iter::repeat_n(([0u64; 0], []), 1_000_000), None).unwrap();
    assert!(model.stats().rank == 0 && arena.turnover.get() < 4000);
    assert!(model.set_factors(std::iter::repeat_n(([1], [1]), 1_000_000), None).is_err());
    assert!(model.stats().rows == 0 && arena.peak.get() < 1_000_000);
}

/// Prints nanoseconds an event at two sizes, for `scripts/long-test`.
#[test]
#[ignore = "takes minutes, and wants an optimized build"]
fn time_hard_shapes() {
    let most = std::env::var("DBMF_EVENTS").map_or(10_000_000, |events| events.parse().unwrap());
    println!("shape\tpolicy\tevents\tstream ns\tsave and load ns\tfit ns\tpeak bytes\twork");
    for shape in SHAPES.iter().filter(|shape| std::env::var("DBMF_SHAPE").ok().is_none_or(|name| name == shape.name)) {
        for policy in [Policy::Adaptive, Policy::Online] {
            for events in [most / 10, most] {
                let (arena, mut clock) = (Arena::new(), Instant::now());
                let mut lap =
                    || std::mem::replace(&mut clock, Instant::now()).elapsed().as_nanos() / u128::from(events);
                let (mut model, spent @ Spent { peak_bytes, work, .. }) = stream(shape, events, policy, &arena);
                let streaming = lap();
                assert_eq!(
                    Model::from_bytes(&snapshot(&model), Memory::default(), None).unwrap().0.stats().cost,
                    model.stats().cost
                );
                let storing = lap();
                if policy == Policy::Online {
                    model.fit(&FitOptions::default(), None).unwrap();
                }
                println!(
                    "{}\t{policy:?}\t{events}\t{streaming}\t{storing}\t{}\t{peak_bytes:.0}\t{work:.0}",
                    shape.name,
                    lap()
                );
                assert!(spent.is_modest());
            }
        }
    }
}
