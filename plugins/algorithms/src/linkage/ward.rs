//! Ward's distance from centres and sizes alone, so no distance matrix is kept:
//! sqrt(2 ‖c − c'‖² / (1/n + 1/n')), the height that SciPy and R's `ward.D2` report.

use super::chain::{Clusters, merges};
use cutbench_stats::lanes::WIDTH;
use cutbench_stats::spanning::Edge;
use cutbench_stats::{Blocks, Metric, Points, Threads, place_of_least, vectorised};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use std::ops::Range;

/// Ward's merges in order of height.
pub fn ward_tree(points: Points, threads: Threads) -> Vec<Edge> {
    let inverses: Vec<f64> = points.weights.iter().map(|size| 1.0 / size).collect();
    let mut ward = Ward {
        centres: Blocks::new(Points { weights: &inverses, ..points }),
        sizes: points.weights.to_vec(),
        names: (0..points.len()).collect(),
        slots: (0..points.len()).collect(),
        threads,
    };
    (points.len()..points.len().next_multiple_of(WIDTH)).for_each(|slot| ward.empty(slot));
    merges(ward, points.len())
}

struct Ward<'a> {
    /// The live clusters, packed at the front, with 1 / size as the weight.
    centres: Blocks,
    sizes: Vec<f64>,
    /// The cluster in each slot, and the slot of each cluster.
    names: Vec<usize>,
    slots: Vec<usize>,
    threads: Threads<'a>,
}

impl Ward<'_> {
    fn centre(&self, cluster: usize) -> Vec<f64> {
        self.centres.row(self.slots[cluster]).collect()
    }

    fn place(&mut self, cluster: usize, centre: &[f64]) {
        self.centres.set(self.slots[cluster], centre, 1.0 / self.sizes[cluster]);
    }

    /// No comparison with NaN holds, so the slot is never the nearest.
    fn empty(&mut self, slot: usize) {
        self.centres.set(slot, &[], f64::NAN);
    }
}

impl Clusters for Ward<'_> {
    fn nearest(&mut self, from: usize) -> (usize, f64) {
        let centre = self.centre(from);
        self.empty(self.slots[from]);
        let (count, length) = (self.names.len().div_ceil(WIDTH), self.centres.scan_length());
        let offers = self.threads.map((0..count).step_by(length), |first| {
            let blocks = first..count.min(first + length);
            vectorised!(cheapest(&self.centres, blocks, &centre, 1.0 / self.sizes[from]))
        });
        let (slot, cost) = offers[place_of_least(offers.iter().map(|offer| offer.1))];
        self.place(from, &centre);
        (self.names[slot], (2.0 * cost).sqrt())
    }

    fn merge(&mut self, kept: usize, gone: usize) {
        self.sizes[kept] += self.sizes[gone];
        let share = self.sizes[gone] / self.sizes[kept];
        let both = self.centre(kept).into_iter().zip(self.centre(gone));
        self.place(kept, &both.map(|(a, b)| a + (b - a) * share).collect::<Vec<_>>());
        let (slot, last) = (self.slots[gone], self.names[self.names.len() - 1]);
        let moved = self.centre(last);
        self.names.swap_remove(slot);
        self.slots[last] = slot;
        self.place(last, &moved);
        self.empty(self.names.len());
    }
}

/// The slot whose union with the given cluster adds least to the SSE, and how much.
#[simd]
fn cheapest<S: Simd>(
    simd: S,
    centres: &Blocks,
    blocks: Range<usize>,
    centre: &[f64],
    inverse: f64,
) -> (usize, f64) {
    let (mut slot, mut cost) = (0, f64::INFINITY);
    Metric::SquaredEuclidean.each_block(
        simd,
        centres.lanes(blocks.clone()),
        centre,
        #[inline(always)]
        |block, squared| {
            let block = blocks.start + block;
            let inverses = centres.weights(block).load(simd) + inverse;
            // Multiplying leaves the slow division to the few blocks that hold an improvement.
            if squared.simd_lt(inverses * cost).any_true() {
                for (lane, offer) in (squared / inverses).to_array().into_iter().enumerate() {
                    if offer < cost {
                        (slot, cost) = (block * WIDTH + lane, offer);
                    }
                }
            }
        },
    );
    (slot, cost)
}
