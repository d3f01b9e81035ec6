//! Greedy k-means++: each new centre is the best of a few points drawn in proportion to weight
//! times squared distance from the centres so far.

use cutbench_stats::lanes::{Lane, WIDTH};
use cutbench_stats::{Blocks, Metric, Points, Random, Threads, place_of_least, vectorised};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use rand::RngExt;

/// The blocks of one task in a pass over the points.
pub const RUN: usize = 512;

/// The usual number of draws for each centre; one draw is plain k-means++.
pub fn greedy(k: usize) -> usize {
    2 + libm::log(k as f64) as usize
}

/// The points chosen as centres: k of them, or fewer if no others differ from those.
pub fn seeds(
    points: Points,
    blocks: &Blocks,
    k: usize,
    draws: usize,
    random: &mut Random,
    threads: Threads,
) -> Vec<u32> {
    let mut closest = vec![Lane([f64::INFINITY; WIDTH]); blocks.count()];
    let mut offers = vec![Lane::default(); blocks.count() * draws];
    let mut chosen: Vec<u32> = Vec::with_capacity(k);
    while chosen.len() < k {
        let drawn = if chosen.is_empty() {
            draw(blocks.all_weights(), None, 1, random)
        } else {
            draw(blocks.all_weights(), Some(&closest), draws, random)
        };
        if drawn.is_empty() || chosen.len() + 1 == k && drawn.len() == 1 {
            chosen.extend(drawn);
            break;
        }
        let (rows, count) = (points.select(&drawn).0, drawn.len());
        let tasks = blocks.runs(RUN).zip(offers.chunks_mut(RUN * count));
        let costs = threads.map(tasks, |(run, offers)| {
            vectorised!(try_centres(blocks, run.start, &rows, &closest[run], offers))
        });
        let best = place_of_least((0..count).map(|i| costs.iter().map(|cost| cost[i].sum()).sum()));
        closest
            .iter_mut()
            .zip(offers[best..].iter().step_by(count))
            .for_each(|(old, new)| *old = *new);
        chosen.push(drawn[best]);
    }
    chosen
}

/// Draws points by weight, times the squared distance if given; none if all have no chance.
pub fn draw(
    weights: &[Lane],
    closest: Option<&[Lane]>,
    count: usize,
    random: &mut Random,
) -> Vec<u32> {
    let chances = |block: usize| -> [f64; WIDTH] {
        std::array::from_fn(|i| weights[block].0[i] * closest.map_or(1.0, |c| c[block].0[i]))
    };
    let add = |sum: &mut f64, block| {
        *sum += Lane(chances(block)).sum();
        Some(*sum)
    };
    let running: Vec<f64> = (0..weights.len()).scan(0.0, add).collect();
    let total = running[running.len() - 1];
    let one = |_| {
        let target = random.random::<f64>() * total;
        let block = running.partition_point(|&sum| sum <= target && sum < total);
        let (mut left, mut lane) = (target - block.checked_sub(1).map_or(0.0, |b| running[b]), 0);
        for (i, chance) in chances(block).into_iter().enumerate() {
            if chance > 0.0 && left >= 0.0 {
                (lane, left) = (i, left - chance);
            }
        }
        (block * WIDTH + lane) as u32
    };
    (0..if total > 0.0 { count } else { 0 }).map(one).collect()
}

/// For each trial centre: every point's squared distance to its nearest centre were that one
/// added (into `offers`), and their weighted sum.
#[simd]
fn try_centres<S: Simd>(
    simd: S,
    blocks: &Blocks,
    first: usize,
    trials: &[f64],
    closest: &[Lane],
    offers: &mut [Lane],
) -> Vec<Lane> {
    let mut costs = vec![Lane::default(); trials.len() / blocks.d];
    for (i, (offers, closest)) in offers.chunks_exact_mut(costs.len()).zip(closest).enumerate() {
        Metric::SquaredEuclidean.to_all(simd, blocks.block(first + i), trials, offers);
        for (offer, cost) in offers.iter_mut().zip(&mut costs) {
            let distance = offer.load(simd).min(closest.load(simd));
            offer.store(distance);
            cost.add_product(simd, distance, blocks.weights(first + i).load(simd));
        }
    }
    costs
}
