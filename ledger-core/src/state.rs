//! Tables of rows, held in memory over an optional backing store.
//!
//! The same code serves the live ledger, an audit and a look at the past. Rows are derived from the
//! log, so their layout is free to change with [`Table::LAYOUT`].

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use bincode::{Decode, Encode, config};

use super::layer::{Change, Layer, RowKey};

/// Keys and values, in key order.
pub type Pairs<'a> = Box<dyn Iterator<Item = (Vec<u8>, Vec<u8>)> + 'a>;

const ROW_LIMIT_BYTES: usize = 256 << 20;

macro_rules! tables {
    ($($table:ident),* $(,)?) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Table { $($table),* }

        impl Table {
            pub const ALL: &[Self] = &[$(Self::$table),*];
            pub const NAMES: &[&str] = &[$(stringify!($table)),*];
        }
    };
}

// The tables from `Log` on describe the log itself, so a group that is refused does not undo them.
tables! {
    Policy, Keys, Invited, Ballots, Vouched, Claims, Evidence, Beliefs, Reports, Files, Violations, Erased,
    Sources, LostAdoptions, CitedNames,
    Log, Tip, Positions, Marks, Outcomes, Mentions, Unpurged, Undo, Endings, Bearings, Classes, Members,
}

impl Table {
    /// Raise this when a row or a table changes; stores then rebuild themselves from the log.
    pub const LAYOUT: u32 = 6;
}

/// A type that is stored in one table.
pub trait Row: Encode + Decode<()> {
    const TABLE: Table;
}

#[macro_export]
macro_rules! stored_in {
    ($($row:ty => $table:ident),* $(,)?) => {$(
        impl $crate::Row for $row {
            const TABLE: $crate::Table = $crate::Table::$table;
        }
    )*};
}

/// Rows that were committed earlier. A read that fails gives nothing and sets `has_failed`.
pub trait Backing: Send + Sync {
    fn get(&self, table: Table, key: &[u8]) -> Option<Vec<u8>>;
    /// The rows from the key `start` on.
    fn scan(&self, table: Table, start: &[u8]) -> Pairs<'_>;
    fn has_failed(&self) -> bool;
}

#[derive(Default)]
pub struct State {
    backing: Option<Arc<dyn Backing>>,
    /// Final, but not yet in the backing store.
    settled: Layer,
    changes: Layer,
    undo: Vec<Undo>,
    met_bad_row: AtomicBool,
}

struct Undo {
    table: Table,
    key: RowKey,
    change: Option<Change>,
}

/// Rows on their way into `store`, which may so far hold any part of them.
struct InTransit {
    rows: Arc<Layer>,
    store: Arc<dyn Backing>,
}

impl State {
    pub fn over(backing: Arc<dyn Backing>) -> Self {
        Self { backing: Some(backing), ..Self::default() }
    }

    /// Whether a read has failed. If so, nothing computed from this state may be acted on.
    pub fn has_failed(&self) -> bool {
        self.met_bad_row.load(Ordering::Relaxed)
            || self.backing.as_ref().is_some_and(|backing| backing.has_failed())
    }

    pub fn mark_failed(&self) {
        self.met_bad_row.store(true, Ordering::Relaxed);
    }

    pub fn get<R: Row>(&self, key: &[u8]) -> Option<R> {
        match self.changes.get(R::TABLE, key).or_else(|| self.settled.get(R::TABLE, key)) {
            Some(change) => self.decode(change?),
            None => self.decode(&self.backing.as_ref()?.get(R::TABLE, key)?),
        }
    }

    /// The rows whose keys begin with `prefix`, in key order.
    pub fn scan<R: Row>(&self, prefix: &[u8]) -> impl Iterator<Item = (Vec<u8>, R)> + use<'_, R> {
        let prefix = prefix.to_vec();
        // The row after the last may be of another type, so it must not be decoded.
        let rows =
            self.pairs(R::TABLE, &prefix).take_while(move |(key, _)| key.starts_with(&prefix));
        rows.map_while(|(key, value)| Some((key, self.decode(&value)?)))
    }

    /// The rows from the key `start` on.
    pub fn scan_from<R: Row>(
        &self,
        start: &[u8],
    ) -> impl Iterator<Item = (Vec<u8>, R)> + use<'_, R> {
        self.pairs(R::TABLE, start).map_while(|(key, value)| Some((key, self.decode(&value)?)))
    }

    /// Every row of a table, in key order.
    pub fn rows<R: Row>(&self) -> impl Iterator<Item = R> + use<'_, R> {
        self.scan_from(&[]).map(|(_, row)| row)
    }

    /// The encoded rows from the key `start` on.
    pub fn pairs(&self, table: Table, start: &[u8]) -> Pairs<'_> {
        let kept = self.backing.as_ref().map(|backing| backing.scan(table, start));
        let kept = kept.unwrap_or_else(|| Box::new(std::iter::empty()));
        self.changes.scan_over(self.settled.scan_over(kept, table, start), table, start)
    }

    pub fn put<R: Row>(&mut self, key: &[u8], row: &R) {
        self.change(R::TABLE, key, Some(encode(row).into()));
    }

    pub fn remove<R: Row>(&mut self, key: &[u8]) {
        self.change(R::TABLE, key, None);
    }

    /// Puts back a row that [`State::rows_before_changes`] gave.
    pub fn put_encoded(&mut self, table: Table, key: &[u8], row: Option<&[u8]>) {
        self.change(table, key, row.map(Into::into));
    }

    /// Each row written since [`State::settle`], with what it held then.
    pub fn rows_before_changes(&self) -> Vec<(Table, Vec<u8>, Option<Vec<u8>>)> {
        let of = |&table| self.changes.of(table).map(move |(key, _)| (table, key));
        let changed = Table::ALL.iter().flat_map(of);
        changed.map(|(table, key)| (table, key.to_vec(), self.settled_row(table, key))).collect()
    }

    /// Each row with an id for its key that the rules have written since [`State::keep`], with what it held then.
    pub(crate) fn rows_before_group<R: Row>(&self) -> BTreeMap<[u8; 16], Option<R>> {
        let mut before = BTreeMap::new();
        for Undo { table, key, change } in &self.undo {
            if let (true, RowKey::Id(id)) = (*table == R::TABLE, key) {
                before.entry(*id).or_insert_with(|| match change {
                    Some(row) => self.decode(row.as_ref()?),
                    None => self.decode(&self.settled_row(R::TABLE, id)?),
                });
            }
        }
        before
    }

    /// Edits a row, if it is there.
    pub fn update<R: Row>(&mut self, key: &[u8], edit: impl FnOnce(&mut R)) {
        if let Some(mut row) = self.get(key) {
            edit(&mut row);
            self.put(key, &row);
        }
    }

    /// Makes what the rules have written final.
    pub fn keep(&mut self) {
        self.undo.clear();
    }

    /// Undoes what the rules have written since [`State::keep`].
    pub fn roll_back(&mut self) {
        while let Some(Undo { table, key, change }) = self.undo.pop() {
            match change {
                Some(change) => _ = self.changes.insert(table, key, change),
                None => self.changes.forget(table, &key),
            }
        }
    }

    /// Puts all that has been written beyond the reach of [`State::abandon`].
    pub fn settle(&mut self) {
        self.keep();
        self.settled.absorb(std::mem::take(&mut self.changes));
    }

    /// Forgets all that has been written since [`State::settle`].
    pub fn abandon(&mut self) {
        self.keep();
        self.changes = Layer::default();
    }

    /// Whether anything has been written to `table` since [`State::settle`].
    pub fn has_changed(&self, table: Table) -> bool {
        self.changes.of(table).next().is_some()
    }

    pub fn settled_rows(&self) -> usize {
        self.settled.len()
    }

    /// Hands over the settled rows, which `store` lacks. They are still read, from above `store`.
    pub fn hand_over(&mut self, store: Arc<dyn Backing>) -> Arc<Layer> {
        let rows = Arc::new(std::mem::take(&mut self.settled));
        self.backing = Some(Arc::new(InTransit { rows: rows.clone(), store }));
        rows
    }

    /// Takes less memory for the same rows.
    pub fn compact(&mut self) {
        self.changes.compact();
    }

    /// Forgets the changes to one table.
    pub fn discard(&mut self, table: Table) {
        self.changes.clear(table);
    }

    fn settled_row(&self, table: Table, key: &[u8]) -> Option<Vec<u8>> {
        match self.settled.get(table, key) {
            Some(row) => row.map(<[u8]>::to_vec),
            None => self.backing.as_ref()?.get(table, key),
        }
    }

    fn change(&mut self, table: Table, key: &[u8], value: Change) {
        let change = self.changes.insert(table, key.into(), value);
        if table < Table::Log {
            self.undo.push(Undo { table, key: key.into(), change });
        }
    }

    fn decode<R: Row>(&self, bytes: &[u8]) -> Option<R> {
        let decoded =
            bincode::decode_from_slice(bytes, config::standard().with_limit::<ROW_LIMIT_BYTES>());
        decoded.map(|(row, _)| row).inspect_err(|_| self.mark_failed()).ok()
    }
}

impl Backing for InTransit {
    fn get(&self, table: Table, key: &[u8]) -> Option<Vec<u8>> {
        let change = self.rows.get(table, key);
        change.map_or_else(|| self.store.get(table, key), |change| change.map(<[u8]>::to_vec))
    }

    fn scan(&self, table: Table, start: &[u8]) -> Pairs<'_> {
        self.rows.scan_over(self.store.scan(table, start), table, start)
    }

    fn has_failed(&self) -> bool {
        self.store.has_failed()
    }
}

pub(crate) fn encode(value: &impl Encode) -> Vec<u8> {
    // Writing to memory cannot fail, and no row has a fallible encoder.
    bincode::encode_to_vec(value, config::standard()).unwrap_or_default()
}
