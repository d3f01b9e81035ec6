//! Searches for nearby points, in a k-d tree whose leaves are tiles of the vector kernels.

use crate::blocks::TILE;
use crate::lanes::{Lane, WIDTH};
use crate::{Blocks, Metric, Points, Threads, greatest, least, vectorised};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use itertools::Itertools;
use std::ops::Range;

/// With more features than this, boxes rule out too little to be worth looking at.
const PRUNED_FEATURES: usize = 16;
const GROUP: usize = 16;

pub struct Tree {
    metric: Metric,
    /// The points in the tree's order, and the number that each had.
    blocks: Blocks,
    order: Vec<u32>,
    nodes: Vec<Node>,
}

struct Node {
    points: Range<usize>,
    /// The least and greatest value of each feature.
    bounds: Vec<(f64, f64)>,
    children: Option<[usize; 2]>,
}

impl Tree {
    /// A tree of those points whose numbers are in `members`; there must be one.
    pub fn new(points: Points, mut members: Vec<u32>, metric: Metric) -> Self {
        let mut nodes = Vec::new();
        grow(points, &mut members, 0, &mut nodes);
        let (values, weights) = points.select(&members);
        let blocks = Blocks::new(Points { values: &values, weights: &weights, d: points.d });
        Self { metric, blocks, order: members, nodes }
    }

    pub fn of_all(points: Points, metric: Metric) -> Self {
        Self::new(points, (0..points.len() as u32).collect(), metric)
    }

    /// For each of `queries`, which are numbers of `points`: calls `visit` with the query's place,
    /// each of the tree's points within its reach, and their distance. `visit` gives the reach
    /// from then on; a negative one ends that query's search.
    pub fn search(
        &self,
        points: Points,
        queries: &[u32],
        reach: f64,
        mut visit: impl FnMut(usize, u32, f64) -> f64,
    ) {
        for (group, queries) in queries.chunks(GROUP).enumerate() {
            let mut visit = |at: usize, point, distance| visit(group * GROUP + at, point, distance);
            if points.d > PRUNED_FEATURES {
                vectorised!(scan(self, &points.select(queries).0, reach, &mut visit));
                continue;
            }
            for (at, &query) in queries.iter().enumerate() {
                self.search_outside(
                    |_| false,
                    points.row(query as usize),
                    reach,
                    |point, distance| visit(at, point, distance),
                );
            }
        }
    }

    /// `search` in parallel, with a result for each query that begins as `start`.
    pub fn fold<T: Clone + Send + Sync>(
        &self,
        points: Points,
        queries: &[u32],
        (start, reach): (T, f64),
        threads: Threads,
        visit: impl Fn(&mut T, u32, f64) -> f64 + Sync,
    ) -> Vec<T> {
        let of_group = |queries: &[u32]| {
            let mut results = vec![start.clone(); queries.len()];
            self.search(points, queries, reach, |at, point, distance| {
                visit(&mut results[at], point, distance)
            });
            results
        };
        threads.map(queries.chunks(8 * GROUP), of_group).into_iter().flatten().collect()
    }

    /// The points in an order that keeps neighbours together.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// For each node, the label that all its points have, if they have one.
    pub fn shared_labels(&self, labels: &[u32]) -> Vec<Option<u32>> {
        let mut shared: Vec<Option<u32>> = Vec::with_capacity(self.nodes.len());
        for Node { points, children, .. } in &self.nodes {
            shared.push(match *children {
                Some([a, b]) => shared[a].filter(|_| shared[a] == shared[b]),
                None => self.order[points.clone()]
                    .iter()
                    .map(|&point| labels[point as usize])
                    .all_equal_value()
                    .ok(),
            });
        }
        shared
    }

    /// The search from one point, roughly nearest first, without the nodes that are `skipped`.
    pub fn search_outside(
        &self,
        skipped: impl Fn(usize) -> bool,
        from: &[f64],
        mut reach: f64,
        mut visit: impl FnMut(u32, f64) -> f64,
    ) {
        let mut waiting = Vec::with_capacity(64);
        waiting.push((self.nodes.len() - 1, 0.0));
        let mut room = [0.0; TILE];
        while let Some((node, at_least)) = waiting.pop() {
            let Node { points, children, .. } = &self.nodes[node];
            if at_least > reach || skipped(node) {
                continue;
            }
            if let Some(children) = children {
                let [a, b] = *children;
                let (a, b) = ((a, self.gap(from, a)), (b, self.gap(from, b)));
                waiting.extend(if a.1 <= b.1 { [b, a] } else { [a, b] });
                continue;
            }
            let visit = |at: usize, distance| visit(self.order[at], distance);
            self.blocks.visit_tile(
                points.clone(),
                (self.metric, from),
                &mut reach,
                &mut room,
                visit,
            );
        }
    }

    /// A little less than the distance to a node's box, to stay clear of rounding.
    #[inline(always)]
    fn gap(&self, from: &[f64], node: usize) -> f64 {
        let bounds = self.nodes[node].bounds.iter();
        // Unlike `clamp`, `min` and `max`, these need not mind NaN, so each is one instruction.
        let outside = bounds.zip(from).map(|(&(low, high), &x)| {
            let above_low = if x > low { x } else { low };
            x - if above_low < high { above_low } else { high }
        });
        self.metric.length(outside) * (1.0 - 1e-12)
    }

    /// The `count` points nearest to each query, with their distances. With several at one
    /// distance, the earlier comes first.
    pub fn nearest(
        &self,
        points: Points,
        queries: &[u32],
        count: usize,
        threads: Threads,
    ) -> Vec<Vec<(f64, u32)>> {
        self.fold(
            points,
            queries,
            (Vec::new(), f64::INFINITY),
            threads,
            |found, point, distance| {
                found.insert(
                    found.partition_point(|&known| known < (distance, point)),
                    (distance, point),
                );
                found.truncate(count);
                found.last().filter(|_| found.len() == count).map_or(f64::INFINITY, |last| last.0)
            },
        )
    }
}

/// Every point against a group of queries, so that each block is fetched once for them all.
#[simd]
fn scan<S: Simd>(
    simd: S,
    tree: &Tree,
    queries: &[f64],
    reach: f64,
    visit: &mut dyn FnMut(usize, u32, f64) -> f64,
) {
    let (mut reaches, mut distances) = ([reach; GROUP], [Lane::default(); GROUP]);
    let count = queries.len() / tree.blocks.d;
    for (block, eight) in tree.order.chunks(WIDTH).enumerate() {
        tree.metric.to_all(simd, tree.blocks.block(block), queries, &mut distances[..count]);
        for (at, (reach, distances)) in reaches.iter_mut().zip(&distances[..count]).enumerate() {
            if distances.load(simd).simd_le(*reach).any_true() {
                for (&point, &distance) in eight.iter().zip(&distances.0) {
                    if distance <= *reach {
                        *reach = visit(at, point, distance);
                    }
                }
            }
        }
        if reaches[..count].iter().all(|&reach| reach < 0.0) {
            return;
        }
    }
}

/// Adds the subtree of `members`, which start at `start` in the tree's order, and gives its root.
fn grow(points: Points, members: &mut [u32], start: usize, nodes: &mut Vec<Node>) -> usize {
    let value = |point: &u32, feature: usize| points.row(*point as usize)[feature];
    let bounds: Vec<(f64, f64)> = (0..points.d)
        .map(|j| members.iter().map(move |point| value(point, j)))
        .map(|values| (least(values.clone()), greatest(values)))
        .collect();
    let children = (members.len() > TILE).then(|| {
        let widest = crate::place_of_least(bounds.iter().map(|(low, high)| low - high));
        let half = members.len().div_ceil(TILE) / 2 * TILE;
        members.select_nth_unstable_by(half, |a, b| value(a, widest).total_cmp(&value(b, widest)));
        let (low, high) = members.split_at_mut(half);
        [grow(points, low, start, nodes), grow(points, high, start + half, nodes)]
    });
    nodes.push(Node { points: start..start + members.len(), bounds, children });
    nodes.len() - 1
}

/// m x count: each point's nearest other points.
pub fn table(points: Points, metric: Metric, count: usize, threads: Threads) -> Vec<u32> {
    let all = (0..points.len() as u32).collect_vec();
    let found = Tree::of_all(points, metric).nearest(points, &all, count + 1, threads);
    let others = |(own, found): (u32, Vec<(f64, u32)>)| {
        found.into_iter().map(|near| near.1).filter(move |&point| point != own).take(count)
    };
    all.into_iter().zip(found).flat_map(others).collect()
}
