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
        let mut group = Group::default();
        self.read(|view| {
            for target in targets {
                group.push(|texts| Quarantine {
                    target: target.clone(),
                    reason: texts.add(reason, sensitivity(view, target)),
                });
            }
            Ok(())
        })?;
        self.write(signer, group)
    }

    /// Votes to lift every open quarantine on each target, and to accept the signals given with it.
    pub(crate) fn clear_targets(
        &mut self,
        signer: &Signer,
        targets: &[(Target, Vec<String>)],
        reason: &str,
    ) -> Result<Vec<Proposal>> {
        require_reason(reason)?;
        let draft = |view: &View, (target, signals): &(Target, Vec<String>)| {
            let mut lifts: Vec<_> =
                view.open_quarantines(target).iter().map(|quarantine| quarantine.id).collect();
            lifts.sort_unstable();
            let proposal = Proposal::Clear {
                target: target.clone(),
                lifts: lifts.clone(),
                signals: signals.clone(),
            };
            let (target, signals, sensitivity) =
                (target.clone(), signals.clone(), sensitivity(view, target));
            (
                Group::of(|texts| Clear {
                    target,
                    lifts,
                    signals,
                    reason: texts.add(reason, sensitivity),
                }),
                proposal,
            )
        };
        let (groups, proposals): (Vec<_>, _) =
            self.read(|view| Ok(targets.iter().map(|target| draft(view, target)).unzip()))?;
        self.write_all(signer, &groups).map(|()| proposals)
    }
}

fn sensitivity(view: &View, target: &Target) -> Sensitivity {
    let claim = match target {
        Target::Belief(id) => view.belief(*id).and_then(|belief| view.claim(belief.claim)),
        _ => None,
    };
    claim.as_ref().map_or(Sensitivity::Internal, reason_sensitivity)
}
