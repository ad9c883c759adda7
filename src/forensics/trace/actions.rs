//! The fetches and writes that a trace reached.

use std::path::{Path, PathBuf};

use ledger_format::{FileRef, Hash};
use serde::Serialize;

use super::{graph::Graph, spread::Spread};
use crate::{Action, ActionKind, ledger::View, text};

/// Something that a session did, and how it bears on the target.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct TracedAction {
    /// What it did.
    #[serde(flatten)]
    pub action: Action,
    /// How the trace reached it.
    pub link: ActionLink,
    /// Whose key attests it.
    pub principal: String,
    /// The session, if the client named it.
    pub session: Option<String>,
    /// The position of its event; none while it waits on this machine to be logged.
    pub position: Option<u64>,
    /// Whether it only may belong, since a session is not known.
    pub uncertain: bool,
    /// For a written file, whether it still has that digest here; none if no digest was recorded.
    pub unchanged: Option<bool>,
}

/// How a trace reached an action.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ActionLink {
    /// It fetched or wrote the target, or the traced key or session did it.
    Target,
    /// The session that wrote the target had taken it in before.
    Before,
    /// Its session had fetched or been served something traced.
    Afterwards,
}

impl TracedAction {
    pub(super) fn list(view: &View, graph: &Graph, spread: &Spread) -> Vec<Self> {
        let traced = spread.actions.iter().map(|(place, link)| {
            let done = &graph.actions[*place];
            Self {
                action: done.action.clone(),
                link: *link,
                principal: view.principal_of(&done.signer),
                session: done.session.clone(),
                position: done.position,
                uncertain: spread.is_action_uncertain(*place, *link),
                unchanged: None,
            }
        });
        traced.collect()
    }

    /// The version of the file that it wrote.
    pub(super) fn written(&self) -> Option<FileRef> {
        written(&self.action)
    }

    /// Reads the written file. The store must not be held meanwhile.
    pub(super) fn compare_with_disk(&mut self, root: &Path) {
        self.unchanged = self.written().map(|FileRef { path, digest }| {
            let in_home = || Some(std::env::home_dir()?.join(path.strip_prefix("~/")?));
            let file: PathBuf = in_home().unwrap_or_else(|| root.join(&path));
            file.is_file() && text::file_digest(&file).is_ok_and(|now| Hash(now) == digest)
        });
    }

    /// The state of a written file, for people.
    pub(crate) fn file_state(&self) -> &'static str {
        match (self.action.kind, self.unchanged) {
            (ActionKind::Write, Some(true)) => "unchanged since",
            (ActionKind::Write, Some(false)) => "changed or gone since",
            (ActionKind::Write, None) => "not compared",
            _ => "",
        }
    }
}

pub(super) fn written(action: &Action) -> Option<FileRef> {
    let digest = action.digest.filter(|_| action.kind == ActionKind::Write)?;
    Some(FileRef { path: action.name.clone(), digest })
}
