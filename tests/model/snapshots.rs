//! Snapshots: what they leave out, and what becomes of damaged ones.

use std::ops::ControlFlow;

use dbmf::{Error, Memory, Model, Options, Policy, Side};

use crate::options;
use crate::plain::arena::Arena;
use crate::plain::damage::try_snapshot;
use crate::plain::frames::{SNAPSHOT, numbers, seal, unseal};
use crate::plain::trial::snapshot;

fn load(bytes: &[u8]) -> dbmf::Result<Model> {
    Model::from_bytes(bytes, Memory::default(), None).map(|(model, _)| model)
}

fn small_model() -> Model {
    let mut model = Model::new(Options::new(3)).unwrap();
    for row in 0..9 {
        for column in ["tea", "jam", "scones", "milk", "eggs"].into_iter().skip(row as usize % 3).take(3) {
            model.add(row, column).unwrap();
        }
    }
    assert!(model.remove_line(Side::Rows, 4) && model.stats().rank > 0);
    model
}

#[test]
fn every_truncation_and_every_flipped_bit_is_refused() {
    // With the second host's bytes there are three frames.
    for host_bytes in [&b"offset 7"[..], &[7; 8200]] {
        let mut bytes = small_model().to_bytes(host_bytes).unwrap();
        assert_eq!(seal(SNAPSHOT, 1, &unseal(&bytes)), bytes);
        // Between these ranges lie only more of the host's bytes.
        let len = bytes.len();
        for at in (0..len).filter(|at| *at < 300 || len - at < 300 || at % 97 == 0) {
            assert!(matches!(load(&bytes[..at]), Err(Error::Corrupt(_))), "cut at {at}");
            for bit in 0..8 {
                bytes[at] ^= 1 << bit;
                assert!(matches!(load(&bytes), Err(Error::Corrupt(_) | Error::NewerFormat(_))), "byte {at}, bit {bit}");
                bytes[at] ^= 1 << bit;
            }
        }
        load(&bytes).unwrap();
        bytes.push(0);
        assert!(matches!(load(&bytes), Err(Error::Corrupt(_))));
    }
}

#[test]
fn a_newer_format_says_so() {
    let error = load(&seal(SNAPSHOT, 2, b"anything")).unwrap_err();
    assert_eq!((error, error.to_string().as_str()), (Error::NewerFormat(2), "format version 2 needs a newer dbmf"));
}

/// Puts a huge number in each place of a snapshot in turn, under right checksums.
#[test]
fn a_small_file_that_claims_huge_sizes_takes_little_memory_and_work() {
    let contents = unseal(&snapshot(&small_model()));
    for at in 0..contents.len() {
        for huge in [100_000, (1 << 31) - 1, u32::MAX.into(), 1 << 40, 1 << 61, u64::MAX] {
            let claim = [&contents[..at], &numbers([huge]), &contents[at + 1..]].concat();
            let (arena, mut work) = (Arena::new(), 0);
            let mut watcher = |progress: dbmf::Progress| {
                work = progress.work;
                ControlFlow::Continue(())
            };
            let outcome = Model::from_bytes(&seal(SNAPSHOT, 1, &claim), arena.memory(), Some(&mut watcher)).map(drop);
            assert!(matches!(outcome, Ok(()) | Err(Error::Corrupt(_))), "{huge} at {at}: {outcome:?}");
            assert!(arena.turnover.get() < 64_000 && work < 100_000, "{huge} at {at}");
            try_snapshot(&claim);
        }
    }
}

#[test]
fn a_removed_line_leaves_no_trace() {
    const KEY: u64 = 0x5ec2_e7c0_de5e_c2e7;
    let has = |model: &Model, part: &[u8]| unseal(&snapshot(model)).windows(part.len()).any(|window| window == part);
    for policy in [Policy::Adaptive, Policy::Online] {
        let mut model = small_model();
        for (row, column) in [(KEY, "tea"), (KEY, "jam"), (KEY, "a secret"), (0, "a secret"), (20, "later")] {
            model.add(row, column).unwrap();
        }
        model.set_options(options(3, policy)).unwrap();
        model
            .set_factors([(vec![KEY.into(), 0.into()], vec![dbmf::Id::from("tea"), "a secret".into()])], None)
            .unwrap();
        assert!(has(&model, &numbers([KEY])) && has(&model, b"a secret"));
        assert!(model.remove_line(Side::Rows, KEY) && model.remove_line(Side::Columns, "a secret"));
        assert!(model.remove(20, "later"));
        assert!(!has(&model, &numbers([KEY])) && !has(&model, b"secret") && !has(&model, b"later"));
    }
}

#[test]
fn a_source_may_trickle_and_is_never_read_past_the_snapshot() {
    let bytes = small_model().to_bytes(&[1; 9000]).unwrap();
    let mut rest = bytes.iter().chain(b"the host's own").copied();
    let source = |buffer: &mut [u8]| Ok(rest.next().map(|byte| buffer[0] = byte).into_iter().count());
    let (model, host_bytes) = Model::load(source, Memory::default(), None).unwrap();
    assert!(model.to_bytes(&host_bytes).unwrap() == bytes && rest.eq(*b"the host's own"));
}

#[test]
fn a_failed_sink_or_source_ends_the_call_with_its_error() {
    let model = small_model();
    // The magic, the version and three frames.
    for failing in 1..=5 {
        let mut calls = 0;
        let sink = |_: &[u8]| {
            calls += 1;
            if calls == failing { Err(Error::Io) } else { Ok(()) }
        };
        assert_eq!((model.save(&[1; 9000], sink), calls), (Err(Error::Io), failing));
    }
    assert_eq!(Model::load(|_| Err(Error::Io), Memory::default(), None).unwrap_err(), Error::Io);
    assert_eq!(Model::load(|buffer| Ok(buffer.len() + 1), Memory::default(), None).unwrap_err(), Error::Io);
}
