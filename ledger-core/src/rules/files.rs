//! The baseline: approving, retiring and revoking versions of context files.

use ledger_format::{Approve, Label, Labels, Retire, Reviewed, Role, Withdraw};

use super::{
    Approval, AuthoredEvent, Decision, Proposal, Refusal, Rule, State, quorum, revocation::Vouched,
};

pub(super) fn decide_approve(state: &State, event: &AuthoredEvent, approve: &Approve) -> Decision {
    event.require(&[Role::Reviewer])?;
    approve.entries.iter().try_for_each(|entry| {
        check_integrity(state, event, entry)?;
        quorum::decide(state, event, &Proposal::Approve(entry.file.clone()))
    })
}

fn check_integrity(state: &State, event: &AuthoredEvent, entry: &Reviewed) -> Decision {
    let (path, digest) = (&entry.file.path, entry.file.digest);
    let file = state.file(path);
    if !matches!(entry.label, Label::UserAuthored | Label::Generated) {
        return Err(Refusal::barred(
            Rule::BaselineIntegrity,
            format!("`{path}` is {}", entry.label),
        ));
    }
    if let Some(signal) = entry.signals.iter().find(|signal| !file.has_cleared(digest, signal)) {
        return Err(Refusal::raced(
            Rule::BaselineIntegrity,
            format!("`{path}` has the uncleared signal {signal}"),
        ));
    }
    if file.quarantines_of(digest).next().is_some() {
        return Err(Refusal::raced(
            Rule::BaselineIntegrity,
            format!("`{path}` is under quarantine"),
        ));
    }
    if file
        .demotions
        .iter()
        .any(|&(of, position)| of.is_none_or(|of| of == digest) && !(event.has_seen)(position))
    {
        return Err(Refusal::raced(
            Rule::Precondition,
            format!("`{path}` was revoked, retired or quarantined meanwhile"),
        ));
    }
    Ok(())
}

pub(super) fn apply_approve(state: &mut State, event: &AuthoredEvent, approve: &Approve) {
    for Reviewed { file: version, .. } in &approve.entries {
        let Some(votes) = quorum::cast(state, event, Proposal::Approve(version.clone())) else {
            continue;
        };
        let position = event.position;
        state.update_file(&version.path, |file| {
            let principals = votes.iter().map(|vote| vote.principal.clone()).collect();
            file.approvals.push(Approval { digest: version.digest, position, principals });
            file.retired.retain(|digest| *digest != version.digest);
        });
        quorum::credit(state, &votes, &Vouched::Approval { file: version.clone(), position });
    }
}

pub(super) fn apply_retire(state: &mut State, event: &AuthoredEvent, retire: &Retire) {
    let digest = retire.file.digest;
    state.update_file(&retire.file.path, |file| {
        file.retired.retain(|retired| *retired != digest);
        file.retired.push(digest);
        file.demotions.push((Some(digest), event.position));
    });
    quorum::cancel_approvals(state, &retire.file.path, Some(digest));
}

pub(super) fn apply_withdraw(state: &mut State, event: &AuthoredEvent, withdraw: &Withdraw) {
    state.update_file(&withdraw.path, |file| {
        file.approvals
            .retain(|approval| withdraw.digest.is_some_and(|digest| digest != approval.digest));
        file.demotions.push((withdraw.digest, event.position));
    });
    quorum::cancel_approvals(state, &withdraw.path, withdraw.digest);
}

pub(super) fn apply_labels(state: &mut State, labels: &Labels) {
    for sighting in &labels.entries {
        state.update_file(&sighting.path, |file| file.sighting = Some(sighting.clone()));
    }
}
