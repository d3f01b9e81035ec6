//! The record of work: what is already known, what is being done, and what crashed. The cache,
//! recovery from a crash and shards are all this one mechanism.

pub mod cache;
mod store;

use crate::hashing::Hash;
use crate::registry::{Registry, Setup};
use crate::supervisor::Worker;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::path::PathBuf;
use std::time::Instant;
use store::Store;

/// A large result that took less than a second for this many bytes is quicker to recompute.
const WORTH_KEEPING: f64 = 30e6;
const ALWAYS_KEPT_BYTES: usize = 64 << 10;

/// Names a result by everything that it depends on.
#[derive(Clone, Copy, Default)]
pub struct Key {
    /// The data. Each build of the host has a store of its own.
    scope: u128,
    pub hash: u128,
}

impl Key {
    pub fn and(&self, more: &impl Serialize) -> Self {
        Self { hash: Hash::new().bytes(&self.hash.to_le_bytes()).value(more).digest(), ..*self }
    }

    /// A plugin counts by its bytes and environment, not by the version that it claims.
    pub fn and_method(&self, registry: &Registry, setup: &Setup) -> Self {
        let named = setup.parameters.values().filter_map(|value| registry.named(value.as_str()?));
        let plugins = std::iter::once(&setup.method).chain(named).map(|method| &method.plugin);
        let code: Vec<_> = plugins
            .map(|plugin| (plugin.file.as_ref().map(|file| &file.1), &plugin.environment))
            .collect();
        self.and(&(&setup.descriptor().id, &setup.parameters, code))
    }
}

#[derive(Default)]
pub struct Ledger {
    store: Option<Store>,
    worker: Option<&'static Worker>,
    /// After a crash, methods run one at a time, so that the next crash has one suspect.
    pub singly: bool,
    /// Keep everything, however cheap, since another process is waiting for it.
    keeps_all: bool,
}

/// A method at work. The supervisor knows of it until this is dropped.
pub struct Watch<'a> {
    ledger: &'a Ledger,
    key: u128,
    started: Instant,
}

impl Ledger {
    /// With no cache, a supervised run still keeps its results until it ends.
    pub fn new(cache: Option<PathBuf>, keeps_all: bool) -> Self {
        let worker = Worker::current();
        let store = match (cache, worker) {
            (Some(folder), _) => {
                Some(Store::new(folder, if keeps_all { u64::MAX } else { cache::limit() }))
            }
            (None, worker) => {
                worker.map(|worker| Store::new(worker.folder.join("results"), u64::MAX))
            }
        };
        Self { store, worker, singly: worker.is_some_and(|worker| worker.singly), keeps_all }
    }

    /// The root of the keys of results on some data, whose hash is taken only if it is needed.
    pub fn open(&self, data_hash: impl FnOnce() -> String) -> Key {
        let Some(store) = &self.store else { return Key::default() };
        let scope = Hash::new().bytes(data_hash().as_bytes()).digest();
        store.open(scope);
        Key { scope, hash: scope }
    }

    /// A stored result, or why the attempt to compute it brought the worker down.
    pub fn recall<T: DeserializeOwned>(&self, key: &Key) -> Option<Result<T, String>> {
        if let Some(blame) = self.worker.and_then(|worker| worker.blame(key.hash)) {
            return Some(Err(blame.into()));
        }
        self.store
            .as_ref()?
            .get(key.hash)
            .and_then(|bytes| postcard::from_bytes(&bytes).ok())
            .map(Ok)
    }

    pub fn has(&self, key: &Key) -> bool {
        self.store.as_ref().is_some_and(|store| store.get(key.hash).is_some())
    }

    pub fn watch(&self, key: &Key, setup: &Setup) -> Watch<'_> {
        self.worker.inspect(|worker| worker.start(key.hash, &setup.descriptor().id));
        Watch { ledger: self, key: key.hash, started: Instant::now() }
    }

    /// Recalls a result, or computes and keeps it. A failure is not kept.
    pub fn once<T: Serialize + DeserializeOwned>(
        &self,
        key: &Key,
        setup: &Setup,
        compute: impl FnOnce() -> Result<T, String>,
    ) -> Result<T, String> {
        self.recall(key).unwrap_or_else(|| {
            let watch = self.watch(key, setup);
            compute().inspect(|result| watch.keep(key, result))
        })
    }

    /// `f` of each item: in parallel, unless methods must run one at a time.
    pub fn map<T: Send, U: Send>(&self, items: Vec<T>, f: impl Fn(T) -> U + Sync + Send) -> Vec<U> {
        if self.singly {
            items.into_iter().map(f).collect()
        } else {
            items.into_par_iter().with_max_len(1).map(f).collect()
        }
    }

    /// Ends a run. Fails if results that another process needs could not be stored.
    pub fn close(self) -> anyhow::Result<()> {
        let Some(store) = self.store else { return Ok(()) };
        match store.close() {
            (_, Some(fault)) if self.keeps_all => {
                anyhow::bail!("cannot write to the cache {}: {fault}", store.folder.display())
            }
            (written, _) if !self.keeps_all => cache::trim_after(&store.folder, written),
            _ => {}
        }
        Ok(())
    }
}

impl Watch<'_> {
    pub fn keep(&self, key: &Key, result: &impl Serialize) {
        let Some(store) = &self.ledger.store else { return };
        let Ok(size) = postcard::experimental::serialized_size(result) else { return };
        let worth = size <= ALWAYS_KEPT_BYTES
            || (size as f64) < WORTH_KEEPING * self.started.elapsed().as_secs_f64();
        if let Some(bytes) = (worth || self.ledger.keeps_all)
            .then(|| postcard::to_extend(result, Vec::with_capacity(size)).ok())
            .flatten()
        {
            store.put(key.scope, key.hash, &bytes, self.started.elapsed());
        }
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        self.ledger.worker.inspect(|worker| worker.finish(self.key));
    }
}
