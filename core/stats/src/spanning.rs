//! Minimum spanning trees, and the groups that joining edges makes.

use crate::lanes::{Lane, Vector, WIDTH};
use crate::neighbours::Tree;
use crate::{Blocks, Metric, Points, Threads, place_of_least, vectorised};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub ends: [u32; 2],
    pub length: f64,
}

/// With more features than this, a k-d tree prunes too little to beat trying every pair.
const TREE_FEATURES: usize = 8;

/// An edge is as long as the distance between its ends or the `floors` of either, whichever is
/// greatest. No distance matrix is kept.
pub fn spanning_tree(
    points: Points,
    metric: Metric,
    floors: &[f64],
    threads: Threads,
) -> Vec<Edge> {
    if points.d <= TREE_FEATURES && points.len() > 2048 {
        boruvka(points, metric, floors, threads)
    } else {
        prim(points, metric, floors, threads)
    }
}

/// In each round every group takes its shortest edge to another.
fn boruvka(points: Points, metric: Metric, floors: &[f64], threads: Threads) -> Vec<Edge> {
    const RUN: usize = 512;
    let (tree, mut groups, mut edges) =
        (Tree::of_all(points, metric), Groups::new(points.len()), Vec::new());
    // For each point in the tree's order: an edge that no edge from it to another group is
    // shorter than. While its far end is in another group, it is the shortest.
    let mut known: Vec<Edge> = tree
        .order()
        .iter()
        .map(|&point| Edge { ends: [point; 2], length: floors[point as usize] })
        .collect();
    while edges.len() + 1 < points.len() {
        let labels = groups.labels();
        let (shared, label) = (tree.shared_labels(&labels), |point: u32| labels[point as usize]);
        let leaves = |edge: &&Edge| label(edge.ends[0]) != label(edge.ends[1]);
        let shortest = |known: &[Edge]| {
            let mut best = vec![Edge { ends: [0; 2], length: f64::INFINITY }; points.len()];
            for edge in known.iter().filter(leaves) {
                let slot = &mut best[label(edge.ends[0]) as usize];
                *slot = if edge.length < slot.length { *edge } else { *slot };
            }
            best
        };
        let before = shortest(&known);
        threads.map(known.chunks_mut(RUN), |run| {
            let mut latest = (u32::MAX, f64::INFINITY);
            for edge in run.iter_mut().filter(|edge| !leaves(&&**edge)) {
                let (from, own) = (edge.ends[0], label(edge.ends[0]));
                let bound = if latest.0 == own { latest.1 } else { before[own as usize].length };
                if edge.length < bound {
                    *edge = Edge { ends: [from; 2], length: bound };
                    tree.search_outside(
                        |node| shared[node] == Some(own),
                        points.row(from as usize),
                        bound,
                        |other, distance| {
                            let length =
                                distance.max(floors[from as usize]).max(floors[other as usize]);
                            if length < edge.length && label(other) != own {
                                *edge = Edge { ends: [from, other], length };
                            }
                            if edge.length > floors[from as usize] { edge.length } else { -1.0 }
                        },
                    );
                    latest = (own, edge.length);
                }
            }
        });
        for edge in shortest(&known).into_iter().filter(|edge| edge.length.is_finite()) {
            if groups.find(edge.ends[0]) != groups.find(edge.ends[1]) {
                groups.join(edge.ends[0], edge.ends[1]);
                edges.push(edge);
            }
        }
    }
    edges
}

fn prim(points: Points, metric: Metric, floors: &[f64], threads: Threads) -> Vec<Edge> {
    // The points still outside are kept packed at the front; their floors ride as the weights.
    let mut outside = Blocks::new(Points { weights: floors, ..points });
    let mut numbers: Vec<usize> = (0..points.len()).collect();
    let mut links = vec![[Lane([f64::INFINITY; WIDTH]), Lane::default()]; outside.count()];
    let (mut edges, mut slot) = (Vec::with_capacity(points.len()), 0);
    while numbers.len() > 1 {
        let (joined, last) = (numbers.swap_remove(slot), numbers.len());
        if let Some(&moved) = numbers.get(slot) {
            outside.set(slot, points.row(moved), floors[moved]);
        }
        let link = links[last / WIDTH].map(|lane| lane.0[last % WIDTH]);
        (0..2).for_each(|part| links[slot / WIDTH][part].0[slot % WIDTH] = link[part]);
        // An infinite floor keeps the emptied slots of the last block from being chosen.
        for empty in last..last.next_multiple_of(WIDTH) {
            outside.set(empty, points.row(joined), f64::INFINITY);
            links[empty / WIDTH][0].0[empty % WIDTH] = f64::INFINITY;
        }
        let links = &mut links[..last.div_ceil(WIDTH)];
        let (length, point) = (outside.scan_length(), (points.row(joined), floors[joined], joined));
        let shortest = threads.map(links.chunks_mut(length).enumerate(), |(run, links)| {
            vectorised!(relax(&outside, metric, point, run * length, links))
        });
        slot = shortest[place_of_least(shortest.iter().map(|link| link.1))].0;
        let [length, from] = links[slot / WIDTH].map(|lane| lane.0[slot % WIDTH]);
        edges.push(Edge { ends: [from as u32, numbers[slot] as u32], length });
    }
    edges
}

/// Shortens each outside point's link (its length, and the point it goes to) by way of the point
/// that has just joined, and gives the slot and length of the shortest. `links` are of the blocks
/// from `first` on.
#[simd]
fn relax<S: Simd>(
    simd: S,
    outside: &Blocks,
    metric: Metric,
    joined: (&[f64], f64, usize),
    first: usize,
    links: &mut [[Lane; 2]],
) -> (usize, f64) {
    let (row, floor, number) = (joined.0, joined.1, Vector::splat(simd, joined.2 as f64));
    let (mut shortest, mut slot) = (f64::INFINITY, 0);
    metric.each_block(
        simd,
        outside.lanes(first..first + links.len()),
        row,
        #[inline(always)]
        |block, distance| {
            let [length, from] = &mut links[block];
            let offer = distance.max(floor).max(outside.weights(first + block).load(simd));
            let better = offer.simd_lt(length.load(simd));
            if better.any_true() {
                from.store(better.select(number, from.load(simd)));
                length.store(offer.min(length.load(simd)));
            }
            if length.load(simd).simd_lt(shortest).any_true() {
                shortest = length.load(simd).reduce_min();
                slot = (first + block) * WIDTH
                    + length.load(simd).simd_eq(shortest).to_bitmask().trailing_zeros() as usize;
            }
        },
    );
    (slot, shortest)
}

/// Disjoint groups of numbers, each named after its least member.
pub struct Groups(Vec<u32>);

impl Groups {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            let grandparent = self.0[self.0[member as usize] as usize];
            self.0[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    pub fn labels(&mut self) -> Vec<u32> {
        (0..self.0.len() as u32).map(|member| self.find(member)).collect()
    }
}
