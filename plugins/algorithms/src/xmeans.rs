//! X-means: k-means that splits a cluster in two wherever that raises the BIC of its points.

mod coordinates;
mod distances;

use coordinates::Coordinates;
use cutbench_sdk::Value;
use cutbench_sdk::prelude::*;
use cutbench_stats::moments::{members, spherical_bic};
use cutbench_stats::{Random, Threads, random};
use distances::Distances;
use libm::log;

const SOURCE: Citation = Citation::new(
    "Pelleg, Moore",
    2000,
    "X-means: extending k-means with efficient estimation of the number of clusters",
    "International Conference on Machine Learning",
);
const MOST_PASSES: usize = 100;
const MOST_ROUNDS: usize = 20;

pub fn methods() -> Method {
    crate::algorithm("xmeans", "X-means")
        .defined_as(
            "Runs k-means from `first_k` centres, tries one 2-means split of each cluster of \
             three rows or more, keeps the splits that raise the BIC of that cluster's rows, and \
             repeats until none does. A split that leaves no variance is always kept, and a \
             cluster with none is never split. The objective is the BIC of the whole partition.",
        )
        .cite(SOURCE)
        .parameter(Parameter::count("first_k", 2, 1000, "the number of clusters to start from"))
        .parameter(Parameter::count("most_k", 50, 1000, "splitting stops at this many clusters"))
        .parameter(Parameter::choice(
            "bic",
            &["spherical", "unscaled", "per-cluster"],
            "`spherical` is the `bic` index; `unscaled` does not divide the variance by d; `per-cluster` also charges the penalty once for each cluster",
        ))
        .parameter(Parameter::count("dimension", Value::Null, 1 << 30, "the d of the BIC, for points given in fewer coordinates than their space has; by default the number of features"))
        .finds_k()
        .propose(|data, request| {
            let (points, threads) = (crate::points(data), Threads(data.threads()));
            Ok(match Distances::pay_for(points) {
                true => xmeans(data, &Distances::new(points), request.seed, Threads::ONE),
                false => xmeans(data, &Coordinates::new(points, threads), request.seed, threads),
            })
        })
}

/// Where k-means ended, without the clusters that emptied.
struct Fit {
    labels: Vec<u32>,
    sizes: Vec<f64>,
    /// Each cluster's sum of squares.
    within: Vec<f64>,
}

/// Points on which k-means can be run to its end.
trait Space: Sync {
    /// From k centres drawn by k-means++.
    fn seeded(&self, k: usize, random: &mut Random) -> Fit;

    /// The same with two centres, on some of the points.
    fn halves(&self, members: &[u32], random: &mut Random) -> Fit;

    /// From the centres of a partition.
    fn settled(&self, labels: Vec<u32>, k: usize) -> Fit;
}

fn xmeans(data: &Data, space: &impl Space, seed: u64, threads: Threads) -> Proposal {
    let (most, bic) = (data.count("most_k"), bic(data));
    let mut fit = space.seeded(data.count("first_k").min(most), &mut random(seed, 0));
    let mut rounds = 1;
    while rounds <= MOST_ROUNDS && fit.sizes.len() < most {
        let clusters = members(&fit.labels, fit.sizes.len());
        let splits = threads.map(clusters.iter().enumerate(), |(c, members)| {
            let (size, within) = (fit.sizes[c], fit.within[c]);
            (size >= 3.0 && within > 0.0)
                .then(|| space.halves(members, &mut random(seed, rounds * most + c)))
                .filter(|halves| bic(&halves.sizes, &halves.within) > bic(&[size], &[within]))
        });
        let (mut labels, mut k, mut room) = (fit.labels.clone(), 0, most - clusters.len());
        for (members, split) in clusters.iter().zip(splits) {
            let split = split.filter(|_| room > 0);
            for (at, &point) in members.iter().enumerate() {
                labels[point as usize] =
                    k as u32 + split.as_ref().map_or(0, |split| split.labels[at]);
            }
            let parts = split.map_or(1, |split| split.sizes.len());
            (k, room) = (k + parts, room + 1 - parts);
        }
        if k == clusters.len() {
            break;
        }
        fit = space.settled(labels, k);
        rounds += 1;
    }
    let proposal = Proposal::labels(fit.labels).iterations(rounds, true);
    if data.n > fit.sizes.len() as f64 {
        proposal.objective(bic(&fit.sizes, &fit.within))
    } else {
        proposal
    }
}

/// The criterion, of the clusters' sizes and sums of squares.
fn bic(data: &Data) -> impl Fn(&[f64], &[f64]) -> f64 + Sync {
    let d = data.parameter("dimension").as_f64().unwrap_or(data.d() as f64);
    let kind = data.text("bic");
    move |sizes, within| {
        let (n, k, within) = (sizes.iter().sum::<f64>(), sizes.len() as f64, within.iter().sum());
        let penalties = match kind {
            "spherical" => return spherical_bic(sizes, within, d as usize),
            "unscaled" => 1.0,
            _ => k,
        };
        let mixing: f64 = sizes.iter().map(|size| size * log(size / n)).sum();
        let fit = n * log(std::f64::consts::TAU) + n * d * log(within / (n - k)) + n - k * k;
        mixing - (fit + penalties * k * (d + 1.0) * log(n)) / 2.0
    }
}
