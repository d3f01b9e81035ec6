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

const MOST_POINTS: usize = 512;
/// A cluster's sums are made afresh when they have fallen to this part of what they were.
const MOST_SHRINKING: f64 = 16.0;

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
        points.d >= 16 && points.len() <= (8 * points.d).min(MOST_POINTS)
    }

    pub fn new(points: Points<'a>) -> Self {
        let blocks = Blocks::new(points);
        Self {
            weights: points.weights,
            every_point: (0..points.len() as u32).collect(),
            squared: vectorised!(between_all(&blocks)),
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
fn between_all<S: Simd>(simd: S, blocks: &Blocks) -> Vec<Lane> {
    let width = blocks.count();
    let mut squared = vec![Lane::default(); width * WIDTH * width];
    for a in 0..width {
        for b in 0..=a {
            let square = Metric::SquaredEuclidean.square(simd, blocks.block(a), blocks.block(b));
            for (i, (&straight, &turned)) in square.iter().zip(&transpose(square)).enumerate() {
                squared[(b * WIDTH + i) * width + a].store(turned);
                squared[(a * WIDTH + i) * width + b].store(straight);
            }
        }
    }
    squared
}

/// Lloyd's iterations on some of the points, given in rising order.
#[simd]
fn settle<S: Simd>(
    simd: S,
    table: &Distances,
    members: &[u32],
    mut labels: Vec<u32>,
    k: usize,
) -> Fit {
    // Points are sorted, so those of one cluster lie in few of the blocks.
    let first = members[0] as usize / WIDTH;
    let width = members[members.len() - 1] as usize / WIDTH + 1 - first;
    let mut room = vec![Lane::default(); 2 * k * width];
    let cluster = |room| Cluster::new(table, first, room);
    let mut clusters: Vec<Cluster> = room.chunks_mut(2 * width).map(cluster).collect();
    members.iter().zip(&labels).for_each(|(&point, &c)| clusters[c as usize].flip(point));
    let (mut nearest, mut listed) = (vec![[0; WIDTH]; width], Vec::with_capacity(members.len()));
    for pass in 0.. {
        for cluster in clusters.iter_mut().filter(|cluster| cluster.changed) {
            cluster.measure(simd, &mut listed);
        }
        for (block, nearest) in nearest.iter_mut().enumerate() {
            let (mut best, mut least) = (u64x8::splat(simd, 0), Vector::splat(simd, f64::INFINITY));
            for (c, cluster) in clusters.iter().enumerate() {
                let squared = cluster.from_centre[block].load(simd);
                let nearer = squared.simd_lt(least);
                best = nearer.select(u64x8::splat(simd, c as u64), best);
                least = nearer.select(squared, least);
            }
            best.store_array(nearest);
        }
        for (&point, label) in members.iter().zip(&mut labels).filter(|_| pass < MOST_PASSES) {
            let now = nearest.as_flattened()[point as usize - first * WIDTH] as u32;
            if *label != now {
                for (c, sign) in [(std::mem::replace(label, now), -1.0), (now, 1.0)] {
                    clusters[c as usize].flip(point);
                    clusters[c as usize].add(simd, [point], sign);
                }
            }
        }
        if !clusters.iter().any(|cluster| cluster.changed) {
            break;
        }
    }
    let left = clusters.iter().filter(|cluster| cluster.size > 0.0);
    let (sizes, within): (Vec<_>, _) = left.map(|cluster| (cluster.size, cluster.within)).unzip();
    if sizes.len() < k {
        renumber(&mut labels);
    }
    Fit { labels, sizes, within }
}

/// A cluster as the points from block `first` on see it.
struct Cluster<'a> {
    table: &'a Distances<'a>,
    first: usize,
    /// A bit for each point.
    members: [u64; MOST_POINTS / 64],
    changed: bool,
    /// Each point's weighted sum of squared distances to the members.
    sums: &'a mut [Lane],
    /// Its squared distance from the centre: NaN, which is never the nearest, if there is none.
    from_centre: &'a mut [Lane],
    size: f64,
    within: f64,
    /// The most that the members' own sums have come to since they were made afresh.
    peak: f64,
}

impl<'a> Cluster<'a> {
    fn new(table: &'a Distances, first: usize, room: &'a mut [Lane]) -> Self {
        let (sums, from_centre) = room.split_at_mut(room.len() / 2);
        let (members, peak) = (Default::default(), f64::INFINITY);
        Self {
            table,
            first,
            members,
            changed: true,
            sums,
            from_centre,
            size: 0.0,
            within: 0.0,
            peak,
        }
    }

    #[inline(always)]
    fn flip(&mut self, point: u32) {
        self.members[point as usize / 64] ^= 1 << (point % 64);
        self.changed = true;
    }

    #[inline(always)]
    fn add<S: Simd, const N: usize>(&mut self, simd: S, points: [u32; N], sign: f64) {
        let (mut rows, mut weights) = ([&[][..]; N], [0.0; N]);
        for (i, point) in points.into_iter().enumerate() {
            rows[i] = &self.table.row(point)[self.first..][..self.sums.len()];
            weights[i] = sign * self.table.weights[point as usize];
        }
        for (block, lane) in self.sums.iter_mut().enumerate() {
            let mut sum = lane.load(simd);
            for i in 0..N {
                sum = rows[i][block].load(simd).mul_add_precise(weights[i], sum);
            }
            lane.store(sum);
        }
    }

    /// The size, and the weighted total of the members' own sums.
    #[inline(always)]
    fn totals(&self, members: &[u32]) -> (f64, f64) {
        members.iter().fold((0.0, 0.0), |(size, pairs), &point| {
            let weight = self.table.weights[point as usize];
            (size + weight, pairs + weight * at(self.sums, point - (self.first * WIDTH) as u32))
        })
    }

    /// Brings the rest up to date with the members. `listed` is room for them.
    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, listed: &mut Vec<u32>) {
        listed.clear();
        for (word, mut bits) in (0..).zip(self.members) {
            while bits != 0 {
                listed.push(64 * word + bits.trailing_zeros());
                bits &= bits - 1;
            }
        }
        let (mut size, mut pairs) =
            if self.peak.is_finite() { self.totals(listed) } else { (0.0, 0.0) };
        // Taking a far point off the sums has left them few digits.
        if pairs * MOST_SHRINKING <= self.peak {
            self.sums.fill(Lane::default());
            // Four at a time, so that a sum is not stored after each.
            let (fours, rest) = listed.as_chunks::<4>();
            for &four in fours {
                self.add(simd, four, 1.0);
            }
            for &point in rest {
                self.add(simd, [point], 1.0);
            }
            ((size, pairs), self.peak) = (self.totals(listed), 0.0);
        }
        (self.size, self.within) = (size, pairs / (2.0 * size));
        (self.peak, self.changed) = (self.peak.max(pairs), false);
        for (squared, sum) in self.from_centre.iter_mut().zip(&*self.sums) {
            squared.store((sum.load(simd) - self.within) / size);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cluster_that_loses_a_far_point_keeps_its_digits() {
        let values = [0.1, 0.2, 0.6, 1e7, 1e7 + 1.0];
        let table = Distances::new(Points { values: &values, weights: &[1.0; 5], d: 1 });
        let fit = table.settled(vec![0, 0, 0, 0, 1], 2);
        assert_eq!(fit.labels, [0, 0, 0, 1, 1]);
        assert!((fit.within[0] - (0.04 + 0.01 + 0.09)).abs() < 1e-15, "{}", fit.within[0]);
    }
}
