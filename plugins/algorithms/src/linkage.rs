//! Agglomerative clustering: one tree of merges, cut at every k asked for.

mod chain;
mod rows;
mod ward;

pub use ward::ward_tree;

use cutbench_sdk::prelude::*;
use cutbench_stats::spanning::{Edge, Groups, spanning_tree};
use cutbench_stats::{Metric, Points, Threads};
use rows::{Combine, Rows};

const MULLNER: Citation = Citation::new(
    "Müllner",
    2011,
    "Modern hierarchical, agglomerative clustering algorithms",
    "arXiv:1109.2378",
);
const WARD: Citation = Citation::new(
    "Ward",
    1963,
    "Hierarchical grouping to optimize an objective function",
    "Journal of the American Statistical Association 58",
);

pub fn methods() -> [Method; 4] {
    let linkage = |id: &str, title, by: &str, most| {
        crate::algorithm(id, title)
            .defined_as(&format!("Merges the two clusters {by}, until k are left. The objective is the height of the last merge made."))
            .cite(MULLNER)
            .most_points(most)
    };
    let plain = |id: &str, title, by, most| {
        linkage(&format!("{id}-linkage"), title, by, most).alias(id).any_distance()
    };
    [
        linkage("ward", "Ward's method", "whose union adds least to the SSE", 200_000)
            .cite(WARD)
            .propose_all(|data, requests| {
                cut(ward_tree(crate::points(data), Threads(data.threads())), requests)
            }),
        plain("single", "Single linkage", "whose nearest rows are nearest", 200_000).propose_all(
            |data, requests| {
                let (points, metric) = input(data);
                cut(
                    spanning_tree(
                        points,
                        metric,
                        &vec![0.0; points.len()],
                        Threads(data.threads()),
                    ),
                    requests,
                )
            },
        ),
        plain("complete", "Complete linkage", "whose farthest rows are nearest", 30_000)
            .propose_all(|data, requests| cut(by_rows(data, Combine::Greatest), requests)),
        plain(
            "average",
            "Average linkage",
            "with the least mean distance between their rows",
            30_000,
        )
        .propose_all(|data, requests| cut(by_rows(data, Combine::Mean), requests)),
    ]
}

fn input<'a>(data: &Data<'a>) -> (Points<'a>, Metric) {
    (crate::points(data), Metric::named(data.text("distance")))
}

fn by_rows(data: &Data, combine: Combine) -> Vec<Edge> {
    let (points, metric) = input(data);
    chain::merges(Rows::new(points, metric, combine, Threads(data.threads())), points.len())
}

/// The labels at k clusters, from merges in order of height.
pub fn labels_at(merges: &[Edge], k: usize) -> Vec<u32> {
    let mut groups = Groups::new(merges.len() + 1);
    merges[..merges.len() + 1 - k]
        .iter()
        .for_each(|merge| groups.join(merge.ends[0], merge.ends[1]));
    groups.labels()
}

fn cut(mut merges: Vec<Edge>, requests: &[Request]) -> Vec<Defined<Proposal>> {
    merges.sort_by(|a, b| a.length.total_cmp(&b.length));
    let at = |k: usize| {
        let height = merges.len().checked_sub(k).map_or(0.0, |last| merges[last].length);
        Ok(Proposal::labels(labels_at(&merges, k)).objective(height))
    };
    requests.iter().map(|request| at(request.k as usize)).collect()
}
