//! A map whose latest changes can be taken back, so that a refused group leaves no trace.

use std::{collections::BTreeMap, ops::Deref};

/// Reads go through the map that it dereferences to.
#[derive(Clone)]
pub struct Table<K, V = ()> {
    rows: BTreeMap<K, V>,
    /// What each changed key held before, oldest first.
    undo: Vec<(K, Option<V>)>,
}

impl<K: Ord + Clone, V: Clone> Table<K, V> {
    pub fn set(&mut self, key: K, value: V) {
        let before = self.rows.insert(key.clone(), value);
        self.undo.push((key, before));
    }

    pub fn remove(&mut self, key: K) {
        let before = self.rows.remove(&key);
        self.undo.push((key, before));
    }

    /// Changes a row, if it exists.
    pub fn edit(&mut self, key: K, change: impl FnOnce(&mut V)) {
        if let Some(value) = self.rows.get_mut(&key) {
            self.undo.push((key, Some(value.clone())));
            change(value);
        }
    }

    /// Keeps or takes back every change since the last call.
    pub fn settle(&mut self, keep: bool) {
        for (key, before) in self.undo.drain(..).rev().filter(|_| !keep) {
            match before {
                Some(value) => self.rows.insert(key, value),
                None => self.rows.remove(&key),
            };
        }
    }
}

impl<K: Ord + Clone> Table<K> {
    pub fn add(&mut self, key: K) {
        self.set(key, ());
    }
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { rows: BTreeMap::new(), undo: Vec::new() }
    }
}

impl<K, V> Deref for Table<K, V> {
    type Target = BTreeMap<K, V>;

    fn deref(&self) -> &Self::Target {
        &self.rows
    }
}
