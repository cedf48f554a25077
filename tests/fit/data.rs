//! Matrices and models for the tests.

use dbmf::{FitOptions, Id, Memory, Model, Options, Policy, Rank, Side};
use dbmf_planted::{Cell, Factor, Plan, Random};

/// A model that holds these cells and no factor.
pub fn load_into(memory: Memory, cells: &[Cell], mut options: Options) -> Model {
    options.policy = Policy::Online;
    let mut model = Model::with_memory(options, memory).unwrap();
    for &(row, column) in cells {
        model.add(u64::from(row), u64::from(column)).unwrap();
    }
    model
}

pub fn load(cells: &[Cell], options: Options) -> Model {
    load_into(Memory::default(), cells, options)
}

pub fn fitted(cells: &[Cell], options: Options, how: FitOptions) -> Model {
    let mut model = load(cells, options);
    model.fit(&how, None).unwrap();
    model
}

pub fn factors_of(model: &Model) -> Vec<Factor> {
    let members = |factor: dbmf::Factor<'_>, side| {
        let key = |id| if let Id::Key(key) = id { key as u32 } else { panic!("no line has a name") };
        let mut keys: Vec<u32> = factor.members(side).map(key).collect();
        keys.sort_unstable();
        keys
    };
    let both = |factor| Factor { rows: members(factor, Side::Rows), columns: members(factor, Side::Columns) };
    model.factors().map(both).collect()
}

/// Numbers the lines by first appearance, so that their keys are in the order that breaks ties.
fn renumbered(cells: Vec<Cell>) -> Vec<Cell> {
    let mut numbers = [(); 2].map(|()| std::collections::HashMap::new());
    let mut number = |side: usize, line| {
        let next = numbers[side].len() as u32;
        *numbers[side].entry(line).or_insert(next)
    };
    cells.into_iter().map(|(row, column)| (number(0, row), number(1, column))).collect()
}

/// A noisy matrix with a few heavy lines. The seed picks dense or sparse, and square, tall or wide.
pub fn varied(seed: u64) -> Vec<Cell> {
    const SHAPES: [(u32, u32, f64); 6] =
        [(40, 30, 0.3), (90, 80, 0.1), (700, 12, 0.4), (12, 700, 0.4), (300, 280, 0.01), (3, 5, 0.5)];
    let (rows, columns, density) = SHAPES[seed as usize % SHAPES.len()];
    let mut random = Random::new(seed);
    let plan = Plan::with_density(rows, columns, 1 + random.below(9), density).unwrap().seed(seed);
    let mut cells = plan.matrix(0.2, 2 * u64::from(rows.max(columns))).unwrap().ones;
    for _ in 0..random.below(3) {
        let (row, column) = (random.below(rows), random.below(columns));
        cells.extend(random.subset(columns / 2, columns).into_iter().map(|column| (row, column)));
        cells.extend(random.subset(rows / 2, rows).into_iter().map(|row| (row, column)));
    }
    renumbered(cells)
}

/// Equal costs, unequal ones either way, or tiling.
pub fn priced(rank: impl Into<Rank>, random: &mut Random) -> Options {
    let mut options = Options::new(rank);
    let prices = [(1, 1, false), (1, 1, false), (3, 1, false), (2, 5, false), (1000, 7, false), (1, 1, true)];
    (options.miss_cost, options.extra_cost, options.tiling) = prices[random.index(prices.len())];
    options
}
