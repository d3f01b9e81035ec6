//! Puts the rows of a table in order, which is what makes results independent of the file's.

use rayon::prelude::*;
use std::cmp::Ordering;

/// A table of numbers, however it is laid out.
pub trait Rows: Sync {
    /// The numbers of rows and of features.
    fn shape(&self) -> (usize, usize);

    /// A row's values from one feature on.
    fn row(&self, row: usize, from: usize) -> impl Iterator<Item = f64>;
}

/// By column.
impl Rows for [Vec<f64>] {
    fn shape(&self) -> (usize, usize) {
        (self[0].len(), self.len())
    }

    fn row(&self, row: usize, from: usize) -> impl Iterator<Item = f64> {
        self[from..].iter().map(move |column| column[row])
    }
}

/// By row, with the number of features.
impl Rows for (&[f64], usize) {
    fn shape(&self) -> (usize, usize) {
        (self.0.len() / self.1, self.1)
    }

    fn row(&self, row: usize, from: usize) -> impl Iterator<Item = f64> {
        self.0[row * self.1..][from..self.1].iter().copied()
    }
}

/// The numbers of the rows in sorted order; `tie` orders equal rows.
pub fn sorted(
    table: &(impl Rows + ?Sized),
    tie: impl Fn(usize, usize) -> Ordering + Sync,
) -> Vec<u32> {
    let mut keyed: Vec<(f64, u32)> = (0..table.shape().0 as u32).map(|row| (0.0, row)).collect();
    refine(&mut keyed, table, 0, &tie);
    keyed.into_iter().map(|(_, row)| row).collect()
}

/// Sorts rows that agree before `feature`. Taking one feature at a time fetches each value once,
/// where comparing whole rows would wait on memory in every comparison.
fn refine(
    keyed: &mut [(f64, u32)],
    table: &(impl Rows + ?Sized),
    feature: usize,
    tie: &(impl Fn(usize, usize) -> Ordering + Sync),
) {
    /// Bounds the recursion.
    const DEEPEST: usize = 32;
    let rest = |row: u32| table.row(row as usize, feature);
    if keyed.len() < 8 || feature == table.shape().1.min(DEEPEST) {
        return keyed.par_sort_unstable_by(|&(_, a), &(_, b)| {
            let order = rest(a).partial_cmp(rest(b)).unwrap_or(Ordering::Equal);
            order.then_with(|| tie(a as usize, b as usize))
        });
    }
    keyed.iter_mut().for_each(|(key, row)| *key = rest(*row).next().unwrap_or_default());
    keyed.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let next = |run: &mut [(f64, u32)]| {
        if run.len() > 1 {
            refine(run, table, feature + 1, tie)
        }
    };
    if keyed.len() < 4096 {
        keyed.chunk_by_mut(|a, b| a.0 == b.0).for_each(next)
    } else {
        keyed.par_chunk_by_mut(|a, b| a.0 == b.0).for_each(next)
    }
}
