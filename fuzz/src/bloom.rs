//! The loader of Bloom blobs: on bytes as they are, and on the same bytes as contents under right checksums.

use dbmf::{Bloom, Error, Memory, Side};

use crate::calls;
use crate::plain::arena::Arena;
use crate::plain::frames::{header, seal, unseal};

const MAGIC: &[u8; 8] = b"dbmfBLOM";

fn answers(bloom: &Bloom) -> Vec<bool> {
    let factors = bloom.factors().iter().take(4).chain(&[0, u64::MAX]);
    let lines = factors.flat_map(|&factor| Side::BOTH.map(|side| bloom.may_contain(factor, side, 3)));
    lines.chain([bloom.may_cover(0, 0), bloom.may_cover("a row", u64::MAX)]).collect()
}

pub fn run(bytes: &[u8]) -> bool {
    drop(Bloom::from_bytes(&[&header(MAGIC, 1), bytes].concat(), Memory::default()));
    let arena = Arena::new();
    let loaded = Bloom::from_bytes(&seal(MAGIC, 1, bytes), arena.memory());
    assert!(arena.peak.get() <= 200 + 32 * bytes.len(), "memory was taken on a claim");
    let bloom = match loaded {
        Ok(bloom) => bloom,
        Err(Error::Corrupt(_)) => return false,
        Err(error) => panic!("{error}"),
    };
    assert!((0.0..=1.0).contains(&bloom.stats().expected_rate) && bloom.factors().is_sorted_by(|low, high| low < high));
    let copy = Bloom::from_bytes(&bloom.to_bytes().unwrap(), Memory::default()).unwrap();
    assert_eq!((copy.stats(), copy.factors(), answers(&copy)), (bloom.stats(), bloom.factors(), answers(&bloom)));
    true
}

pub fn samples() -> Vec<Vec<u8>> {
    let blob = |script: &Vec<u8>| {
        let mut trial = calls::trial(script);
        trial.arena.refuse(0..0);
        trial.subject.set_bloom(Some(0.1)).unwrap();
        unseal(&trial.subject.bloom().unwrap().to_bytes().unwrap())
    };
    calls::samples().iter().map(blob).collect()
}
