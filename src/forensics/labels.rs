//! The trust labels of context files: on disk now, and as the ledger recorded them.

use std::{
    collections::{BTreeMap, HashMap},
    path::Path,
};

use ledger_format::{Body, FileRef, Hash, Kind, Label, Record, Target};
use serde::Serialize;

use super::{At, Moment, at::whole_groups};
use crate::{
    Ledger, Result,
    context::{Reach, Reviews, Survey, finding::CHANGED_SINCE_REVIEW},
    ledger::View,
    rules::State,
    time,
};

/// The label of one version of a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FileLabel {
    /// From the project's root.
    pub path: String,
    /// None if the file was not read.
    pub digest: Option<Hash>,
    /// None if the file is gone.
    pub trust: Option<Label>,
    /// Whether an approval covers this digest.
    pub approved: bool,
    /// Whether it is `quarantined` only because it differs from what was approved.
    #[serde(skip)]
    pub(crate) is_only_changed: bool,
}

/// A step in the history of a file's label.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct LabelChange {
    /// The position at which it took effect.
    pub position: u64,
    /// When, in RFC 3339.
    pub time: String,
    /// Who signed it.
    pub principal: String,
    /// The kind of the event.
    pub kind: Option<Kind>,
    /// The label from there on.
    #[serde(flatten)]
    pub file: FileLabel,
}

/// The version of each file that the log named last. The ledger cannot see the disk of the past.
#[derive(Default)]
pub(super) struct Versions(BTreeMap<String, Version>);

#[derive(Default)]
struct Version {
    digest: Option<Hash>,
    /// As its signer saw it; none if it was gone.
    seen_as: Option<Label>,
    signals: Vec<String>,
}

/// Every change of a file's label, taken from the replayed state: an event alone does not tell whether
/// a vote reached its quorum, or what a revocation withdrew.
#[derive(Default)]
pub(super) struct LabelHistory {
    pub steps: Vec<LabelStep>,
    versions: Versions,
    /// The paths that the open group names.
    named: Vec<String>,
    latest: HashMap<String, (FileLabel, Option<Objection>, Vec<String>)>,
}

pub(super) struct LabelStep {
    /// The last position of the group, which is where a group takes effect.
    pub position: u64,
    pub file: FileLabel,
    pub objection: Option<Objection>,
    /// The strong poisoning signals in that version, cleared or not.
    pub signals: Vec<String>,
}

/// Why a version is labelled `quarantined`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Objection {
    Quarantine,
    Signals,
    ChangedSinceReview,
}

impl Ledger {
    /// The labels of the context files as they are on disk, and the approved files that are gone.
    pub fn labels(&self) -> Result<Vec<FileLabel>> {
        let reviews = self.read(|view| Reviews::of(view, view.repository))?;
        FileLabel::on_disk(self.root(), &reviews)
    }

    /// The label, at a moment, of the version of each file that the log had named last.
    pub fn labels_at(&self, at: At) -> Result<(Moment, Vec<FileLabel>)> {
        let (size, time) = self.read(|view| at.resolve(view))?;
        let labels = self.read_at(size, |past| Ok(Versions::of(past).labels(past)))?;
        Ok((Moment::new(size, time), labels))
    }

    /// Every change of a label that the log records, oldest first.
    pub fn label_history(&self) -> Result<Vec<LabelChange>> {
        self.read(|view| {
            let change = |LabelStep { position, file, .. }| {
                let record = view.known_record(position)?;
                Ok(LabelChange {
                    position,
                    time: time::format(record.envelope().time),
                    principal: view.principal_of(&record.envelope().signer),
                    kind: record.body().map(Body::kind),
                    file,
                })
            };
            let mut history = LabelHistory::default();
            self.walk(|state, position, record| history.take(view, state, position, record))?;
            let mut labels = HashMap::new();
            // A step may change only the reason for a label.
            history.steps.retain(|LabelStep { file, .. }| {
                let label = (file.digest, file.trust, file.approved);
                labels.insert(file.path.clone(), label) != Some(label)
            });
            history.steps.into_iter().map(change).collect()
        })
    }
}

impl FileLabel {
    /// It walks the tree, so the store should not be held meanwhile.
    pub(crate) fn on_disk(root: &Path, reviews: &Reviews) -> Result<Vec<Self>> {
        let survey = Survey::take(root, reviews, &Reach::default())?;
        let mut labels = BTreeMap::new();
        for file in reviews.files.values().filter(|file| !file.approvals.is_empty()) {
            let gone = FileLabel {
                path: file.path.clone(),
                digest: None,
                trust: None,
                approved: false,
                is_only_changed: false,
            };
            labels.insert(&file.path, gone);
        }
        for (file, verdict) in survey.files() {
            let (path, digest) = (file.path.clone(), file.digest());
            let approved =
                reviews.files.get(&path).zip(digest).is_some_and(|(row, it)| row.is_approved(it));
            let is_only_changed = verdict.state() == CHANGED_SINCE_REVIEW;
            labels.insert(
                &file.path,
                FileLabel { path, digest, trust: Some(verdict.label), approved, is_only_changed },
            );
        }
        Ok(labels.into_values().collect())
    }
}

impl LabelHistory {
    /// Takes in the event at `position`, and the `state` just after it.
    pub fn take(&mut self, present: &View, state: &State, position: u64, record: &Record) {
        let Some(body) = record.body().filter(|_| present.outcome(position).is_none()) else {
            return;
        };
        if is_for_this_repository(present, record) {
            self.named.extend(self.versions.note(body));
        }
        if record.envelope().following > 0 {
            return;
        }
        for path in self.named.drain(..) {
            let Some(now) = self.versions.judge(&present.with_state(state), &path) else {
                continue;
            };
            if self.latest.insert(path, now.clone()).as_ref() != Some(&now) {
                let (file, objection, signals) = now;
                self.steps.push(LabelStep { position, file, objection, signals });
            }
        }
    }
}

impl Versions {
    pub fn of(view: &View) -> Self {
        let mut versions = Self::default();
        for (position, record) in view.records(0..whole_groups(view)) {
            let named = record.body().map(named_versions).unwrap_or_default();
            if !named.is_empty()
                && is_for_this_repository(view, &record)
                && view.outcome(position).is_none()
            {
                named.into_iter().for_each(|(path, version)| versions.note_version(path, version));
            }
        }
        versions
    }

    /// Takes in an event that has effect, and gives the paths whose labels it may have changed.
    fn note(&mut self, body: &Body) -> Vec<String> {
        let mut paths = match body {
            Body::Revoke(_) => self.0.keys().cloned().collect(),
            Body::Withdraw(withdraw) => vec![withdraw.path.clone()],
            _ => Vec::new(),
        };
        for (path, version) in named_versions(body) {
            self.note_version(path, version);
            paths.push(path.clone());
        }
        paths
    }

    pub fn labels(&self, view: &View) -> Vec<FileLabel> {
        self.0.keys().filter_map(|path| Some(self.judge(view, path)?.0)).collect()
    }

    /// Quarantines, approvals and retirements come from the rules, not from what a signer says it saw.
    fn judge(
        &self,
        view: &View,
        path: &str,
    ) -> Option<(FileLabel, Option<Objection>, Vec<String>)> {
        let (Version { digest, seen_as, signals }, file) = (self.0.get(path)?, view.file(path));
        let approved = digest.is_some_and(|digest| file.is_approved(digest));
        let objection = digest.and_then(|digest| {
            if file.quarantines_of(digest).next().is_some() {
                Some(Objection::Quarantine)
            } else if signals.iter().any(|signal| !file.has_cleared(digest, signal)) {
                Some(Objection::Signals)
            } else {
                (!approved && !file.approvals.is_empty()).then_some(Objection::ChangedSinceReview)
            }
        });
        let label = |digest| match seen_as {
            _ if objection.is_some() => Label::Quarantined,
            Some(Label::Stale) => Label::Stale,
            _ if file.retired.contains(&digest) => Label::Superseded,
            Some(Label::Generated) => Label::Generated,
            _ => Label::UserAuthored,
        };
        let trust = digest.map(label).or(*seen_as);
        let is_only_changed = objection == Some(Objection::ChangedSinceReview);
        let label =
            FileLabel { path: path.to_owned(), digest: *digest, trust, approved, is_only_changed };
        Some((label, objection, signals.clone()))
    }

    fn note_version(&mut self, path: &str, version: Version) {
        let known = self.0.entry(path.to_owned()).or_default();
        // An event that only names a digest adds nothing to what a scan saw of the same bytes.
        if version.digest.is_none() || version.digest != known.digest || version.seen_as.is_some() {
            *known = version;
        }
    }
}

fn is_for_this_repository(view: &View, record: &Record) -> bool {
    record.extras().repo.as_deref().is_none_or(|repo| view.repository.name() == Some(repo))
}

fn named_versions(body: &Body) -> Vec<(&String, Version)> {
    let bare = |file: &FileRef| Version { digest: Some(file.digest), ..Version::default() };
    let seen = |digest, seen_as, signals: &[String]| Version {
        digest,
        seen_as,
        signals: signals.to_vec(),
    };
    match body {
        Body::Labels(labels) => labels
            .entries
            .iter()
            .map(|it| (&it.path, seen(it.digest, it.label, &it.signals)))
            .collect(),
        Body::Approve(approve) => {
            let entries = approve.entries.iter();
            entries
                .map(|it| (&it.file.path, seen(Some(it.file.digest), Some(it.label), &it.signals)))
                .collect()
        }
        Body::Retire(ledger_format::Retire { file, .. })
        | Body::Quarantine(ledger_format::Quarantine { target: Target::File(file), .. })
        | Body::Clear(ledger_format::Clear { target: Target::File(file), .. }) => {
            vec![(&file.path, bare(file))]
        }
        _ => Vec::new(),
    }
}
