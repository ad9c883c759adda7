//! Judges what a client loads from outside the project. No reviewer approves these files: they are
//! one person's, who accepts them on their own machine.

mod accepted;
mod first_seen;

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

pub(crate) use accepted::{Acceptance, Accepted};
use first_seen::FirstSeen;
use ledger_format::Hash;
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize};

use super::{
    inventory::{File, Home, UserLevel},
    providers::Provider,
};
use crate::{Error, Result, plan_id, platform, text::signals};

/// The user-level files that need the person's eye, the worst first.
#[derive(Debug, Serialize)]
pub(crate) struct UserFiles {
    /// Names these files as they are now, so that `accept` signs nothing that changed meanwhile.
    pub plan: String,
    pub files: Vec<UserFile>,
    /// How many files were looked at.
    pub screened: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct UserFile {
    pub concern: Concern,
    pub path: String,
    pub digest: Hash,
    /// The id and line of each strong poisoning signal.
    pub signals: Vec<(&'static str, usize)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Concern {
    /// It has a strong poisoning signal.
    Quarantined,
    /// An agent wrote it for its later sessions.
    AgentMemory,
    Changed,
    New,
}

impl Concern {
    /// Whether it counts as unapproved context. The person is only told of the others.
    pub fn is_unapproved(self) -> bool {
        matches!(self, Self::Quarantined | Self::AgentMemory)
    }

    pub fn wording(self) -> &'static str {
        match self {
            Self::Quarantined => "quarantined",
            Self::AgentMemory => "auto-memory, not reviewed",
            Self::Changed => "changed",
            Self::New => "new",
        }
    }
}

impl UserFiles {
    /// Looks at what `provider`, or else every provider, loads for the project at `root`. `store`
    /// keeps how each file was when first seen; without one, no change can be told.
    pub fn take(
        root: &Path,
        provider: Option<&str>,
        accepted: &Accepted,
        store: Option<&Path>,
    ) -> Self {
        let (mut files, mut screened) = (Vec::new(), HashSet::new());
        let wanted = |it: &&Provider| provider.is_none_or(|id| id == it.id);
        let home = Home::of_user().unwrap_or_else(|| Home(root.to_owned()));
        for provider in UserLevel::providers().filter(wanted) {
            let with_auto_memory = provider.id == "claude" && home.has_auto_memory_on(root);
            let found = UserLevel::take(root, &home, provider, with_auto_memory);
            let first = FirstSeen::load_or_record(store, root, provider.id, &found);
            let judge = |(_, file)| judge(file, &found, accepted, &first);
            files.extend(found.files.par_iter().filter_map(judge).collect::<Vec<_>>());
            screened.extend(found.files.into_keys());
        }
        files.sort();
        let mut listed = HashSet::new();
        files.retain(|file| listed.insert(file.path.clone()));
        let plan = plan_id::of_value(&files);
        Self { plan, files, screened: screened.len() }
    }

    /// The files that `paths` name, or all that have no poisoning signal if none is named.
    pub fn select(self, plan: &str, paths: &[String]) -> Result<Vec<UserFile>> {
        let hint = "run `credence accept`, and read what it lists";
        if !plan_id::matches(&self.plan, plan, "credence accept")? {
            return Err(Error::refused(
                "plan-changed",
                "the files have changed since they were listed",
                hint,
            ));
        }
        let home = Home::of_user();
        let is_named = |file: &UserFile, typed: &String| {
            let real = |path: &str| platform::real_path(home.as_ref()?.expand(path)).ok();
            *typed == file.path || real(typed).is_some_and(|it| Some(it) == real(&file.path))
        };
        if let Some(unknown) =
            paths.iter().find(|it| !self.files.iter().any(|file| is_named(file, it)))
        {
            return Err(Error::input(
                "not-listed",
                format!("`{unknown}` is not among the files that wait"),
                hint,
            ));
        }
        let is_chosen = |file: &UserFile| match paths {
            [] => file.concern != Concern::Quarantined,
            paths => paths.iter().any(|typed| is_named(file, typed)),
        };
        Ok(self.files.into_iter().filter(is_chosen).collect())
    }
}

fn judge(
    file: &File,
    found: &UserLevel,
    accepted: &Accepted,
    first: &FirstSeen,
) -> Option<UserFile> {
    let digest = first_seen::version(file);
    if accepted.get(&file.path) == Some(&digest) {
        return None;
    }
    // A client reads past a stray byte, and so must the screen.
    let bytes = file.content.as_ref().map_or(&[][..], |content| &content.bytes);
    let lossy = || {
        (!file.is_asset() && file.kind != super::Kind::Hook).then(|| String::from_utf8_lossy(bytes))
    };
    let signals = file.text().or_else(lossy).map(|text| signals::detect(&text)).unwrap_or_default();
    let signals: Vec<_> =
        signals.iter().filter(|it| it.strong).map(|it| (it.id, it.line)).collect();
    let concern = match accepted.get(&file.path).or(first.0.get(&file.path)) {
        _ if !signals.is_empty() => Concern::Quarantined,
        _ if found.memory.contains(&file.path) && file.bytes() > 0 => Concern::AgentMemory,
        Some(known) if *known == digest => return None,
        Some(_) => Concern::Changed,
        None => Concern::New,
    };
    Some(UserFile { concern, path: file.path.clone(), digest, signals })
}

/// Reads digests by path. One that is not a digest matches no file, and is left out.
fn read_versions<'de, D: Deserializer<'de>>(
    input: D,
) -> std::result::Result<BTreeMap<String, Hash>, D::Error> {
    let written = BTreeMap::<String, String>::deserialize(input)?.into_iter();
    Ok(written.filter_map(|(path, digest)| Some((path, digest.parse().ok()?))).collect())
}
