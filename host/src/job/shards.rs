//! A job in pieces: what is cached already, and how the rest divides among shards.

use super::{Job, Loaded};
use crate::engine::{Absence, Engine, Trial, Unit};
use crate::progress::Progress;
use crate::results::Results;
use crate::results::grid::Grid;
use crate::row;
use crate::table::Field;
use crate::wording::{count, grouped};
use itertools::Itertools;
use std::str::FromStr;

const MOST_SHARDS: usize = 100_000;

/// Shard `number` of `of`, counted from 1.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub number: usize,
    pub of: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = text.split_once('/').and_then(|(number, of)| {
            Some(Self { number: number.parse().ok()?, of: of.parse().ok()? })
        });
        parsed
            .filter(|shard| (1..=shard.of).contains(&shard.number) && shard.of <= MOST_SHARDS)
            .ok_or("write I/N with I from 1 to N, such as 2/8".into())
    }
}

#[derive(Clone, Copy)]
pub enum Piece {
    Unit(Unit),
    /// With its dataset.
    Trial(usize, Trial),
}

impl Piece {
    pub fn steps(&self) -> f64 {
        if let Self::Unit(_) = self { 2.0 } else { 1.0 }
    }

    fn dataset(&self) -> usize {
        match *self {
            Self::Unit(unit) => unit.dataset,
            Self::Trial(dataset, _) => dataset,
        }
    }
}

/// How many of a piece's cells are cached, cannot apply, and are still to compute.
#[derive(Default)]
struct Standing([usize; 3]);

impl Job<'_> {
    pub(super) fn pieces(&self, engine: Engine) -> Vec<Piece> {
        let of = |(at, loaded): (usize, &Loaded)| match loaded {
            Loaded::Rows(..) => self.units(at).into_iter().map(Piece::Unit).collect_vec(),
            Loaded::Counts(counts, _) => {
                engine.trials(counts).into_iter().map(|trial| Piece::Trial(at, trial)).collect()
            }
        };
        self.datasets.iter().enumerate().flat_map(of).collect()
    }

    /// Each shard's pieces: the largest first, each to the shard with least so far. The division
    /// does not look at the cache, so every process makes the same one.
    fn divide(&self, engine: Engine, shards: usize) -> Vec<Vec<Piece>> {
        let work = |piece: &Piece| match (&self.datasets[piece.dataset()], piece) {
            (Loaded::Rows(_, plan), Piece::Unit(unit)) => {
                plan.work(self.experiment, unit.algorithm)
            }
            (Loaded::Counts(counts, _), _) => 1000.0 * counts.counts.len() as f64,
            _ => 0.0,
        };
        let (mut loads, mut divided) = (vec![0.0; shards], vec![Vec::new(); shards]);
        for (work, piece) in self
            .pieces(engine)
            .into_iter()
            .map(|piece| (work(&piece), piece))
            .sorted_by(|a, b| b.0.total_cmp(&a.0))
        {
            let lightest = cutbench_stats::place_of_least(loads.iter().copied());
            loads[lightest] += work;
            divided[lightest].push(piece);
        }
        divided
    }

    fn standing(&self, engine: Engine, piece: Piece) -> Standing {
        let mut standing = Standing::default();
        match (&self.datasets[piece.dataset()], piece) {
            (Loaded::Rows(_, plan), Piece::Unit(unit)) => {
                for cell in engine.recall(plan, unit) {
                    standing.0[cell.map_or(2, |cell| {
                        usize::from(matches!(cell.selection, Err(Absence::NotApplicable(_))))
                    })] += 1;
                }
                let unproposed = self.experiment.indices.is_empty()
                    && !self.ledger.has(&engine.proposal_key(plan, unit));
                standing.0[2] +=
                    usize::from(unproposed && plan.algorithm_obstacle(unit.algorithm).is_none());
            }
            (Loaded::Counts(_, key), Piece::Trial(_, trial)) => {
                standing.0[if self.ledger.has(&engine.trial_key(key, trial)) { 0 } else { 2 }] += 1
            }
            _ => {}
        }
        standing
    }

    /// The numbers of the shards that have something left to compute.
    pub fn unfinished(&self, shards: usize) -> Vec<usize> {
        let progress = Progress::new(false);
        let engine = self.engine(&progress);
        let has_work =
            |pieces: &Vec<Piece>| pieces.iter().any(|&piece| self.standing(engine, piece).0[2] > 0);
        self.divide(engine, shards).iter().positions(has_work).map(|at| at + 1).collect()
    }

    /// Computes one shard into the cache, and gives its failures.
    pub fn run_shard(&self, shard: Shard) -> Vec<String> {
        let progress = Progress::new(false);
        let engine = self.engine(&progress);
        let by_dataset = self
            .divide(engine, shard.of)
            .swap_remove(shard.number - 1)
            .into_iter()
            .into_group_map_by(Piece::dataset);
        let failures = self.ledger.map(
            by_dataset.into_iter().sorted_by_key(|(at, _)| *at).collect(),
            |(at, pieces)| match &self.datasets[at] {
                Loaded::Rows(dataset, plan) => {
                    let units = pieces
                        .into_iter()
                        .filter_map(
                            |piece| if let Piece::Unit(unit) = piece { Some(unit) } else { None },
                        )
                        .collect_vec();
                    let mut results = Results::default();
                    for outcome in engine.run(plan, dataset, &units) {
                        let grid = Grid { experiment: self.experiment, dataset, outcome: &outcome };
                        grid.add_to(&mut results, &|_| false);
                        results
                            .failures
                            .extend(self.resample(engine, plan, &grid).and_then(Result::err));
                    }
                    results.failures
                }
                Loaded::Counts(counts, key) => {
                    let ranked = self.ledger.map(pieces, |piece| {
                        if let Piece::Trial(_, trial) = piece {
                            engine.rank(counts, key, trial).err()
                        } else {
                            None
                        }
                    });
                    ranked
                        .into_iter()
                        .flatten()
                        .filter_map(|absence| {
                            if let Absence::Failed(why) = absence { Some(why) } else { None }
                        })
                        .collect()
                }
            },
        );
        failures.concat()
    }

    /// What a run would do, without doing it.
    pub fn dry_run(&self) -> Results {
        let (progress, mut results, mut totals) =
            (Progress::new(false), Results::default(), [0; 3]);
        let (engine, experiment) = (self.engine(&progress), self.experiment);
        let method = |piece: &Piece| match piece {
            Piece::Unit(unit) => unit.algorithm,
            Piece::Trial(_, trial) => trial.method,
        };
        for pieces in self
            .pieces(engine)
            .chunk_by(|a, b| a.dataset() == b.dataset() && method(a) == method(b))
        {
            let (loaded, at) = (&self.datasets[pieces[0].dataset()], method(&pieces[0]));
            let cells = pieces
                .iter()
                .map(|&piece| self.standing(engine, piece).0)
                .fold([0; 3], |sum, more| [0, 1, 2].map(|i| sum[i] + more[i]));
            let (name, candidates, obstacles) = match loaded {
                Loaded::Counts(..) => (experiment.rankings[at].label(), Field::Null, String::new()),
                Loaded::Rows(_, plan) => {
                    let (row, mut obstacles) = (
                        &experiment.algorithms[at],
                        (0..experiment.indices.len())
                            .filter_map(|index| plan.obstacle(at, index))
                            .unique(),
                    );
                    (
                        row.label(),
                        plan.algorithm_obstacle(at)
                            .is_none()
                            .then(|| plan.candidates(row, at))
                            .into(),
                        obstacles.join(crate::table::Notes::BETWEEN),
                    )
                }
            };
            let note = Some(obstacles).filter(|note| !note.is_empty());
            results.add("plan", row!["dataset" => loaded.name(), "method" => name, "candidates" => candidates, "cells" => cells.iter().sum::<usize>(), "cached" => cells[0], "not_applicable" => cells[1], "to_compute" => cells[2], "note" => note]);
            totals = [0, 1, 2].map(|i| totals[i] + cells[i]);
        }
        let [cached, unfit, left] = totals.map(|cells| grouped(cells as u64));
        results.findings.push(format!(
            "{} on {}: {cached} cached, {unfit} cannot apply, {left} to compute.",
            count(totals.iter().sum(), "cell"),
            count(self.datasets.len(), "dataset")
        ));
        results
    }
}
