//! sled admits one process, so processes take turns.

use std::{fs::File, io, path::Path};

use super::Folder;
use crate::{Error, Result, progress};

/// The turn of this process. The system ends it when the process ends, however that happens.
pub(crate) struct Lock {
    _held: File,
    turnstile: File,
}

impl Lock {
    /// Waits for the turn. A waiter holds the turnstile meanwhile, which tells the holder that it
    /// is wanted, and keeps a holder that lets go from jumping back in ahead of it.
    pub fn take(folder: &Folder) -> io::Result<Self> {
        let open = |name| File::options().create(true).append(true).open(folder.0.join(name));
        let (turnstile, held) = (open("turnstile")?, open("lock")?);
        wait_for(&turnstile)?;
        wait_for(&held)?;
        turnstile.unlock()?;
        Ok(Self { _held: held, turnstile })
    }

    /// Whether another process is waiting.
    pub fn is_wanted(&self) -> bool {
        self.turnstile.try_lock().is_err() || self.turnstile.unlock().is_err()
    }
}

/// Keeps other processes out of a git mirror until the file is dropped. A fetch holds no [`Lock`].
/// The file lies beside the mirror, so that it outlasts the mirror's deletion.
pub(crate) fn take_mirror_turn(mirror: &Path) -> Result<File> {
    let turn = File::create(mirror.with_extension("turn"));
    let turn = turn.and_then(|turn| wait_for(&turn).map(|()| turn));
    turn.map_err(|cause| Error::io("lock", mirror, cause))
}

fn wait_for(file: &File) -> io::Result<()> {
    file.try_lock().or_else(|_| {
        let _busy = progress::busy("waiting for another process to let go of the ledger");
        file.lock()
    })
}
