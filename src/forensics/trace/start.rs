//! What a trace starts from, worked out from what was typed.

use std::{collections::BTreeSet, fmt, path::Path};

use ledger_core::gate::sources::SourceName;
use ledger_format::{FileRef, Hash, PublicKey};

use super::graph::{Cited, Graph};
use crate::{
    Action, ActionKind, Error, Result, admin::find_keys, context::inventory::File,
    forensics::paths, ledger::View, quarantine::source_name,
};

const KINDS: [&str; 5] = ["belief", "path", "source", "key", "session"];

pub(super) enum Start {
    Belief(usize, String),
    /// A file or folder, and the start of one version's digest, which is empty for every version.
    Path(String, String),
    /// A URL or site with all that lies under it, or a label: as typed, and as it is compared.
    Source(String, SourceName),
    Keys(Vec<PublicKey>, String),
    Session(String),
}

impl Start {
    /// `typed` is tried as every kind, unless it begins with one, as in `session:abc`.
    pub fn find(view: &View, graph: &Graph, root: &Path, typed: &str) -> Result<Self> {
        let typed = typed.trim();
        let named = typed.split_once(':').filter(|(kind, _)| KINDS.contains(kind));
        let tries = named.map_or(KINDS.map(|kind| (kind, typed)).to_vec(), |named| vec![named]);
        let mut found = Vec::new();
        for (kind, name) in tries {
            match Self::of_kind(view, graph, root, kind, name) {
                Err(error) if error.is_ambiguous() => return Err(error),
                start => found.extend(start.ok().flatten()),
            }
        }
        // A path also finds the labels that spell it, as a citation of a missing file does.
        if found.iter().any(|start| matches!(start, Self::Path(..))) {
            found.retain(|start| !matches!(start, Self::Source(..)));
        }
        if let [first, second, ..] = &found[..] {
            let message = format!("{typed:?} could be {first} or {second}");
            let hint =
                format!("say which, as in {}:{typed} or {}:{typed}", first.kind(), second.kind());
            return Err(Error::ambiguous(message, hint));
        }
        found.pop().ok_or_else(|| {
            let message = format!(
                "{typed:?} is no file, source, belief, key or session that the ledger knows"
            );
            Error::input("unknown-id", message, "`credence why ID` shows the sources of a belief")
        })
    }

    fn of_kind(
        view: &View,
        graph: &Graph,
        root: &Path,
        kind: &str,
        name: &str,
    ) -> Result<Option<Self>> {
        let is_cited = |start: &Self| graph.citations.iter().any(|it| start.is(&it.cited));
        let is_acted_on =
            |start: &Self| graph.actions.iter().any(|it| start.is_object_of(&it.action));
        let is_quarantined =
            || view.quarantined_sources().iter().any(|it| it == source_name(name).as_str());
        Ok(match kind {
            "belief" => {
                let (belief, _) = view.find_belief(name)?;
                graph
                    .places
                    .get(&belief.id)
                    .map(|place| Self::Belief(*place, belief.id.to_string()))
            }
            "key" => Some(Self::Keys(find_keys(view, name)?, name.to_owned())),
            "session" => {
                let claimed = graph.claims.iter().map(|it| &it.session);
                let served = graph.receipts.iter().map(|it| &it.session);
                let mut sessions =
                    claimed.chain(served).chain(graph.actions.iter().map(|it| &it.session));
                sessions
                    .any(|it| it.as_deref() == Some(name))
                    .then(|| Self::Session(name.to_owned()))
            }
            // That nothing cites a URL is an answer; for a bare word it is more likely a slip.
            "source" => Some(Self::Source(name.to_owned(), source_name(name))).filter(|it| {
                name.contains("://") || is_cited(it) || is_acted_on(it) || is_quarantined()
            }),
            _ if name.contains("://") || name.is_empty() => None,
            _ => {
                let (path, digest) = split_digest(root, name);
                let start = Self::Path(paths::spell_path(root, path)?, digest);
                let cites_file = || {
                    graph
                        .citations
                        .iter()
                        .any(|it| matches!(it.cited, Cited::File(..)) && start.is(&it.cited))
                };
                let is_known = root.join(path).is_dir() || paths::known(view, root, path).is_some();
                (is_known || cites_file() || is_acted_on(&start)).then_some(start)
            }
        })
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Belief(..) => "belief",
            Self::Path(..) => "path",
            Self::Source(..) => "source",
            Self::Keys(..) => "key",
            Self::Session(_) => "session",
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Path(path, _) if path.is_empty() => ".".to_owned(),
            Self::Path(path, digest) if !digest.is_empty() => format!("{path}@{digest}"),
            Self::Belief(_, name)
            | Self::Path(name, _)
            | Self::Source(name, _)
            | Self::Keys(_, name)
            | Self::Session(name) => name.clone(),
        }
    }

    /// Whether evidence with this source cites it.
    pub fn is(&self, cited: &Cited) -> bool {
        match (self, cited) {
            (Self::Path(..), Cited::File(path, digest)) => self.covers(path, *digest),
            (Self::Path(path, _), Cited::Name(name)) => name.trim_start_matches("./") == path,
            (Self::Source(_, source), Cited::Name(name)) => lies_under(name, source),
            _ => false,
        }
    }

    /// Whether the action fetched, called or wrote it.
    pub fn is_object_of(&self, action: &Action) -> bool {
        match (self, action.kind) {
            (_, ActionKind::Write) => self.covers(&action.name, action.digest),
            (Self::Source(_, source), _) => lies_under(&action.name, source),
            _ => false,
        }
    }

    pub fn signed(&self, signer: &PublicKey) -> bool {
        matches!(self, Self::Keys(keys, _) if keys.contains(signer))
    }

    /// The file versions in question: those cited or served and the one on disk, or a key's approvals.
    pub fn files(&self, graph: &Graph, root: &Path, since: u64) -> BTreeSet<FileRef> {
        let cited = graph.citations.iter().filter(|it| it.position >= since);
        let cited = cited.filter_map(|citation| match &citation.cited {
            Cited::File(path, Some(digest)) => Some((path, *digest)),
            _ => None,
        });
        let served =
            graph.receipts.iter().filter(|it| it.position >= since).flat_map(|it| &it.files);
        let on_disk = match self {
            Self::Path(path, _) => File::read(root, path).digest().map(|digest| (path, digest)),
            _ => None,
        };
        let versions = cited.chain(served.map(|file| (&file.path, file.digest))).chain(on_disk);
        let covered = versions.filter(|(path, digest)| self.covers(path, Some(*digest)));
        let approved =
            graph.approvals.iter().filter(|(key, at, _)| *at >= since && self.signed(key));
        covered
            .map(|(path, digest)| FileRef { path: path.clone(), digest })
            .chain(approved.map(|(.., file)| file.clone()))
            .collect()
    }

    fn covers(&self, path: &str, digest: Option<Hash>) -> bool {
        let Self::Path(own, version) = self else { return false };
        Path::new(path).starts_with(own)
            && digest.is_none_or(|digest| digest.to_string().starts_with(version))
    }
}

impl fmt::Display for Start {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the {} {}", self.kind(), self.name())
    }
}

/// Splits `PATH@DIGEST`, unless a file really has that name.
fn split_digest<'a>(root: &Path, typed: &'a str) -> (&'a str, String) {
    let is_digest = |text: &str| text.len() >= 4 && text.bytes().all(|it| it.is_ascii_hexdigit());
    let split =
        typed.rsplit_once('@').filter(|(_, it)| is_digest(it) && !root.join(typed).exists());
    split.map_or((typed, String::new()), |(path, digest)| (path, digest.to_lowercase()))
}

fn lies_under(text: &str, source: &SourceName) -> bool {
    SourceName::all_in(text).iter().any(|name| name.lies_under(source.as_str()))
}
