//! Linear algebra on a few long columns, and the one kernel that the large products share.

use cutbench_stats::lanes::{Lane, Vector, WIDTH, fold_square};
use cutbench_stats::matrices::eigen;
use cutbench_stats::{Blocks, Points, Threads, vectorised};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use itertools::Itertools;
use ndarray::ArrayView2;

pub type Column = Vec<f64>;

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

/// The sum of some columns, each times its weight.
pub fn combine(columns: &[Column], weights: &[f64]) -> Column {
    let mut sum = vec![0.0; columns[0].len()];
    for (column, weight) in columns.iter().zip(weights) {
        sum.iter_mut().zip(column).for_each(|(sum, x)| *sum += weight * x);
    }
    sum
}

pub fn scaled(column: &[f64], factor: f64) -> Column {
    column.iter().map(|x| x * factor).collect()
}

/// What is left of a column once orthonormal others are taken out.
pub fn residual(mut column: Column, basis: &[Column]) -> Column {
    for unit in basis {
        let along = dot(&column, unit);
        column.iter_mut().zip(unit).for_each(|(x, u)| *x -= along * u);
    }
    column
}

/// An orthonormal basis for some columns; one that adds nothing to those before it is dropped.
pub fn orthonormal(columns: impl IntoIterator<Item = Column>) -> Vec<Column> {
    let mut basis: Vec<Column> = Vec::new();
    for column in columns {
        let (before, left) = (dot(&column, &column), residual(residual(column, &basis), &basis));
        basis.extend(
            Some(dot(&left, &left))
                .filter(|&after| after > 1e-20 * before)
                .map(|after| scaled(&left, 1.0 / after.sqrt())),
        );
    }
    basis
}

/// The eigenpairs of `a`ᵀ `b`, which must be symmetric, without those that are nearly 0.
pub fn axes(a: &[Column], b: &[Column]) -> Vec<(f64, Vec<f64>)> {
    if a.is_empty() {
        return Vec::new();
    }
    let mut pairs =
        eigen(&a.iter().cartesian_product(b).map(|(a, b)| dot(a, b)).collect_vec(), a.len());
    let floor = (pairs[0].0 * 1e-12).max(1e-20);
    pairs.retain(|pair| pair.0 > floor);
    pairs
}

/// A matrix whose rows are the points of the vector kernels.
pub fn blocks_of(matrix: ArrayView2<f64>) -> Blocks {
    let values = matrix.as_standard_layout();
    Blocks::new(Points {
        values: values.as_slice().expect("the layout is standard"),
        weights: &vec![1.0; matrix.nrows()],
        d: matrix.ncols(),
    })
}

/// Some columns of equal length, eight side by side, for [`Panel::products`].
pub struct Panel {
    eights: Vec<Vec<Lane>>,
    pub width: usize,
}

impl Panel {
    pub fn new(columns: &[Column]) -> Self {
        let eight = |columns: &[Column]| {
            (0..columns[0].len())
                .map(|j| {
                    Lane(std::array::from_fn(|i| columns.get(i).map_or(0.0, |column| column[j])))
                })
                .collect()
        };
        Self { eights: columns.chunks(WIDTH).map(eight).collect(), width: columns.len() }
    }

    /// The product of eight rows of a matrix with each column.
    pub fn products(&self, rows: &[Lane]) -> Vec<Lane> {
        vectorised!(products(rows, self))
    }

    /// The product of a whole matrix with each column.
    pub fn times(&self, matrix: &Blocks, threads: Threads) -> Vec<Column> {
        let blocks = threads.map(0..matrix.count(), |block| self.products(matrix.block(block)));
        (0..self.width)
            .map(|column| {
                blocks.iter().flat_map(|products| products[column].0).take(matrix.len).collect()
            })
            .collect()
    }
}

#[simd]
fn products<S: Simd>(simd: S, rows: &[Lane], panel: &Panel) -> Vec<Lane> {
    let mut out = Vec::with_capacity(panel.eights.len() * WIDTH);
    for eight in &panel.eights {
        let mut sums = [Vector::splat(simd, 0.0); WIDTH];
        fold_square(
            simd,
            &mut sums,
            panel.width - out.len(),
            (eight, rows),
            #[inline(always)]
            |sum, entry, rows| rows.mul_add_precise(entry, sum),
        );
        for sum in &sums {
            out.push(Lane(sum.to_array()));
        }
    }
    out.truncate(panel.width);
    out
}
