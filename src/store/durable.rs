//! The one home of syncing, and of making and removing the store's folders.

use std::{
    fs::{self, Metadata},
    io::{self, Write},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use atomic_write_file::AtomicWriteFile;

use crate::{Error, Result, platform};

/// File times are coarser than the clock, by two seconds on some file systems.
const TIME_SLACK: Duration = Duration::from_secs(2);

/// Replaces a file whole: a crash leaves the old bytes or the new.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = AtomicWriteFile::open(path)
        .and_then(|mut file| file.write_all(bytes).and_then(|()| file.commit()));
    written.map_err(|cause| Error::io("write", path, cause))
}

/// Makes a folder, and any above it, that only its owner can enter.
pub(crate) fn make_folder(path: &Path) -> Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    let parent =
        path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(".".as_ref());
    make_folder(parent)?;
    platform::make_private_folder(path).map_err(|cause| Error::io("make", path, cause))?;
    sync_folder(parent)
}

pub(crate) fn remove_folder(path: &Path) -> Result<()> {
    match fs::remove_dir_all(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            Err(Error::io("remove", path, cause))
        }
        _ => Ok(()),
    }
}

/// Makes the names in a folder durable.
pub(crate) fn sync_folder(path: &Path) -> Result<()> {
    platform::sync_folder(path).map_err(|cause| Error::io("sync", path, cause))
}

/// Syncs the files and folders under `folder` that changed after `since`.
pub(super) fn sync_changed(folder: &Path, since: SystemTime) -> Result<()> {
    let has_changed =
        |metadata: &Metadata| metadata.modified().map_or(true, |time| time + TIME_SLACK >= since);
    for (path, _) in files_in(folder).iter().filter(|(_, metadata)| has_changed(metadata)) {
        platform::sync_file(path).map_err(|cause| Error::io("sync", path, cause))?;
    }
    let folders = [folder.join("blobs"), folder.to_owned()];
    folders
        .iter()
        .filter(|path| path.metadata().is_ok_and(|it| has_changed(&it)))
        .try_for_each(|path| sync_folder(path))
}

pub(super) fn files_in(folder: &Path) -> Vec<(PathBuf, Metadata)> {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    let described =
        entries.filter_map(|entry| Some((entry.path().to_owned(), entry.metadata().ok()?)));
    described.filter(|(_, metadata)| metadata.is_file()).collect()
}
