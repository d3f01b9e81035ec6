//! Keeps a plugin from taking a run down. The command runs again in a worker process, which
//! records each method as it starts and finishes it. After a crash the worker is restarted, finds
//! its finished results, and runs the rest one method at a time; a method that then fails alone
//! is blamed, and the worker goes on without it.

mod worker;

pub use worker::{Worker, standard_input, standard_output};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, kill_process_group};
use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use std::collections::BTreeMap;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

const FOLDER_VARIABLE: &str = "CUTBENCH_WORKER";
const ORDERS: &str = "orders.json";
const JOURNAL: &str = "journal";
const INPUT: &str = "input";
const OUTPUT: &str = "output";

/// What a worker is told as it starts.
#[derive(Default, Serialize, Deserialize)]
struct Orders {
    singly: bool,
    timeout: Option<f64>,
    /// The failure of each result that must not be tried again.
    blamed: BTreeMap<u128, String>,
}

/// A line of the worker's journal.
#[derive(Serialize, Deserialize)]
enum Event {
    Start(u128, String),
    Finish(u128),
    TimedOut,
    /// The command ended by itself, with this status.
    Done(u8),
}

/// Runs this process's command in workers until one ends by itself, and gives its exit status.
pub fn supervise(timeout: Option<f64>, reads_input: bool) -> Result<u8> {
    let folder = tempfile::Builder::new()
        .prefix("cutbench-")
        .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))
        .tempdir()
        .with_context(no_room)?;
    if reads_input {
        let mut input = std::io::Read::take(std::io::stdin(), crate::limits::TEXT_BYTES + 1);
        std::fs::File::create(folder.path().join(INPUT))
            .and_then(|mut copy| std::io::copy(&mut input, &mut copy))
            .with_context(no_room)?;
    }
    let (group, mut orders) = (Group::ended_by_signals()?, Orders { timeout, ..Orders::default() });
    loop {
        std::fs::write(folder.path().join(ORDERS), serde_json::to_vec(&orders)?)
            .with_context(no_room)?;
        let status = group.run_worker(folder.path())?;
        if let signal @ 1.. = group.signal.load(SeqCst) {
            return Ok(128 + signal as u8);
        }
        let (mut working, mut cause) = (BTreeMap::new(), cause(status));
        for event in std::fs::read_to_string(folder.path().join(JOURNAL))
            .unwrap_or_default()
            .lines()
            .flat_map(serde_json::from_str)
        {
            match event {
                Event::Start(key, method) => drop(working.insert(key, method)),
                Event::Finish(key) => drop(working.remove(&key)),
                Event::TimedOut => {
                    cause = format!("ran past the timeout of {} s", timeout.unwrap_or_default())
                }
                Event::Done(status) => {
                    std::io::copy(
                        &mut std::fs::File::open(folder.path().join(OUTPUT))?,
                        &mut std::io::stdout(),
                    )?;
                    return Ok(status);
                }
            }
        }
        match working.pop_first() {
            Some((worker::LOADING, plugin)) => bail!("cannot load the plugin {plugin}: it {cause}"),
            _ if !orders.singly => orders.singly = true,
            Some((key, method)) if !orders.blamed.contains_key(&key) => {
                drop(orders.blamed.insert(key, format!("`{method}` {cause}")))
            }
            _ => bail!("the run {cause} outside any method; a plugin may have damaged its memory"),
        }
    }
}

fn no_room() -> String {
    format!(
        "cannot write a temporary file in {}; make room there, or set TMPDIR to another folder",
        std::env::temp_dir().display()
    )
}

fn cause(status: ExitStatus) -> String {
    match (status.signal(), status.code()) {
        (Some(signal), _) if signal == Signal::KILL.as_raw() => {
            "was killed (SIGKILL), which is what running out of memory looks like".into()
        }
        (Some(signal), _) if signal == Signal::ABORT.as_raw() => {
            "aborted (SIGABRT), as on running out of memory or stack".into()
        }
        (Some(signal), _) if signal == Signal::SEGV.as_raw() => {
            "crashed with a segmentation fault (SIGSEGV)".into()
        }
        (Some(signal), _) => format!(
            "crashed ({})",
            signal_hook::low_level::signal_name(signal).unwrap_or("an unknown signal")
        ),
        (None, code) => format!("exited with status {}", code.unwrap_or_default()),
    }
}

/// The worker and everything that it has started: one process group.
#[derive(Default)]
struct Group {
    leader: AtomicI32,
    /// The signal that asked the run to end, or 0.
    signal: AtomicI32,
}

impl Group {
    fn ended_by_signals() -> Result<Arc<Self>> {
        let (group, mut signals) = (
            Arc::new(Self::default()),
            signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?,
        );
        let shared = group.clone();
        std::thread::spawn(move || {
            for signal in &mut signals {
                shared.signal.store(signal, SeqCst);
                shared.kill();
            }
        });
        Ok(group)
    }

    fn kill(&self) {
        // The group may be gone already.
        let _ = Pid::from_raw(self.leader.load(SeqCst))
            .map(|leader| kill_process_group(leader, Signal::KILL));
    }

    fn run_worker(&self, folder: &Path) -> Result<ExitStatus> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(std::env::args_os().skip(1)).env(FOLDER_VARIABLE, folder).process_group(0);
        // Whatever a plugin prints must not end up among the results.
        let mut worker = command
            .stdin(Stdio::piped())
            .stdout(std::io::stderr())
            .spawn()
            .context("cannot start a worker")?;
        self.leader.store(worker.id() as i32, SeqCst);
        if self.signal.load(SeqCst) != 0 {
            self.kill();
        }
        // The worker ends its group when this closes, as it does even if this process is killed.
        let _lifeline = worker.stdin.take();
        let status = worker.wait();
        self.kill();
        self.leader.store(0, SeqCst);
        Ok(status?)
    }
}
