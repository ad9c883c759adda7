//! Revoking a key, and withdrawing what it vouched for.

use bincode::{Decode, Encode};
use ledger_format::{EventId, FileRef, PublicKey, Retrieval, Revoke, Role, Target, Truth};

use super::{
    AuthoredEvent, Belief, Claim, Invited, Key, Mandate, OpenQuarantine, Refusal, Row, Rule,
    RuleResult, Ruling, State, Table, quarantine, quorum,
};

/// Trust that one event gave.
#[derive(Debug, Clone, Encode, Decode)]
pub(super) enum Vouched {
    /// It raised the claim's belief, or gave verifier-grade support.
    Claim {
        id: EventId,
        by_person: bool,
    },
    Approval {
        file: FileRef,
        position: u64,
    },
    Clearance {
        target: Target,
        lifted: Vec<OpenQuarantine>,
        signals: Vec<String>,
    },
    Enrolment(PublicKey),
}

/// All that one event vouched for. Its key is the signer's enrolment position, then its own.
#[derive(Default, Encode, Decode)]
struct Vouchings {
    position: u64,
    items: Vec<Vouched>,
}

impl Row for Vouchings {
    const TABLE: Table = Table::Vouched;
}

/// What a revocation reaches: keys, and the events whose trust is withdrawn.
#[derive(Default)]
struct Fallout {
    keys: Vec<PublicKey>,
    events: Vec<(Vec<u8>, Vouchings)>,
}

pub(super) fn note(state: &mut State, enrolled_at: u64, position: u64, vouched: &Vouched) {
    let mut key = [enrolled_at.to_be_bytes(), position.to_be_bytes()].concat();
    if let Vouched::Approval { file, .. } = vouched {
        // One event approves many files; a row each keeps the work linear.
        key.extend(file.path.as_bytes());
    }
    let mut row = state.get(&key).unwrap_or(Vouchings { position, items: Vec::new() });
    row.items.push(vouched.clone());
    state.put(&key, &row);
}

pub(super) fn decide(state: &State, event: &AuthoredEvent, revoke: &Revoke) -> RuleResult {
    event.require(&[Role::Owner])?;
    if state.key(&revoke.key).is_none() && state.get::<Invited>(revoke.key.as_bytes()).is_none() {
        return Err(Refusal::raced(
            Rule::Precondition,
            format!("key {} is not enrolled", revoke.key),
        ));
    }
    let fallen = fallout(state, event, revoke).keys;
    if state.electors(Role::Owner).any(|key| !fallen.contains(&key.key)) {
        return Ok(());
    }
    let message = match state.settings().require_touch {
        true => {
            "with `require_touch`, the last owner's key that can show a touch cannot be revoked"
        }
        false => "the last owner cannot be revoked",
    };
    Err(Refusal::raced(Rule::Authority, message))
}

pub(super) fn apply(state: &mut State, event: &AuthoredEvent, revoke: &Revoke) {
    let Fallout { keys, events } = fallout(state, event, revoke);
    state.update(revoke.key.as_bytes(), |invited: &mut Invited| invited.is_revoked = true);
    quorum::cancel_enrolments(state, &revoke.key);
    for fallen in keys {
        state.update(fallen.as_bytes(), |key: &mut Key| {
            key.revoked_at.get_or_insert(event.position);
            key.distrusted |= revoke.since.is_some();
        });
    }
    for (key, given) in events {
        state.remove::<Vouchings>(&key);
        given.items.iter().for_each(|vouched| withdraw(state, vouched, given.position, event));
    }
}

/// A revocation withdraws what the key did from `since` on, and whatever its signer had not seen.
/// Keys enrolled that way fall with all that they did, but for the signer's own.
fn fallout(state: &State, event: &AuthoredEvent, revoke: &Revoke) -> Fallout {
    // Past the fork, the signer's positions are not the log's.
    let since = revoke.since.map_or(u64::MAX, |since| since.min(event.fork));
    let mut fallout = Fallout { keys: vec![revoke.key], ..Fallout::default() };
    let mut next = 0;
    while let Some(key) = fallout.keys.get(next).and_then(|key| state.key(key)) {
        for (row_key, given) in state.scan::<Vouchings>(&key.enrolled_at.to_be_bytes()) {
            if next == 0 && given.position < since && (event.has_seen)(given.position) {
                continue;
            }
            for vouched in &given.items {
                match vouched {
                    Vouched::Enrolment(key)
                        if *key != event.key.key && !fallout.keys.contains(key) =>
                    {
                        fallout.keys.push(*key)
                    }
                    _ => {}
                }
            }
            fallout.events.push((row_key, given));
        }
        next += 1;
    }
    let orphans = orphans(state, &fallout.keys);
    fallout.keys.extend(orphans);
    fallout
}

/// The agents' keys whose person has no key left once `fallen` are gone.
fn orphans(state: &State, fallen: &[PublicKey]) -> Vec<PublicKey> {
    let stays = |key: &Key| key.revoked_at.is_none() && !fallen.contains(&key.key);
    let staying: Vec<Key> = state.rows().filter(stays).collect();
    let is_gone = |person: &String| staying.iter().all(|key| key.principal != *person);
    staying
        .iter()
        .filter(|key| key.person.as_ref().is_some_and(is_gone))
        .map(|key| key.key)
        .collect()
}

fn withdraw(state: &mut State, vouched: &Vouched, vouched_at: u64, event: &AuthoredEvent) {
    let now = event.position;
    match vouched {
        Vouched::Claim { id, by_person } => {
            state.update(&id.0, |claim: &mut Claim| {
                claim.checks.retain(|check| check.position != vouched_at)
            });
            // Otherwise a program could take a reviewer's belief down with it, by supporting it.
            let rests_on_it = |belief: &Belief| {
                *by_person || !event.is_under_rules_2() || !belief.ruling.promotes_fully()
            };
            let belief = state.claim(*id).and_then(|claim| state.belief(claim.belief?));
            if let Some(mut belief) = belief.filter(rests_on_it) {
                return_to_review(&mut belief, now);
                state.put(&belief.id.0, &belief);
                quorum::cancel_promotions(state, belief.id);
            }
        }
        Vouched::Approval { file: version, position } => {
            state.update_file(&version.path, |file| {
                file.remove_approvals(|approval| approval.position == *position)
            });
        }
        Vouched::Clearance { target, lifted, signals } => {
            quarantine::add(state, target, lifted, now, Mandate::Person);
            if let Target::File(version) = target {
                state.update_file(&version.path, |file| {
                    file.cleared_signals.retain(|(digest, signal)| {
                        *digest != version.digest || !signals.contains(signal)
                    });
                });
            }
        }
        Vouched::Enrolment(_) => {}
    }
}

fn return_to_review(belief: &mut Belief, now: u64) {
    if belief.truth == Truth::Supported {
        belief.truth = Truth::Unverified;
    }
    if matches!(belief.retrieval, Retrieval::Normal | Retrieval::PrivilegedOnly) {
        belief.retrieval = Retrieval::Restricted;
    }
    (belief.confirmed, belief.promoted_at, belief.vouched_by) = (false, None, None);
    belief.ruling = Ruling { truth: Some(belief.truth), retrieval: Some(belief.retrieval) };
    belief.unseen_quarantines.clear();
    belief.note_demotion(now, Mandate::Person);
}
