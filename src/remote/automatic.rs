//! Syncs that nobody types: when one is due, and how old they have left this copy.
//!
//! What is noted here lies outside the link, so that a hook needs no lock to read or write it.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use ledger_format::Timestamp;

use super::link::Link;
use crate::{Error, Result, store::Folder, time};

/// A sync that runs by itself starts at most this often, except when a session starts.
const INTERVAL: Duration = Duration::from_secs(60);
/// A session's start waits this long for the remote, which leaves the hook time to answer within 2 s.
pub(crate) const START_WAIT: Duration = Duration::from_millis(1_700);

/// How a copy stands with a remote that it does not read before every use.
pub(crate) struct CopyState {
    folder: Folder,
    pub syncs_automatically: bool,
    /// The copy has all that the remote had at this time.
    read_at: Option<Timestamp>,
}

impl CopyState {
    /// None with no remote, and in write-through mode.
    pub fn of(folder: &Folder) -> Result<Option<Self>> {
        let link = Link::read(folder)?;
        Ok(link.accepted.as_ref().filter(|it| !it.write_through).map(|accepted| Self {
            folder: folder.clone(),
            syncs_automatically: accepted.auto_sync,
            read_at: link.seen_at(&accepted.url).map(|seen| seen.read_at()),
        }))
    }

    /// None if it has never synced. A clock that was set back makes it unknown too.
    pub fn age(&self) -> Option<Duration> {
        self.read_at.and_then(elapsed_since)
    }

    pub fn was_read_since(&self, time: Timestamp) -> bool {
        self.read_at >= Some(time)
    }

    pub fn is_due(&self) -> bool {
        let is_recent = |time| elapsed_since(time).is_some_and(|elapsed| elapsed < INTERVAL);
        let tried = read_note(&tried_path(&self.folder)).map(|(time, _)| time);
        self.syncs_automatically && !tried.into_iter().chain(self.read_at).any(is_recent)
    }

    /// Whether an automatic sync has failed to read the remote, or is taking long over it.
    pub fn is_unanswered(&self) -> bool {
        let unanswered = |path: PathBuf| {
            read_note(&path).map(|(time, _)| time).filter(|time| !self.was_read_since(*time))
        };
        let is_overdue = |tried| elapsed_since(tried).is_none_or(|elapsed| elapsed >= START_WAIT);
        self.syncs_automatically
            && (unanswered(failed_path(&self.folder)).is_some()
                || unanswered(tried_path(&self.folder)).is_some_and(is_overdue))
    }

    /// Whether an automatic sync that began at `time` or later has failed.
    pub fn has_failed_since(&self, time: Timestamp) -> bool {
        read_note(&failed_path(&self.folder)).is_some_and(|(failed, _)| failed >= time)
    }

    pub fn note_attempt(&self, began: Timestamp) -> Result<()> {
        write_note(&tried_path(&self.folder), began, "")
    }

    pub fn note_failure(&self, began: Timestamp, error: &Error) -> Result<()> {
        write_note(&failed_path(&self.folder), began, error.message())
    }

    /// One sentence for a person or a model. It quotes nothing that the remote said.
    pub fn describe_age(&self) -> String {
        let age = self.age().map_or("is of unknown age".to_owned(), |age| {
            let unit = if age < INTERVAL { 1 } else { 60 };
            let rounded = Duration::from_secs(age.as_secs() / unit * unit);
            format!("was last synced {} ago", humantime::format_duration(rounded))
        });
        format!("this copy of the ledger {age}, so it may lack a newer quarantine")
    }
}

/// Why the last automatic sync failed, unless a sync has got through since.
pub(super) fn last_failure(folder: &Folder) -> Option<String> {
    read_note(&failed_path(folder)).map(|(_, message)| message)
}

pub(super) fn forget_failure(folder: &Folder) {
    _ = fs::remove_file(failed_path(folder));
}

fn tried_path(folder: &Folder) -> PathBuf {
    folder.0.join("sync-tried")
}

fn failed_path(folder: &Folder) -> PathBuf {
    folder.0.join("sync-failed")
}

fn read_note(path: &Path) -> Option<(Timestamp, String)> {
    let note = fs::read_to_string(path).ok()?;
    let (time, message) = note.split_once(' ')?;
    Some((Timestamp(time.parse().ok()?), message.to_owned()))
}

/// Not synced to disk, since no prompt should wait for that. A note that is lost costs one more sync.
fn write_note(path: &Path, time: Timestamp, message: &str) -> Result<()> {
    fs::write(path, format!("{} {message}", time.0)).map_err(|it| Error::io("write", path, it))
}

fn elapsed_since(time: Timestamp) -> Option<Duration> {
    time::now().0.checked_sub(time.0)?.try_into().ok().map(Duration::from_millis)
}
