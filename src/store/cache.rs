//! sled, behind a guard: on damaged files it may panic instead of returning an error.

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use sled::{Batch, IVec};

use super::{
    blocks::{self, Block},
    watchdog::Watchdog,
};
use crate::{Error, Result};

const CACHE_BYTES: u64 = 128 << 20;
/// sled's own lock can outlive its last holder by a few milliseconds.
const OPEN_ATTEMPTS: u32 = 1_000;
const OPEN_PAUSE: Duration = Duration::from_millis(2);

/// A table, a key, and its new value. `None` deletes.
type Change<'a> = (usize, &'a [u8], Option<&'a [u8]>);

/// Numbered tables of keys and values. Many threads may read while one writes.
pub(crate) struct Cache {
    path: PathBuf,
    database: Option<sled::Db>,
    watchdog: Option<Watchdog>,
    tables: Vec<Table>,
    has_failed: AtomicBool,
}

struct Table {
    name: &'static str,
    /// The key last sought, and its block from there on: the next is mostly a little further. The
    /// lock also keeps a reader from looking while a block is being split.
    recent: Mutex<Option<(IVec, Block)>>,
}

impl Cache {
    pub fn open(path: &Path, tables: &[&'static str]) -> Result<Self> {
        let tables = tables.iter().map(|name| Table { name, recent: Mutex::default() }).collect();
        let mut cache = Self {
            path: path.to_owned(),
            database: None,
            watchdog: None,
            tables,
            has_failed: false.into(),
        };
        cache.database = Some(cache.guard(|| open_when_free(path))?);
        cache.watchdog = Some(cache.guard(|| Ok(Watchdog::start(cache.database()?.clone())?))?);
        Ok(cache)
    }

    pub fn get(&self, table: usize, key: &[u8]) -> Option<Vec<u8>> {
        let found = self.guard(|| {
            let rest = self.rest_of_block(table, key)?;
            let row = rest.rows().next().transpose()?;
            Ok(row.filter(|(held, _)| *held == key).map(|(_, value)| value.to_vec()))
        });
        found.ok()?
    }

    /// The rows from the key `start` on.
    pub fn scan(
        &self,
        table: usize,
        start: &[u8],
    ) -> impl Iterator<Item = (Vec<u8>, Vec<u8>)> + use<'_> {
        let (mut next, mut rest) = (Some(start.to_vec()), Block::default());
        let mut next_row = move || {
            while rest.bytes.is_empty() {
                let Some(start) = next.take() else { return Ok(None) };
                rest = self.rest_of_block(table, &start)?;
                next = rest.end(self.tables[table].name).map(|end| [end, &[0]].concat());
            }
            Ok(Some(rest.take_row()?))
        };
        std::iter::from_fn(move || self.guard(&mut next_row).ok()?).fuse()
    }

    /// Writes all of the changes or none. They are in order of table and key.
    pub fn commit<'a>(&self, changes: impl IntoIterator<Item = Change<'a>>) -> Result<()> {
        self.guard(|| {
            let mut batch = None::<Batch>;
            self.rewrite(changes, |_, blocks| {
                let batch = batch.get_or_insert_default();
                for Block { name, bytes } in blocks {
                    if bytes.is_empty() { batch.remove(name) } else { batch.insert(name, bytes) }
                }
                Ok(())
            })?;
            let _held: Vec<_> = self.tables.iter().map(Table::hold_for_writing).collect();
            batch.map_or(Ok(()), |batch| self.database()?.apply_batch(batch))
        })
    }

    /// As [`Cache::commit`], but a block at a time: no reader waits long, and a crash may leave part.
    pub fn write_loosely<'a>(&self, changes: impl IntoIterator<Item = Change<'a>>) -> Result<()> {
        self.guard(|| {
            let database = self.database()?;
            self.rewrite(changes, |table, blocks| {
                // The block that is replaced goes last, so that each row is always to be found.
                blocks.into_iter().try_for_each(|Block { name, bytes }| {
                    let _held = table.hold_for_writing();
                    match bytes.is_empty() {
                        true => database.remove(name).map(drop),
                        false => database.insert(name, bytes).map(drop),
                    }
                })
            })
        })
    }

    /// Hands sled's buffers to the system. It does not sync them.
    pub fn flush(&self) -> Result<()> {
        self.guard(|| self.database()?.flush().map(drop))
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed)
    }

    pub fn mark_failed(&self) {
        self.has_failed.store(true, Ordering::Relaxed);
    }

    /// Marks it failed, and words the error.
    pub fn failure(&self, cause: io::Error) -> Error {
        self.mark_failed();
        Error::io("use the database in", &self.path, cause)
    }

    /// Hands `put` what takes the place of each block that `changes` touch.
    fn rewrite<'a>(
        &self,
        changes: impl IntoIterator<Item = Change<'a>>,
        mut put: impl FnMut(&Table, Vec<Block>) -> sled::Result<()>,
    ) -> sled::Result<()> {
        let mut changes = changes.into_iter().peekable();
        while let Some(&(number, key, _)) = changes.peek() {
            let table = &self.tables[number];
            let block = self.block_for(table.name, key)?;
            let is_inside = |(of, key, _): &Change| *of == number && block.reaches(table.name, key);
            let inside = std::iter::from_fn(|| changes.next_if(is_inside));
            put(table, block.changed(table.name, inside.map(|(_, key, value)| (key, value)))?)?;
        }
        Ok(())
    }

    /// The rows from `key` to the end of its block.
    fn rest_of_block(&self, table: usize, key: &[u8]) -> sled::Result<Block> {
        let (name, mut recent) = (self.tables[table].name, self.tables[table].hold());
        let known = recent.take().filter(|(from, it)| **from <= *key && it.reaches(name, key));
        let mut block = known.map_or_else(|| self.block_for(name, key), |(_, block)| Ok(block))?;
        block.skip_to(key)?;
        *recent = Some((key.into(), block.clone()));
        Ok(block)
    }

    /// The block that has `key`, or would have it.
    fn block_for(&self, table: &str, key: &[u8]) -> sled::Result<Block> {
        let last = blocks::last_name(table);
        let found = self.database()?.range(blocks::name_of(table, key)..=last.clone()).next();
        let (name, bytes) = found.transpose()?.unwrap_or_else(|| (last.into(), IVec::default()));
        Ok(Block { name, bytes })
    }

    fn database(&self) -> sled::Result<&sled::Db> {
        self.database.as_ref().ok_or_else(|| io::Error::other("it is closed").into())
    }

    fn guard<T>(&self, call: impl FnOnce() -> sled::Result<T>) -> Result<T> {
        match catch_unwind(AssertUnwindSafe(call)) {
            Ok(Ok(answer)) => Ok(answer),
            Ok(Err(sled::Error::Io(cause))) => Err(self.failure(cause)),
            Ok(Err(other)) => Err(self.failure(io::Error::other(other))),
            Err(_) => Err(self.failure(io::Error::other("its files are damaged"))),
        }
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        // sled flushes as it closes too, but by then nothing watches it.
        _ = self.flush();
        self.watchdog.take().into_iter().for_each(Watchdog::stop);
        let database = self.database.take();
        _ = catch_unwind(AssertUnwindSafe(|| drop(database)));
    }
}

impl Table {
    /// A panic under the lock has marked the cache as failed already.
    fn hold(&self) -> MutexGuard<'_, Option<(IVec, Block)>> {
        self.recent.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn hold_for_writing(&self) -> impl Sized {
        let mut recent = self.hold();
        *recent = None;
        recent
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn tables_behave_as_plain_maps_also_while_they_are_written() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::open(folder.path(), &["Log", "Logs"]).unwrap();
        let (mut model, mut random) = (BTreeMap::new(), StdRng::seed_from_u64(1));
        for round in 0..60 {
            let mut change = || {
                let length = random.random_range(0..5);
                let key: Vec<u8> =
                    (0..length).map(|_| [0, 1, 2, 255][random.random_range(0..4)]).collect();
                let value = vec![round; [0, 9, 300, 5_000][random.random_range(0..4)]];
                ((random.random_range(0..2), key), random.random_bool(0.6).then_some(value))
            };
            let changes: BTreeMap<_, _> = (0..=round).map(|_| change()).collect();
            let listed =
                || changes.iter().map(|((table, key), it)| (*table, &key[..], it.as_deref()));
            std::thread::scope(|scope| {
                scope.spawn(|| match round % 2 {
                    0 => cache.commit(listed()).unwrap(),
                    _ => cache.write_loosely(listed()).unwrap(),
                });
                for (place, value) in model.iter().filter(|(it, _)| !changes.contains_key(*it)) {
                    assert_eq!(cache.get(place.0, &place.1), *value, "round {round}");
                }
            });
            model.extend(changes.clone());
            for ((table, key), value) in &changes {
                assert_eq!(cache.get(*table, key), *value, "round {round}");
                let rest = model.range((*table, key.clone())..(table + 1, Vec::new()));
                let rest = rest.filter_map(|((_, key), value)| Some((key.clone(), value.clone()?)));
                assert!(cache.scan(*table, key).eq(rest), "round {round}");
            }
        }
        assert!(cache.database().unwrap().len() > 20 && !cache.has_failed());
    }
}
