//! Any string of bytes, read as a sequence of calls. Tests feed it seeded bytes, and the fuzzer its own.

use std::ops::Range;

use dbmf::{Event, FitOptions, MAX_COST, Method, Options, Policy, Rank, Side};

use super::ids::id_of;
use super::twin::{Cell, Members, cell_at, cells_of};

#[derive(Clone, Copy, Debug)]
pub enum Change {
    Add(Cell),
    Remove(Cell),
    RemoveLine(Side, usize),
}

impl Change {
    pub fn event(self) -> Event<'static> {
        match self {
            Self::Add([row, column]) => Event::Add(id_of(row), id_of(column)),
            Self::Remove([row, column]) => Event::Remove(id_of(row), id_of(column)),
            Self::RemoveLine(side, line) => Event::RemoveLine(side, id_of(line)),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Step {
    Events(Vec<Change>),
    Refine {
        budget: Option<u64>,
    },
    SetOptions(Options),
    SetFactors(Vec<Members>),
    Fit(FitOptions),
    SetBloom(Option<f64>),
    /// Build a scorer, which then answers after every step.
    NewScorer,
    /// Save, drop, load.
    Reload,
    /// The allocator will refuse these requests.
    Starve(Range<usize>),
}

#[derive(Clone, Debug)]
pub struct Script {
    pub size: [usize; 2],
    pub options: Options,
    pub steps: Vec<Step>,
}

impl Script {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut dice = Dice { bytes, size: [0; 2] };
        dice.size = [(); 2].map(|()| dice.pick(&[2, 5, 9, 14, 24, 40, 70, 140, 330]));
        let mut options = Options::new(1);
        (0..SETTINGS).for_each(|setting| dice.change_setting(&mut options, setting));
        let mut script = Self { size: dice.size, options, steps: Vec::new() };
        while !dice.bytes.is_empty() {
            dice.push_step(&mut script.steps, &mut options);
        }
        script
    }
}

const SETTINGS: usize = 7;

/// Choices taken from bytes; all 0 once those run out.
struct Dice<'a> {
    bytes: &'a [u8],
    size: [usize; 2],
}

impl Dice<'_> {
    fn below(&mut self, bound: usize) -> usize {
        let mut byte = || usize::from(self.bytes.split_off_first().copied().unwrap_or(0));
        (if bound > 256 { byte() << 8 | byte() } else { byte() }) % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn cell(&mut self) -> Cell {
        self.size.map(|lines| self.below(lines))
    }

    /// Up to `most` lines at even distances.
    fn lines(&mut self, side: Side, most: usize) -> impl Iterator<Item = usize> + use<> {
        let all = self.size[side as usize];
        let (start, stride, count) = (self.below(all), self.pick(&[1, 1, 1, 2, 7]), 1 + self.below(most.min(all)));
        (0..count).map(move |step| (start + step * stride) % all)
    }

    fn block(&mut self) -> Members {
        let most = self.pick(&[[3, 3], [6, 6], [6, 6], [14, 14], [14, 14], [330, 2], [2, 330], [30, 20]]);
        Side::BOTH.map(|side| self.lines(side, most[side as usize]).collect())
    }

    /// The cells of a block but for a few, in a scrambled order.
    fn cells(&mut self, block: &Members) -> impl Iterator<Item = Cell> + use<> {
        let (mut cells, salt) = (cells_of(block).collect::<Vec<_>>(), self.below(256) as u64);
        let rank =
            |&[row, column]: &Cell| (salt + (row * 997 + column) as u64).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        cells.sort_by_key(rank);
        cells.truncate((cells.len() * self.pick(&[10, 10, 9, 7, 5])).div_ceil(10));
        cells.into_iter()
    }

    fn change_setting(&mut self, options: &mut Options, setting: usize) {
        match setting {
            0 => {
                let most = self.pick(&[1, 2, 3, 5, 8, 20, 64, 65, 130]);
                options.rank = self.pick(&[Rank::Fixed(most), Rank::Fixed(most), Rank::Auto { max: most }]);
            }
            1 => options.policy = self.pick(&[Policy::Adaptive, Policy::Online]),
            2 => options.effort = self.pick(&[100, 100, 1, 10, 1000]),
            3 => [options.miss_cost, options.extra_cost] = [(); 2].map(|()| self.pick(&[1, 1, 1, 1, 2, 5, MAX_COST])),
            4 => options.tiling = self.below(4) == 3,
            5 => options.refine_every = self.pick(&[0, 0, 0, 0, 9, 50]),
            _ => options.seed = self.below(256) as u64,
        }
    }

    fn change(&mut self) -> Change {
        match (self.below(16), self.cell()) {
            (0..10, cell) => Change::Add(cell),
            (10..14, cell) => Change::Remove(cell),
            (14, [row, _]) => Change::RemoveLine(Side::Rows, row),
            (_, [_, column]) => Change::RemoveLine(Side::Columns, column),
        }
    }

    /// Many small factors, from few bytes.
    fn factors(&mut self, most: u32) -> Vec<Members> {
        let count = self.pick(&[1, 2, most / 2, most, most, most + 1]) as usize;
        let shapes: Vec<Members> = (0..count.min(4)).map(|_| self.block()).collect();
        let shifted = |number: usize| {
            let (shape, keep) = (&shapes[number % 4], if number < 4 { usize::MAX } else { 1 + number % 5 });
            [0, 1].map(|side| {
                let shift = number / 4 * (3 + 2 * side);
                shape[side].iter().take(keep).map(|line| (line + shift) % self.size[side]).collect()
            })
        };
        (0..count).map(shifted).collect()
    }

    fn push_step(&mut self, steps: &mut Vec<Step>, options: &mut Options) {
        let step = match self.below(34) {
            0..9 => {
                let block = self.block();
                Step::Events(self.cells(&block).map(Change::Add).collect())
            }
            9..12 => {
                let block = self.block();
                Step::Events(self.cells(&block).map(Change::Remove).collect())
            }
            12..16 => Step::Events((0..=self.below(6)).map(|_| self.change()).collect()),
            16 => {
                let (side, most) = (self.pick(&Side::BOTH), self.pick(&[3, 330]));
                Step::Events(self.lines(side, most).map(|line| Change::RemoveLine(side, line)).collect())
            }
            17 => {
                let (side, [row, column]) = (self.pick(&Side::BOTH), self.cell());
                let across = self.size[side.other() as usize];
                let scattered = |line: usize| Change::Add(cell_at(side, line, (line * row + column) % across));
                Step::Events((0..self.size[side as usize]).map(scattered).collect())
            }
            18..20 => Step::Refine { budget: None },
            20..22 => Step::Refine { budget: Some(self.pick(&[0, 1, 300, 3000])) },
            22..25 => {
                let setting = self.below(SETTINGS);
                self.change_setting(options, setting);
                Step::SetOptions(*options)
            }
            25..28 => {
                let mut factors = self.factors(options.rank.most());
                if self.below(4) > 0 {
                    steps.push(Step::Events(factors.iter().flat_map(cells_of).map(Change::Add).collect()));
                }
                // A stray member, far from the rest, is easily left off the queue.
                if let (Some(first), side @ 0..2) = (factors.first_mut(), self.below(4)) {
                    first[side].insert(self.below(self.size[side]));
                }
                Step::SetFactors(factors)
            }
            28 => Step::Fit(FitOptions {
                method: self.pick(&[Method::Search, Method::Asso, Method::Panda, Method::Mdl]),
                tau: self.pick(&[Some(0.3), Some(0.7), Some(1.0), None]),
                candidates: self.pick(&Side::BOTH),
                budget: Some(self.pick(&[0, 5000, 200_000])),
            }),
            29..31 => Step::Reload,
            31 => Step::SetBloom(self.pick(&[Some(0.01), Some(0.5), Some(1e-6), None])),
            32 => Step::NewScorer,
            _ => {
                let first = self.below(64);
                Step::Starve(first..self.pick(&[first + 1, usize::MAX]))
            }
        };
        steps.push(step);
    }
}
