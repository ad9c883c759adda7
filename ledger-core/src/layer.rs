//! Encoded rows in memory, which hide the rows of the same keys below them.

use std::{cmp::Ordering, collections::BTreeMap};

use super::{Pairs, Table};

/// Most keys are an id, which needs no allocation and compares as a number.
#[derive(PartialEq, Eq)]
pub(crate) enum RowKey {
    Id([u8; 16]),
    Other(Box<[u8]>),
}

/// `None` is a deletion.
pub(crate) type Change = Option<Box<[u8]>>;

#[derive(Default)]
pub struct Layer([BTreeMap<RowKey, Change>; Table::ALL.len()]);

impl Layer {
    pub fn len(&self) -> usize {
        self.0.iter().map(BTreeMap::len).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(BTreeMap::is_empty)
    }

    /// The changes to one table, in key order.
    pub fn of(&self, table: Table) -> impl Iterator<Item = (&[u8], Option<&[u8]>)> {
        self.0[table as usize].iter().map(|(key, change)| (key.bytes(), change.as_deref()))
    }

    /// None if this layer says nothing of the key.
    pub(crate) fn get(&self, table: Table, key: &[u8]) -> Option<Option<&[u8]>> {
        self.0[table as usize].get(&key.into()).map(Option::as_deref)
    }

    /// The rows `below`, which begin at the key `start`, with these changes made.
    pub(crate) fn scan_over<'a>(
        &'a self,
        below: Pairs<'a>,
        table: Table,
        start: &[u8],
    ) -> Pairs<'a> {
        let changed = self.0[table as usize].range(RowKey::from(start)..);
        let (mut changed, mut below) = (changed.peekable(), below.peekable());
        Box::new(std::iter::from_fn(move || {
            loop {
                let next_change = changed.peek().map(|(key, _)| key.bytes());
                if let Some(pair) =
                    below.next_if(|(key, _)| next_change.is_none_or(|next| key.as_slice() < next))
                {
                    return Some(pair);
                }
                let (key, change) = changed.next()?;
                below.next_if(|(replaced, _)| replaced == key.bytes());
                if let Some(value) = change {
                    return Some((key.bytes().to_vec(), value.to_vec()));
                }
            }
        }))
    }

    /// Gives the change that it replaces.
    pub(crate) fn insert(&mut self, table: Table, key: RowKey, change: Change) -> Option<Change> {
        self.0[table as usize].insert(key, change)
    }

    pub(crate) fn forget(&mut self, table: Table, key: &RowKey) {
        self.0[table as usize].remove(key);
    }

    pub(crate) fn clear(&mut self, table: Table) {
        self.0[table as usize].clear();
    }

    /// Keys that come in order leave a tree's nodes half full. This fills them.
    pub(crate) fn compact(&mut self) {
        self.0.iter_mut().for_each(|rows| *rows = std::mem::take(rows).into_iter().collect());
    }

    pub(crate) fn absorb(&mut self, newer: Self) {
        for (rows, newer) in self.0.iter_mut().zip(newer.0) {
            if rows.is_empty() {
                *rows = newer;
            } else {
                rows.extend(newer);
            }
        }
    }
}

impl RowKey {
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Id(id) => id,
            Self::Other(bytes) => bytes,
        }
    }
}

impl From<&[u8]> for RowKey {
    fn from(bytes: &[u8]) -> Self {
        bytes.try_into().map_or_else(|_| Self::Other(bytes.into()), Self::Id)
    }
}

impl Ord for RowKey {
    /// The order of the bytes. Replay makes a hundred of these an event.
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Id(left), Self::Id(right)) => {
                u128::from_be_bytes(*left).cmp(&u128::from_be_bytes(*right))
            }
            _ => self.bytes().cmp(other.bytes()),
        }
    }
}

impl PartialOrd for RowKey {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
