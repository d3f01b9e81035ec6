//! k-medoids: the k rows whose summed distance to the rest is least, by eager swaps.
//!
//! Each point knows its two nearest medoids, which prices swapping a candidate with every medoid
//! in one pass over the points. Distances are computed as needed, so no matrix is kept.

use crate::seeding::{greedy, seeds};
use cutbench_sdk::prelude::*;
use cutbench_stats::lanes::{Lane, Vector, WIDTH};
use cutbench_stats::{Blocks, Metric, Points, TIE, Threads, place_of_least, random, vectorised};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use rand::seq::SliceRandom;

const SOURCE: Citation = Citation::new(
    "Schubert, Rousseeuw",
    2021,
    "Fast and eager k-medoids clustering: O(k) runtime improvement of the PAM, CLARA, and CLARANS algorithms",
    "Information Systems 101",
);

/// The candidates that share a pass over the points. After a swap, the later ones are priced again.
const TOGETHER: usize = 4;

pub fn methods() -> Method {
    crate::algorithm("kmedoids", "k-medoids")
        .defined_as(
            "Swaps a medoid for another row while any swap lowers the objective, the summed \
             distance from each row to its nearest medoid. It starts from k-means++ seeds.",
        )
        .alias("k-medoids")
        .cite(SOURCE)
        .parameter(crate::starts(4))
        .parameter(crate::max_iter(100))
        .any_distance()
        .most_points(100_000)
        .propose(|data, request| {
            let blocks = Blocks::new(crate::points(data));
            Ok(Threads(data.threads())
                .best(data.count("starts"), |start| swap(data, &blocks, request, start)))
        })
}

/// The points in order of their nearest medoid, each cluster starting a new block.
struct Assignment {
    labels: Vec<u32>,
    cost: f64,
    clusters: Vec<Cluster>,
}

struct Cluster {
    blocks: Blocks,
    /// For each block: the distances to the nearest medoid, and to the next.
    nearest: Vec<[Lane; 2]>,
}

fn swap(data: &Data, blocks: &Blocks, request: Request, start: usize) -> (f64, Proposal) {
    let (points, metric, k) =
        (crate::points(data), Metric::named(data.text("distance")), request.k as usize);
    let mut random = random(request.seed, start);
    let mut medoids = seeds(points, blocks, k, greedy(k), &mut random, Threads::ONE);
    let mut order: Vec<u32> = (0..points.len() as u32).collect();
    order.shuffle(&mut random);
    let mut current = Assignment::new(points, blocks, metric, &medoids);
    let (mut tried, mut since_swap) = (0, 0);
    let (most, mut changes) =
        (data.count("max_iter") * order.len(), vec![[0.0; TOGETHER]; medoids.len()]);
    while since_swap < order.len() && tried < most {
        let candidates: [u32; TOGETHER] = std::array::from_fn(|i| order[(tried + i) % order.len()]);
        let gains = vectorised!(price(
            &current.clusters,
            metric,
            &points.select(&candidates).0,
            &mut changes
        ));
        for i in 0..TOGETHER.min(order.len() - since_swap).min(most - tried) {
            let replaced = place_of_least(changes.iter().map(|change| change[i]));
            (tried, since_swap) = (tried + 1, since_swap + 1);
            if gains[i] + changes[replaced][i] < -TIE * current.cost {
                medoids[replaced] = candidates[i];
                (current, since_swap) = (Assignment::new(points, blocks, metric, &medoids), 0);
                break;
            }
        }
    }
    let passes = tried.div_ceil(order.len());
    (
        current.cost,
        Proposal::labels(current.labels)
            .objective(current.cost)
            .iterations(passes, since_swap == order.len()),
    )
}

impl Assignment {
    fn new(points: Points, blocks: &Blocks, metric: Metric, medoids: &[u32]) -> Self {
        let m = points.len();
        let (mut labels, mut two, mut distances) =
            (vec![0; m], vec![[f64::INFINITY; 2]; m], vec![0.0; m]);
        for (c, &medoid) in medoids.iter().enumerate() {
            blocks.distances(metric, points.row(medoid as usize), &mut distances);
            for ((label, two), &distance) in labels.iter_mut().zip(&mut two).zip(&distances) {
                *label = if distance < two[0] { c as u32 } else { *label };
                *two = [two[0].min(distance), two[1].min(two[0].max(distance))];
            }
        }
        let cluster = |members: Vec<u32>| {
            let (values, weights) = points.select(&members);
            let lane = |eight: &[u32], part: usize| {
                Lane(std::array::from_fn(|i| {
                    eight.get(i).map_or(0.0, |&point| two[point as usize][part])
                }))
            };
            let nearest =
                members.chunks(WIDTH).map(|eight| [lane(eight, 0), lane(eight, 1)]).collect();
            Cluster {
                blocks: Blocks::new(Points { values: &values, weights: &weights, d: points.d }),
                nearest,
            }
        };
        let clusters = cutbench_stats::moments::members(&labels, medoids.len())
            .into_iter()
            .map(cluster)
            .collect();
        Self {
            cost: two.iter().zip(points.weights).map(|(two, w)| w * two[0]).sum(),
            labels,
            clusters,
        }
    }
}

/// The change in cost from adding each of `candidates` as a medoid; and, into `changes`, the
/// further change from then removing each of the others.
#[simd]
fn price<S: Simd>(
    simd: S,
    clusters: &[Cluster],
    metric: Metric,
    candidates: &[f64],
    changes: &mut [[f64; TOGETHER]],
) -> [f64; TOGETHER] {
    let mut gains = [Vector::splat(simd, 0.0); TOGETHER];
    for (cluster, change) in clusters.iter().zip(changes) {
        let mut losses = [Vector::splat(simd, 0.0); TOGETHER];
        for (block, [nearest, next]) in cluster.nearest.iter().enumerate() {
            let (nearest, next) = (nearest.load(simd), next.load(simd));
            let weight = cluster.blocks.weights(block).load(simd);
            let distances =
                metric.to_rows::<S, TOGETHER>(simd, cluster.blocks.block(block), candidates);
            for i in 0..TOGETHER {
                let with_both = distances[i].min(nearest);
                gains[i] = weight.mul_add_precise(with_both - nearest, gains[i]);
                losses[i] = weight.mul_add_precise(distances[i].min(next) - with_both, losses[i]);
            }
        }
        *change = losses.map(Vector::reduce_sum);
    }
    gains.map(Vector::reduce_sum)
}
