//! The user's cache: where it is, how large it may grow, and what identifies this build.

use super::store::ENDING;
use crate::hashing::Hash;
use std::collections::HashMap;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

const USUAL_MEGABYTES: f64 = 1000.0;
/// A small file takes a block of the disk.
const LEAST_BYTES: u64 = 4096;

pub fn folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("CUTBENCH_CACHE_DIR")
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from);
    chosen.or_else(|| Some(dirs::cache_dir()?.join("cutbench")))
}

/// In bytes.
pub fn limit() -> u64 {
    let chosen =
        std::env::var("CUTBENCH_CACHE_MB").ok().and_then(|megabytes| megabytes.parse().ok());
    (chosen.unwrap_or(USUAL_MEGABYTES) * 1e6) as u64
}

/// Tells one build of the host from another without reading all of it: its size, its time, and
/// its first page, where the linker puts a build id.
pub fn build() -> &'static str {
    static BUILD: LazyLock<String> = LazyLock::new(|| {
        let identify = || {
            let (file, mut start) = (std::fs::File::open(std::env::current_exe()?)?, Vec::new());
            let facts = file.metadata()?;
            file.take(4096).read_to_end(&mut start)?;
            std::io::Result::Ok(
                Hash::new().bytes(&start).value(&(facts.len(), facts.modified()?)).finish(),
            )
        };
        // A build that cannot be identified shares nothing with any other run.
        identify().unwrap_or_else(|_| Hash::new().value(&SystemTime::now()).finish())
    });
    &BUILD
}

pub struct Log {
    names: Vec<PathBuf>,
    pub bytes: u64,
    used: SystemTime,
}

/// The cache's own files, and nothing else that the folder may hold.
pub fn logs(folder: &Path) -> Vec<Log> {
    let entries = |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().flatten();
    let is_build = |entry: &std::fs::DirEntry| {
        entry
            .file_name()
            .to_str()
            .is_some_and(|name| name.len() == 32 && u128::from_str_radix(name, 16).is_ok())
    };
    let mut logs = HashMap::new();
    for entry in entries(folder).filter(is_build).flat_map(|build| entries(&build.path())) {
        let path = entry.path();
        if let Ok(facts) = entry.metadata()
            && let Ok(used) = facts.modified()
            && path.extension().is_some_and(|ending| ending == ENDING)
        {
            let log = Log { names: Vec::new(), bytes: facts.len(), used };
            logs.entry(facts.ino()).or_insert(log).names.push(path);
        }
    }
    logs.into_values().collect()
}

/// Removes the logs that have gone unused longest, until the rest fit in `limit` bytes.
pub fn trim(folder: &Path, limit: u64) -> std::io::Result<()> {
    let (mut logs, mut kept) = (logs(folder), 0);
    logs.sort_by_key(|log| std::cmp::Reverse(log.used));
    for log in logs {
        kept += log.bytes.max(LEAST_BYTES);
        for name in log.names.iter().filter(|_| kept > limit) {
            std::fs::remove_file(name)
                .or_else(|fault| if name.exists() { Err(fault) } else { Ok(()) })?;
            // This fails, as it should, while the folder holds another log.
            let _ = name.parent().map(std::fs::remove_dir);
        }
    }
    Ok(())
}

/// Listing the whole cache would slow a small run, so a run does it with a chance that grows
/// with what it wrote: about once for each hundredth of the limit.
pub fn trim_after(folder: &Path, written: u64) {
    let draw = Hash::new().value(&SystemTime::now()).seed() % (limit() / 100).max(1);
    if written > 0 && draw < written.max(LEAST_BYTES) {
        // Another run will try again.
        let _ = trim(folder, limit());
    }
}
