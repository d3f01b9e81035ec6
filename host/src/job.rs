//! An experiment with its data read and its limits checked, and the running of it into tables.

mod inputs;
mod shards;

pub use shards::Shard;

use crate::data::{Account, Counts, Dataset, DatasetSpec};
use crate::engine::{Engine, Outcome, Plan, Unit};
use crate::experiment::Experiment;
use crate::ledger::{Key, Ledger};
use crate::progress::Progress;
use crate::registry::Registry;
use crate::results::grid::Grid;
use crate::results::rankings::summary::Accuracy;
use crate::results::{self, Results, standards};
use anyhow::{Context, Result, bail};
use itertools::Itertools;
use rayon::prelude::*;
use std::sync::Arc;

pub enum Loaded {
    Rows(Arc<Dataset>, Plan),
    Counts(Box<Counts>, Key),
}

pub struct Job<'a> {
    pub experiment: &'a Experiment,
    pub registry: &'a Registry,
    ledger: &'a Ledger,
    pub datasets: Vec<Loaded>,
}

/// Says whether a detailed table is to be made.
pub type Wanted<'a> = &'a (dyn Fn(&str) -> bool + Sync);

impl Loaded {
    fn new(spec: &DatasetSpec, experiment: &Experiment, ledger: &Ledger) -> Result<Self> {
        if spec.holds_counts() {
            let counts = Counts::load(spec)?;
            let key = ledger.open(|| counts.hash());
            return Ok(Self::Counts(Box::new(counts), key));
        }
        let dataset = Dataset::load(spec)?;
        if let Some(options) = experiment.profiles.as_ref().filter(|_| dataset.d() == 2) {
            results::profiles::chosen_rows(&dataset, options)?;
        }
        let (key, plan) = rayon::join(
            || (!experiment.algorithms.is_empty()).then(|| ledger.open(|| dataset.quick_hash())),
            || Plan::new(experiment, &dataset),
        );
        let mut plan = plan?;
        plan.key = key.unwrap_or_default();
        Ok(Self::Rows(Arc::new(dataset), plan))
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Rows(dataset, _) => &dataset.name,
            Self::Counts(counts, _) => &counts.name,
        }
    }

    pub fn account(&self) -> &Account {
        match self {
            Self::Rows(dataset, _) => &dataset.account,
            Self::Counts(counts, _) => &counts.account,
        }
    }

    pub fn rows(&self) -> Option<&Arc<Dataset>> {
        if let Self::Rows(dataset, _) = self { Some(dataset) } else { None }
    }

    fn has_reference(&self) -> bool {
        match self {
            Self::Rows(dataset, _) => dataset.reference.is_some(),
            Self::Counts(counts, _) => counts.reference.is_some(),
        }
    }
}

impl<'a> Job<'a> {
    /// Reads every dataset, and reports all that are wrong before any work starts.
    pub fn prepare(
        experiment: &'a Experiment,
        registry: &'a Registry,
        ledger: &'a Ledger,
    ) -> Result<Self> {
        let load = |spec: &DatasetSpec| {
            let loaded = Loaded::new(spec, experiment, ledger);
            match &spec.origin {
                Some(origin) => {
                    loaded.with_context(|| format!("{origin}: dataset `{}`", spec.name))
                }
                None => loaded,
            }
        };
        let (datasets, faults): (Vec<_>, Vec<_>) = experiment
            .datasets
            .par_iter()
            .map(load)
            .collect::<Vec<_>>()
            .into_iter()
            .partition_result();
        if !faults.is_empty() {
            let faults = faults.iter().map(|fault| format!("{fault:#}")).join("\n");
            let as_keys = experiment.datasets[0].origin.is_some() && faults.contains(" --");
            bail!(
                "{faults}{}",
                if as_keys {
                    "\n(in a manifest, an option is the dataset's key of the same name: --na=9 is na = [9])"
                } else {
                    ""
                }
            );
        }
        let job = Self { experiment, registry, ledger, datasets };
        job.check_analyses().map(|()| job)
    }

    /// An analysis that fits no dataset is a mistake, not an empty table.
    fn check_analyses(&self) -> Result<()> {
        let (experiment, rows) =
            (self.experiment, || self.datasets.iter().filter_map(Loaded::rows));
        if experiment.items.is_some() && rows().all(|dataset| dataset.responses.is_none()) {
            bail!(
                "item analysis needs the responses to two or more items (in a manifest: a `key`, or kind = \"responses\")"
            );
        }
        if let Some(dataset) = rows()
            .next()
            .filter(|_| experiment.profiles.is_some() && rows().all(|dataset| dataset.d() != 2))
        {
            bail!(
                "profiles need exactly two features, and {} has {}: {}; choose two with --features",
                dataset.name,
                dataset.d(),
                crate::wording::some_of(&dataset.features)
            );
        }
        let names =
            experiment.cuts.iter().map(|options| options.names.len()).find(|&names| names > 0);
        if let Some(names) = names.filter(|&names| {
            !experiment.algorithms.iter().any(|row| row.ks.contains(&(names as u32)))
        }) {
            bail!("{names} levels are named, but another number is asked for");
        }
        Ok(())
    }

    fn engine<'b>(&'b self, progress: &'b Progress) -> Engine<'b> {
        Engine {
            registry: self.registry,
            experiment: self.experiment,
            ledger: self.ledger,
            progress,
        }
    }

    fn units(&self, dataset: usize) -> Vec<Unit> {
        let both =
            (0..self.experiment.algorithms.len()).cartesian_product(0..self.experiment.repeats);
        both.map(|(algorithm, repeat)| Unit { dataset, algorithm, repeat }).collect()
    }

    pub fn run(&self, wanted: Wanted, show_progress: bool) -> Results {
        let progress = Progress::new(show_progress);
        let engine = self.engine(&progress);
        progress.expect(self.pieces(engine).iter().map(shards::Piece::steps).sum());
        let each = self.ledger.map(self.datasets.iter().enumerate().collect(), |(at, loaded)| {
            let mut results = Results::default();
            results::reading::dataset(&mut results, loaded.name(), loaded.account());
            let accuracies = match loaded {
                Loaded::Rows(dataset, plan) => {
                    self.tabulate(
                        engine,
                        &mut results,
                        (dataset, plan),
                        &engine.run(plan, dataset, &self.units(at)),
                        wanted,
                    );
                    Vec::new()
                }
                Loaded::Counts(counts, key) => {
                    let tried = self.ledger.map(engine.trials(counts), |trial| {
                        (trial, engine.rank(counts, key, trial))
                    });
                    results::rankings::add(
                        &mut results,
                        self.experiment,
                        counts,
                        &tried,
                        wanted("acceptances"),
                    )
                }
            };
            (results, accuracies)
        });
        self.summarise(each)
    }

    fn tabulate(
        &self,
        engine: Engine,
        results: &mut Results,
        (dataset, plan): (&Arc<Dataset>, &Plan),
        outcomes: &[Outcome],
        wanted: Wanted,
    ) {
        let experiment = self.experiment;
        let grids =
            outcomes.iter().map(|outcome| Grid { experiment, dataset, outcome }).collect_vec();
        for grid in &grids {
            grid.add_to(results, wanted);
            experiment.cuts.iter().for_each(|options| {
                standards::add(results, grid, options, self.resample(engine, plan, grid), wanted)
            });
            experiment
                .profiles
                .iter()
                .for_each(|options| results::profiles::add(results, grid, options));
        }
        results::people::add(results, &grids, wanted);
        standards::add_reference(results, dataset);
        if experiment.cuts.is_some() && dataset.d() == 1 && wanted("histogram") {
            standards::add_histogram(results, dataset);
        }
        experiment.items.iter().for_each(|options| {
            results::items::add(results, dataset, options, wanted("option_curves"))
        });
    }

    /// The recommended index's cuts in each resample, if any are asked for.
    fn resample(
        &self,
        engine: Engine,
        plan: &Plan,
        grid: &Grid,
    ) -> Option<Result<Vec<Vec<f64>>, String>> {
        let resamples =
            Some(self.experiment.cuts.as_ref()?.bootstrap).filter(|&resamples| resamples > 0)?;
        standards::recommended(grid).map(|(index, _)| {
            engine.bootstrap(plan, grid.dataset, grid.outcome.unit, index, resamples)
        })
    }

    fn summarise(&self, each: Vec<(Results, Vec<Accuracy>)>) -> Results {
        let (mut results, mut accuracies, experiment) =
            (Results::default(), Vec::new(), self.experiment);
        for (part, more) in each {
            results.append(part);
            accuracies.extend(more);
        }
        results::rankings::summary::add(&mut results, experiment, &accuracies);
        if experiment.repeats > 1 {
            results::leaderboard::add_repeats(&mut results);
        }
        let referenced = self
            .datasets
            .iter()
            .filter(|loaded| loaded.has_reference())
            .map(Loaded::name)
            .collect_vec();
        results::leaderboard::add(&mut results, experiment, &referenced);
        if results.table("levels").is_some() {
            results.findings.push(standards::CAUTION.into());
        } else if results.findings.is_empty() {
            results.findings = results::findings::of_grid(&results);
        }
        results
    }
}
