//! `quarantine` and `clear` as people use them: on belief ids and file paths alike.

use ledger_format::{FileRef, Hash, Target};
use serde::Serialize;

use crate::{Error, Ledger, Result, Signer, Tally, ledger::View, rules::Proposal};

/// Where a belief or a version of a file stands after a quarantine or a clearance.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Containment {
    /// The belief, or the file and its digest.
    pub target: Target,
    /// How many quarantines on it are open.
    pub open_quarantines: usize,
    /// For a clearance, whether it has reached its quorum.
    pub clearance: Option<Tally>,
}

impl Ledger {
    /// Quarantines beliefs and files in one group. A target is a belief's id, a path (the file as it
    /// is now), or `PATH@DIGEST` for another version. A file that is named like an id takes `./`.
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
        Err(Error::input(
            "unknown-id",
            format!("{typed:?} is neither a belief nor a file of this project"),
            "give a belief's id, a path, or PATH@DIGEST for a version that is gone",
        ))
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
