//! Runs the grid: each algorithm proposes candidates, each index scores them and selects one, and
//! the selection meets the reference. It knows no method by name.

mod batch;
mod candidates;
mod frame;
mod ground;
mod listed;
mod outcome;
mod plan;
mod probe;
mod ranking;
mod selection;
mod sorting;
mod streamed;

pub use candidates::cluster;
pub use frame::{Form, Frame};
pub use outcome::{Absence, Candidate, Cell, Choice, Outcome, Partition, Selection};
pub use plan::{Plan, Unit};
pub use ranking::{Part, Ranked, Trial};

use crate::data::Dataset;
use crate::experiment::{AlgorithmRow, Experiment};
use crate::hashing::Hash;
use crate::ledger::Ledger;
use crate::progress::Progress;
use crate::registry::{Caller, Registry, Setup};
use cutbench_stats::Threads;
use ground::{Ground, Grounds};
use rayon::prelude::*;

/// The host's pool, for the kernels.
pub const THREADS: Threads =
    Threads(&|count, task| (0..count).into_par_iter().with_max_len(1 + count / 256).for_each(task));

#[derive(Clone, Copy)]
pub struct Engine<'a> {
    pub registry: &'a Registry,
    pub experiment: &'a Experiment,
    pub ledger: &'a Ledger,
    pub progress: &'a Progress,
}

/// One algorithm row on one dataset, while it is being worked on.
#[derive(Clone, Copy)]
struct Work<'a> {
    engine: Engine<'a>,
    row: &'a AlgorithmRow,
    repeat: usize,
    frame: &'a Frame,
}

/// An index, with the points and shared summaries that it works on.
struct Scorer<'a> {
    caller: Caller<'a>,
    ground: &'a Ground,
    /// Whether an additive index must search for the best cuts, since they are too many to try.
    searches: bool,
}

impl Engine<'_> {
    /// The outcome of each of the `wanted` units of a plan, in order.
    pub fn run(self, plan: &Plan, dataset: &Dataset, wanted: &[Unit]) -> Vec<Outcome> {
        let recalled: Vec<_> = wanted.iter().map(|&unit| self.recall(plan, unit)).collect();
        let pending = wanted.iter().zip(&recalled).flat_map(|(unit, cells)| {
            cells
                .iter()
                .enumerate()
                .filter(|(_, cell)| cell.is_none())
                .map(|(index, _)| (unit.algorithm, index))
        });
        let streams = |algorithm: usize| {
            self.experiment.algorithms[algorithm].setup.descriptor().streams_cuts
        };
        let grounds = Grounds::new(
            dataset,
            pending.map(|(a, i)| {
                (plan.index_frame(a, i), &self.experiment.indices[i].setup, streams(a))
            }),
        );
        let units: Vec<_> = wanted.iter().copied().zip(recalled).collect();
        self.ledger.map(units, |(unit, cells)| self.finish(plan, &grounds, unit, cells))
    }

    /// Each index's cell, where that is known without computing.
    pub fn recall(self, plan: &Plan, unit: Unit) -> Vec<Option<Cell>> {
        let cell = |index: usize| match plan.obstacle(unit.algorithm, index) {
            Some(reason) => Some(Cell::absent(Absence::NotApplicable(reason.into()))),
            None => self
                .ledger
                .recall(&self.cell_key(plan, unit, index))
                .map(|known| known.unwrap_or_else(|why| Cell::absent(Absence::Failed(why)))),
        };
        (0..self.experiment.indices.len()).map(cell).collect()
    }

    fn finish(
        self,
        plan: &Plan,
        grounds: &Grounds,
        unit: Unit,
        mut cells: Vec<Option<Cell>>,
    ) -> Outcome {
        let (row, frame) =
            (&self.experiment.algorithms[unit.algorithm], plan.frame(unit.algorithm));
        let work = Work { engine: self, row, repeat: unit.repeat, frame };
        let candidates = match plan.algorithm_obstacle(unit.algorithm) {
            Some(reason) => Err(Absence::NotApplicable(reason.into())),
            None if row.setup.descriptor().streams_cuts => Ok(Vec::new()),
            None => self
                .ledger
                .once(&self.proposal_key(plan, unit), &row.setup, || work.propose(&row.ks))
                .map_err(Absence::Failed),
        };
        self.progress.advance(1.0);
        let pending: Vec<usize> =
            (0..cells.len()).filter(|&index| cells[index].is_none()).collect();
        let groups = if self.ledger.singly {
            pending.chunks(1)
        } else {
            pending.chunks(pending.len().max(1))
        };
        let share = 1.0 / groups.len() as f64;
        for group in groups {
            let keys: Vec<_> =
                group.iter().map(|&index| self.cell_key(plan, unit, index)).collect();
            let scorers: Vec<_> = group
                .iter()
                .map(|&index| work.scorer(plan, grounds, unit.algorithm, index))
                .collect();
            let watch = self.ledger.watch(&keys[0], scorers[0].caller.setup);
            let computed = match &candidates {
                Err(absence) => vec![Cell::absent(absence.clone()); group.len()],
                Ok(_) if row.setup.descriptor().streams_cuts => work.stream(&scorers, share),
                Ok(candidates) => work.score_listed(candidates, &scorers, share),
            };
            for ((&index, key), cell) in group.iter().zip(&keys).zip(computed) {
                if cell.failure().is_none() {
                    watch.keep(key, &cell);
                }
                cells[index] = Some(cell);
            }
        }
        self.progress.advance(if pending.is_empty() { 1.0 } else { 0.0 });
        Outcome {
            unit,
            frame: frame.clone(),
            candidates,
            cells: cells.into_iter().flatten().collect(),
        }
    }

    /// Covers everything that a unit's candidates depend on.
    pub fn proposal_key(self, plan: &Plan, unit: Unit) -> crate::ledger::Key {
        let row = &self.experiment.algorithms[unit.algorithm];
        plan.key.and_method(self.registry, &row.setup).and(&(
            &row.ks,
            self.experiment.seed,
            unit.repeat,
        ))
    }

    fn cell_key(self, plan: &Plan, unit: Unit, index: usize) -> crate::ledger::Key {
        let (experiment, row) = (self.experiment, &self.experiment.algorithms[unit.algorithm]);
        let extras = row
            .setup
            .descriptor()
            .streams_cuts
            .then_some((experiment.every_score, experiment.landscapes));
        self.proposal_key(plan, unit)
            .and_method(self.registry, &experiment.indices[index].setup)
            .and(&(row.min_share, extras))
    }

    /// A seed that depends on the method, its changed parameters, k and the repeat, and on nothing
    /// else: every index scores the same candidates, and adding to a grid changes no other cell.
    pub fn seed(self, setup: &Setup, k: u32, repeat: usize) -> u64 {
        Hash::new()
            .value(&(self.experiment.seed, &setup.descriptor().id, setup.changes(), k, repeat))
            .seed()
    }
}

impl<'a> Work<'a> {
    fn scorer(
        self,
        plan: &'a Plan,
        grounds: &'a Grounds,
        algorithm: usize,
        index: usize,
    ) -> Scorer<'a> {
        let setup = &self.engine.experiment.indices[index].setup;
        let ground = grounds.get(plan.index_frame(algorithm, index), setup);
        Scorer::new(self.engine, setup, ground, self.repeat, plan.searches(algorithm, index))
    }

    fn algorithm(self) -> Caller<'a> {
        let setup = &self.row.setup;
        Caller::new(
            self.engine.registry,
            setup,
            self.engine.seed(setup, 0, self.repeat),
            self.frame.id,
            self.frame.arrays(),
        )
    }

    /// The fewest rows that a cluster of a selected candidate may have.
    fn least_size(self) -> f64 {
        (self.row.min_share * self.frame.n * (1.0 - cutbench_stats::TIE)).ceil()
    }
}

impl<'a> Scorer<'a> {
    fn new(
        engine: Engine<'a>,
        setup: &'a Setup,
        ground: &'a Ground,
        repeat: usize,
        searches: bool,
    ) -> Self {
        let caller = Caller::new(
            engine.registry,
            setup,
            engine.seed(setup, 0, repeat),
            ground.id,
            ground.arrays(setup.descriptor()),
        );
        Self { caller, ground, searches }
    }

    fn descriptor(&self) -> &'a cutbench_sdk::Descriptor {
        self.caller.setup.descriptor()
    }

    fn score(&self, batch: &batch::Batch) -> Result<crate::registry::Scores, String> {
        if batch.k == 1 && !self.descriptor().scores_one_cluster {
            return Ok(crate::registry::Scores::all_undefined(
                batch.count,
                "there is only one cluster".into(),
            ));
        }
        self.caller.score(&batch.arrays(&self.descriptor().needs), batch.count)
    }
}

/// The places of the scorers that share each ground, and so can share its summaries.
fn by_ground<'a>(
    scorers: &[Scorer<'a>],
    among: impl Iterator<Item = usize>,
) -> Vec<(&'a Ground, ground::Needs, Vec<usize>)> {
    let mut groups: Vec<(&Ground, ground::Needs, Vec<usize>)> = Vec::new();
    for at in among {
        let (ground, needs) = (scorers[at].ground, scorers[at].descriptor().needs.iter().copied());
        match groups.iter_mut().find(|group| group.0.id == ground.id) {
            Some(group) => {
                group.1.extend(needs);
                group.2.push(at);
            }
            None => groups.push((ground, needs.collect(), vec![at])),
        }
    }
    groups
}
