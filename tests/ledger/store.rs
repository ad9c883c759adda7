//! A small store whose files the tests can save, damage and put back.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use crate::common::{Sandbox, text};

pub struct Store {
    pub sandbox: Sandbox,
    pub journal: PathBuf,
    pub sled: PathBuf,
}

impl Store {
    /// Ten events: a promoted belief and a pending one.
    pub fn new() -> Self {
        let sandbox = Sandbox::with_ledger();
        sandbox.promoted("first");
        sandbox.remember("second");
        let paths = sandbox.ok(&["status"])["paths"].clone();
        Self { journal: text(&paths["journal"]).into(), sled: text(&paths["sled"]).into(), sandbox }
    }

    pub fn folder(&self) -> &Path {
        self.journal.parent().unwrap()
    }

    /// Opens the store, which must mend itself to `events` events. Gives what it said.
    #[track_caller]
    pub fn mends_to(&self, events: u64) -> String {
        let run = self.sandbox.run(&["log"]);
        assert_eq!(run.code, 0, "{run:?}");
        assert_eq!(self.sandbox.ok(&["verify"])["events"], events);
        run.stderr
    }
}

pub fn edit(path: &Path, edit: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(path).unwrap();
    edit(&mut bytes);
    fs::write(path, bytes).unwrap();
}

pub fn put_back(saved: &BTreeMap<PathBuf, Vec<u8>>, folder: &Path) {
    fs::remove_dir_all(folder).unwrap();
    for (path, bytes) in saved {
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes)).unwrap();
    }
}

pub fn rounds(default: u64) -> u64 {
    std::env::var("CREDENCE_FAULT_ROUNDS").map_or(default, |rounds| rounds.parse().unwrap())
}
