//! What every command shares: the loaded plugins, and the way from an experiment to its output.

use super::args::Common;
use super::{DONE, FAILED, note};
use crate::experiment::Experiment;
use crate::files::{self, Outputs};
use crate::job::Job;
use crate::ledger::{Ledger, cache};
use crate::output::{self, Choice};
use crate::registry::Registry;
use crate::results::{Measure, Results, check_table, spec};
use crate::supervisor::{Worker, standard_output};
use crate::table::Table;
use crate::wording::{count, printable};
use anyhow::Result;
use itertools::Itertools;
use std::path::{Path, PathBuf};

/// The datasets whose reading is told one by one.
const MOST_TOLD: usize = 30;
/// A table of people that is longer than this must be named to be written more than once.
const MOST_REPEATED: usize = 100_000;
/// It has eight numbers for each student in each profile, and `students` sums it up.
const IN_DETAIL: &str = "student_memberships";

pub struct Session {
    pub common: Common,
    pub registry: Registry,
}

impl Session {
    pub fn new(mut common: Common, plugins: &[PathBuf], uses_methods: bool) -> Result<Self> {
        common.table.iter().try_for_each(|name| check_table(name))?;
        // A worker that follows a crash has nothing new to say.
        common.quiet |= Worker::current().is_some_and(|worker| worker.singly);
        let mut registry = if uses_methods && !common.no_bundled {
            Registry::bundled()?
        } else {
            Registry::default()
        };
        plugins.iter().try_for_each(|path| Worker::loading(path, || registry.load(path)))?;
        Ok(Self { common, registry })
    }

    pub fn note(&self, text: impl std::fmt::Display) {
        if !self.common.quiet {
            note(text);
        }
    }

    /// Prints text as the command's result.
    pub fn say(&self, text: &str) -> Result<u8> {
        standard_output(|out| Ok(out.write_all(text.as_bytes())?)).map(|()| DONE)
    }

    pub fn print(&self, results: &Results, mut choice: Choice) -> Result<()> {
        if !self.common.table.is_empty() {
            (choice.shown, choice.named) = (self.common.table.clone(), true);
        }
        standard_output(|out| output::print(out, results, &choice, self.common.format))
    }

    /// Prints the tables of a command that runs no experiment.
    pub fn list(&self, results: &Results, shown: &[&str], inputs: &[PathBuf]) -> Result<()> {
        if let Some(folder) = &self.common.out {
            let mut outputs = Outputs::sparing(inputs);
            output::folder::write_tables(&mut outputs, folder, results)?;
            outputs.finish()?;
        }
        self.print(results, Choice::of(shown))
    }

    pub fn ledger(&self, cached: bool) -> Ledger {
        Ledger::new(cache::folder().filter(|_| cached && !self.common.no_cache), false)
    }

    /// Adds what the command line asks of any experiment.
    pub fn complete(&self, mut experiment: Experiment) -> Experiment {
        experiment.seed = self.common.seed.unwrap_or(experiment.seed);
        experiment.keeping(&self.common.table, self.common.out.is_some())
    }

    pub fn prepare<'a>(
        &'a self,
        experiment: &'a Experiment,
        ledger: &'a Ledger,
    ) -> Result<Job<'a>> {
        let job = Job::prepare(experiment, &self.registry, ledger)?;
        let of_files = job
            .datasets
            .iter()
            .zip(&experiment.datasets)
            .filter(|(_, spec)| spec.path.is_some())
            .map(|(loaded, _)| loaded)
            .collect_vec();
        of_files.iter().take(MOST_TOLD).for_each(|loaded| self.note(loaded.account().summary()));
        for (number, what) in [
            (of_files.len().saturating_sub(MOST_TOLD), "more from files"),
            (job.datasets.len() - of_files.len(), "simulated"),
        ] {
            (number > 0).then(|| {
                self.note(format_args!(
                    "{} {what}; the table `datasets` has their sizes",
                    count(number, "dataset")
                ))
            });
        }
        Ok(job)
    }

    /// Runs a job, making the detailed tables that will be printed or written.
    fn compute(&self, job: &Job, also: &[String]) -> Results {
        let asked = [also, &self.common.table, &job.experiment.tables].concat();
        let everything = self.common.out.is_some();
        let mut results = job.run(
            &|table| everything || asked.iter().any(|name| spec(name).name == table),
            !self.common.quiet,
        );
        if let Some(table) = results.table(IN_DETAIL).filter(|table| self.is_bulky(job, table)) {
            if everything || self.common.format == output::Format::Json {
                self.note(format_args!(
                    "`{IN_DETAIL}` would have {} and is left out; --table {IN_DETAIL} asks for it",
                    count(table.len(), "row")
                ));
            }
            results.remove(IN_DETAIL);
        }
        results
    }

    fn is_bulky(&self, job: &Job, table: &Table) -> bool {
        let (spec, mut named) =
            (spec(&table.name), self.common.table.iter().chain(&job.experiment.tables));
        table.len() > MOST_REPEATED
            && spec.keys.contains(&"id")
            && !named.any(|name| name == spec.name)
    }

    /// Runs an experiment, writes `--out` and prints. `manifest` is spared like any input.
    pub fn analyse(
        &self,
        experiment: Experiment,
        choice: Choice,
        manifest: Option<&Path>,
    ) -> Result<u8> {
        self.common.out.as_deref().map(files::check_writable).transpose()?;
        let (experiment, ledger) = (self.complete(experiment), self.ledger(true));
        let job = self.prepare(&experiment, &ledger)?;
        let status = self.deliver(&job, choice, manifest)?;
        ledger.close().map(|()| status)
    }

    fn deliver(&self, job: &Job, mut choice: Choice, manifest: Option<&Path>) -> Result<u8> {
        choice.extra.extend(job.experiment.tables.iter().cloned());
        // An ordered reference always gives this measure, but there is rarely room for it.
        choice.hidden.extend(
            Some(Measure::KappaQuadratic)
                .filter(|measure| !job.experiment.agreement.contains(measure))
                .map(Measure::column),
        );
        let results = self.compute(job, &[&choice.shown[..], &choice.extra].concat());
        if let Some(folder) = &self.common.out {
            self.write_folder(folder, job, &results, &choice, manifest)?;
        }
        let printed = self.print(&results, choice);
        let status = failures(&results.failures);
        printed
            .map(|()| status)
            .or_else(|fault| if status == FAILED { Ok(status) } else { Err(fault) })
    }

    fn write_folder(
        &self,
        folder: &Path,
        job: &Job,
        results: &Results,
        choice: &Choice,
        manifest: Option<&Path>,
    ) -> Result<()> {
        let (mut outputs, inputs) = (Outputs::sparing(&job.files(manifest)), job.inputs());
        output::folder::write_tables(&mut outputs, folder, results)?;
        let name = &job.experiment.name;
        outputs.write(&folder.join(crate::snapshot::IN_FOLDER), |file| {
            let tables = results.usual(&choice.extra).filter(|table| !self.is_bulky(job, table));
            crate::snapshot::write(file, name, &inputs, tables)
        })?;
        outputs.write(&folder.join("provenance.json"), |file| {
            output::json::write(file, inputs.iter())
        })?;
        crate::report::write(&mut outputs, folder, job, results, &inputs)?;
        outputs.finish()?;
        self.note(format_args!(
            "wrote {} and the tables beside it",
            folder.join("report.html").display()
        ));
        Ok(())
    }
}

/// Tells why cells failed, and gives the exit status.
pub fn failures(failures: &[String]) -> u8 {
    let times = failures.iter().counts();
    for failure in failures.iter().unique().take(10) {
        note(format_args!(
            "failed ({}): {}",
            count(times[failure], "time"),
            failure.lines().map(printable).join("\n")
        ));
    }
    if failures.is_empty() { DONE } else { FAILED }
}
