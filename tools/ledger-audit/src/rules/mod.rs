//! The checks and effects of one event (SPEC.md sections 5 and 6).
//!
//! Effects are written as soon as they are known. The judge takes them back after a refusal.

mod beliefs;
mod files;
mod keys;
mod moves;
mod quarantine;
mod revocation;
mod votes;

use ledger_format::{Body, EventId, Role, Upgrade};

use crate::{
    Event, Refusal,
    event::{AUTHORITY, MALFORMED, PRECONDITION},
    state::{Demoted, Key, State, Vouching},
};

type Ruling<T = ()> = Result<T, Refusal>;

/// An event by an enrolled key, before the state that it would change.
struct Case<'a> {
    state: &'a mut State,
    event: &'a Event<'a>,
    principal: String,
    /// The role that it acts as, if its key holds the one that it names.
    role: Option<Role>,
}

pub fn judge(state: &mut State, event: &Event, has_refused_carrier: bool) -> Ruling {
    let body = event.body.ok_or(MALFORMED.broken("the body is not well formed"))?;
    let signer = event.envelope.signer;
    if let (0, Body::Genesis(genesis)) = (event.position, body) {
        keys::admit(state, signer, &genesis.principal, &[Role::Owner, Role::Reviewer], 0);
        return Ok(());
    }
    let Some(Key { principal, roles, revoked_at, is_distrusted, .. }) =
        state.keys.get(&signer).cloned()
    else {
        let is_invited = state.invited.contains_key(&signer);
        return Err(AUTHORITY.broken("the key is not enrolled").race_if(is_invited));
    };
    AUTHORITY.broken("the key is revoked").when(revoked_at.is_some_and(event.has_seen))?;

    let role = roles.into_iter().find(|&role| role == event.envelope.role);
    Case { state, event, principal, role }.judge_kind(body)?;

    let is_protective = matches!(body, Body::Quarantine(_) | Body::Revoke(_) | Body::Withdraw(_));
    if revoked_at.is_some() {
        let stands = matches!(body, Body::Quarantine(_)) || is_protective && !is_distrusted;
        AUTHORITY.race("the key was revoked meanwhile").unless(stands)?;
    }
    let needs_no_carrier = is_protective && revoked_at.is_none();
    AUTHORITY
        .race("the merge that carried it was refused")
        .when(has_refused_carrier && !needs_no_carrier)
}

impl Case<'_> {
    fn judge_kind(&mut self, body: &Body) -> Ruling {
        match body {
            Body::Genesis(_) => Err(AUTHORITY.broken("the ledger is already founded")),
            Body::Upgrade(upgrade) => self.upgrade(upgrade),
            Body::Enrol(enrol) => self.enrol(enrol),
            Body::Revoke(revoke) => self.revoke(revoke),
            Body::Policy(policy) => self.policy(policy),
            Body::Claim(claim) => self.claim(claim),
            Body::Evidence(evidence) => self.evidence(evidence),
            Body::Adopt(adopt) => self.adopt(adopt),
            Body::Transition(transition) => self.transition(transition),
            Body::Report(report) => self.needs(Role::ALL).and(self.belief(report.belief).map(drop)),
            Body::Dismiss(dismiss) => {
                self.needs(&[Role::Reviewer]).and(self.belief(dismiss.belief).map(drop))
            }
            Body::Quarantine(quarantine) => self.quarantine(&quarantine.target),
            Body::Clear(clear) => self.clear(clear),
            Body::Approve(approve) => self.approve(approve),
            Body::Retire(retire) => self.take_back(&retire.file.path, Some(retire.file.digest)),
            Body::Withdraw(withdraw) => self.take_back(&withdraw.path, withdraw.digest),
            Body::Erase(erase) => self.erase(&erase.events),
            Body::Acknowledge(acknowledge) => self.acknowledge(acknowledge.event),
            Body::Task(_) => self.needs_author(),
            Body::Labels(_) | Body::Refusal(_) | Body::Receipt(_) | Body::Merge(_) => {
                self.needs(Role::ALL)
            }
            _ => Err(MALFORMED.broken("these rules have no such kind of event")),
        }
    }

    /// An audit ends at the first upgrade, so the versions in force are always this release's.
    fn upgrade(&mut self, upgrade: &Upgrade) -> Ruling {
        self.needs(&[Role::Owner])?;
        let rises = upgrade.format > 1 || upgrade.rules > 1;
        let falls = upgrade.format < 1 || upgrade.rules < 1;
        PRECONDITION.race("the versions do not rise").unless(rises && !falls)?;
        let (ballot, proposal) =
            (crate::state::Ballot::Upgrade, crate::state::Proposal::Upgrade(*upgrade));
        self.state.is_outdated = self.vote(Role::Owner, ballot, proposal)?.is_some();
        Ok(())
    }

    fn erase(&mut self, events: &[EventId]) -> Ruling {
        self.needs(&[Role::Owner])?;
        events.iter().for_each(|&event| self.state.erased.add(event));
        Ok(())
    }

    fn acknowledge(&mut self, event: EventId) -> Ruling {
        self.needs(&[Role::Owner])?;
        let is_open = self.state.open_violations.contains_key(&event);
        PRECONDITION.race("the event named is not an open violation").unless(is_open)?;
        self.state.open_violations.remove(event);
        Ok(())
    }

    fn acts_as(&self, role: Role) -> bool {
        self.role == Some(role)
    }

    fn needs(&self, roles: &[Role]) -> Ruling {
        let role = self.role.ok_or(AUTHORITY.broken("the key does not hold this role"))?;
        AUTHORITY.broken("this role may not do that").unless(roles.contains(&role))
    }

    fn needs_author(&self) -> Ruling {
        self.needs(Role::ALL)?;
        AUTHORITY.broken("`owner` is not an author's role").when(self.acts_as(Role::Owner))
    }

    fn vouch(&mut self, vouching: Vouching) {
        self.state.vouchings.set((self.event.envelope.signer, self.event.position), vouching);
    }

    fn demote(&mut self, demoted: Demoted) {
        self.state.demotions.add((demoted, self.event.position));
    }

    fn has_missed_demotion(&self, demoted: Demoted) -> bool {
        let since_fork = (demoted.clone(), self.event.fork)..=(demoted, u64::MAX);
        self.state.demotions.range(since_fork).any(|((_, at), ())| !(self.event.has_seen)(*at))
    }
}
