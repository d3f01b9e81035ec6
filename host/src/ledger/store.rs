//! Results on disk. Each process appends to a log of its own, and gives the log a name (a hard
//! link) for the scopes that it holds, since a name costs far less than a file.
//!
//! No file has two writers, so runs and shards can share a store without locks, on a network
//! drive too. Each record carries a checksum: one that is cut short or damaged is just not there.

use foldhash::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

pub const ENDING: &str = "log";

/// A log takes no new scope past this, since a run that wants one scope lists it whole.
const MOST_BYTES: u64 = 1 << 20;
/// Even a name is a cost beside a tiny dataset. So past its first scopes, a log is named only for
/// those whose results took this long. The others are found by any run that shares a named one.
const FIRST_SCOPES: usize = 16;
const WORTH_A_NAME: Duration = Duration::from_millis(2);
/// The work that a kill may lose: results wait to be written together until they took this long.
const MOST_AT_RISK: Duration = Duration::from_millis(10);

pub struct Store {
    pub folder: PathBuf,
    /// The folder of this build of the host.
    own: PathBuf,
    /// This process writes no more than this many bytes.
    limit: u64,
    known: Mutex<Known>,
    writer: Mutex<Writer>,
}

#[derive(Default)]
struct Known {
    /// The logs that have been listed, by their number in the file system.
    logs: HashSet<u64>,
    /// A key may be in several logs, of which one may be damaged.
    records: HashMap<u128, Vec<Record>>,
}

#[derive(Clone)]
struct Record {
    log: Arc<Path>,
    start: u64,
    length: usize,
    checksum: u128,
}

#[derive(Default)]
struct Writer {
    log: Option<Log>,
    written: u64,
    at_risk: Duration,
    fault: Option<io::Error>,
}

struct Log {
    file: BufWriter<File>,
    path: PathBuf,
    /// How long the results of each scope took; nothing once the log has its name.
    scopes: HashMap<u128, Option<Duration>>,
    bytes: u64,
}

/// A record starts with its key, its length and its checksum.
type Header = [u128; 3];

fn checksum(key: u128, bytes: &[u8]) -> u128 {
    key ^ xxhash_rust::xxh3::xxh3_128(bytes)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics under the lock")
}

impl Store {
    pub fn new(folder: PathBuf, limit: u64) -> Self {
        let own = folder.join(super::cache::build());
        Self { folder, own, limit, known: Mutex::default(), writer: Mutex::default() }
    }

    /// The names that a scope's logs take, one after another.
    fn names(&self, scope: u128) -> impl Iterator<Item = PathBuf> {
        (0..).map(move |number: u64| self.own.join(format!("{scope:032x}-{number}.{ENDING}")))
    }

    /// Lists the records of a scope.
    pub fn open(&self, scope: u128) {
        for (facts, path) in self.names(scope).map_while(|path| Some((path.metadata().ok()?, path)))
        {
            let mut known = locked(&self.known);
            if known.logs.insert(facts.ino()) {
                // Reading ends at the end of the log or at the first damage, which is the same here.
                let _ = known.list(path.into(), facts.len());
            }
        }
    }

    pub fn get(&self, key: u128) -> Option<Vec<u8>> {
        let records = locked(&self.known).records.get(&key)?.clone();
        records.into_iter().find_map(|record| {
            let mut bytes = vec![0; record.length];
            File::open(&record.log).ok()?.read_exact_at(&mut bytes, record.start).ok()?;
            (checksum(key, &bytes) == record.checksum).then_some(bytes)
        })
    }

    /// Keeps a result that `took` so long. After the first fault, such as a full disk, nothing
    /// more is written.
    pub fn put(&self, scope: u128, key: u128, bytes: &[u8], took: Duration) {
        let header: Header = [key, bytes.len() as u128, checksum(key, bytes)];
        let (size, writer) =
            ((size_of::<Header>() + bytes.len()) as u64, &mut *locked(&self.writer));
        if writer.fault.is_some() || writer.written + size > self.limit {
            return;
        }
        (writer.written, writer.at_risk) = (writer.written + size, writer.at_risk + took);
        let mut append = || {
            let log = self.log_for(scope, took, &mut writer.log)?;
            log.bytes += size;
            log.file.write_all(bytemuck::bytes_of(&header))?;
            log.file.write_all(bytes)?;
            if writer.at_risk >= MOST_AT_RISK {
                writer.at_risk = Duration::ZERO;
                log.file.flush()?;
            }
            Ok(())
        };
        writer.fault = append().err();
    }

    /// The current log if it can take the scope, and otherwise a new one.
    fn log_for<'a>(
        &self,
        scope: u128,
        took: Duration,
        current: &'a mut Option<Log>,
    ) -> io::Result<&'a mut Log> {
        if let Some(mut log) = current.take() {
            if log.bytes < MOST_BYTES || log.scopes.contains_key(&scope) {
                let early = log.scopes.len() < FIRST_SCOPES;
                let unnamed = log.scopes.entry(scope).or_insert(Some(Duration::ZERO));
                *unnamed = unnamed.map(|so_far| so_far + took);
                let due = unnamed.take_if(|so_far| early || *so_far >= WORTH_A_NAME).is_some();
                if !due || self.claim(scope, |name| std::fs::hard_link(&log.path, name)).is_ok() {
                    return Ok(current.insert(log));
                }
            }
            log.file.flush()?;
        }
        // Only the user can read the folder and the file.
        crate::files::private_folder(&self.own)?;
        let create =
            |name: &Path| File::options().write(true).create_new(true).mode(0o600).open(name);
        let (file, path) = self.claim(scope, create)?;
        let (file, scopes) =
            (BufWriter::with_capacity(64 << 10, file), HashMap::from_iter([(scope, None)]));
        Ok(current.insert(Log { file, path, scopes, bytes: 0 }))
    }

    /// Makes something under the first of a scope's names that is free.
    fn claim<T>(
        &self,
        scope: u128,
        make: impl Fn(&Path) -> io::Result<T>,
    ) -> io::Result<(T, PathBuf)> {
        let is_taken = |fault: &io::Error| fault.kind() == io::ErrorKind::AlreadyExists;
        let mut tries = self.names(scope).map(|name| Ok((make(&name)?, name)));
        tries.find(|made| !made.as_ref().is_err_and(is_taken)).expect("the names do not end")
    }

    /// Writes what is waiting. Gives the bytes that were written in all, and the first fault.
    pub fn close(&self) -> (u64, Option<io::Error>) {
        let Writer { log, written, fault, .. } = std::mem::take(&mut *locked(&self.writer));
        (written, fault.or_else(|| log?.file.flush().err()))
    }
}

impl Known {
    fn list(&mut self, log: Arc<Path>, size: u64) -> io::Result<()> {
        let file = File::open(&log)?;
        // The cache is trimmed from the logs that have gone unused longest.
        let _ = file.set_modified(std::time::SystemTime::now());
        let (mut reader, mut start) = (BufReader::new(file), 0);
        loop {
            let mut header = Header::default();
            reader.read_exact(bytemuck::bytes_of_mut(&mut header))?;
            let [key, length, checksum] = header;
            start += size_of::<Header>() as u64;
            if length > u128::from(size.saturating_sub(start)) {
                return Ok(());
            }
            self.records.entry(key).or_default().push(Record {
                log: log.clone(),
                start,
                length: length as usize,
                checksum,
            });
            reader.seek_relative(length as i64)?;
            start += length as u64;
        }
    }
}
