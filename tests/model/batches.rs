//! Batches on models large enough for `apply` to look ahead, and batches that fail part of the way.

use dbmf::{Error, Event, Id, MAX_NAME_BYTES, Memory, Model, Options, Policy, Side};
use dbmf_planted::Random;

use crate::plain::trial::snapshot;
use crate::{options, seeds};

/// Lines come and go within a few events of each other, so that a slot looked up ahead goes stale.
fn restless_events(random: &mut Random, count: usize) -> Vec<Event<'static>> {
    const PASSING: [Id<'static>; 6] =
        [Id::Key(u64::MAX), Id::Key(1 << 40), Id::Key(1 << 41), Id::Name(b""), Id::Name(b"7"), Id::Name(b"passing")];
    let mut event = || {
        let (kind, passing) = (random.below(100), [(); 2].map(|()| PASSING[random.index(6)]));
        let row = random.below(4000);
        let settled = [row, row % 6 * 40 + random.below(50)].map(|key| Id::Key(key.into()));
        let [row, column] = [0, 1].map(|side| if random.chance(0.2) { passing[side] } else { settled[side] });
        match kind {
            0..70 => Event::Add(row, column),
            70..94 => Event::Remove(row, column),
            94..97 => Event::RemoveLine(Side::Rows, passing[0]),
            _ => Event::RemoveLine(Side::Columns, passing[1]),
        }
    };
    (0..count).map(|_| event()).collect()
}

#[test]
fn batches_single_events_and_a_reload_give_one_snapshot_on_a_large_model() {
    for seed in seeds(1) {
        for policy in [Policy::Adaptive, Policy::Online] {
            let random = &mut Random::new(seed);
            let mut single = Model::new(Options::new(6)).unwrap();
            single.apply(restless_events(random, 250_000)).result.unwrap();
            assert!(single.stats().ones > 70_000 && single.stats().rank > 0);
            single.set_options(options(6, policy)).unwrap();

            let mut batched = Model::from_bytes(&snapshot(&single), Memory::default(), None).unwrap().0;
            for _ in 0..60 {
                let count = random.index(2000);
                let events = restless_events(random, count);
                let changed = events.iter().filter(|&&event| single.update(event).unwrap()).count();
                let batch = batched.apply(events);
                assert_eq!((batch.applied, batch.changed, batch.result), (count, changed, Ok(())));
            }
            assert!(snapshot(&single) == snapshot(&batched));
        }
    }
}

#[test]
fn a_failed_batch_has_applied_exactly_the_events_that_it_says() {
    let long = vec![b'x'; MAX_NAME_BYTES + 1];
    for good in [0, 1, 31, 32, 33, 100] {
        let mut events = restless_events(&mut Random::new(7), 150);
        events[good] = Event::Add("a new row".into(), long[..].into());
        let [mut failed, mut stopped] = [(); 2].map(|()| Model::new(Options::new(3)).unwrap());
        let (batch, expected) = (failed.apply(events.iter().copied()), stopped.apply(events[..good].iter().copied()));
        assert!(matches!(batch.result, Err(Error::LimitExceeded(_))));
        assert_eq!((batch.applied, batch.changed), (good, expected.changed));
        assert!(snapshot(&failed) == snapshot(&stopped));
    }
}
