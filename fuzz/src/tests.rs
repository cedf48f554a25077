//! The quick part of fuzzing: each target on seeded mutations of its samples.

use dbmf_planted::Random;

fn mutate(bytes: &mut Vec<u8>, random: &mut Random) {
    let (at, from) = (random.index(bytes.len()), random.index(bytes.len()));
    match random.below(8) {
        0 => _ = bytes.remove(at),
        1 => bytes.insert(at, bytes[from]),
        2 => bytes[at] = bytes[from],
        3 => bytes[at] = random.bits() as u8,
        4..6 => bytes[at] = bytes[at].wrapping_add(1),
        _ => bytes[at] = bytes[at].wrapping_sub(1),
    }
}

fn fuzz(run: fn(&[u8]) -> bool, samples: &[Vec<u8>], mutants: usize) {
    let (random, mut accepted) = (&mut Random::new(1), 0);
    for mut bytes in samples.iter().cycle().take(mutants).cloned() {
        (0..=random.below(3)).for_each(|_| mutate(&mut bytes, random));
        let outcome = std::panic::catch_unwind(|| run(&bytes));
        accepted += usize::from(outcome.unwrap_or_else(|_| panic!("on b\"{}\"", bytes.escape_ascii())));
    }
    assert!((mutants / 50..mutants).contains(&accepted), "{accepted} of {mutants} got to the end");
}

fn fuzz_a_reader(run: fn(&[u8]) -> bool, samples: &[Vec<u8>], mutants: usize) {
    samples.iter().for_each(|sample| assert!(run(sample), "b\"{}\" was refused", sample.escape_ascii()));
    fuzz(run, samples, mutants);
}

#[test]
fn snapshot() {
    fuzz_a_reader(crate::snapshot::run, &crate::snapshot::samples(), 3000);
}

#[test]
fn bloom() {
    fuzz_a_reader(crate::bloom::run, &crate::bloom::samples(), 20_000);
}

#[test]
fn readers() {
    fuzz_a_reader(crate::readers::run, &crate::readers::samples(), 10_000);
}

#[test]
fn calls() {
    fuzz(crate::calls::run, &crate::calls::samples(), 100);
}
