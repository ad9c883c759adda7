//! Remembers that the policy was strict, so that a ledger that cannot be read then blocks.
//!
//! The marker can only add strictness: a readable ledger is always asked. It lists the checkouts
//! that have seen the policy, since one whose configuration is gone no longer names its store.

use std::{fs, path::Path};

use ledger_format::Hash;

use crate::project::Project;

const MARKER: &str = "strict-hooks";

/// Brings the marker of ledger `id` up to date. A read-only store keeps the one that it has.
pub(super) fn note(project: &Project, id: Hash, is_strict: bool) {
    let marker = project.store_of(id).0.join(MARKER);
    if !is_strict {
        _ = fs::remove_file(marker);
    } else if !lists(&marker, project) {
        let others = fs::read_to_string(&marker).unwrap_or_default();
        _ = fs::write(marker, format!("{others}{}\n", project.root().display()));
    }
}

/// Whether the ledger that the project names, or one that it has named, was strict when last read.
pub(super) fn was_noted(project: &Project) -> bool {
    let named = project.ledger_id().ok().flatten();
    let store = project.store_of(named.unwrap_or_default()).0;
    let mut stores = store.parent().into_iter().flat_map(fs::read_dir).flatten().flatten();
    store.join(MARKER).exists() || stores.any(|other| lists(&other.path().join(MARKER), project))
}

fn lists(marker: &Path, project: &Project) -> bool {
    let root = project.root().to_string_lossy();
    fs::read_to_string(marker).is_ok_and(|roots| roots.lines().any(|line| line == root))
}
