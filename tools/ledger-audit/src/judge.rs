//! Groups, void and violations (SPEC.md section 5).

use ledger_format::{Body, EventId, PublicKey};

use crate::{Event, Finding, Refusal, rules, state::State};

/// Replays a log whose structure has been checked.
#[derive(Clone, Default)]
pub struct Judge {
    state: State,
    group: Group,
    /// The newest merge that was refused and not itself carried.
    refused_merge: Option<u64>,
    violations: Vec<(EventId, Finding)>,
    void_events: u64,
    is_outdated: bool,
}

/// What became of a group. A refusal comes with the position of the refused event.
#[derive(Debug, Clone, Copy)]
pub enum Outcome {
    Accepted,
    Void(u64, Refusal),
    Violation(u64, Refusal),
}

/// The group being judged. Its effects are in the state, but can still be taken back.
#[derive(Clone, Default)]
struct Group {
    events: u64,
    keys_named: Vec<PublicKey>,

    refused: Option<(EventId, Refusal, Finding)>,
}

impl Judge {
    /// Judges the next event. At the end of a group, says what became of it.
    pub fn take(&mut self, event: &Event) -> Option<Outcome> {
        self.group.events += 1;
        if let Some(Body::Enrol(enrol)) = event.body {
            self.group.keys_named.push(enrol.key);
        }
        if self.group.refused.is_none() {
            let has_refused_carrier =
                event.carried_by.is_some() && event.carried_by == self.refused_merge;
            let refusal = rules::judge(&mut self.state, event, has_refused_carrier).err();
            self.is_outdated |= refusal.is_none()
                && matches!(event.body, Some(Body::Upgrade(_)))
                && self.state.is_outdated;
            self.group.refused =
                refusal.map(|refusal| (event.envelope.id, refusal, describe(event, refusal)));
        }
        (event.envelope.following == 0).then(|| self.close_group(event))
    }

    fn close_group(&mut self, last: &Event) -> Outcome {
        let group = std::mem::take(&mut self.group);
        self.state.settle(group.refused.is_none());
        let Some((id, refusal, finding)) = group.refused else {
            return Outcome::Accepted;
        };
        let (position, is_carried) = (finding.position, last.carried_by.is_some());
        if !is_carried && matches!(last.body, Some(Body::Merge(_))) {
            self.refused_merge = Some(position);
        }
        let outcome = if is_carried && refusal.is_race {
            self.void_events += group.events;
            group.keys_named.into_iter().for_each(|key| self.state.invited.add(key));
            Outcome::Void(position, refusal)
        } else {
            self.state.open_violations.add(id);
            self.violations.push((id, finding));
            Outcome::Violation(position, refusal)
        };
        self.state.settle(true);
        outcome
    }

    /// Forgets a group that a flaw has cut short.
    pub(crate) fn drop_open_group(&mut self) {
        self.group = Group::default();
        self.state.settle(false);
    }

    pub fn open_and_acknowledged(&self) -> (Vec<Finding>, Vec<Finding>) {
        let (mut open, mut acknowledged) = (Vec::new(), Vec::new());
        for (id, finding) in &self.violations {
            let is_open = self.state.open_violations.contains_key(id);
            if is_open { &mut open } else { &mut acknowledged }.push(finding.clone());
        }
        (open, acknowledged)
    }

    /// Whether an upgrade has passed. Even the rest of its group may be in a format unknown here.
    pub fn is_outdated(&self) -> bool {
        self.is_outdated
    }

    pub fn void_events(&self) -> u64 {
        self.void_events
    }

    pub(crate) fn is_erased(&self, event: EventId) -> bool {
        self.state.erased.contains_key(&event)
    }

    /// The keys that were enrolled and unrevoked when the log had `size` events.
    pub(crate) fn live_keys(&self, size: u64) -> impl Iterator<Item = PublicKey> {
        self.state.keys.iter().filter_map(move |(&public, key)| {
            (key.enrolled_at < size && key.revoked_at.is_none_or(|at| at >= size)).then_some(public)
        })
    }
}

fn describe(event: &Event, refusal: Refusal) -> Finding {
    let kind = event.body.map_or("event", |body| body.kind().as_str());
    let (id, signer, role) = (event.envelope.id, event.envelope.signer, event.envelope.role);
    let message = format!("{} ({kind} {id}, signed as {role} by {signer})", refusal.reason);
    Finding::new(event.position, refusal.rule, message)
}
