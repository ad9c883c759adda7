//! Opening and clearing quarantines on beliefs and file versions.

use ledger_format::{Clear, Quarantine, Sensitivity, Target};

use super::reason_sensitivity;
use crate::{
    Ledger, Result, Signer,
    ledger::{Group, View, require_reason},
    rules::Proposal,
};

impl Ledger {
    /// Quarantines every target in one group.
    pub(crate) fn quarantine_targets(
        &mut self,
        signer: &Signer,
        targets: &[Target],
        reason: &str,
    ) -> Result<()> {
        require_reason(reason)?;
        self.write(signer, self.read(|view| Ok(draft_quarantine(view, targets, reason)))?)
    }

    /// Votes to lift every open quarantine on each target, and to accept the signals given with it.
    pub(crate) fn clear_targets(
        &mut self,
        signer: &Signer,
        targets: &[(Target, Vec<String>)],
        reason: &str,
    ) -> Result<Vec<Proposal>> {
        require_reason(reason)?;
        let (groups, proposals): (Vec<_>, _) = self.read(|view| {
            Ok(targets
                .iter()
                .map(|(it, signals)| draft_clearance(view, it, signals, reason))
                .unzip())
        })?;
        self.write_all(signer, &groups).map(|()| proposals)
    }
}

pub(crate) fn draft_quarantine(view: &View, targets: &[Target], reason: &str) -> Group {
    let mut group = Group::default();
    for target in targets {
        group.push(|texts| Quarantine {
            target: target.clone(),
            reason: texts.add(reason, sensitivity(view, target)),
        });
    }
    group
}

/// The vote to lift every open quarantine on `target`, and what it votes for.
pub(crate) fn draft_clearance(
    view: &View,
    target: &Target,
    signals: &[String],
    reason: &str,
) -> (Group, Proposal) {
    let mut lifts: Vec<_> = view.open_quarantines(target).iter().map(|open| open.id).collect();
    lifts.sort_unstable();
    let group = Group::of(|texts| Clear {
        target: target.clone(),
        lifts: lifts.clone(),
        signals: signals.to_vec(),
        reason: texts.add(reason, sensitivity(view, target)),
    });
    (group, Proposal::Clear { target: target.clone(), lifts, signals: signals.to_vec() })
}

fn sensitivity(view: &View, target: &Target) -> Sensitivity {
    let claim = match target {
        Target::Belief(id) => view.belief(*id).and_then(|belief| view.claim(belief.claim)),
        _ => None,
    };
    claim.as_ref().map_or(Sensitivity::Internal, reason_sensitivity)
}
