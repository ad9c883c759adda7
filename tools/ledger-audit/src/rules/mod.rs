//! The checks and effects of one event (SPEC.md sections 5 and 6).
//!
//! Effects are written as soon as they are known. The judge takes them back after a refusal.

mod beliefs;
mod files;
mod keys;
mod move_effects;
mod moves;
mod quarantine;
mod revocation;
mod touch;
mod votes;

use ledger_format::{Axis, Body, EventId, Role, Target, Upgrade};
pub use touch::needs_touch;

use crate::{
    Event, Refusal,
    event::{AUTHORITY, MALFORMED, NEEDS_UPGRADE, PRECONDITION, TOUCH},
    state::{Ballot, Demoted, Demotion, Key, State, Vouching},
};

type Judged<T = ()> = Result<T, Refusal>;

/// An event by an enrolled key, before the state that it would change.
struct Case<'a> {
    state: &'a mut State,
    event: &'a Event<'a>,
    principal: String,
    /// The role that it acts as, if its key holds the one that it names.
    role: Option<Role>,
    is_revoked: bool,
}

pub fn judge(state: &mut State, event: &Event, has_refused_carrier: bool) -> Judged {
    let body = event.body.ok_or(MALFORMED.broken("the body is not well formed"))?;
    let signer = event.envelope.signer;
    if let (0, Body::Genesis(genesis)) = (event.position, body) {
        state.keys.set(signer, Key::new(&genesis.principal, &[Role::Owner, Role::Reviewer], 0));
        state.versions.set((), Upgrade { format: genesis.format, rules: genesis.rules });
        return Ok(());
    }
    let is_of_format_2 =
        body.first_format() > 1 || !event.extras.is_empty() || event.signature_format > 1;
    NEEDS_UPGRADE
        .race("it is of format 2, and the ledger is not")
        .when(is_of_format_2 && state.versions().format < 2)?;
    let Some(Key { principal, roles, revoked_at, is_distrusted, .. }) =
        state.keys.get(&signer).cloned()
    else {
        let is_invited = state.invited.contains_key(&signer);
        return Err(AUTHORITY.broken("the key is not enrolled").race_if(is_invited));
    };
    AUTHORITY.broken("the key is revoked").when(revoked_at.is_some_and(event.has_seen))?;

    let role = roles.into_iter().find(|&role| role == event.envelope.role);
    let had_rules_2 = state.has_rules_2();
    let has_lost_role = state.lost_roles.contains_key(&(signer, event.envelope.role));
    AUTHORITY
        .race("the key lost this role in a race")
        .when(had_rules_2 && role.is_none() && has_lost_role)?;

    let mut case = Case { state, event, principal, role, is_revoked: revoked_at.is_some() };
    // Asked first, since a policy changes the answer.
    let misses_touch = case.is_persons() && case.lacks_touch() && needs_touch(body)
        || event.extras.require_touch == Some(true) && !event.is_touched;
    case.judge_kind(body)?;
    TOUCH.race("it needs a touch, and had none").when(misses_touch)?;

    let is_protective = matches!(body, Body::Quarantine(_) | Body::Revoke(_) | Body::Withdraw(_));
    if revoked_at.is_some() {
        let stands = matches!(body, Body::Quarantine(_)) || is_protective && !is_distrusted;
        AUTHORITY.race("the key was revoked meanwhile").unless(stands)?;
    }
    let needs_no_carrier = (is_protective || had_rules_2) && revoked_at.is_none();
    AUTHORITY
        .race("the merge that carried it was refused")
        .when(has_refused_carrier && !needs_no_carrier)
}

impl Case<'_> {
    fn judge_kind(&mut self, body: &Body) -> Judged {
        match body {
            Body::Genesis(_) => Err(AUTHORITY.broken("the ledger is already founded")),
            Body::Upgrade(upgrade) => self.upgrade(*upgrade),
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
            Body::Labels(_)
            | Body::Refusal(_)
            | Body::Receipt(_)
            | Body::Merge(_)
            | Body::Activity(_)
            | Body::Cover(_) => self.needs(Role::ALL),
        }
    }

    fn erase(&mut self, events: &[EventId]) -> Judged {
        self.needs(&[Role::Owner])?;
        events.iter().for_each(|&event| self.state.erased.add(event));
        Ok(())
    }

    fn acknowledge(&mut self, event: EventId) -> Judged {
        self.needs(&[Role::Owner])?;
        let is_open = self.state.open_violations.contains_key(&event);
        PRECONDITION.race("the event named is not an open violation").unless(is_open)?;
        self.state.open_violations.remove(event);
        Ok(())
    }

    fn acts_as(&self, role: Role) -> bool {
        self.role == Some(role)
    }

    fn is_persons(&self) -> bool {
        matches!(self.role, Some(Role::Reviewer | Role::Owner))
    }

    fn outlasts_races(&self) -> bool {
        self.state.has_rules_2() && self.is_persons() && self.event.carried_by.is_some()
    }

    fn lacks_touch(&self) -> bool {
        self.state.requires_touch() && !self.event.is_touched
    }

    /// Whether it is a program's event with no grant over `belief`, or with none over files and sources.
    fn is_ungranted(&self, belief: Option<EventId>) -> bool {
        if self.is_persons() || !self.state.has_rules_2() {
            return self.acts_as(Role::Agent);
        }
        let may_lower = &self.state.policy().settings.may_lower;
        let is_listed = self.role.is_some_and(|role| may_lower.contains(&role));
        let is_bound_probe =
            self.acts_as(Role::Probe) && belief.is_some_and(|id| self.state.is_bound(id));
        self.is_revoked || !(is_listed || is_bound_probe)
    }

    fn needs_grant(&self, belief: Option<EventId>) -> Judged {
        AUTHORITY
            .race("the policy does not let this program lower that")
            .when(self.state.has_rules_2() && self.is_ungranted(belief))
    }

    fn needs(&self, roles: &[Role]) -> Judged {
        let role = self.role.ok_or(AUTHORITY.broken("the key does not hold this role"))?;
        AUTHORITY.broken("this role may not do that").unless(roles.contains(&role))
    }

    fn needs_author(&self) -> Judged {
        self.needs(Role::ALL)?;
        AUTHORITY.broken("`owner` is not an author's role").when(self.acts_as(Role::Owner))
    }

    fn vouch(&mut self, vouching: Vouching) {
        self.state.vouchings.set((self.event.envelope.signer, self.event.position), vouching);
    }

    fn demote(&mut self, demoted: Demoted, demotion: Demotion) {
        self.state.demotions.set((demoted, self.event.position), demotion);
    }

    /// The same, but it also cancels the votes to promote a belief, unless it is ungranted.
    fn demote_target(&mut self, target: Target, demotion: Demotion) {
        if let (&Target::Belief(id), false) = (&target, demotion.is_ungranted) {
            for axis in [Axis::Truth, Axis::Retrieval] {
                self.state.waiting_votes.remove(Ballot::Promotion(id, axis));
            }
        }
        self.demote(Demoted::Target(target), demotion);
    }

    fn missed_demotions(&self, demoted: Demoted) -> impl Iterator<Item = &Demotion> {
        let since_fork = (demoted.clone(), self.event.fork)..=(demoted, u64::MAX);
        let demotions = self.state.demotions.range(since_fork);
        demotions.filter(|((_, at), _)| !(self.event.has_seen)(*at)).map(|(_, demotion)| demotion)
    }
}
