//! The sliding window: a cell stays while any of the last so many events names it.

use std::collections::VecDeque;
use std::num::NonZeroU64;
use std::rc::Rc;

use dbmf::{Id, Model, Side};
use foldhash::HashMap;

/// An id that outlives the batch it came in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum OwnedId {
    Key(u64),
    Name(Rc<[u8]>),
}

impl OwnedId {
    pub fn id(&self) -> Id<'_> {
        match self {
            Self::Key(key) => Id::Key(*key),
            Self::Name(name) => Id::Name(name),
        }
    }
}

impl From<Id<'_>> for OwnedId {
    fn from(id: Id<'_>) -> Self {
        match id {
            Id::Key(key) => Self::Key(key),
            Id::Name(name) => Self::Name(name.into()),
        }
    }
}

pub type Cell = [OwnedId; 2];

/// The cells of the latest events.
pub struct Window {
    pub length: NonZeroU64,
    /// How many events there have been.
    now: u64,
    /// Events by their numbers, oldest first.
    events: VecDeque<(u64, Cell)>,
    /// The number of the last event that named each cell.
    last_named: HashMap<Cell, u64>,
}

impl Window {
    /// An empty window, after so many events.
    pub fn new(length: NonZeroU64, now: u64) -> Self {
        Self { length, now, events: VecDeque::new(), last_named: HashMap::default() }
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    /// Notes that event `number`, which is no older than any noted before, named `cell`.
    pub fn note(&mut self, number: u64, cell: Cell) {
        self.last_named.insert(cell.clone(), number);
        self.events.push_back((number, cell));
    }

    /// Notes the next event.
    pub fn advance(&mut self, row: Id<'_>, column: Id<'_>) {
        self.now += 1;
        self.note(self.now, [row.into(), column.into()]);
    }

    /// Takes out a cell that none of the last events names, if there is one.
    pub fn expire(&mut self) -> Option<Cell> {
        while self.now - self.events.front()?.0 >= self.length.get() {
            let (number, cell) = self.events.pop_front()?;
            if self.last_named.get(&cell) == Some(&number) {
                self.last_named.remove(&cell);
                return Some(cell);
            }
        }
        None
    }

    /// Takes in the 1s that no known event named: the model had no window, or another host has
    /// added to it. They count as named just now, so none leaves before it is due.
    pub fn adopt(&mut self, model: &Model) {
        for row in model.lines(Side::Rows) {
            // Sorted, since the order in which they leave decides the factors.
            let mut columns: Vec<_> = row.ones().collect();
            columns.sort_unstable();
            for column in columns {
                let cell = [row.id().into(), column.into()];
                if !self.last_named.contains_key(&cell) {
                    self.note(self.now, cell);
                }
            }
        }
    }

    /// Each cell once, with the last event that named it, oldest first.
    pub fn cells(&self) -> impl Iterator<Item = &(u64, Cell)> {
        self.events.iter().filter(|(number, cell)| self.last_named.get(cell) == Some(number))
    }
}
