//! The worker's side: its journal, its clock, and the files that stand in for its input and output.

use super::{Event, FOLDER_VARIABLE, INPUT, JOURNAL, ORDERS, OUTPUT, Orders};
use anyhow::Result;
use rustix::process::{Signal, kill_current_process_group};
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// The key under which the loading of a plugin is recorded.
pub const LOADING: u128 = 1;

pub struct Worker {
    pub folder: PathBuf,
    /// An earlier worker of this run has crashed.
    pub singly: bool,
    orders: Orders,
    state: Mutex<State>,
}

struct State {
    journal: File,
    started: HashMap<u128, Instant>,
}

impl Worker {
    /// This process, if it is a worker.
    pub fn current() -> Option<&'static Self> {
        static CURRENT: LazyLock<Option<Worker>> = LazyLock::new(|| {
            let folder = PathBuf::from(std::env::var_os(FOLDER_VARIABLE)?);
            // A cutbench that a plugin starts inherits the variable, but leads no group.
            (rustix::process::getpgrp() == rustix::process::getpid()).then_some(())?;
            let orders: Orders =
                serde_json::from_slice(&std::fs::read(folder.join(ORDERS)).ok()?).ok()?;
            let state = State {
                journal: File::create(folder.join(JOURNAL)).ok()?,
                started: HashMap::new(),
            };
            Some(Worker { singly: orders.singly, folder, orders, state: Mutex::new(state) })
        });
        CURRENT.as_ref()
    }

    /// Starts the threads that end the worker if the supervisor dies or a method takes too long.
    pub fn guard(&'static self) {
        // When memory runs out, Linux should pick this process and no other.
        let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
        std::thread::spawn(|| {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            let _ = std::fs::remove_dir_all(&self.folder);
            let _ = kill_current_process_group(Signal::KILL);
        });
        let Some(timeout) = self.orders.timeout else { return };
        std::thread::spawn(move || {
            // An interpreter may take longer to start than a method may take to run.
            let allowed = |key: u128| if key == LOADING { timeout.max(60.0) } else { timeout };
            while !self
                .state()
                .started
                .iter()
                .any(|(&key, start)| start.elapsed().as_secs_f64() > allowed(key))
            {
                std::thread::sleep(Duration::from_millis(20));
            }
            let mut state = self.state();
            state.record(&Event::TimedOut);
            let _ = kill_current_process_group(Signal::KILL);
        });
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics under the lock")
    }

    pub fn blame(&self, key: u128) -> Option<&str> {
        self.orders.blamed.get(&key).map(String::as_str)
    }

    pub fn start(&self, key: u128, method: &str) {
        let mut state = self.state();
        state.started.insert(key, Instant::now());
        state.record(&Event::Start(key, method.into()));
    }

    pub fn finish(&self, key: u128) {
        let mut state = self.state();
        state.started.remove(&key);
        state.record(&Event::Finish(key));
    }

    /// Runs the loading of a plugin, which is code that can crash like any other.
    pub fn loading<T>(plugin: &std::path::Path, load: impl FnOnce() -> T) -> T {
        Self::current().inspect(|worker| worker.start(LOADING, &plugin.display().to_string()));
        let loaded = load();
        Self::current().inspect(|worker| worker.finish(LOADING));
        loaded
    }

    pub fn done(&self, status: u8) {
        if File::options().create(true).append(true).open(self.folder.join(OUTPUT)).is_ok() {
            self.state().record(&Event::Done(status));
        }
    }
}

impl State {
    fn record(&mut self, event: &Event) {
        // A journal that cannot be written reads as a crash outside any method.
        let _ = serde_json::to_string(event)
            .map(|line| self.journal.write_all((line + "\n").as_bytes()));
    }
}

/// The command's standard input, which a restarted worker can read again.
pub fn standard_input() -> io::Result<Box<dyn Read + Send>> {
    Ok(match Worker::current() {
        Some(worker) => Box::new(File::open(worker.folder.join(INPUT))?),
        None => Box::new(io::stdin()),
    })
}

/// Writes the command's results, and names their place if that fails.
pub fn standard_output(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let all = || {
        let mut out = io::BufWriter::new(match Worker::current() {
            Some(worker) => Box::new(File::create(worker.folder.join(OUTPUT))?) as Box<dyn Write>,
            None => Box::new(io::stdout()),
        });
        write(&mut out)?;
        Ok(out.flush()?)
    };
    all().map_err(|fault: anyhow::Error| match Worker::current() {
        _ if !fault.is::<io::Error>() => fault,
        Some(_) => fault.context(super::no_room()),
        None => fault.context("cannot write the results to standard output"),
    })
}
