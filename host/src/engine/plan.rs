//! What a grid will do on one dataset: which pairings apply, and whether any is too large.

use super::{Form, Frame};
use crate::data::Dataset;
use crate::experiment::{AlgorithmRow, Experiment, IndexRow};
use crate::ledger::Key;
use crate::limits;
use crate::wording::{count, grouped};
use anyhow::{Result, bail};
use cutbench_sdk::{Descriptor, Need};
use cutbench_stats::pair_ranks;
use cutbench_stats::segments::cut_sets;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// One algorithm row on one dataset with one seed, and every index on its candidates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    pub dataset: usize,
    pub algorithm: usize,
    pub repeat: usize,
}

pub struct Plan {
    pub key: Key,
    frames: Vec<Arc<Frame>>,
    rows: Vec<Row>,
}

struct Row {
    frame: usize,
    obstacle: Option<String>,
    pairings: Vec<Result<Pairing, String>>,
}

struct Pairing {
    frame: usize,
    searches: bool,
}

const OVER_PAIRS: [Need; 5] =
    [Need::DistanceSums, Need::PairSums, Need::Nearest, Need::Farthest, Need::Neighbours];

impl Plan {
    /// Fails if a method that was asked for by name is past a limit.
    pub fn new(experiment: &Experiment, dataset: &Dataset) -> Result<Self> {
        let mut plan = Self { key: Key::default(), frames: Vec::new(), rows: Vec::new() };
        for row in &experiment.algorithms {
            let descriptor = row.setup.descriptor();
            let (form, obstacle) = (Form::for_algorithm(descriptor), unfit(descriptor, dataset));
            let frame = plan.frame_in(dataset, form);
            if let Some(excess) =
                algorithm_excess(row, &plan.frames[frame]).filter(|_| obstacle.is_none())
            {
                bail!("{}: {excess}", dataset.name);
            }
            let mut pairings = Vec::new();
            for index in &experiment.indices {
                pairings.push(
                    match obstacle.clone().or_else(|| index_unfit(row, index, dataset)) {
                        Some(reason) => Err(reason),
                        None => plan.pairing(experiment, dataset, (row, frame), index)?,
                    },
                );
            }
            plan.rows.push(Row { frame, obstacle, pairings });
        }
        Ok(plan)
    }

    fn pairing(
        &mut self,
        experiment: &Experiment,
        dataset: &Dataset,
        (row, frame): (&AlgorithmRow, usize),
        index: &IndexRow,
    ) -> Result<Result<Pairing, String>> {
        let (descriptor, frame) = (index.setup.descriptor(), &self.frames[frame]);
        let form = Form::for_algorithm(row.setup.descriptor()).for_index(descriptor);
        let points = if form.merged { frame.len() } else { dataset.n() };
        let too_many = row
            .setup
            .descriptor()
            .streams_cuts
            .then(|| cuts_excess(row, frame.len(), descriptor, points))
            .flatten();
        let compared = dataset.reference.is_some() || experiment.every_score;
        let searches = row.setup.descriptor().streams_cuts
            && descriptor.additive
            && (too_many.is_some() || !compared);
        let unasked = index
            .up_to
            .filter(|&most| points > most && dataset.d() > 1)
            .map(|most| format!("above {} points, ask for it by name", grouped(most as u64)));
        let resampled = experiment.cuts.as_ref().filter(|_| {
            row.setup.descriptor().streams_cuts && std::ptr::eq(index, &experiment.indices[0])
        });
        let each = if descriptor.additive {
            0.0
        } else {
            all_cut_sets(row, frame.len()) as f64 * points as f64
        } + 100.0 * dataset.n() as f64;
        if resampled.is_some_and(|options| options.bootstrap as f64 * each > limits::BOOTSTRAP_WORK)
        {
            bail!(
                "{}: so many resamples would take too long with `{}`; use fewer, round the scores with --round STEP, or lead with an additive index",
                dataset.name,
                descriptor.id
            );
        }
        match index_excess(row, descriptor, points, dataset)
            .or(too_many.filter(|_| !searches))
            .or(unasked)
        {
            Some(excess) if index.up_to.is_some() => Ok(Err(excess)),
            Some(excess) => bail!("{}: {excess}", dataset.name),
            None => Ok(Ok(Pairing { frame: self.frame_in(dataset, form), searches })),
        }
    }

    /// The place of a frame that serves this form, which is made if there is none yet.
    fn frame_in(&mut self, dataset: &Dataset, form: Form) -> usize {
        let serves = |frame: &Arc<Frame>| {
            let merges_alike = frame.form.merged == form.merged || frame.distinct == dataset.n();
            frame.form.split == form.split
                && merges_alike
                && (frame.form.centred == form.centred || !frame.is_far)
        };
        self.frames.iter().position(serves).unwrap_or_else(|| {
            self.frames.push(Arc::new(Frame::new(dataset, form)));
            self.frames.len() - 1
        })
    }

    pub fn frame(&self, algorithm: usize) -> &Arc<Frame> {
        &self.frames[self.rows[algorithm].frame]
    }

    pub fn algorithm_obstacle(&self, algorithm: usize) -> Option<&str> {
        self.rows[algorithm].obstacle.as_deref()
    }

    /// Why a pairing does not apply.
    pub fn obstacle(&self, algorithm: usize, index: usize) -> Option<&str> {
        self.rows[algorithm].pairings[index].as_ref().err().map(String::as_str)
    }

    fn applied(&self, algorithm: usize, index: usize) -> &Pairing {
        self.rows[algorithm].pairings[index].as_ref().expect("the pairing applies")
    }

    pub fn index_frame(&self, algorithm: usize, index: usize) -> &Arc<Frame> {
        &self.frames[self.applied(algorithm, index).frame]
    }

    pub fn searches(&self, algorithm: usize, index: usize) -> bool {
        self.applied(algorithm, index).searches
    }

    /// The number of candidates of a row, taking one for an algorithm that finds k.
    pub fn candidates(&self, row: &AlgorithmRow, algorithm: usize) -> u64 {
        if row.setup.descriptor().streams_cuts {
            all_cut_sets(row, self.frame(algorithm).len())
        } else {
            row.ks.len().max(1) as u64
        }
    }

    /// A rough measure of a row's work, for balancing shards.
    pub fn work(&self, experiment: &Experiment, algorithm: usize) -> f64 {
        let (row, frame) = (&experiment.algorithms[algorithm], self.frame(algorithm));
        let (m, d) = (frame.len() as f64, frame.d() as f64);
        let needs = experiment.indices.iter().flat_map(|index| &index.setup.descriptor().needs);
        let over_pairs = d > 1.0
            && (row.setup.descriptor().most_points.is_some()
                || needs.into_iter().any(|need| OVER_PAIRS.contains(need)));
        let candidates = self.candidates(row, algorithm).min(limits::CANDIDATES) as f64;
        m * d
            * (100.0 * row.ks.iter().sum::<u32>().max(5) as f64
                + 10.0 * candidates
                + if over_pairs { m } else { 0.0 })
    }
}

fn all_cut_sets(row: &AlgorithmRow, points: usize) -> u64 {
    row.ks.iter().fold(0, |sum: u64, &k| sum.saturating_add(cut_sets(points, k as usize)))
}

fn unfit(descriptor: &Descriptor, dataset: &Dataset) -> Option<String> {
    let (id, needs) = (&descriptor.id, |need| descriptor.needs.contains(&need));
    match descriptor.features {
        Some(features) if features != dataset.d() => Some(format!(
            "`{id}` needs exactly {}, not {}",
            count(features, "feature"),
            dataset.d()
        )),
        _ if needs(Need::Answers) && dataset.responses.is_none() => {
            Some(format!("`{id}` needs item responses"))
        }
        _ if needs(Need::Supplied) && dataset.supplied.is_empty() => {
            Some(format!("`{id}` needs `labels` in the dataset"))
        }
        _ => None,
    }
}

fn index_unfit(row: &AlgorithmRow, index: &IndexRow, dataset: &Dataset) -> Option<String> {
    let descriptor = index.setup.descriptor();
    let of_fits = index.setup.runs_algorithms()
        || [Need::AdjacentSquares, Need::Memberships]
            .iter()
            .any(|need| descriptor.needs.contains(need));
    unfit(descriptor, dataset).or_else(|| {
        (row.setup.descriptor().streams_cuts && of_fits)
            .then(|| format!("`{}` judges one fit for each k, not sets of cuts", descriptor.id))
    })
}

fn past(id: &str, most: usize, points: usize) -> Option<String> {
    let limit = || {
        format!(
            "`{id}` takes up to {} points, and there are {}",
            grouped(most as u64),
            grouped(points as u64)
        )
    };
    (points > most).then(|| format!("{}; use a sample of the rows, or another method", limit()))
}

fn algorithm_excess(row: &AlgorithmRow, frame: &Frame) -> Option<String> {
    let (descriptor, k) = (row.setup.descriptor(), row.ks.last().map_or(1, |&k| k as usize));
    let most = descriptor.most_points.unwrap_or(usize::MAX).min(limits::SUMMARY / k);
    past(&descriptor.id, most, frame.len())
}

fn index_excess(
    row: &AlgorithmRow,
    descriptor: &Descriptor,
    points: usize,
    dataset: &Dataset,
) -> Option<String> {
    let (d, k, needs) = (dataset.d(), row.ks.last().map_or(10, |&k| k as usize), |need| {
        descriptor.needs.contains(&need)
    });
    if needs(Need::Scatter) && (k * d * d > limits::SUMMARY || d > 2000) {
        return Some(format!(
            "`{}` needs a matrix of {d} x {d} for each cluster, which is too large; use fewer features",
            descriptor.id
        ));
    }
    let columns = dataset
        .responses
        .iter()
        .flat_map(|responses| &responses.items)
        .map(|item| item.options.len())
        .sum::<usize>();
    let limits = [
        descriptor.most_points,
        needs(Need::PairRanks).then_some(pair_ranks::MOST_POINTS),
        (d > 1 && OVER_PAIRS.into_iter().any(needs) || needs(Need::Neighbours))
            .then(|| (limits::PAIR_WORK / d.max(8) as f64).sqrt() as usize),
        needs(Need::Answers).then(|| limits::SUMMARY / columns.max(1)),
    ];
    past(&descriptor.id, limits.into_iter().flatten().min()?, points)
}

fn cuts_excess(
    row: &AlgorithmRow,
    scores: usize,
    descriptor: &Descriptor,
    points: usize,
) -> Option<String> {
    let (sets, points) = (all_cut_sets(row, scores), points as f64);
    let each = match &descriptor.needs {
        needs if needs.contains(&Need::PairRanks) || descriptor.most_points.is_some() => {
            points * points / 2.0
        }
        needs if needs.contains(&Need::Neighbours) => points * 10.0,
        _ => points,
    };
    let most = limits::CANDIDATES.min((limits::CUT_WORK / each) as u64);
    let sets_shown = if sets == u64::MAX { "over 10^19".into() } else { grouped(sets) };
    (sets > most).then(|| {
        format!(
            "{} different scores give {sets_shown} sets of cuts, and `{}` can try up to {}; round the scores with --round STEP, use fewer levels, or use an additive index such as sse",
            grouped(scores as u64),
            descriptor.id,
            grouped(most)
        )
    })
}
