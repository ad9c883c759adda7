//! All that differs between Linux, macOS and Windows. `unix.rs` and `windows.rs` offer the same items.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::{
    fs::File,
    io,
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

pub(crate) use system::*;

/// `path` with its links resolved. The standard library's form on Windows, `\\?\C:\work`, is one
/// that git refuses and that no client writes.
pub(crate) fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    dunce::canonicalize(path)
}

/// `path` with `/` between its parts, as the ledger spells it and as every shell takes it.
pub(crate) fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// Opens a file that is only ever locked. Windows locks no file that is open for appending alone.
pub(crate) fn open_lock_file(path: &Path) -> io::Result<File> {
    File::options().create(true).truncate(false).read(true).write(true).open(path)
}

#[cfg(test)]
mod tests {
    use std::{fs, io::Write};

    use super::*;

    #[test]
    fn a_lock_keeps_out_another_handle_until_it_is_lifted() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("turn");
        let first = open_lock_file(&path).unwrap();
        first.try_lock().unwrap();
        let second = open_lock_file(&path).unwrap();
        assert!(matches!(second.try_lock(), Err(fs::TryLockError::WouldBlock)));
        first.unlock().unwrap();
        second.try_lock().unwrap();
    }

    #[test]
    fn a_file_that_is_open_for_appending_can_be_cut_and_synced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("journal");
        let mut file = File::options().create(true).read(true).append(true).open(&path).unwrap();
        file.write_all(b"whole\ntorn").unwrap();
        truncate(&file, &path, 6).unwrap();
        file.write_all(b"next\n").unwrap();
        sync_file(&path).and_then(|()| sync_folder(folder.path())).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"whole\nnext\n");
    }

    #[test]
    fn a_real_path_is_one_that_git_and_the_clients_write() {
        let folder = tempfile::tempdir().unwrap();
        let real = real_path(folder.path()).unwrap();
        assert!(!real.to_string_lossy().starts_with(r"\\?\"));
        assert!(is_spelling_of(&real, &with_slashes(&real)));
        assert!(!is_spelling_of(&real, &with_slashes(&real.join("below"))));
    }

    #[test]
    fn unix_tells_one_boot_from_another() {
        assert_eq!(boot_id().is_some_and(|id| id.trim().len() == 36), cfg!(unix));
    }
}
