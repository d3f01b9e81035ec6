//! The commands that run no method.

use super::DONE;
use super::analyse::Input;
use super::session::Session;
use crate::data::{Counts, Dataset, DatasetSpec, Kind};
use crate::files::Outputs;
use crate::ledger::cache;
use crate::results::{Results, reading};
use crate::row;
use crate::simulation::{Simulated, Simulation};
use anyhow::{Context, Result};
use clap::{Args, CommandFactory, Subcommand};
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct Inspect {
    /// Read it as `cuts` and `items` would (responses), as `cluster` would, or as `rank` would [default: whichever fits]
    #[arg(long)]
    kind: Option<Kind>,
    /// With counts: the column of school sizes
    #[arg(long, value_name = "COL")]
    size: Option<String>,
    #[command(flatten)]
    input: Input,
}

#[derive(Args)]
pub struct Simulate {
    #[command(subcommand)]
    simulation: Simulation,
    /// With admissions: write the true ranking to this file [default: truth.csv in --out]
    #[arg(long, global = true, value_name = "FILE")]
    truth: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Cache {
    /// Show the cache's folder, size and limit
    Info,
    /// Remove every cached result
    Clear,
}

pub fn inspect(session: &Session, Inspect { kind, size, input }: Inspect) -> Result<u8> {
    let spec = DatasetSpec { size, ..input.spec(kind) };
    let account = if spec.holds_counts() {
        Counts::unranked(&spec)?.account
    } else {
        let (first, rereadable) = (
            Dataset::load(&spec),
            kind.is_none() && spec.path.as_ref().is_some_and(|path| path.is_file()),
        );
        let right_wrong = |dataset: &Dataset| {
            dataset.responses.is_none()
                && dataset.d() > 1
                && dataset.columns.iter().flatten().all(|&x| x == 0.0 || x == 1.0)
        };
        let as_responses =
            || Dataset::load(&DatasetSpec { kind: Some(Kind::Responses), ..spec.clone() });
        match first {
            Ok(dataset) if rereadable && right_wrong(&dataset) => as_responses(),
            Err(fault) if rereadable && fault.to_string().contains("no column is left") => {
                as_responses()
            }
            other => other,
        }?
        .account
    };
    let mut results = Results::default();
    results.findings.push(account.summary());
    reading::dataset(&mut results, &spec.name, &account);
    reading::inspection(&mut results, &account);
    session.list(&results, &["columns", "left_out", "datasets"], &spec.files()).map(|()| DONE)
}

pub fn simulate(session: &Session, options: &Simulate) -> Result<u8> {
    let (seed, out) = (session.common.seed.unwrap_or(1), session.common.out.as_ref());
    let Simulated { data, truth } = options.simulation.run(seed)?;
    let file = out.map(|out| {
        if out.extension().is_some_and(|ending| ending == "csv") {
            out.clone()
        } else {
            out.join(format!("{}.csv", options.simulation.name()))
        }
    });
    let beside = file.as_ref().map(|file| {
        if Some(file) == out {
            file.with_file_name(format!("{}-truth.csv", crate::data::name_of(file)))
        } else {
            file.with_file_name("truth.csv")
        }
    });
    let (mut outputs, mut written) = (Outputs::sparing(&[]), Vec::new());
    for (path, text) in
        [(file.as_ref(), Some(&data)), (options.truth.as_ref().or(beside.as_ref()), truth.as_ref())]
    {
        if let (Some(path), Some(text)) = (path, text) {
            outputs.text(path, text)?;
            written.push(format!("; wrote {}", path.display()));
        }
    }
    outputs.finish()?;
    let hardest = truth
        .iter()
        .flat_map(|truth| truth.lines())
        .find(|line| line.split(',').nth(1) == Some("1"))
        .and_then(|line| line.split(',').next());
    let hardest = hardest.map(|name| format!("; the hardest is {name}")).unwrap_or_default();
    session.note(format_args!(
        "simulated {} with seed {seed}{hardest}{}",
        options.simulation.name(),
        written.concat()
    ));
    if file.is_none() { session.say(&data) } else { Ok(DONE) }
}

pub fn init(session: &Session, folder: &Path) -> Result<u8> {
    crate::scaffold::starter(folder)?;
    let manifest =
        shlex::try_quote(&folder.join("experiment.toml").to_string_lossy())?.into_owned();
    session.say(&format!("Wrote {manifest} and its data. Next:\n\n  cutbench run {manifest} --out results\n  cutbench snapshot {manifest}\n"))
}

pub fn cache(session: &Session, command: &Cache) -> Result<u8> {
    let folder = cache::folder()
        .context("there is no home folder, and so no cache; set CUTBENCH_CACHE_DIR")?;
    if let Cache::Clear = command {
        cache::trim(&folder, 0).with_context(|| format!("cannot empty {}", folder.display()))?;
    }
    let (logs, mut results) = (cache::logs(&folder), Results::default());
    results.add("cache", row!["folder" => folder.display().to_string(), "files" => logs.len(), "bytes" => logs.iter().map(|log| log.bytes).sum::<u64>(), "limit" => cache::limit()]);
    session.list(&results, &["cache"], &[]).map(|()| DONE)
}

pub fn completions(session: &Session, shell: clap_complete::Shell) -> Result<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut super::Cli::command(), "cutbench", &mut script);
    session.say(&String::from_utf8_lossy(&script))
}
