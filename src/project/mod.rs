//! Finds a project's root, its configuration, and the folder of its store.

mod unnamed;
mod user;

use std::{
    fs,
    path::{Path, PathBuf},
};

use ledger_format::Hash;
use serde::Deserialize;
pub(crate) use user::{new_key_path, record_reviewer_key, recorded_reviewer_key, user_folder};

use crate::{
    Error, Result, platform,
    store::{Folder, durable},
    text,
};

const CONFIG: &str = ".credence/config.toml";
/// Marks a store that stays in the project's folder. Git checks out no path through `.git`, so no pull
/// request can plant it.
const KEPT_HERE: &str = ".git/kept-here";
pub(crate) const MAX_CONFIG_BYTES: u64 = 1 << 20;

/// A folder that has, or could have, a ledger.
#[derive(Debug, Clone)]
pub(crate) struct Project {
    root: PathBuf,
    /// The git directory that all worktrees share.
    git: Option<PathBuf>,
    /// The stored ledger that other commits name, where this checkout has no configuration.
    named_elsewhere: Option<Hash>,
    /// Whether a new store is to stay in `root`, whatever repository holds that.
    is_standalone: bool,
}

#[derive(Deserialize)]
struct Config {
    ledger_id: String,
}

impl Project {
    /// The nearest folder at or above `directory` with a configuration or a repository; else itself.
    /// A submodule with no ledger of its own is part of the enclosing project, if that has one.
    pub fn find(directory: &Path) -> Result<Self> {
        let own = Self::find_own(directory)?;
        if matches!(own.ledger_id(), Ok(None))
            && let Some(enclosing) = unnamed::superproject(&own.root)
            && let enclosing = Self::find(enclosing)?
            && !matches!(enclosing.ledger_id(), Ok(None))
        {
            return Ok(enclosing);
        }
        Ok(own)
    }

    /// As [`Project::find`], but a submodule is always a project of its own.
    pub fn find_own(directory: &Path) -> Result<Self> {
        let directory =
            platform::real_path(directory).map_err(|cause| Error::unreadable(directory, cause))?;
        let is_root = |folder: &&Path| folder.join(CONFIG).exists() || folder.join(".git").exists();
        let root = directory.ancestors().find(is_root).unwrap_or(&directory).to_owned();
        let git = root.ancestors().find_map(common_git_directory);
        let project = Self { git, root, named_elsewhere: None, is_standalone: false };
        let is_unnamed = !project.config_path().exists();
        let stored = if is_unnamed { project.stored_ledgers() } else { Vec::new() };
        Ok(Self { named_elsewhere: unnamed::named_in_history(&project.root, &stored), ..project })
    }

    /// The project that is just this folder, such as an application's data.
    pub fn standalone(directory: &Path) -> Result<Self> {
        let root =
            platform::real_path(directory).map_err(|cause| Error::unreadable(directory, cause))?;
        let git = root.ancestors().find_map(common_git_directory);
        Ok(Self { root, git, named_elsewhere: None, is_standalone: true })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn config_path(&self) -> PathBuf {
        self.root.join(CONFIG)
    }

    /// The ledger that the configuration names or, in a checkout without one, that other commits name.
    pub fn ledger_id(&self) -> Result<Option<Hash>> {
        let path = self.config_path();
        if !path.exists() {
            return Ok(self.named_elsewhere);
        }
        let config = toml::from_str::<Config>(&text::read_text(&path, MAX_CONFIG_BYTES)?);
        let id = config
            .map_err(|cause| cause.message().to_owned())
            .and_then(|config| Ok(config.ledger_id.parse()?));
        id.map(Some).map_err(|cause| {
            let message = format!("`{}` names no ledger: {cause}", path.display());
            Error::input("bad-config", message, "get the file back from version control")
        })
    }

    /// In a repository the store is not in the work tree, where a pull request could plant one.
    pub fn store_of(&self, id: Hash) -> Folder {
        let here = self.root.join(".credence").join(id.to_string());
        let git =
            self.git.as_ref().filter(|_| !self.is_standalone && !here.join(KEPT_HERE).is_file());
        Folder(git.map_or(here, |git| git.join("credence").join(id.to_string())))
    }

    pub fn has_store(&self, id: Hash) -> bool {
        let folder = self.store_of(id);
        folder.journal().exists() || folder.sled().exists()
    }

    /// Whether no ledger is named here, or the one that is named is not on this machine.
    pub fn lacks_ledger(&self) -> bool {
        self.ledger_id().is_ok_and(|named| named.is_none_or(|id| !self.has_store(id)))
    }

    /// The ledger that is named here and stored on this machine.
    pub fn existing_store(&self) -> Result<(Hash, Folder)> {
        let id = self.ledger_id()?.ok_or_else(|| {
            let message = format!("there is no ledger in `{}`", self.root.display());
            let hint = match self.stored_ledger() {
                Some(id) => format!(
                    "ledger {id} is stored here, but this checkout lacks `{CONFIG}`: get that file from a branch that has it"
                ),
                None => "start one with `credence init`, or point `-C` at the project".to_owned(),
            };
            Error::input("no-ledger", message, hint)
        })?;
        if self.has_store(id) {
            return Ok((id, self.store_of(id)));
        }
        let before_git = self.root.join(".credence").join(id.to_string());
        let hint = if before_git.exists() {
            format!(
                "if you made `{}` before `git init`, move it to `{}`",
                before_git.display(),
                self.store_of(id).0.display()
            )
        } else {
            "fetch it with `credence clone URL` or `credence restore FILE`".to_owned()
        };
        Err(Error::input(
            "no-store",
            format!("this project names ledger {id}, which is not on this machine"),
            hint,
        ))
    }

    /// A ledger that has a store in this repository, whatever the configuration names.
    fn stored_ledger(&self) -> Option<Hash> {
        self.stored_ledgers().into_iter().next()
    }

    fn stored_ledgers(&self) -> Vec<Hash> {
        let stores = self.git.iter().flat_map(|git| fs::read_dir(git.join("credence"))).flatten();
        let ids = stores.flatten().filter_map(|store| store.file_name().to_str()?.parse().ok());
        ids.filter(|id| self.has_store(*id)).collect()
    }

    /// The stored ledgers that no checkout's configuration is known to name, as after `git clean`.
    /// One that a project in a subfolder names is that project's.
    fn orphaned_ledgers(&self) -> Vec<Hash> {
        let mut stored = self.stored_ledgers();
        if !stored.is_empty() {
            let top =
                self.root.ancestors().find(|it| it.join(".git").exists()).unwrap_or(&self.root);
            let folders = ignore::WalkBuilder::new(top)
                .build()
                .flatten()
                .filter(|it| it.path().join(CONFIG).exists());
            let named =
                folders.filter_map(|it| Self::find_own(it.path()).ok()?.ledger_id().ok()?);
            named.for_each(|named| stored.retain(|id| *id != named));
        }
        stored
    }

    /// Refuses to start a second ledger where the first has only lost its configuration.
    pub fn require_no_orphaned_store(&self) -> Result<()> {
        self.orphaned_ledgers().first().map_or(Ok(()), |id| {
            Err(Error::input(
                "ledger-exists",
                format!("ledger {id} is stored in this repository, but `{CONFIG}` is gone"),
                "go on with it by `credence init --stored`, or start another with `credence init --new`",
            ))
        })
    }

    /// Writes the configuration anew for the one stored ledger that has lost it.
    pub fn name_stored_ledger(&self) -> Result<Hash> {
        match self.ledger_id()?.map_or_else(|| self.orphaned_ledgers(), |id| vec![id])[..] {
            [id] => self.name_ledger(id).map(|()| id),
            ref stored => Err(Error::input(
                "no-ledger",
                format!("{} ledgers are stored here with no configuration, not one", stored.len()),
                format!(
                    "write `ledger_id = \"ID\"` into `{CONFIG}`; each folder of `.git/credence` is named by its id"
                ),
            )),
        }
    }

    /// Refuses if the project already names another ledger.
    pub fn require_free_for(&self, id: Hash) -> Result<()> {
        self.ledger_id()?.filter(|named| *named != id).map_or(Ok(()), |named| {
            let message = format!("this project names ledger {named}, not {id}");
            Err(Error::refused("ledger-id", message, "use another folder for that ledger"))
        })
    }

    pub fn make_store(&self, id: Hash) -> Result<()> {
        let Folder(folder) = self.store_of(id);
        durable::make_folder(&folder)?;
        if self.is_standalone {
            durable::make_folder(&folder.join(".git"))?;
            durable::write_file(&folder.join(KEPT_HERE), b"")?;
        }
        // Keeps the agent key out of a repository that is started here later.
        if self.git.is_none() || self.is_standalone {
            durable::write_file(&folder.join(".gitignore"), b"*\n")?;
        }
        Ok(())
    }

    /// Writes the configuration, unless it is there.
    pub fn name_ledger(&self, id: Hash) -> Result<()> {
        let (path, folder) = (self.config_path(), self.root.join(".credence"));
        if path.exists() {
            return Ok(());
        }
        fs::create_dir_all(&folder).map_err(|cause| Error::io("make", &folder, cause))?;
        durable::write_file(&path, format!("ledger_id = \"{id}\"\n").as_bytes())
    }
}

/// People type paths from where they stand, and the library takes them from the root.
pub(crate) fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(|cause| Error::unreadable(path, cause))
}

/// The real path of `file` from `root`, as the ledger spells it; none if it is missing or leads outside.
pub(crate) fn relative_path(root: &Path, file: &Path) -> Option<String> {
    let real = platform::real_path(file).ok()?;
    let parts = real
        .strip_prefix(root)
        .ok()?
        .iter()
        .map(|part| part.to_str())
        .collect::<Option<Vec<_>>>()?;
    Some(parts.join("/")).filter(|path| ledger_format::is_path(path))
}

/// `.git` is the directory itself or, in a worktree or submodule, a file that points to it.
fn common_git_directory(folder: &Path) -> Option<PathBuf> {
    let dot_git = folder.join(".git");
    let own = match text::read_text(&dot_git, MAX_CONFIG_BYTES) {
        Ok(pointer) => folder.join(pointer.strip_prefix("gitdir:")?.trim()),
        Err(_) => dot_git,
    };
    let common = text::read_text(&own.join("commondir"), MAX_CONFIG_BYTES)
        .map_or_else(|_| own.clone(), |common| own.join(common.trim()));
    platform::real_path(&common).ok()
}
