//! Complete and average linkage, from rows of distances that are brought up to date when read.
//!
//! A single point's row is computed when the chain reaches it, so only merged clusters keep one.
//! A merge is not written into every other row at once, which would miss the cache each time:
//! a row replays the merges that it has missed when it is next used.

use super::chain::Clusters;
use cutbench_stats::lanes::{Vector, WIDTH};
use cutbench_stats::{Blocks, Metric, Points, Threads, vectorised};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

#[derive(Clone, Copy)]
pub enum Combine {
    Greatest,
    Mean,
}

impl Combine {
    /// The distance to a union, of which the second part is `share`.
    #[inline(always)]
    fn of(self, first: f64, second: f64, share: f64) -> f64 {
        match self {
            Self::Greatest => {
                if first > second {
                    first
                } else {
                    second
                }
            }
            Self::Mean => first * (1.0 - share) + second * share,
        }
    }
}

struct Row {
    /// Infinite for the cluster itself and for those that are gone.
    distances: Vec<f64>,
    merges_seen: usize,
}

pub struct Rows<'a> {
    points: Points<'a>,
    blocks: Blocks,
    metric: Metric,
    combine: Combine,
    threads: Threads<'a>,
    sizes: Vec<f64>,
    rows: Vec<Option<Row>>,
    spare: Vec<Vec<f64>>,
    merges: Vec<(u32, u32, f64)>,
}

impl<'a> Rows<'a> {
    pub fn new(points: Points<'a>, metric: Metric, combine: Combine, threads: Threads<'a>) -> Self {
        let (rows, sizes) =
            (points.weights.iter().map(|_| None).collect(), points.weights.to_vec());
        Self {
            points,
            blocks: Blocks::new(points),
            metric,
            combine,
            threads,
            sizes,
            rows,
            spare: Vec::new(),
            merges: Vec::new(),
        }
    }

    fn take(&mut self, cluster: usize) -> Row {
        let m = self.points.len();
        let mut row = self.rows[cluster].take().unwrap_or_else(|| {
            let mut distances =
                self.spare.pop().unwrap_or_else(|| vec![f64::INFINITY; m.next_multiple_of(WIDTH)]);
            self.blocks.scan(
                self.metric,
                self.points.row(cluster),
                &mut distances[..m],
                self.threads,
            );
            distances[cluster] = f64::INFINITY;
            Row { distances, merges_seen: 0 }
        });
        for &(kept, gone, share) in &self.merges[row.merges_seen..] {
            let second = std::mem::replace(&mut row.distances[gone as usize], f64::INFINITY);
            row.distances[kept as usize] =
                self.combine.of(row.distances[kept as usize], second, share);
        }
        row.merges_seen = self.merges.len();
        row
    }
}

impl Clusters for Rows<'_> {
    fn nearest(&mut self, from: usize) -> (usize, f64) {
        let row = self.take(from);
        vectorised!(least(&self.rows[from].insert(row).distances))
    }

    fn merge(&mut self, kept: usize, gone: usize) {
        let (mut row, other) = (self.take(kept), self.take(gone));
        self.sizes[kept] += self.sizes[gone];
        let share = self.sizes[gone] / self.sizes[kept];
        vectorised!(unite(&mut row.distances, &other.distances, self.combine, share));
        self.merges.push((kept as u32, gone as u32, share));
        self.rows[kept] = Some(row);
        self.spare.push(other.distances);
    }
}

#[simd]
fn unite<S: Simd>(_: S, row: &mut [f64], other: &[f64], combine: Combine, share: f64) {
    for (first, &second) in row.iter_mut().zip(other) {
        *first = combine.of(*first, second, share);
    }
}

#[simd]
fn least<S: Simd>(simd: S, row: &[f64]) -> (usize, f64) {
    let (mut place, mut least) = (0, f64::INFINITY);
    for (block, eight) in row.as_chunks::<WIDTH>().0.iter().enumerate() {
        let distances = Vector::load_array_ref(simd, eight);
        if distances.simd_lt(least).any_true() {
            least = distances.reduce_min();
            place = block * WIDTH + distances.simd_eq(least).to_bitmask().trailing_zeros() as usize;
        }
    }
    (place, least)
}
