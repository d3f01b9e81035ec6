//! k-means for X-means on the squared distances between the points, which costs the same however
//! many features they have.
//!
//! The weighted sum of a point's squared distances to the members of a cluster is the cluster's
//! own sum of squares, plus its size times the point's squared distance from its centre.

use super::{Fit, MOST_PASSES, Space};
use crate::seeding::draw;
use cutbench_stats::lanes::{Lane, Vector, WIDTH, transpose};
use cutbench_stats::moments::renumber;
use cutbench_stats::{Blocks, Metric, Points, Random, vectorised};
use fearless_simd::{prelude::*, u64x8};
use fearless_simd_macros::simd;
use std::hint::select_unpredictable;

pub struct Distances<'a> {
    weights: &'a [f64],
    every_point: Vec<u32>,
    /// A row of `width` lanes for each point.
    squared: Vec<Lane>,
    width: usize,
}

#[inline(always)]
fn at(lanes: &[Lane], point: u32) -> f64 {
    lanes[point as usize / WIDTH].0[point as usize % WIDTH]
}

impl<'a> Distances<'a> {
    /// Whether filling the table takes less time than it saves.
    pub fn pay_for(points: Points) -> bool {
        points.d >= 16 && points.len() <= (8 * points.d).min(512)
    }

    pub fn new(points: Points<'a>) -> Self {
        let blocks = Blocks::new(points);
        Self {
            weights: points.weights,
            every_point: (0..points.len() as u32).collect(),
            squared: vectorised!(between_all(points, &blocks)),
            width: blocks.count(),
        }
    }

    #[inline(always)]
    fn row(&self, point: u32) -> &[Lane] {
        &self.squared[point as usize * self.width..][..self.width]
    }

    fn seeded_among(&self, members: &[u32], k: usize, random: &mut Random) -> Fit {
        let mut weights = vec![Lane::default(); members.len().div_ceil(WIDTH)];
        let (mut closest, mut labels, mut chosen) = (weights.clone(), vec![0; members.len()], 0);
        for (at, &point) in members.iter().enumerate() {
            weights[at / WIDTH].0[at % WIDTH] = self.weights[point as usize];
        }
        while chosen < k
            && let [seed] = draw(&weights, (chosen > 0).then_some(&closest), 1, random)[..]
        {
            let row = self.row(members[seed as usize]);
            for (place, (&point, label)) in members.iter().zip(&mut labels).enumerate() {
                let (known, offered) =
                    (&mut closest[place / WIDTH].0[place % WIDTH], at(row, point));
                let nearer = (chosen == 0) | (offered < *known);
                (*label, *known) =
                    select_unpredictable(nearer, (chosen as u32, offered), (*label, *known));
            }
            chosen += 1;
        }
        vectorised!(settle(self, members, labels, chosen))
    }
}

impl Space for Distances<'_> {
    fn seeded(&self, k: usize, random: &mut Random) -> Fit {
        self.seeded_among(&self.every_point, k, random)
    }

    fn halves(&self, members: &[u32], random: &mut Random) -> Fit {
        self.seeded_among(members, 2, random)
    }

    fn settled(&self, labels: Vec<u32>, k: usize) -> Fit {
        vectorised!(settle(self, &self.every_point, labels, k))
    }
}

#[simd]
fn between_all<S: Simd>(simd: S, points: Points, blocks: &Blocks) -> Vec<Lane> {
    let width = blocks.count();
    let mut squared = vec![Lane::default(); width * WIDTH * width];
    for a in 0..width {
        let rows = &points.values[a * WIDTH * points.d..];
        let count = WIDTH.min(points.len() - a * WIDTH);
        for b in 0..=a {
            let mut square = [Vector::splat(simd, 0.0); WIDTH];
            if count == WIDTH {
                square = Metric::SquaredEuclidean.to_rows(simd, blocks.block(b), rows);
            } else {
                let mut some = [Lane::default(); WIDTH];
                Metric::SquaredEuclidean.to_all(simd, blocks.block(b), rows, &mut some[..count]);
                for (vector, lane) in square.iter_mut().zip(&some) {
                    *vector = lane.load(simd);
                }
            }
            for (i, (&straight, &turned)) in square.iter().zip(&transpose(square)).enumerate() {
                squared[(b * WIDTH + i) * width + a].store(turned);
                squared[(a * WIDTH + i) * width + b].store(straight);
            }
        }
    }
    squared
}

/// Lloyd's iterations on some of the points. A cluster that has changed is summed afresh, since
/// taking a far point off its sums would leave them few digits.
#[simd]
fn settle<S: Simd>(
    simd: S,
    table: &Distances,
    members: &[u32],
    mut labels: Vec<u32>,
    k: usize,
) -> Fit {
    let (width, most) = (table.width, members.len());
    let (mut nearness, mut nearest) = (vec![Lane::default(); k * width], vec![[0; WIDTH]; width]);
    let (mut sizes, mut within, mut changed) = (vec![0.0; k], vec![0.0; k], vec![true; k]);
    let (mut clusters, mut counts) = (vec![0; k * most], vec![0; k]);
    for pass in 0.. {
        counts.fill(0);
        for (&point, &c) in members.iter().zip(&labels) {
            clusters[c as usize * most + counts[c as usize]] = point;
            counts[c as usize] += 1;
        }
        for c in (0..k).filter(|&c| changed[c]) {
            let (cluster, into) =
                (&clusters[c * most..][..counts[c]], &mut nearness[c * width..][..width]);
            (sizes[c], within[c]) = from_centre(simd, table, cluster, into);
        }
        for (block, nearest) in nearest.iter_mut().enumerate() {
            let (mut best, mut least) = (u64x8::splat(simd, 0), Vector::splat(simd, f64::INFINITY));
            for c in 0..k {
                let squared = nearness[c * width + block].load(simd);
                let nearer = squared.simd_lt(least);
                best = nearer.select(u64x8::splat(simd, c as u64), best);
                least = nearer.select(squared, least);
            }
            best.store_array(nearest);
        }
        changed.fill(false);
        for (&point, label) in members.iter().zip(&mut labels).filter(|_| pass < MOST_PASSES) {
            let now = nearest.as_flattened()[point as usize] as u32;
            if *label != now {
                (changed[*label as usize], changed[now as usize], *label) = (true, true, now);
            }
        }
        if !changed.contains(&true) {
            break;
        }
    }
    if counts.contains(&0) {
        renumber(&mut labels);
        within.retain(|squares| !squares.is_nan());
        sizes.retain(|&size| size > 0.0);
    }
    Fit { labels, sizes, within }
}

/// Gives a cluster's size and sum of squares, and puts every point's squared distance from its
/// centre in `into`. For an empty one those are NaN, which is never the nearest.
#[inline(always)]
fn from_centre<S: Simd>(
    simd: S,
    table: &Distances,
    cluster: &[u32],
    into: &mut [Lane],
) -> (f64, f64) {
    let weight = |point: u32| table.weights[point as usize];
    into.fill(Lane::default());
    // Four members at a time, so that a sum is not stored after each.
    for four in cluster.chunks(4) {
        let (mut rows, mut weights) = ([&table.row(four[0])[..into.len()]; 4], [0.0; 4]);
        for (i, &point) in four.iter().enumerate() {
            (rows[i], weights[i]) = (&table.row(point)[..into.len()], weight(point));
        }
        for (block, lane) in into.iter_mut().enumerate() {
            let mut sum = lane.load(simd);
            for i in 0..4 {
                sum = rows[i][block].load(simd).mul_add_precise(weights[i], sum);
            }
            lane.store(sum);
        }
    }
    let (mut size, mut pairs) = (0.0, 0.0);
    for &point in cluster {
        (size, pairs) = (size + weight(point), pairs + weight(point) * at(into, point));
    }
    let within = pairs / (2.0 * size);
    for sum in into {
        sum.store((sum.load(simd) - within) / size);
    }
    (size, within)
}
