//! What Credence keeps for a user: their keys, and which one reviews on each ledger.

use std::{
    fs,
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;
use ledger_format::Hash;

use crate::{Error, Result, store::durable};

/// The user's own Credence folder, outside every project.
pub(crate) fn user_folder() -> Result<PathBuf> {
    let strategy = etcetera::choose_base_strategy().map_err(|cause| {
        Error::unavailable("no-home", cause.to_string(), "set HOME, or pass --key")
    })?;
    Ok(strategy.config_dir().join("credence"))
}

/// An unused name for a key of this user's.
pub(crate) fn new_key_path() -> Result<PathBuf> {
    Ok(user_folder()?.join("keys").join(format!("key-{:08x}", rand::random::<u32>())))
}

/// Remembers which key this user reviews with on a ledger.
pub(crate) fn record_reviewer_key(ledger: Hash, key: &Path) -> Result<()> {
    let folder = user_folder()?.join("ledgers");
    let key = super::absolute(key)?;
    durable::make_folder(&folder)?;
    durable::write_file(&folder.join(ledger.to_string()), key.to_string_lossy().as_bytes())
}

pub(crate) fn recorded_reviewer_key(ledger: Hash) -> Option<PathBuf> {
    let path =
        fs::read_to_string(user_folder().ok()?.join("ledgers").join(ledger.to_string())).ok()?;
    Some(path.trim_end().into())
}
