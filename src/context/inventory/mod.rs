//! Finds everything that an agent loads from a project, and reads each real file once.
//!
//! It needs no ledger, counts no tokens and never opens what lies outside the root.

mod cache;
mod commands;
mod disk;
mod environment;
mod exclusions;
mod file;
mod focus;
mod follow;
mod gather;
mod git;
mod home;
mod imports;
mod loading;
mod names;
mod paths;
mod places;
mod plugins;
mod programs;
mod prompts;
mod reached;
mod settings;
mod sources;
mod user;
mod user_commands;
mod values;
mod walk;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

pub(crate) use disk::{MAX_FILE_BYTES, MAX_TOTAL_BYTES, read};
use exclusions::Exclusions;
pub use file::{Category, Kind, Loading};
pub(crate) use file::{Content, File, Provenance, Unread};
pub(crate) use focus::Focus;
use gather::Gathering;
pub(crate) use home::Home;
pub(crate) use loading::Listing;
pub(crate) use places::{file_name, parent};
pub(crate) use settings::{SettingsLimit, parse as parse_settings};
pub(crate) use user::UserLevel;
use walk::Walk;

use super::finding::Finding;
use crate::{Error, Result, platform, project::Project};

/// The context of one project.
#[derive(Debug, Default)]
pub(crate) struct Inventory {
    /// Sorted by path, with user-level files last.
    pub files: Vec<File>,
    /// The providers whose own conventions the project uses.
    pub in_use: BTreeSet<&'static str>,
    /// Paths not looked into: excluded by policy, untracked dependencies, or unlistable.
    pub skipped: Vec<String>,
    /// Warnings about how the files are laid out.
    pub notes: Vec<Finding>,
}

impl Inventory {
    /// Takes stock of `root`, whose links must be resolved. `exclude` comes from signed policy.
    pub fn take(root: &Path, exclude: &[String]) -> Self {
        let exclusions = Exclusions::new(exclude);
        let mut walk = Walk::new(root, &exclusions);
        walk.everything();
        if let Some(store) = store_of(root) {
            reached::add(&mut walk, root, &store, None);
        }
        Gathering::complete(root, &exclusions, walk)
    }

    /// The project's file with this real path or alias.
    pub fn find(&self, path: &str) -> Option<&File> {
        self.files.iter().find(|file| !file.user_level && file.paths().any(|known| known == path))
    }
}

/// The folder of the project's store, if this machine has one.
pub(super) fn store_of(root: &Path) -> Option<PathBuf> {
    Some(Project::find(root).ok()?.existing_store().ok()?.1.0)
}

/// How the ledger spells `path`, which is absolute or relative to the root: as the real
/// file if that is in `root`, and else as typed.
pub(crate) fn ledger_path(root: &Path, path: &Path) -> Result<String> {
    let absolute = root.join(path);
    let typed = disk::normalise(&absolute);
    match (disk::resolve(root, &absolute), typed.strip_prefix(root)) {
        (disk::Destination::Inside(real), _) => Ok(platform::with_slashes(&real)),
        (_, Ok(inside)) => Ok(platform::with_slashes(inside)),
        _ => Err(Error::input(
            "outside-project",
            format!("`{}` is outside the project", path.display()),
            "name a path that `credence scan` lists",
        )),
    }
}
