//! Turns at a git mirror, and its deletion. A fetch holds no store lock, and an erasure waits for no fetch.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
};

use super::{durable, lock::take_mirror_turn, rename};
use crate::{Error, Result, platform};

/// Keeps other processes out of a mirror until it is dropped.
pub(crate) struct MirrorTurn {
    mirror: PathBuf,
    held: Option<File>,
}

impl MirrorTurn {
    pub fn take(mirror: &Path) -> Result<Self> {
        let held = Some(take_mirror_turn(mirror)?);
        delete_if_requested(mirror).map(|()| Self { mirror: mirror.to_owned(), held })
    }
}

impl Drop for MirrorTurn {
    fn drop(&mut self) {
        // The turn ends first, so a request made at any moment is seen here or finds the mirror free.
        self.held = None;
        if let Err(error) = finish_deletion(&self.mirror) {
            tracing::debug!(%error, "the next command will delete the mirror");
        }
    }
}

/// Deletes the mirror now or, if git is at work in it, as soon as that ends.
pub(crate) fn delete_mirror(mirror: &Path) -> Result<()> {
    if mirror.exists() {
        durable::write_file(&request(mirror), b"")?;
    }
    finish_deletion(mirror)
}

/// Carries out a deletion that is still owed, unless the mirror is in use.
pub(super) fn finish_deletion(mirror: &Path) -> Result<()> {
    let turn = if request(mirror).exists() { try_turn(mirror)? } else { None };
    turn.map_or(Ok(()), |_turn| delete_if_requested(mirror))
}

fn try_turn(mirror: &Path) -> Result<Option<File>> {
    let failed = |cause| Error::io("lock", mirror, cause);
    let file = platform::open_lock_file(&mirror.with_extension("turn")).map_err(failed)?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(cause)) => Err(failed(cause)),
    }
}

fn delete_if_requested(mirror: &Path) -> Result<()> {
    let (request, moved) = (request(mirror), mirror.with_extension("old"));
    if !request.exists() {
        return Ok(());
    }
    // It is moved first, since git cannot work in half a repository.
    durable::remove_folder(&moved)?;
    if mirror.exists() {
        rename(mirror, &moved)?;
        durable::remove_folder(&moved)?;
    }
    mirror.parent().map_or(Ok(()), durable::sync_folder)?;
    fs::remove_file(&request).map_err(|cause| Error::io("remove", &request, cause))
}

fn request(mirror: &Path) -> PathBuf {
    mirror.with_extension("delete")
}
