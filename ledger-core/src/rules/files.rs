//! The baseline: approving, retiring and revoking versions of context files.

use ledger_format::{Approve, Hash, Label, Labels, Retire, Reviewed, Role, Withdraw};

use super::{
    ApprovedVersion, AuthoredEvent, FileHistory, Proposal, Refusal, Rule, RuleResult, State,
    quorum, revocation::Vouched,
};

pub(super) fn decide_approve(
    state: &State,
    event: &AuthoredEvent,
    approve: &Approve,
) -> RuleResult {
    event.require(&[Role::Reviewer])?;
    approve.entries.iter().enumerate().try_for_each(|(index, entry)| {
        check_integrity(state, event, entry)?;
        quorum::decide(state, event, &proposal(event, index, entry))
    })
}

fn proposal(event: &AuthoredEvent, index: usize, entry: &Reviewed) -> Proposal {
    let (file, repo) = (entry.file.clone(), event.extras.repo.clone());
    Proposal::Approve { file, repo, ways: ways_of(event, index) }
}

fn ways_of(event: &AuthoredEvent, index: usize) -> Option<Vec<String>> {
    event.extras.ways.as_ref()?.get(index).cloned()
}

fn check_integrity(state: &State, event: &AuthoredEvent, entry: &Reviewed) -> RuleResult {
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
    let repo = event.extras.repo.as_ref();
    let reached = file.repos.iter().filter(|own| repo.is_none_or(|repo| *repo == own.repo));
    if reached
        .flat_map(|own| &own.demotions)
        .chain(&file.demotions)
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
    for (index, entry) in approve.entries.iter().enumerate() {
        let Some(votes) = quorum::cast(state, event, proposal(event, index, entry)) else {
            continue;
        };
        let (digest, position) = (entry.file.digest, event.position);
        let approval = ApprovedVersion {
            digest,
            position,
            principals: votes.iter().map(|vote| vote.principal.clone()).collect(),
            ways: ways_of(event, index),
            repo: event.extras.repo.clone(),
        };
        state.update_file(&entry.file.path, |file| {
            match &event.extras.repo {
                Some(repo) => file.of_repo(repo).approvals.push(approval),
                None => file.approvals.push(approval),
            }
            edit_retired(file, event, |retired| retired.retain(|it| *it != digest));
        });
        quorum::credit(state, &votes, &Vouched::Approval { file: entry.file.clone(), position });
    }
}

pub(super) fn apply_retire(state: &mut State, event: &AuthoredEvent, retire: &Retire) {
    let digest = retire.file.digest;
    demote(state, event, &retire.file.path, Some(digest), |file| {
        edit_retired(file, event, |retired| {
            retired.retain(|it| *it != digest);
            retired.push(digest);
        });
    });
}

pub(super) fn apply_withdraw(state: &mut State, event: &AuthoredEvent, withdraw: &Withdraw) {
    let is_named =
        |approval: &ApprovedVersion| withdraw.digest.is_none_or(|it| it == approval.digest);
    demote(state, event, &withdraw.path, withdraw.digest, |file| {
        let Some(repo) = &event.extras.repo else { return file.remove_approvals(is_named) };
        let shared = file.approvals.iter().filter(|it| is_named(it));
        let masked: Vec<_> = shared.map(|approval| approval.position).collect();
        let own = file.of_repo(repo);
        own.masked.extend(masked);
        own.approvals.retain(|approval| !is_named(approval));
    });
}

pub(super) fn apply_labels(state: &mut State, event: &AuthoredEvent, labels: &Labels) {
    for sighting in &labels.entries {
        state.update_file(&sighting.path, |file| match &event.extras.repo {
            Some(repo) => file.of_repo(repo).sighting = Some(sighting.clone()),
            None => file.sighting = Some(sighting.clone()),
        });
    }
}

fn demote(
    state: &mut State,
    event: &AuthoredEvent,
    path: &str,
    digest: Option<Hash>,
    edit: impl FnOnce(&mut FileHistory),
) {
    let repo = event.extras.repo.as_deref();
    state.update_file(path, |file| {
        edit(file);
        match repo {
            Some(repo) => file.of_repo(repo).demotions.push((digest, event.position)),
            None => file.demotions.push((digest, event.position)),
        }
    });
    quorum::cancel_approvals(state, path, digest, repo);
}

/// Edits the list of the event's repository or, if it names none, every list.
fn edit_retired(file: &mut FileHistory, event: &AuthoredEvent, edit: impl Fn(&mut Vec<Hash>)) {
    match &event.extras.repo {
        Some(repo) => edit(&mut file.of_repo(repo).retired),
        None => file
            .repos
            .iter_mut()
            .map(|own| &mut own.retired)
            .chain([&mut file.retired])
            .for_each(edit),
    }
}
