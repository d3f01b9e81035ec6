//! Asks an algorithm for candidates, checks what it gives, and numbers the clusters.

use super::outcome::Fuzzy;
use super::{Candidate, Form, Frame, Partition, THREADS, Work};
use crate::limits;
use crate::registry::{Caller, Registry, Setup};
use crate::wording::count;
use cutbench_sdk::abi::{Array, Reply};
use cutbench_sdk::{Kind, NOISE, ProposalFacts, Request};
use cutbench_stats::moments::{means, renumber};
use cutbench_stats::neighbours::Tree;
use cutbench_stats::{Metric, Points};
use itertools::Itertools;

impl Work<'_> {
    pub(super) fn propose(self, ks: &[u32]) -> Result<Vec<Candidate>, String> {
        let request = |&k: &u32| Request {
            k,
            seed: self.engine.seed(&self.row.setup, k, self.repeat),
            first: 0,
            count: 1,
        };
        propose(
            &self.algorithm(),
            self.frame,
            &if ks.is_empty() { &[0] } else { ks }.iter().map(request).collect_vec(),
        )
    }
}

pub fn too_few(frame: &Frame) -> String {
    format!("only {}", count(frame.distinct, "distinct row"))
}

pub fn propose(
    caller: &Caller,
    frame: &Frame,
    requests: &[Request],
) -> Result<Vec<Candidate>, String> {
    let (possible, impossible) =
        requests.split_at(requests.partition_point(|request| request.k as usize <= frame.distinct));
    let replies = if possible.is_empty() { Vec::new() } else { caller.propose(possible)? };
    let asked = possible.iter().map(|request| request.k).chain(std::iter::repeat(0));
    let made = THREADS.map(replies.into_iter().zip(asked), |(reply, asked)| {
        candidate(caller, frame, &reply, asked)
    });
    let unmade = |request: &Request| Candidate {
        asked: request.k,
        objective: None,
        iterations: None,
        note: None,
        partition: Err(too_few(frame)),
    };
    made.into_iter().chain(impossible.iter().map(unmade).map(Ok)).collect()
}

fn candidate(
    caller: &Caller,
    frame: &Frame,
    reply: &Reply,
    asked: u32,
) -> Result<Candidate, String> {
    let ProposalFacts { iterations, fuzzifier, note, undefined } = caller.facts(reply)?;
    let objective = reply.array("objective").and_then(|array| array.as_numbers()?.first().copied());
    let partition = match undefined {
        Some(reason) => Err(reason),
        None => {
            let labels = reply
                .array("labels")
                .and_then(|array| array.as_integers())
                .filter(|labels| labels.len() == frame.len());
            let labels = labels.ok_or_else(|| {
                caller.failure(format!(
                    "did not give one label for each of the {} points",
                    frame.len()
                ))
            })?;
            let fuzzy = fuzzifier.map(|m| {
                fuzzy(reply, frame, labels, m).ok_or_else(|| {
                    caller.failure("gave memberships or centres that do not fit its labels")
                })
            });
            numbered(frame, labels.to_vec(), fuzzy.transpose()?)
        }
    };
    Ok(Candidate { asked, objective, iterations, note, partition })
}

fn fuzzy(reply: &Reply, frame: &Frame, labels: &[u32], fuzzifier: f64) -> Option<Fuzzy> {
    let [memberships, prototypes] =
        ["memberships", "prototypes"].map(|name| reply.array(name)?.as_numbers());
    let (memberships, prototypes) = (memberships?, prototypes?);
    let k = prototypes.len() / frame.d();
    let fits = prototypes.len() == k * frame.d()
        && memberships.len() == k * frame.len()
        && labels.iter().all(|&label| (label as usize) < k);
    let sound = memberships.iter().all(|u| (0.0..=1.0 + 1e-9).contains(u))
        && prototypes.iter().all(|x| x.is_finite());
    (fits && sound).then(|| Fuzzy {
        memberships: memberships.to_vec(),
        prototypes: prototypes.to_vec(),
        fuzzifier,
    })
}

/// Numbers the clusters by rising mean score; of two equal, that with the earlier point is first.
pub fn numbered(
    frame: &Frame,
    mut labels: Vec<u32>,
    mut fuzzy: Option<Fuzzy>,
) -> Result<Partition, String> {
    let (m, d, k) = (frame.len(), frame.d(), renumber(&mut labels).len());
    match k {
        0 => return Err("every row is noise".into()),
        _ if k > limits::CLUSTERS.min(limits::SUMMARY / m) => {
            return Err(format!("{k} clusters are more than can be scored"));
        }
        _ if fuzzy.as_ref().is_some_and(|fuzzy| fuzzy.prototypes.len() > k * d) => {
            return Err("a cluster is no row's greatest membership".into());
        }
        _ => {}
    }
    let noise_last: Vec<u32> = labels.iter().map(|&label| label.min(k as u32)).collect();
    let scores =
        means(Points { values: &frame.scores, weights: &frame.weights, d: 1 }, &noise_last, k + 1)
            .1;
    let mut firsts = vec![0; k + 1];
    noise_last.iter().enumerate().rev().for_each(|(point, &label)| firsts[label as usize] = point);
    let order = (0..k)
        .sorted_by(|&a, &b| scores[a].total_cmp(&scores[b]).then(firsts[a].cmp(&firsts[b])))
        .collect_vec();
    let mut numbers = vec![NOISE; k + 1];
    order.iter().zip(0..).for_each(|(&old, new)| numbers[old] = new);
    labels.iter_mut().zip(noise_last).for_each(|(label, old)| *label = numbers[old as usize]);
    if let Some(fuzzy) = &mut fuzzy {
        let reordered = |rows: &[f64], width: usize| {
            order.iter().map(|&old| &rows[old * width..][..width]).collect_vec().concat()
        };
        (fuzzy.memberships, fuzzy.prototypes) =
            (reordered(&fuzzy.memberships, m), reordered(&fuzzy.prototypes, d));
    }
    Ok(Partition { k, labels, fuzzy })
}

/// The labels with each noise point in the cluster of the nearest point that has one, so that an
/// algorithm cannot win by discarding points.
pub fn without_noise(frame: &Frame, labels: &[u32]) -> Vec<u32> {
    if !labels.contains(&NOISE) {
        return labels.to_vec();
    }
    let (points, clustered) = (
        frame.points(),
        labels.iter().positions(|&label| label != NOISE).map(|point| point as u32),
    );
    let tree = Tree::new(points, clustered.collect(), Metric::Euclidean);
    let noise =
        labels.iter().positions(|&label| label == NOISE).map(|point| point as u32).collect_vec();
    let mut joined = labels.to_vec();
    for (&point, nearest) in noise.iter().zip(tree.nearest(points, &noise, 1, THREADS)) {
        joined[point as usize] = labels[nearest[0].1 as usize];
    }
    joined
}

/// The host's `cluster` service: a label for each row of `points`, with no noise.
pub fn cluster(
    registry: &Registry,
    algorithm: &str,
    parameters: &str,
    points: Array,
    request: Request,
) -> Result<Vec<u32>, String> {
    let given: serde_json::Map<String, serde_json::Value> =
        serde_json::from_str(parameters).map_err(|_| "parameters must be a JSON object")?;
    let setup = Setup::new(registry, algorithm, Kind::Algorithm).and_then(|setup| {
        given.iter().try_fold(setup, |setup, (name, value)| setup.with(registry, name, value))
    });
    let setup = setup.map_err(|fault| fault.to_string())?;
    let (descriptor, &[n, d], Some(values)) =
        (setup.descriptor(), &points.shape[..], points.as_numbers())
    else {
        return Err("the points must be a matrix".into());
    };
    if n * d != values.len()
        || values.is_empty()
        || !values.iter().fold(true, |all, x| all & (x.abs() <= limits::MAGNITUDE))
    {
        return Err("the points must be finite, and there must be some".into());
    }
    let unfit = descriptor.streams_cuts
        || !descriptor.needs.is_empty()
        || descriptor.features.is_some_and(|features| features != d);
    if unfit
        || descriptor.most_points.is_some_and(|most| n > most)
        || (request.k == 0 && !descriptor.finds_k)
    {
        return Err(format!(
            "`{algorithm}` cannot cluster {n} bare points of {d} features with k = {}",
            request.k
        ));
    }
    let frame = Frame::of_values(values, d, Form::for_algorithm(descriptor));
    let caller = Caller::new(registry, &setup, request.seed, frame.id, frame.arrays());
    let request = Request { k: if descriptor.finds_k { 0 } else { request.k }, ..request };
    let partition = propose(&caller, &frame, &[request])?
        .into_iter()
        .next()
        .ok_or("there is no candidate")?
        .partition?;
    let labels = without_noise(&frame, &partition.labels);
    Ok(frame.point_of_row().into_iter().map(|point| labels[point as usize]).collect())
}
