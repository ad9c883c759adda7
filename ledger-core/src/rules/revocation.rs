//! Revoking a key, and withdrawing what it vouched for.

use bincode::{Decode, Encode};
use ledger_format::{EventId, FileRef, PublicKey, Retrieval, Revoke, Role, Target, Truth};

use super::{
    AuthoredEvent, Belief, Claim, Decision, Invited, Key, OpenQuarantine, Refusal, Row, Rule,
    State, Table, quarantine, quorum,
};

/// Trust that one event gave.
#[derive(Debug, Clone, Encode, Decode)]
pub(super) enum Vouched {
    /// It raised the claim's belief, or gave verifier-grade support.
    Claim(EventId),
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

pub(super) fn decide(state: &State, event: &AuthoredEvent, revoke: &Revoke) -> Decision {
    event.require(&[Role::Owner])?;
    if state.key(&revoke.key).is_none() && state.get::<Invited>(revoke.key.as_bytes()).is_none() {
        return Err(Refusal::raced(
            Rule::Precondition,
            format!("key {} is not enrolled", revoke.key),
        ));
    }
    let fallen = fallout(state, event, revoke).keys;
    if state.rows::<Key>().any(|key| key.can_act_as(Role::Owner) && !fallen.contains(&key.key)) {
        return Ok(());
    }
    Err(Refusal::raced(Rule::Authority, "the last owner cannot be revoked"))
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
        given
            .items
            .iter()
            .for_each(|vouched| withdraw(state, vouched, given.position, event.position));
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
    fallout
}

fn withdraw(state: &mut State, vouched: &Vouched, vouched_at: u64, now: u64) {
    match vouched {
        Vouched::Claim(id) => {
            state.update(&id.0, |claim: &mut Claim| {
                claim.checks.retain(|check| check.position != vouched_at)
            });
            if let Some(belief) = state.claim(*id).and_then(|claim| claim.belief) {
                state.update(&belief.0, |belief| return_to_review(belief, now));
            }
        }
        Vouched::Approval { file: version, position } => {
            state.update_file(&version.path, |file| {
                file.approvals.retain(|approval| approval.position != *position)
            });
        }
        Vouched::Clearance { target, lifted, signals } => {
            quarantine::add(state, target, lifted, now);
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
    belief.demotions.push(now);
}
