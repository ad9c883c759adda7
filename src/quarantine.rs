//! `quarantine` and `clear` as people use them: on beliefs, files, URLs, sites and labels alike.

use ledger_core::gate::sources::{SourceName, is_host};
use ledger_format::{Body, FileRef, Hash, Source, Target};
use serde::Serialize;

use crate::{Error, Ledger, Result, Signer, Tally, activity, ledger::View, rules::Proposal};

/// A name that ends so is more likely a mistyped file than a site.
const FILE_EXTENSIONS: &str = "c cfg conf cpp css csv env go h htm html ini java js json jsonc jsx lock log md \
    mdc pdf php ps1 py rb rs sh sql toml ts tsx txt xml yaml yml";

/// Where a belief, a version of a file or a source stands after a quarantine or a clearance.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Containment {
    /// The belief, the file and its digest, or the source.
    pub target: Target,
    /// How many quarantines on it are open.
    pub open_quarantines: usize,
    /// For a clearance, whether it has reached its quorum.
    pub clearance: Option<Tally>,
}

impl Ledger {
    /// Quarantines its targets in one group. A target is a belief's id, a path (the file as it is now),
    /// `PATH@DIGEST` for another version, a URL, a site, or a label. A file that is named like an id
    /// takes `./`, and a label that nothing cites takes `source:`.
    pub fn quarantine(
        &mut self,
        signer: &Signer,
        targets: &[&str],
        reason: &str,
    ) -> Result<Vec<Containment>> {
        let targets: Vec<_> =
            self.resolve_targets(targets)?.into_iter().map(|(target, _)| target).collect();
        self.quarantine_targets(signer, &targets, reason)?;
        self.read(|view| {
            Ok(targets.into_iter().map(|target| Containment::of(view, target, None)).collect())
        })
    }

    /// Votes to lift every open quarantine on each target, and to accept a file's poisoning signals
    /// for that digest alone.
    pub fn clear(
        &mut self,
        signer: &Signer,
        targets: &[&str],
        reason: &str,
    ) -> Result<Vec<Containment>> {
        let targets = self.resolve_targets(targets)?;
        let proposals = self.clear_targets(signer, &targets, reason)?;
        let cleared = targets.into_iter().zip(&proposals);
        self.read(|view| {
            Ok(cleared
                .map(|((target, _), proposal)| Containment::of(view, target, Some(proposal)))
                .collect())
        })
    }

    /// Each distinct target, with a file's strong signals that are not yet cleared.
    fn resolve_targets(&self, typed: &[&str]) -> Result<Vec<(Target, Vec<String>)>> {
        let mut targets = self.read(|view| {
            typed.iter().map(|typed| self.resolve_target(view, typed)).collect::<Result<Vec<_>>>()
        })?;
        targets.sort();
        targets.dedup_by(|later, earlier| later.0 == earlier.0);
        Ok(targets)
    }

    fn resolve_target(&self, view: &View, typed: &str) -> Result<(Target, Vec<String>)> {
        // The id comes first, or a file named after a belief would take its quarantine for it.
        if view.could_be_belief(typed) {
            return Ok((Target::Belief(view.find_belief(typed)?.0.id), Vec::new()));
        }
        if self.root().join(typed).symlink_metadata().is_ok() {
            let (version, mut signals) = crate::context::file_target(self.root(), typed.as_ref())?;
            let file = view.file(&version.path);
            signals.retain(|signal| !file.has_cleared(version.digest, signal));
            return Ok((Target::File(version), signals));
        }
        if let Some((path, Ok(digest))) =
            typed.rsplit_once('@').map(|(path, digest)| (path, digest.parse::<Hash>()))
        {
            return Ok((
                Target::File(FileRef { path: path.trim_start_matches("./").to_owned(), digest }),
                Vec::new(),
            ));
        }
        let source = typed_source(view, typed).ok_or_else(|| {
            Error::input(
                "unknown-id",
                format!("{typed:?} is no belief, file, site or cited label of this project"),
                "give a belief's id, a path, PATH@DIGEST for a version that is gone, a URL, or source:LABEL",
            )
        })?;
        Ok((Target::Source(source.as_str().to_owned()), Vec::new()))
    }
}

impl Containment {
    fn of(view: &View, target: Target, clearance: Option<&Proposal>) -> Self {
        Self {
            open_quarantines: view.open_quarantines(&target).len(),
            target,
            clearance: clearance.map(|it| Tally::of(view, it)),
        }
    }
}

/// The name under which a URL or label is quarantined. It is signed in clear, so it ends before the
/// first credential.
pub(crate) fn source_name(text: &str) -> SourceName {
    let text = activity::without_credentials(text.trim());
    let kept = text.split_once(activity::CUT).map_or(text.as_str(), |(before, _)| {
        before.rsplit_once(['?', '&', ';', '/']).map_or(before, |(page, _)| page)
    });
    SourceName::of(kept)
}

/// The source that `typed` names, unless it looks like a slip.
fn typed_source(view: &View, typed: &str) -> Option<SourceName> {
    let named = typed.strip_prefix("source:");
    let name = source_name(named.unwrap_or(typed));
    let host = typed.trim().split('/').next().unwrap_or_default().to_lowercase();
    let ending = host.rsplit('.').next().unwrap_or_default();
    let is_site = is_host(&host)
        && !host.starts_with('.')
        && !FILE_EXTENSIONS.split_whitespace().any(|extension| extension == ending);
    let is_cited = || {
        view.records(0..view.head.size).any(|(_, record)| match record.body() {
            Some(Body::Evidence(evidence)) => match evidence.source {
                Source::Url(slot) | Source::Label(slot) => {
                    record.text(slot).is_some_and(|it| SourceName::of(it).lies_under(name.as_str()))
                }
                _ => false,
            },
            _ => false,
        })
    };
    let is_meant = named.is_some()
        || typed.contains("://")
        || is_site
        || view.quarantined_sources().iter().any(|it| it == name.as_str())
        || is_cited();
    (is_meant && !name.as_str().is_empty()).then_some(name)
}
