//! The store holds every statement ungated, and the user's folder the reviewer's key.

use std::path::PathBuf;

use crate::{
    hooks::Call,
    project::{self, Project},
};

/// Why the tool may not run, if it names a file that only Credence itself should open.
pub(in crate::hooks) fn objection(call: &Call, project: &Project) -> Option<String> {
    let id = project.ledger_id().ok()??;
    let store = project.store_of(id).0;
    // In a repository, the folder above holds stores and nothing else.
    let stores = store.parent().filter(|parent| parent.ends_with("credence")).unwrap_or(&store);
    let private =
        [Some(stores.to_owned()), project::user_folder().ok(), project::recorded_reviewer_key(id)];
    let private: Vec<PathBuf> = private.iter().flatten().map(|path| call.locate(path)).collect();
    call.named_paths().iter().any(|path| private.iter().any(|it| path.starts_with(it))).then(|| {
        "The ledger's store and the reviewer's key are not for an agent's tools. Use `credence \
         recall` to read beliefs."
            .to_owned()
    })
}
