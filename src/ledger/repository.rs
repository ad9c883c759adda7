//! Which of the repositories that share a ledger a checkout is.
//!
//! The name is kept in the store and not in the checkout, so that no pull request can change it.

use std::{borrow::Cow, path::PathBuf};

use ledger_format::{Extended, Kind, Labels, is_name};

use super::{Group, Ledger, View};
use crate::{
    Error, Result, Signer,
    rules::{Belief, Claim, FileHistory, State, gate},
    store::{Folder, durable},
    text::{self, printable},
};

const VARIABLE: &str = "CREDENCE_REPO";
const MAX_FILE_BYTES: u64 = 1_024;

/// The repository that a ledger is read and written for.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum Repository {
    /// Allowed only while the ledger has no names.
    #[default]
    Unnamed,
    Named(String),
    /// What is written holds in every repository, and only what does is read.
    All,
}

impl Repository {
    /// The name in the store, or else in `CREDENCE_REPO`. A project's settings can set variables for
    /// its hooks, so the variable may confirm a stored name but never replace it.
    pub fn of(folder: Option<&Folder>) -> Result<Self> {
        let file = folder.map(name_file).filter(|file| file.exists());
        let stored = file.map(|file| check_name(&text::read_text(&file, MAX_FILE_BYTES)?));
        let pinned = std::env::var(VARIABLE).ok().filter(|name| !name.trim().is_empty());
        match (stored.transpose()?, pinned.as_deref().map(check_name).transpose()?) {
            (Some(stored), Some(pinned)) if stored != pinned => Err(Error::refused(
                "repo",
                format!("this checkout is the repository {stored}, not the pinned {pinned}"),
                format!("unset {VARIABLE}, or find out what sets it"),
            )),
            (stored, pinned) => Ok(stored.or(pinned).map_or(Self::Unnamed, Self::Named)),
        }
    }

    /// The one that an event with this name, or with none, is for.
    pub fn of_event(name: Option<&str>) -> Self {
        name.map_or(Self::All, |name| Self::Named(name.to_owned()))
    }

    pub fn name(&self) -> Option<&str> {
        if let Self::Named(name) = self { Some(name) } else { None }
    }

    /// Fails if the ledger has names and this has none.
    pub fn require_known(&self, state: &State) -> Result<()> {
        let names = if *self == Self::Unnamed { state.repositories() } else { Vec::new() };
        if names.is_empty() {
            return Ok(());
        }
        Err(Error::input(
            "no-repo",
            format!(
                "this ledger is shared by named repositories ({}), and this checkout has no name",
                printable(&names.join(", "))
            ),
            format!(
                "say which it is with `credence repo set NAME`; in CI, pass --repo NAME or set {VARIABLE}"
            ),
        ))
    }
}

impl Ledger {
    /// The name of the repository that it is read and written for.
    pub fn repository(&self) -> Option<&str> {
        self.repository.name()
    }

    /// Gives this checkout its name, on this machine. Letter case does not count.
    pub fn name_repository(&mut self, name: &str) -> Result<()> {
        let name = check_name(name)?;
        require_format_for_names(self.read(|view| Ok(view.format()))?)?;
        let folder = self.folder().ok_or_else(super::generation::read_only)?;
        durable::write_file(&name_file(folder), format!("{name}\n").as_bytes())?;
        self.repository = Repository::Named(name);
        Ok(())
    }

    /// Makes this checkout's name known to the team, so that every other is asked for its own.
    pub(crate) fn announce_repository(&mut self, reviewer: &Signer) -> Result<()> {
        let known = self.read(|view| Ok(view.repositories()))?;
        if self.repository().is_none_or(|name| known.iter().any(|it| it == name)) {
            return Ok(());
        }
        self.write(reviewer, Group::of(|_| Labels { entries: Vec::new() }))
    }

    /// Reads and writes for another repository than the store's, if one is given.
    pub(crate) fn act_for(&mut self, repository: Option<Repository>) {
        repository.into_iter().for_each(|repository| self.repository = repository);
    }

    /// The groups, with this repository's name on each event that can carry one.
    pub(super) fn in_repository<'a>(&self, groups: &'a [Group]) -> Result<Cow<'a, [Group]>> {
        let is_decisive = |kind| {
            matches!(
                kind,
                Kind::Claim | Kind::Approve | Kind::Retire | Kind::Withdraw | Kind::Labels
            )
        };
        let owner = |group: &Group| group.repository.clone().unwrap_or(self.repository.clone());
        let names_records = self.read(|view| {
            let deciding = groups.iter().find(|group| {
                group.repository.is_none()
                    && group.drafts.iter().any(|it| is_decisive(it.body.body.kind()))
            });
            deciding.map_or(Ok(()), |_| self.repository.require_known(view))?;
            // In format 1 a named decision is refused, but a record can go without the name.
            Ok(view.format() > 1)
        })?;
        if groups.iter().all(|group| owner(group).name().is_none()) {
            return Ok(Cow::Borrowed(groups));
        }
        let mut groups = groups.to_vec();
        for group in &mut groups {
            let repository = owner(group);
            for Extended { body, extras } in group.drafts.iter_mut().map(|draft| &mut draft.body) {
                let is_record = matches!(body.kind(), Kind::Receipt | Kind::Activity);
                if is_decisive(body.kind()) || is_record && names_records {
                    extras.repo = repository.name().map(str::to_owned);
                }
            }
        }
        Ok(Cow::Owned(groups))
    }
}

impl Group {
    /// Has it hold for this repository, whichever the ledger is written for.
    pub fn for_repository(self, repository: Repository) -> Self {
        Self { repository: Some(repository), ..self }
    }
}

impl View<'_> {
    /// A path's history as this repository sees it.
    pub fn file(&self, path: &str) -> FileHistory {
        State::file(self, path).in_repo(self.repository.name())
    }

    /// Whether a claim was made in this repository, or for all.
    pub fn is_here(&self, claim: &Claim) -> bool {
        gate::is_in_repo(claim, self.repository.name())
    }

    /// The beliefs of this repository, and those for all.
    pub fn beliefs_here(&self) -> impl Iterator<Item = Belief> {
        self.rows().filter(|it: &Belief| self.claim(it.claim).is_some_and(|it| self.is_here(&it)))
    }
}

/// A repository's name as the ledger spells it.
pub(crate) fn check_name(typed: &str) -> Result<String> {
    let name = typed.trim().to_lowercase();
    if is_name(&name) && printable(&name) == name {
        return Ok(name);
    }
    let message = format!("{typed:?} cannot name a repository");
    Err(Error::input("bad-name", message, "use 1 to 128 bytes of visible characters"))
}

pub(crate) fn require_format_for_names(format: u32) -> Result<()> {
    (format > 1).then_some(()).ok_or_else(|| {
        let hint = "leave the name out, or have an owner run `credence upgrade`";
        Error::refused("needs-upgrade", "named repositories need format 2", hint)
    })
}

fn name_file(folder: &Folder) -> PathBuf {
    folder.0.join("repo")
}
