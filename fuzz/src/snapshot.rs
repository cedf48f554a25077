//! The snapshot loader: on bytes as they are, and on the same bytes as contents under right checksums.

use dbmf::{Memory, Model};

use crate::calls;
use crate::plain::damage::try_snapshot;
use crate::plain::frames::{SNAPSHOT, header, unseal};

pub fn run(bytes: &[u8]) -> bool {
    let memory = Memory { hooks: None, limit: Some(1 << 24) };
    drop(Model::from_bytes(&[&header(SNAPSHOT, 1), bytes].concat(), memory, None));
    try_snapshot(bytes)
}

pub fn samples() -> Vec<Vec<u8>> {
    calls::samples().iter().map(|script| unseal(&calls::trial(script).subject.to_bytes(b"host").unwrap())).collect()
}
