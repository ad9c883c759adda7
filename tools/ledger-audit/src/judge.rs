//! Groups, void and violations (SPEC.md section 5).

use ledger_format::{Body, Enrol, EventId, Flaw, Timestamp};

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
    flaw: Option<Flaw>,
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
    enrolments: Vec<Enrol>,
    /// The id of each, with its claim and time.
    adoptions: Vec<(EventId, (EventId, Timestamp))>,
    refused: Option<(EventId, Refusal, Finding)>,
}

impl Judge {
    /// Judges the next event. At the end of a group, says what became of it.
    pub fn take(&mut self, event: &Event) -> Option<Outcome> {
        self.group.events += 1;
        let (id, time) = (event.envelope.id, event.envelope.time);
        match event.body {
            Some(Body::Enrol(enrol)) => self.group.enrolments.push(enrol.clone()),
            Some(Body::Adopt(adopt)) => self.group.adoptions.push((id, (adopt.claim, time))),
            _ => {}
        }
        if self.group.refused.is_none() {
            let has_refused_carrier =
                event.carried_by.is_some() && event.carried_by == self.refused_merge;
            if let Err(refusal) = rules::judge(&mut self.state, event, has_refused_carrier) {
                self.state.settle(false);
                self.group.refused = Some((id, refusal, describe(event, refusal)));
            }
        }
        let versions = self.state.versions();
        if !matches!((versions.format, versions.rules), (1, 1) | (2, 2)) {
            self.flaw.get_or_insert(Flaw::NewerRelease);
        } else if event.carried_by.is_none() && event.signature_format > versions.format {
            let cause = "its key or signature is of format 2, and the ledger is not";
            self.flaw.get_or_insert(Flaw::Encoding(cause.to_owned()));
            return None;
        }
        (event.envelope.following == 0).then(|| self.close_group(event))
    }

    fn close_group(&mut self, last: &Event) -> Outcome {
        let group = std::mem::take(&mut self.group);
        self.state.settle(true);
        let Some((id, refusal, finding)) = group.refused else {
            return Outcome::Accepted;
        };
        let (position, is_carried) = (finding.position, last.carried_by.is_some());
        if !is_carried && matches!(last.body, Some(Body::Merge(_))) {
            self.refused_merge = Some(position);
        }
        for (id, adoption) in group.adoptions {
            self.state.lost_adoptions.set(id, adoption);
        }
        let outcome = if is_carried && refusal.is_race {
            self.void_events += group.events;
            for Enrol { key, roles, .. } in group.enrolments {
                self.state.invited.add(key);
                roles.into_iter().for_each(|role| self.state.lost_roles.add((key, role)));
            }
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

    /// Why the log cannot be read on, if the versions in force have shown that.
    pub fn flaw(&self) -> Option<Flaw> {
        self.flaw.clone()
    }

    pub fn format(&self) -> u32 {
        self.state.versions().format
    }

    pub fn void_events(&self) -> u64 {
        self.void_events
    }

    pub(crate) fn state(&self) -> &State {
        &self.state
    }
}

fn describe(event: &Event, refusal: Refusal) -> Finding {
    let kind = event.body.map_or("event", |body| body.kind().as_str());
    let (id, signer, role) = (event.envelope.id, event.envelope.signer, event.envelope.role);
    let message = format!("{} ({kind} {id}, signed as {role} by {signer})", refusal.reason);
    Finding::new(event.position, refusal.rule, message)
}
