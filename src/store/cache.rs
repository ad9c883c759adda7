//! sled, behind a guard: on damaged files it may panic instead of returning an error.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use rayon::prelude::*;
use sled::{Batch, Transactional, Tree, transaction::TransactionError};

use crate::{Error, Result};

const CACHE_BYTES: u64 = 64 << 20;
/// sled's own lock can outlive its last holder by a few milliseconds.
const OPEN_ATTEMPTS: u32 = 1_000;
const OPEN_PAUSE: Duration = Duration::from_millis(2);

/// Numbered tables of keys and values.
pub(crate) struct Cache {
    path: PathBuf,
    database: Option<sled::Db>,
    trees: Vec<Tree>,
    has_failed: AtomicBool,
}

impl Cache {
    pub fn open(path: &Path, tables: &[&str]) -> Result<Self> {
        let mut cache = Self {
            path: path.to_owned(),
            database: None,
            trees: Vec::new(),
            has_failed: false.into(),
        };
        let (database, trees) = cache.guard(|| {
            let database = open_when_free(path)?;
            let trees = tables
                .iter()
                .map(|table| database.open_tree(table))
                .collect::<sled::Result<_>>()?;
            Ok((database, trees))
        })?;
        (cache.database, cache.trees) = (Some(database), trees);
        Ok(cache)
    }

    pub fn get(&self, table: usize, key: &[u8]) -> Option<Vec<u8>> {
        self.guard(|| self.trees[table].get(key)).ok()?.map(|value| value.to_vec())
    }

    pub fn scan(
        &self,
        table: usize,
        start: &[u8],
    ) -> impl Iterator<Item = (Vec<u8>, Vec<u8>)> + use<'_> {
        let mut pairs = self.trees[table].range(start.to_vec()..);
        let next = move || self.guard(|| pairs.next().transpose()).ok().flatten();
        std::iter::from_fn(next).fuse().map(|(key, value)| (key.to_vec(), value.to_vec()))
    }

    /// Writes all of the changes or none. `None` deletes.
    pub fn commit<'a>(
        &self,
        changes: impl Iterator<Item = (usize, &'a [u8], Option<&'a [u8]>)>,
    ) -> Result<()> {
        let mut batches = std::collections::BTreeMap::<usize, Batch>::new();
        for (table, key, value) in changes {
            let batch = batches.entry(table).or_default();
            match value {
                Some(value) => batch.insert(key, value),
                None => batch.remove(key),
            }
        }
        let trees: Vec<&Tree> = batches.keys().map(|&table| &self.trees[table]).collect();
        self.guard(|| {
            let applied = trees.as_slice().transaction(|trees| {
                Ok(trees
                    .iter()
                    .zip(batches.values())
                    .try_for_each(|(tree, batch)| tree.apply_batch(batch))?)
            });
            applied.map_err(
                |(TransactionError::Abort(cause) | TransactionError::Storage(cause))| cause,
            )
        })
    }

    /// Writes the changes with no transaction, a table to a core, which is twice as fast for many rows.
    pub fn write_loosely<'a>(
        &self,
        tables: Vec<impl Iterator<Item = (&'a [u8], Option<&'a [u8]>)> + Send>,
    ) -> Result<()> {
        let write = |tree: &Tree, (key, value): (&[u8], Option<&[u8]>)| match value {
            Some(value) => tree.insert(key, value).map(drop),
            None => tree.remove(key).map(drop),
        };
        self.trees.par_iter().zip(tables).try_for_each(|(tree, mut rows)| {
            self.guard(|| rows.try_for_each(|row| write(tree, row)))
        })
    }

    /// Hands sled's buffers to the system. It does not sync them.
    pub fn flush(&self) -> Result<()> {
        self.guard(|| self.database.iter().try_for_each(|database| database.flush().map(drop)))
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed)
    }

    pub fn mark_failed(&self) {
        self.has_failed.store(true, Ordering::Relaxed);
    }

    fn guard<T>(&self, call: impl FnOnce() -> sled::Result<T>) -> Result<T> {
        let outcome = catch_unwind(AssertUnwindSafe(call));
        outcome
            .unwrap_or_else(|_| Err(sled::Error::Unsupported("its files are damaged".to_owned())))
            .map_err(|cause| {
                self.mark_failed();
                let cause = match cause {
                    sled::Error::Io(cause) => cause,
                    other => std::io::Error::other(other),
                };
                Error::io("use the database in", &self.path, cause)
            })
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        let parts = (std::mem::take(&mut self.trees), self.database.take());
        _ = catch_unwind(AssertUnwindSafe(|| drop(parts)));
    }
}

fn open_when_free(path: &Path) -> sled::Result<sled::Db> {
    let open =
        || sled::Config::new().path(path).cache_capacity(CACHE_BYTES).flush_every_ms(None).open();
    for _ in 0..OPEN_ATTEMPTS {
        match open() {
            Err(sled::Error::Io(cause)) if cause.to_string().contains("could not acquire lock") => {
                std::thread::sleep(OPEN_PAUSE)
            }
            opened => return opened,
        }
    }
    open()
}
