//! The twin numbers its lines from 0. The model gets a mix of small keys, huge keys and names for them.

use std::sync::LazyLock;

use dbmf::Id;

/// The most lines on one side of the twin.
pub const MOST_LINES: usize = 1000;

/// Line 2 has the name "0", which must never be taken for key 0.
static NAMES: LazyLock<Vec<String>> =
    LazyLock::new(|| (0..MOST_LINES).map(|number| (number * 3).to_string()).collect());

pub fn id_of(line: usize) -> Id<'static> {
    match line % 3 {
        0 => Id::Key(line as u64),
        1 => Id::Key(u64::MAX - (line as u64 - 1)),
        _ => Id::Name(NAMES[line / 3].as_bytes()),
    }
}

pub fn line_of(id: Id<'_>) -> usize {
    match id {
        Id::Key(key) if key < MOST_LINES as u64 => key as usize,
        Id::Key(key) => (u64::MAX - key) as usize + 1,
        Id::Name(name) => str::from_utf8(name).unwrap().parse::<usize>().unwrap() + 2,
    }
}
