//! One tiled pass over all pairs of points that serves several partitions at once.
//!
//! Each tile of distances is computed once, for both of its halves, and is then folded into every
//! partition's running totals. No m x m matrix is stored. The order of additions depends only on
//! the number of points: not on the threads, nor on the other partitions in the pass.

use crate::blocks::TILE;
use crate::lanes::{Lane, Vector, WIDTH, is_one_register, transpose};
use crate::{Blocks, Metric, Threads, vectorised};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use std::ops::Range;
use std::sync::Mutex;

/// One number for each point of a tile.
type Strip = [Lane; TILE / WIDTH];
type Tile = [Strip; TILE];

/// What to collect for each cluster and point.
#[derive(Clone, Copy, PartialEq)]
pub enum Fold {
    Sum,
    Least,
    Greatest,
}

/// One fold over one partition, whose clusters are numbered below `k`.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub labels: &'a [u32],
    pub k: usize,
    pub fold: Fold,
}

/// For each job: the k x m distance sums, or the k x k least or greatest distances. `progress`
/// hears of each finished share of the pass.
pub fn pass(
    blocks: &Blocks,
    metric: Metric,
    jobs: &[Job],
    threads: Threads,
    progress: &dyn Fn(f64),
) -> Vec<Vec<f64>> {
    let plan = Plan::new(blocks, metric, jobs);
    let tiles = blocks.len.div_ceil(TILE);
    let length = tiles.div_ceil(64).max(4);
    let bands: Vec<_> = (0..tiles)
        .step_by(length)
        .map(|start| Mutex::new(plan.band(start..tiles.min(start + length))))
        .collect();
    // A round robin: in one round each band meets one other, so no two tasks share totals.
    for round in 0..bands.len() {
        let meetings = (0..bands.len()).map(|a| (a, (round + bands.len() - a) % bands.len()));
        threads.map(meetings.filter(|(a, b)| a <= b), |(a, b)| {
            let lock = |band: usize| bands[band].lock().expect("one task holds a band");
            let mut second = (a != b).then(|| lock(b));
            plan.meet(&mut lock(a), second.as_deref_mut());
        });
        progress(1.0 / bands.len() as f64);
    }
    let bands: Vec<Band> = bands.into_iter().filter_map(|band| band.into_inner().ok()).collect();
    threads.map(0..jobs.len(), |job| plan.collect(job, &bands))
}

/// Consecutive tiles with their totals: for each tile, a strip for each cluster of each job.
struct Band {
    tiles: Range<usize>,
    totals: Vec<Vec<Strip>>,
}

/// A row of a tile. A tile's members are sorted by label, so that a cluster's rows add up in
/// registers.
#[derive(Clone, Copy)]
struct Member {
    weight: f64,
    label: u32,
    row: u8,
}

struct Plan<'a> {
    blocks: &'a Blocks,
    metric: Metric,
    jobs: &'a [Job<'a>],
    /// Where each job's strips start among a tile's totals.
    starts: Vec<usize>,
    members: Vec<Vec<Member>>,
}

impl<'a> Plan<'a> {
    fn new(blocks: &'a Blocks, metric: Metric, jobs: &'a [Job]) -> Self {
        let starts = jobs.iter().scan(0, |next, job| Some(std::mem::replace(next, *next + job.k)));
        let members = jobs.iter().map(|job| {
            let member =
                |(i, &label)| Member { weight: blocks.weight(i), label, row: (i % TILE) as u8 };
            let mut members: Vec<Member> = job.labels.iter().enumerate().map(member).collect();
            members.chunks_mut(TILE).for_each(|tile| tile.sort_by_key(|member| member.label));
            members
        });
        Self { blocks, metric, jobs, starts: starts.collect(), members: members.collect() }
    }

    fn band(&self, tiles: Range<usize>) -> Band {
        let empty = self.jobs.iter().flat_map(|job| {
            let start = if job.fold == Fold::Least { f64::INFINITY } else { 0.0 };
            std::iter::repeat_n([Lane([start; WIDTH]); TILE / WIDTH], job.k)
        });
        Band { totals: vec![empty.collect(); tiles.len()], tiles }
    }

    /// Visits every pair with a point in each band, or with both in the first.
    fn meet(&self, first: &mut Band, mut second: Option<&mut Band>) {
        let mut tiles = vec![[Strip::default(); TILE]; 2];
        let [straight, turned] = &mut tiles[..] else { unreachable!() };
        for a in first.tiles.clone() {
            for b in second.as_ref().map_or(a..first.tiles.end, |band| band.tiles.clone()) {
                vectorised!(fill(self.blocks, self.metric, (a, b), straight, turned));
                let band = second.as_deref_mut().unwrap_or(first);
                self.fold(straight, a, &mut band.totals[b - band.tiles.start], true);
                if a != b {
                    self.fold(turned, b, &mut first.totals[a - first.tiles.start], false);
                }
            }
        }
    }

    /// Extremes end as k x k tables, so they need to see each pair from one side only.
    fn fold(&self, tile: &Tile, rows: usize, totals: &mut [Strip], with_extremes: bool) {
        for ((job, members), &start) in self.jobs.iter().zip(&self.members).zip(&self.starts) {
            if with_extremes || job.fold == Fold::Sum {
                let members = &members[rows * TILE..self.blocks.len.min((rows + 1) * TILE)];
                vectorised!(fold(tile, members, job.fold, &mut totals[start..]));
            }
        }
    }

    fn collect(&self, job: usize, bands: &[Band]) -> Vec<f64> {
        let Job { labels, k, fold } = self.jobs[job];
        let by_point = |cluster: usize| {
            let tiles = bands.iter().flat_map(|band| &band.totals);
            let strips = tiles.flat_map(move |totals| &totals[self.starts[job] + cluster]);
            strips.flat_map(|lane| lane.0).take(labels.len())
        };
        let (start, pick): (f64, fn(f64, f64) -> f64) = match fold {
            Fold::Sum => {
                let mut sums = Vec::with_capacity(k * labels.len());
                (0..k).for_each(|cluster| sums.extend(by_point(cluster)));
                return sums;
            }
            Fold::Least => (f64::INFINITY, f64::min),
            Fold::Greatest => (0.0, f64::max),
        };
        let mut table = vec![start; k * k];
        for a in 0..k {
            for (distance, &b) in by_point(a).zip(labels) {
                let extreme = pick(table[a * k + b as usize], distance);
                (table[a * k + b as usize], table[b as usize * k + a]) = (extreme, extreme);
            }
        }
        table
    }
}

/// The distances from the points of tile `a` (rows) to those of tile `b`, and their transpose.
#[simd]
fn fill<S: Simd>(
    simd: S,
    blocks: &Blocks,
    metric: Metric,
    tiles: (usize, usize),
    straight: &mut Tile,
    turned: &mut Tile,
) {
    const SIDE: usize = TILE / WIDTH;
    let blocks_in = |tile: usize| 0..SIDE.min(blocks.count() - tile * SIDE);
    for i in blocks_in(tiles.0) {
        let rows = blocks.block(tiles.0 * SIDE + i);
        for j in blocks_in(tiles.1) {
            let columns = blocks.block(tiles.1 * SIDE + j);
            let distances = match metric {
                Metric::Euclidean => Metric::Euclidean.square(simd, rows, columns),
                other => other.square(simd, rows, columns),
            };
            let transposed = transpose(distances);
            for r in 0..WIDTH {
                straight[i * WIDTH + r][j].store(distances[r]);
                turned[j * WIDTH + r][i].store(transposed[r]);
            }
        }
    }
}

#[simd]
fn fold<S: Simd>(simd: S, tile: &Tile, members: &[Member], how: Fold, totals: &mut [Strip]) {
    match how {
        Fold::Sum => fold_as(simd, tile, members, Fold::Sum, totals),
        Fold::Least => fold_as(simd, tile, members, Fold::Least, totals),
        Fold::Greatest => fold_as(simd, tile, members, Fold::Greatest, totals),
    }
}

#[inline(always)]
fn fold_as<S: Simd>(simd: S, tile: &Tile, members: &[Member], how: Fold, totals: &mut [Strip]) {
    if is_one_register::<S>() {
        return fold_lanes::<S, 0, 8>(simd, tile, members, how, totals);
    }
    fold_lanes::<S, 0, 4>(simd, tile, members, how, totals);
    fold_lanes::<S, 4, 4>(simd, tile, members, how, totals);
}

/// Folds `N` lanes of each row.
#[inline(always)]
fn fold_lanes<S: Simd, const FIRST: usize, const N: usize>(
    simd: S,
    tile: &Tile,
    members: &[Member],
    how: Fold,
    totals: &mut [Strip],
) {
    let mut next = 0;
    while let Some(&Member { label, .. }) = members.get(next) {
        let strip = &mut totals[label as usize][FIRST..];
        let mut running = [Vector::splat(simd, 0.0); N];
        for (total, lane) in running.iter_mut().zip(&*strip) {
            *total = lane.load(simd);
        }
        while let Some(member) = members.get(next).filter(|member| member.label == label) {
            for (total, lane) in running.iter_mut().zip(&tile[member.row as usize % TILE][FIRST..])
            {
                let distance = lane.load(simd);
                *total = match how {
                    Fold::Sum => distance.mul_add_precise(member.weight, *total),
                    Fold::Least => distance.min(*total),
                    Fold::Greatest => distance.max(*total),
                };
            }
            next += 1;
        }
        for (lane, &total) in strip.iter_mut().zip(&running) {
            lane.store(total);
        }
    }
}
