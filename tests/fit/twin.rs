//! Asso and Panda as their authors tell them: on a full matrix, with every gain counted afresh.

use dbmf::Options;
use dbmf_planted::{Cell, Factor};

/// What covering each cell would save, given the factors so far.
struct Savings {
    cells: Vec<Vec<i64>>,
}

impl Savings {
    fn new(ones: &[Cell], options: Options) -> Self {
        let size = |line: fn(&Cell) -> u32| ones.iter().map(line).max().map_or(0, |last| last as usize + 1);
        let zero = if options.tiling { -(1 << 40) } else { -i64::from(options.extra_cost) };
        let mut cells = vec![vec![zero; size(|cell| cell.1)]; size(|cell| cell.0)];
        ones.iter().for_each(|&(row, column)| cells[row as usize][column as usize] = options.miss_cost.into());
        Self { cells }
    }

    fn rows(&self) -> std::ops::Range<u32> {
        0..self.cells.len() as u32
    }

    fn columns(&self) -> std::ops::Range<u32> {
        0..self.cells[0].len() as u32
    }

    fn of(&self, rows: &[u32], columns: &[u32]) -> i64 {
        let of_row = |&row: &u32| columns.iter().map(|&column| self.cells[row as usize][column as usize]).sum::<i64>();
        rows.iter().map(of_row).sum()
    }

    fn by_column(&self, rows: &[u32]) -> Vec<i64> {
        let mut sums = vec![0; self.columns().len()];
        for &row in rows {
            sums.iter_mut().zip(&self.cells[row as usize]).for_each(|(sum, saving)| *sum += saving);
        }
        sums
    }

    fn open_ones(&self, rows: impl Iterator<Item = u32>, column: u32) -> Vec<u32> {
        rows.filter(|&row| self.cells[row as usize][column as usize] > 0).collect()
    }

    fn cover(&mut self, factor: &Factor) {
        factor.cells().for_each(|(row, column)| self.cells[row as usize][column as usize] = 0);
    }
}

/// Asso with row candidates, at a τ in percent.
pub fn asso(ones: &[Cell], options: Options, tau: usize) -> Vec<Factor> {
    let mut savings = Savings::new(ones, options);
    let associated = |row: u32| {
        let is_one = |row: u32, column: u32| savings.cells[row as usize][column as usize] > 0;
        let own: Vec<u32> = savings.columns().filter(|&column| is_one(row, column)).collect();
        let shared = |other| own.iter().filter(|&&column| is_one(other, column)).count();
        savings.rows().filter(|&other| 100 * shared(other) >= tau * own.len()).collect()
    };
    let mut candidates: Vec<Vec<u32>> = savings.rows().map(associated).collect();
    let mut factors = Vec::new();
    while factors.len() < options.rank.most() as usize {
        let mut best = (0, None);
        // Equal candidates have equal gains, which keeps the test quick on a narrow matrix.
        let mut seen = std::collections::HashSet::new();
        for (index, rows) in candidates.iter().enumerate().filter(|candidate| seen.insert(candidate.1)) {
            let gain = savings.by_column(rows).into_iter().filter(|&saving| saving > 0).sum();
            if gain > best.0 {
                best = (gain, Some(index));
            }
        }
        let Some(index) = best.1 else { break };
        let rows = candidates.remove(index);
        let columns = savings.columns().filter(|&column| savings.of(&rows, &[column]) > 0).collect();
        factors.push(Factor { rows, columns });
        savings.cover(&factors[factors.len() - 1]);
    }
    factors
}

pub fn panda(ones: &[Cell], options: Options) -> Vec<Factor> {
    let mut savings = Savings::new(ones, options);
    let mut factors = Vec::new();
    while factors.len() < options.rank.most() as usize {
        let surplus = |rows: &[u32], columns: &[u32]| savings.of(rows, columns) - (rows.len() + columns.len()) as i64;
        let open = |column: &u32| savings.open_ones(savings.rows(), *column).len();
        let mut order: Vec<u32> = savings.columns().filter(|column| open(column) > 0).collect();
        order.sort_by_cached_key(|column| std::cmp::Reverse(open(column)));
        let Some((&first, later)) = order.split_first() else { break };

        let (mut rows, mut columns, mut queue) = (savings.open_ones(savings.rows(), first), vec![first], Vec::new());
        for &column in later {
            let (kept, wider) = (savings.open_ones(rows.iter().copied(), column), [&columns[..], &[column]].concat());
            if !kept.is_empty() && surplus(&kept, &wider) >= surplus(&rows, &columns) {
                (rows, columns) = (kept, wider);
            } else {
                queue.push(column);
            }
        }
        let add_rows = |rows: &mut Vec<u32>, columns: &[u32]| {
            *rows = savings.rows().filter(|row| savings.of(&[*row], columns) >= 1 || rows.contains(row)).collect();
        };
        add_rows(&mut rows, &columns);
        for column in queue {
            if savings.of(&rows, &[column]) >= 1 {
                columns.push(column);
                add_rows(&mut rows, &columns);
            }
        }
        if surplus(&rows, &columns) < 0 {
            break;
        }
        columns.sort_unstable();
        factors.push(Factor { rows, columns });
        savings.cover(&factors[factors.len() - 1]);
    }
    factors
}
