//! Points laid out for the vector kernels, and distances to them.
//!
//! Distances always come from differences. The shortcut through squared norms loses every digit
//! on data far from the origin.

use crate::lanes::{Lane, Vector, WIDTH, fold_square, transpose};
use crate::{Points, Threads, vectorised};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use serde::{Deserialize, Serialize};
use std::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Metric {
    #[default]
    Euclidean,
    Manhattan,
    SquaredEuclidean,
}

impl Metric {
    /// The metric that the `distance` parameter names.
    pub fn named(name: &str) -> Self {
        if name == "manhattan" { Self::Manhattan } else { Self::Euclidean }
    }

    #[inline]
    pub fn between(self, a: &[f64], b: &[f64]) -> f64 {
        match (self, a) {
            (Self::Euclidean, [x]) => (x - b[0]).abs(),
            _ => self.length(a.iter().zip(b).map(|(x, y)| x - y)),
        }
    }

    #[inline]
    pub fn length(self, differences: impl Iterator<Item = f64>) -> f64 {
        match self {
            Self::Manhattan => differences.map(f64::abs).sum(),
            Self::Euclidean => differences.map(|x| x * x).sum::<f64>().sqrt(),
            Self::SquaredEuclidean => differences.map(|x| x * x).sum(),
        }
    }

    #[inline(always)]
    pub fn add<S: Simd>(self, sum: Vector<S>, difference: Vector<S>) -> Vector<S> {
        match self {
            Self::Manhattan => sum + difference.abs(),
            _ => difference.mul_add_precise(difference, sum),
        }
    }

    #[inline(always)]
    pub fn finish<S: Simd>(self, sum: Vector<S>) -> Vector<S> {
        if self == Self::Euclidean { sum.sqrt() } else { sum }
    }

    /// From each point of one block to the eight of another.
    #[inline(always)]
    pub fn square<S: Simd>(self, simd: S, rows: &[Lane], columns: &[Lane]) -> [Vector<S>; WIDTH] {
        let mut sums = [Vector::splat(simd, 0.0); WIDTH];
        fold_square(
            simd,
            &mut sums,
            WIDTH,
            (rows, columns),
            #[inline(always)]
            |sum, x, column| self.add(sum, column - x),
        );
        for sum in &mut sums {
            *sum = self.finish(*sum);
        }
        sums
    }

    /// From the eight points of a block to each of `N` others, which `others` holds row by row.
    /// Several at once keep the processor busy while each sum waits on its last term.
    #[inline(always)]
    pub fn to_rows<S: Simd, const N: usize>(
        self,
        simd: S,
        block: &[Lane],
        others: &[f64],
    ) -> [Vector<S>; N] {
        let d = block.len();
        let mut rows = [&others[..d]; N];
        for (i, row) in rows.iter_mut().enumerate() {
            *row = &others[i * d..][..d];
        }
        let mut sums = [Vector::splat(simd, 0.0); N];
        for (j, lane) in block.iter().enumerate() {
            let x = lane.load(simd);
            for i in 0..N {
                sums[i] = self.add(sums[i], x - rows[i][j]);
            }
        }
        for sum in &mut sums {
            *sum = self.finish(*sum);
        }
        sums
    }

    /// Calls `visit` with the number of each block of `lanes` and its distances to `other`. Four
    /// blocks go at once, for the same reason.
    #[inline(always)]
    pub fn each_block<S: Simd>(
        self,
        simd: S,
        lanes: &[Lane],
        other: &[f64],
        mut visit: impl FnMut(usize, Vector<S>),
    ) {
        let d = other.len();
        let (fours, mut at) = (lanes.chunks_exact(4 * d), 0);
        let rest = fours.remainder();
        for four in fours {
            let blocks = [&four[..d], &four[d..][..d], &four[2 * d..][..d], &four[3 * d..][..d]];
            let mut sums = [Vector::splat(simd, 0.0); 4];
            for (j, &x) in other.iter().enumerate() {
                for i in 0..4 {
                    sums[i] = self.add(sums[i], blocks[i][j].load(simd) - x);
                }
            }
            for &sum in &sums {
                visit(at, self.finish(sum));
                at += 1;
            }
        }
        for (more, block) in rest.chunks_exact(d).enumerate() {
            visit(at + more, self.to_rows::<S, 1>(simd, block, other)[0]);
        }
    }

    /// From the eight points of a block to each row of `others`, into `out`.
    #[inline(always)]
    pub fn to_all<S: Simd>(self, simd: S, block: &[Lane], others: &[f64], out: &mut [Lane]) {
        let (fours, rest) = out.as_chunks_mut::<4>();
        for (at, four) in fours.iter_mut().enumerate() {
            self.to_some::<S, 4>(simd, block, &others[4 * at * block.len()..], four);
        }
        let others = &others[4 * fours.len() * block.len()..];
        match rest.len() {
            1 => self.to_some::<S, 1>(simd, block, others, rest),
            2 => self.to_some::<S, 2>(simd, block, others, rest),
            3 => self.to_some::<S, 3>(simd, block, others, rest),
            _ => {}
        }
    }

    #[inline(always)]
    fn to_some<S: Simd, const N: usize>(
        self,
        simd: S,
        block: &[Lane],
        others: &[f64],
        out: &mut [Lane],
    ) {
        for (lane, &distances) in
            out[..N].iter_mut().zip(&self.to_rows::<S, N>(simd, block, others))
        {
            lane.store(distances);
        }
    }
}

/// The points of a tile.
pub const TILE: usize = 64;

/// Points in blocks of eight, a lane for each feature. Padding repeats the last point, with
/// weight 0.
#[derive(Clone)]
pub struct Blocks {
    lanes: Vec<Lane>,
    weights: Vec<Lane>,
    pub d: usize,
    /// The number of points, without the padding.
    pub len: usize,
}

impl Blocks {
    pub fn new(points: Points) -> Self {
        let (d, len) = (points.d, points.len());
        let mut lanes = vec![Lane::default(); len.div_ceil(WIDTH) * d];
        if len > 0 {
            vectorised!(pack_all(points, &mut lanes));
        }
        let lane =
            |eight: &[f64]| Lane(std::array::from_fn(|i| eight.get(i).copied().unwrap_or(0.0)));
        let weights = points.weights.chunks(WIDTH).map(lane).collect();
        Self { lanes, weights, d, len }
    }

    /// The number of blocks that hold a point.
    pub fn count(&self) -> usize {
        self.len.div_ceil(WIDTH)
    }

    /// The blocks in runs of a fixed length: the tasks of a parallel pass.
    pub fn runs(&self, length: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let count = self.count();
        (0..count).step_by(length).map(move |start| start..count.min(start + length))
    }

    #[inline(always)]
    pub fn block(&self, block: usize) -> &[Lane] {
        &self.lanes[block * self.d..][..self.d]
    }

    #[inline(always)]
    pub fn lanes(&self, blocks: Range<usize>) -> &[Lane] {
        &self.lanes[blocks.start * self.d..blocks.end * self.d]
    }

    /// The blocks of one task in a scan from a single point: two megabytes, since waking a thread
    /// for less gains nothing.
    pub fn scan_length(&self) -> usize {
        ((2 << 20) / (size_of::<Lane>() * self.d)).max(1).next_multiple_of(4)
    }

    #[inline(always)]
    pub fn weights(&self, block: usize) -> &Lane {
        &self.weights[block]
    }

    pub fn all_weights(&self) -> &[Lane] {
        &self.weights
    }

    #[inline(always)]
    pub fn weight(&self, point: usize) -> f64 {
        self.weights[point / WIDTH].0[point % WIDTH]
    }

    pub fn row(&self, point: usize) -> impl Iterator<Item = f64> {
        self.block(point / WIDTH).iter().map(move |lane| lane.0[point % WIDTH])
    }

    /// Replaces a point, for algorithms that keep their shrinking work list here.
    pub fn set(&mut self, point: usize, row: &[f64], weight: f64) {
        let block = &mut self.lanes[point / WIDTH * self.d..][..self.d];
        block.iter_mut().zip(row).for_each(|(lane, &x)| lane.0[point % WIDTH] = x);
        self.weights[point / WIDTH].0[point % WIDTH] = weight;
    }

    /// The distance from `other` to each of the first `out.len()` points.
    pub fn distances(&self, metric: Metric, other: &[f64], out: &mut [f64]) {
        vectorised!(distances(&self.lanes, metric, other, out));
    }

    /// The same on several threads.
    pub fn scan(&self, metric: Metric, other: &[f64], out: &mut [f64], threads: Threads) {
        let length = self.scan_length();
        let tasks = self.lanes.chunks(length * self.d).zip(out.chunks_mut(length * WIDTH));
        threads.map(tasks, |(lanes, out)| vectorised!(distances(lanes, metric, other, out)));
    }

    /// Calls `visit` with the place and distance of each point of a tile that is within `reach`,
    /// which it may lower. `room` is to work in.
    #[inline]
    pub fn visit_tile(
        &self,
        tile: Range<usize>,
        (metric, other): (Metric, &[f64]),
        reach: &mut f64,
        room: &mut [f64; TILE],
        mut visit: impl FnMut(usize, f64) -> f64,
    ) {
        let lanes = &self.lanes[tile.start / WIDTH * self.d..tile.end.div_ceil(WIDTH) * self.d];
        // Most points are out of reach, and need no square root. The bound allows for rounding.
        let (quick, bound) = match metric {
            Metric::Euclidean => {
                (Metric::SquaredEuclidean, *reach * *reach * (1.0 + 1e-12) + f64::MIN_POSITIVE)
            }
            _ => (metric, *reach),
        };
        let mut near = vectorised!(within(lanes, quick, other, bound, room));
        near &= u64::MAX >> (TILE - tile.len());
        while near != 0 {
            let at = near.trailing_zeros() as usize;
            near &= near - 1;
            let distance = if quick == metric { room[at] } else { room[at].sqrt() };
            if distance <= *reach {
                *reach = visit(tile.start + at, distance);
            }
        }
    }
}

#[simd]
fn within<S: Simd>(
    simd: S,
    lanes: &[Lane],
    metric: Metric,
    other: &[f64],
    reach: f64,
    out: &mut [f64; TILE],
) -> u64 {
    let mut near = 0;
    metric.each_block(
        simd,
        lanes,
        other,
        #[inline(always)]
        |at, distances| {
            distances.store_array(&mut out.as_chunks_mut::<WIDTH>().0[at]);
            near |= distances.simd_le(reach).to_bitmask() << (at * WIDTH);
        },
    );
    near
}

#[simd]
fn distances<S: Simd>(simd: S, lanes: &[Lane], metric: Metric, other: &[f64], out: &mut [f64]) {
    let (whole, rest) = out.as_chunks_mut::<WIDTH>();
    let lanes = &lanes[..(whole.len() + usize::from(!rest.is_empty())) * other.len()];
    metric.each_block(
        simd,
        lanes,
        other,
        #[inline(always)]
        |at, distances| match whole.get_mut(at) {
            Some(eight) => distances.store_array(eight),
            None => rest.copy_from_slice(&distances.as_slice()[..rest.len()]),
        },
    );
}

/// Eight rows as a block.
#[inline(always)]
pub fn pack<S: Simd>(simd: S, rows: [&[f64]; WIDTH], block: &mut [Lane]) {
    let (whole, rest) = block.as_chunks_mut::<WIDTH>();
    for (part, lanes) in whole.iter_mut().enumerate() {
        let mut square = [Vector::splat(simd, 0.0); WIDTH];
        for (vector, row) in square.iter_mut().zip(&rows) {
            *vector = Vector::from_slice(simd, &row[part * WIDTH..][..WIDTH]);
        }
        for (lane, &vector) in lanes.iter_mut().zip(&transpose(square)) {
            lane.store(vector);
        }
    }
    for (lane, feature) in rest.iter_mut().zip(whole.len() * WIDTH..) {
        for (x, row) in lane.0.iter_mut().zip(&rows) {
            *x = row[feature];
        }
    }
}

#[simd]
fn pack_all<S: Simd>(simd: S, points: Points, lanes: &mut [Lane]) {
    for (block, lanes) in lanes.chunks_exact_mut(points.d).enumerate() {
        let mut rows = [points.row(0); WIDTH];
        for (i, row) in rows.iter_mut().enumerate() {
            *row = points.row((block * WIDTH + i).min(points.len() - 1));
        }
        pack(simd, rows, lanes);
    }
}
