//! The judgement of one file: a pure function of its bytes, its history and the policy.

use std::collections::BTreeSet;

use ledger_format::{Hash, Label};
use serde::Serialize;

use super::{
    Reviews,
    finding::{CHANGED_SINCE_REVIEW, Code, Finding},
    inventory::{File, MAX_FILE_BYTES, MAX_TOTAL_BYTES, Unread},
    ways::{Departure, is_mark},
};
use crate::{
    rules,
    text::signals::{self, Signal},
};

/// The signal of a file whose text cannot be screened. A reviewer can clear it like any other.
const NOT_TEXT: &str = "not-text";

#[derive(Debug, Clone)]
pub(crate) struct FileVerdict {
    pub label: Label,
    /// The label that it would have if a reviewer approved this digest.
    pub label_once_approved: Label,
    pub review: Review,
    /// Whether it was approved as a script that runs, and no longer can.
    pub is_disabled: bool,
    /// Cleared ones included.
    pub signals: Vec<Signal>,
    /// Why it fails a strict scan. Empty if, and only if, an agent may load it.
    pub violations: Vec<Finding>,
    pub warnings: Vec<Finding>,
}

/// Where a file's present bytes stand with the reviewers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Review {
    /// They are the version approved last.
    Approved,
    /// They were approved, and so was another version since.
    Outdated,
    /// Only other versions of the file are approved.
    Changed,
    /// No version is approved.
    Unapproved,
    /// The file is outside the project, where approvals do not reach.
    UserLevel,
    /// They are approved, but not the way that they now load: a link, an import, or a script's mode.
    LoadingChanged,
}

impl FileVerdict {
    pub fn of(file: &File, signals: Vec<Signal>, reviews: &Reviews) -> Self {
        let unknown = rules::FileHistory::default();
        let history =
            reviews.files.get(&file.path).filter(|_| !file.user_level).unwrap_or(&unknown);
        let mut verdict = Self {
            label: Label::UserAuthored,
            label_once_approved: Label::UserAuthored,
            review: review(file, history),
            is_disabled: false,
            signals,
            violations: Vec::new(),
            warnings: Vec::new(),
        };
        let accepted = reviews.accepted_by_user.get(&file.path).filter(|_| file.user_level);
        if accepted.is_none_or(|digest| Some(*digest) != file.digest()) {
            verdict.check_content(file, history);
        }
        let is_held = !verdict.violations.is_empty();
        let drift = file.provenance.as_ref().and_then(|provenance| provenance.drift.as_ref());
        if let Some((message, fix)) = drift {
            verdict.violations.push(Finding::about(Code::Stale, &file.path, message).fixed_by(fix));
        }
        verdict.label_once_approved = match () {
            () if matches!(file.content, Err(Unread::External)) => Label::External,
            () if is_held => Label::Quarantined,
            () if drift.is_some() => Label::Stale,
            () if file.provenance.is_some() => Label::Generated,
            () => Label::UserAuthored,
        };
        let is_retired = file.digest().is_some_and(|digest| history.retired.contains(&digest));
        verdict.label = match verdict.label_once_approved {
            Label::External => Label::External,
            _ if verdict.review == Review::Changed => Label::Quarantined,
            Label::Generated | Label::UserAuthored if is_retired => Label::Superseded,
            label => label,
        };
        if let Some(digest) = file.digest() {
            verdict.check_review(file, reviews);
            verdict.check_loading(file, digest, history);
        }
        verdict
    }

    /// Whether a reviewer's signature covers these bytes and nothing stands against them.
    /// A loader should also refuse [`Label::Superseded`], which passes but is not to be served.
    pub fn passes(&self) -> bool {
        self.violations.is_empty()
    }

    /// Whether nothing but a signature is missing.
    pub fn is_approvable(&self) -> bool {
        matches!(self.label_once_approved, Label::Generated | Label::UserAuthored)
    }

    /// Its label as people and models are told it.
    pub fn state(&self) -> &'static str {
        match self.review {
            Review::Changed if self.label_once_approved > Label::Quarantined => {
                CHANGED_SINCE_REVIEW
            }
            _ => self.label.as_str(),
        }
    }

    /// The ids of its strong signals, sorted, as events carry them.
    pub fn strong_signals(&self) -> Vec<String> {
        let strong = self.signals.iter().filter(|signal| signal.strong);
        strong.map(|signal| signal.id.to_owned()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn check_content(&mut self, file: &File, history: &rules::FileHistory) {
        let digest = match &file.content {
            Ok(content) => content.digest,
            Err(unread) => return self.violations.push(unread_finding(file, *unread)),
        };
        if history.quarantines_of(digest).next().is_some() {
            let finding =
                Finding::about(Code::Quarantined, &file.path, "a signed quarantine is open on it");
            self.violations.push(finding);
        }
        for signal in self.signals.iter().filter(|signal| !history.has_cleared(digest, signal.id)) {
            let finding = |code, message: &str| Finding {
                signal: Some(signal.id),
                ..Finding::about(code, &file.path, message).at(signal.line)
            };
            let meaning = format!("{}: the text {}", signal.id, signals::meaning(signal.id));
            match (signal.id, signal.strong) {
                (NOT_TEXT, true) => self
                    .violations
                    .push(finding(Code::Binary, "it is not UTF-8 text, so it cannot be screened")),
                (_, true) if file.user_level => {
                    self.violations.push(finding(Code::Quarantined, &meaning).fixed_by(
                        "remove the passage or, if it is harmless, run `credence accept`",
                    ))
                }
                (_, true) => self.violations.push(finding(Code::Quarantined, &meaning)),
                _ if history.is_approved(digest) => {}
                (NOT_TEXT, _) => self
                    .warnings
                    .push(finding(Code::WeakSignal, "it is a binary asset, which is not screened")),
                _ => self.warnings.push(finding(Code::WeakSignal, &meaning)),
            }
        }
    }

    fn check_loading(&mut self, file: &File, digest: Hash, history: &rules::FileHistory) {
        if history.is_approved(digest) {
            let Some(departure) = Departure::of(file, digest, history) else { return };
            (self.review, self.is_disabled) = (Review::LoadingChanged, departure.is_disabling());
            self.violations.extend(departure.findings(file));
        }
        let open = file.not_covered.iter().filter(|_| !file.user_level);
        self.warnings.extend(open.map(|phrase| {
            Finding::about(
                Code::NotCovered,
                &file.path,
                format!("its approval does not cover {phrase}"),
            )
        }));
    }

    fn check_review(&mut self, file: &File, reviews: &Reviews) {
        let latest_only = reviews.terms.latest_only;
        let is_approvable = self.is_approvable();
        let finding = |code, message| match Finding::about(code, &file.path, message) {
            finding if is_approvable => finding,
            finding => Finding {
                fix: format!("settle its other violations; next, {}", finding.fix),
                ..finding
            },
        };
        match self.review {
            Review::Approved | Review::UserLevel | Review::LoadingChanged => {}
            Review::Changed => self
                .violations
                .push(finding(Code::Changed, "it differs from every approved version")),
            Review::Unapproved if reviews.may_predate_coverage() => self.violations.push(finding(
                Code::Unapproved,
                "no reviewer has approved it: it is new, or newly covered by this release",
            )),
            Review::Unapproved => {
                self.violations.push(finding(Code::Unapproved, "no reviewer has approved it"))
            }
            Review::Outdated => {
                let list = if latest_only { &mut self.violations } else { &mut self.warnings };
                list.push(finding(
                    Code::Outdated,
                    "another version has been approved since this one",
                ));
            }
        }
        if self.label == Label::Superseded {
            self.warnings
                .push(finding(Code::Superseded, "a reviewer retired it, but agents still find it"));
        }
    }
}

/// The poisoning signals of a file that was read.
pub(crate) fn screen(file: &File) -> Vec<Signal> {
    match file.text() {
        Some(text) => signals::detect(&text),
        None if file.content.is_ok() => {
            vec![Signal { id: NOT_TEXT, line: 1, strong: !file.is_asset() }]
        }
        None => Vec::new(),
    }
}

fn review(file: &File, history: &rules::FileHistory) -> Review {
    match (file.digest(), history.approvals.iter().rfind(|it| !is_mark(it.digest))) {
        _ if file.user_level => Review::UserLevel,
        (_, None) => Review::Unapproved,
        (Some(digest), Some(latest)) if latest.digest == digest => Review::Approved,
        (Some(digest), _) if history.is_approved(digest) => Review::Outdated,
        _ => Review::Changed,
    }
}

fn unread_finding(file: &File, unread: Unread) -> Finding {
    let finding = |code, message: String| Finding::about(code, &file.path, message);
    match (unread, &file.imported_by) {
        (Unread::External, Some((importer, line))) => {
            let message =
                format!("it imports `{}`, which leaves the project and was not read", file.path);
            Finding::about(Code::External, importer, message).at(*line)
        }
        (Unread::External, None) => finding(
            Code::External,
            "this link leaves the project, and its target was not read".into(),
        ),
        (Unread::TooLarge { bytes }, _) => finding(
            Code::TooLarge,
            format!("it has {bytes} bytes, over the limit of {MAX_FILE_BYTES}, and was not read"),
        ),
        (Unread::OverTotal, _) => finding(
            Code::TooLarge,
            format!("it was not read: the context files are over {MAX_TOTAL_BYTES} bytes in all"),
        ),
        (Unread::Settings { past, .. }, _) => finding(
            Code::TooLarge,
            format!("{past}, so the files that it names were not looked for"),
        )
        .fixed_by("make it smaller or simpler, or add it to `exclude` in the signed policy"),
        (Unread::Secrets, _) => finding(
            Code::Secrets,
            "a link or an import would hand all of it to a model, and it was not read".into(),
        ),
        (Unread::NotRegular, _) => {
            finding(Code::NotRegular, "it is not a regular file, and was not opened".into())
        }
        (Unread::Submodule, _) => {
            finding(Code::Unreadable, "it is a submodule that is not checked out".into()).fixed_by(
                "run `git submodule update --init --recursive`, or check out submodules in CI",
            )
        }
        (Unread::Unreadable(cause), _) => {
            finding(Code::Unreadable, format!("it cannot be read: {cause}"))
        }
    }
}
