//! The Bloom filter against exact membership.

use dbmf::{Bloom, Error, Id, Memory, Model, Options, Policy, Side};
use dbmf_planted::{Phase, Plan};
use twox_hash::XxHash64;

use crate::plain::arena::Arena;
use crate::plain::frames::{numbers, seal};
use crate::plain::script::{Script, Step};
use crate::plain::trial::{set_factors, snapshot};
use crate::{random_bytes, seeds};

fn assert_no_false_negative(model: &Model, bloom: &Bloom) {
    let (mut memberships, mut ids) = (0, Vec::new());
    for factor in model.factors() {
        ids.push(factor.id());
        for side in Side::BOTH {
            assert!(factor.members(side).all(|id| bloom.may_contain(factor.id(), side, id)));
            memberships += u64::from(factor.len(side));
        }
        let [row, column] = Side::BOTH.map(|side| factor.members(side).last().unwrap());
        assert!(bloom.may_cover(row, column));
    }
    ids.sort_unstable();
    let stats = bloom.stats();
    assert_eq!((stats.memberships, stats.events, bloom.factors()), (memberships, model.stats().events, &ids[..]));
}

/// Makes the calls of a step one by one. They may fail, as in any script.
fn play(model: &mut Model, step: &Step, mut after_each: impl FnMut(&Model)) {
    match step {
        Step::Events(changes) => changes.iter().for_each(|change| {
            _ = model.update(change.event());
            after_each(model);
        }),
        Step::Refine { budget } => _ = model.refine(*budget, None),
        Step::SetOptions(options) => _ = model.set_options(*options),
        Step::SetFactors(factors) => _ = set_factors(model, factors),
        Step::Fit(how) => _ = model.fit(how, None),
        _ => {}
    }
    after_each(model);
}

#[test]
fn any_mix_has_no_false_negative_and_the_snapshot_of_a_model_without_a_filter() {
    for seed in seeds(60) {
        let (script, rate) = (Script::from_bytes(&random_bytes(seed, 300)), [0.5, 0.01, 1e-6][seed as usize % 3]);
        let [mut model, mut control] = [(); 2].map(|()| Model::new(script.options).unwrap());
        model.set_bloom(Some(rate)).unwrap();
        for step in &script.steps {
            play(&mut model, step, |model| {
                assert_no_false_negative(model, model.bloom().unwrap());
                assert!(model.bloom().unwrap().stats().expected_rate <= rate * 1.000_001);
            });
            play(&mut control, step, |_| {});
            assert!(snapshot(&model) == snapshot(&control));
            let blob = model.bloom().unwrap().to_bytes().unwrap();
            assert_no_false_negative(&model, &Bloom::from_bytes(&blob, Memory::default()).unwrap());
        }
    }
}

#[test]
fn no_lack_of_memory_brings_a_false_negative() {
    for seed in seeds(60) {
        let (script, arena) = (Script::from_bytes(&random_bytes(!seed, 300)), Arena::new());
        let mut model = Model::with_memory(script.options, arena.memory()).unwrap();
        model.set_bloom(Some(0.01)).unwrap();
        for (step, dice) in script.steps.iter().zip(random_bytes(seed, script.steps.len())) {
            let first = usize::from(dice % 32);
            arena.refuse([0..0, first..first + 1, first..usize::MAX][usize::from(dice) % 3].clone());
            if dice % 7 == 0 {
                _ = model.set_bloom(Some(0.02));
            }
            play(&mut model, step, |model| assert_no_false_negative(model, model.bloom().unwrap()));
            assert_eq!(model.stats().bytes, arena.held.get() as u64);
        }
    }
}

/// The share of "maybe" over every pair of a factor and a line outside it, past members included.
fn false_positives(model: &Model, bloom: &Bloom) -> f64 {
    let (mut outside, mut wrong) = (0.0, 0.0);
    for (factor, side) in model.factors().flat_map(|factor| Side::BOTH.map(|side| (factor, side))) {
        for id in model.lines(side).map(|line| line.id()).filter(|&id| !factor.contains(side, id)) {
            outside += 1.0;
            wrong += f64::from(bloom.may_contain(factor.id(), side, id));
        }
    }
    wrong / outside
}

#[test]
fn the_rate_and_the_size_hold_while_factors_grow_drift_and_dwindle() {
    let plan = Plan::drift(20);
    let window = plan.window() as usize;
    let phases = [Phase::new(20, window as u64), Phase::new(20, window as u64).replacing(10)];
    let events: Vec<_> = plan.stream(0.1, &phases).unwrap().events().collect();
    for rate in [0.1, 0.01, 0.003] {
        let (mut model, mut checks) = (Model::new(Options::new(20)).unwrap(), 0);
        model.set_bloom(Some(rate)).unwrap();
        for time in 0..events.len() + window {
            if let Some(&(row, column)) = time.checked_sub(window).and_then(|past| events.get(past)) {
                model.remove(u64::from(row), u64::from(column));
            }
            if let Some(&(row, column)) = events.get(time) {
                model.add(u64::from(row), u64::from(column)).unwrap();
            }
            let bloom = model.bloom().unwrap();
            if time % 5000 == 0 && bloom.stats().memberships >= 500 {
                let (blob, measured) = (bloom.to_bytes().unwrap(), false_positives(&model, bloom));
                assert!(measured <= 1.5 * rate, "{measured} at {rate}");
                assert!(rate < 0.01 || blob.len() as u64 * 8 <= 16 * bloom.stats().memberships, "{bloom:?}");
                let reader = Bloom::from_bytes(&blob, Memory::default()).unwrap();
                assert_eq!((false_positives(&model, &reader), reader.stats()), (measured, bloom.stats()));
                checks += 1;
            }
        }
        assert!(checks >= 20);
    }
}

fn small_model() -> Model {
    let mut options = Options::new(2);
    options.policy = Policy::Online;
    let mut model = Model::new(options).unwrap();
    let factor = |rows: [Id<'static>; 2], columns: [Id<'static>; 2]| (rows, columns);
    let factors = [
        factor([1.into(), 2.into()], ["tea".into(), "jam".into()]),
        factor([3.into(), "4".into()], [1.into(), 5.into()]),
    ];
    model.set_factors(factors, None).unwrap();
    model
}

#[test]
fn sides_keys_names_and_factors_are_told_apart() {
    let mut model = small_model();
    model.set_bloom(Some(1e-6)).unwrap();
    let bloom = model.bloom().unwrap();
    assert!(bloom.may_contain(2, Side::Rows, "4") && bloom.may_cover(3, 5));
    assert!(!bloom.may_contain(2, Side::Rows, 4) && !bloom.may_contain(2, Side::Rows, 1));
    assert!(!bloom.may_contain(2, Side::Rows, &3u64.to_le_bytes()[..]) && !bloom.may_contain(3, Side::Rows, 3));
    assert!(!bloom.may_cover(1, 5) && !bloom.may_cover("tea", 1));
}

#[test]
fn it_is_off_until_asked_for_and_gives_its_memory_back() {
    let mut model = small_model();
    let bytes = model.stats().bytes;
    for rate in [0.0, -1.0, 1e-7, 0.6, f64::NAN, f64::INFINITY] {
        assert!(matches!(model.set_bloom(Some(rate)), Err(Error::InvalidArgument(_))));
    }
    assert!(model.bloom().is_none());
    model.set_bloom(Some(0.01)).unwrap();
    assert!(model.stats().bytes > bytes);
    assert!(Model::from_bytes(&snapshot(&model), Memory::default(), None).unwrap().0.bloom().is_none());
    model.set_bloom(None).unwrap();
    assert!(model.bloom().is_none() && model.stats().bytes == bytes);
}

#[test]
fn a_damaged_blob_is_refused() {
    let mut model = small_model();
    model.set_bloom(Some(0.01)).unwrap();
    let blob = model.bloom().unwrap().to_bytes().unwrap();
    let load = |bytes: &[u8]| Bloom::from_bytes(bytes, Memory::default()).map(drop);
    assert_eq!(load(&blob), Ok(()));
    for len in 0..blob.len() {
        assert!(matches!(load(&blob[..len]), Err(Error::Corrupt(_))));
    }
    for bit in 0..blob.len() * 8 {
        let mut damaged = blob.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(matches!(load(&damaged), Err(Error::Corrupt(_) | Error::NewerFormat(_))));
    }
    assert!(matches!(load(&[&blob[..], &[0]].concat()), Err(Error::Corrupt(_))));
    assert!(matches!(load(&snapshot(&model)), Err(Error::Corrupt(_))));
    assert_eq!(load(&[&blob[..8], &2u32.to_le_bytes(), &blob[12..]].concat()), Err(Error::NewerFormat(2)));
}

/// A writer made from `docs/bloom.md` alone.
#[test]
fn the_blob_is_what_its_page_describes() {
    let mix = |mut word: u64| {
        word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        word ^ word >> 31
    };
    let mut model = small_model();
    model.set_bloom(Some(0.01)).unwrap();
    let bloom = model.bloom().unwrap();
    let mut array = vec![0u8; bloom.stats().bits as usize / 8];
    for (factor, side) in model.factors().flat_map(|factor| Side::BOTH.map(|side| (factor, side))) {
        for id in factor.members(side) {
            let line = match id {
                Id::Key(key) => XxHash64::oneshot(side as u64, &key.to_le_bytes()),
                Id::Name(name) => XxHash64::oneshot(2 + side as u64, name),
            };
            for probe in 1..=7u64 {
                let word = mix((line ^ mix(factor.id())).wrapping_add(probe.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
                let bit = ((u128::from(word) * (array.len() as u128 * 8)) >> 64) as usize;
                array[bit / 8] |= 1 << (bit % 8);
            }
        }
    }
    let blob = |rate: f64, probes: u64, gap: u64, len: u64, array: &[u8]| {
        seal(b"dbmfBLOM", 1, &[&numbers([rate.to_bits(), 0, 8, probes, 2, 0, gap, len])[..], array].concat())
    };
    let len = array.len() as u64;
    assert_eq!(bloom.to_bytes().unwrap(), blob(0.01, 7, 0, len, &array));

    let senseless = [
        blob(f64::NAN, 7, 0, len, &array),
        blob(0.01, 0, 0, len, &array),
        blob(0.01, 33, 0, len, &array),
        blob(0.01, 7, u64::MAX - 1, len, &array),
        blob(0.01, 7, 0, u64::MAX, &array),
        blob(0.01, 7, 0, len - 1, &array),
        blob(0.01, 7, 0, 0, &[]),
    ];
    for blob in senseless {
        let memory = Memory { limit: Some(4096), ..Memory::default() };
        assert!(matches!(Bloom::from_bytes(&blob, memory), Err(Error::Corrupt(_))));
    }
}
