//! The rules, as pure functions of state and event: no clock, disk or randomness.
//!
//! Every refusal comes from [`decide`]; [`apply`] cannot fail. `SPEC.md` states both in prose.

mod beliefs;
mod evidence;
mod file_history;
mod files;
mod governance;
mod moves;
mod precedence;
mod quarantine;
mod quorum;
mod refusal;
mod revocation;
mod rows;
#[cfg(test)]
mod tests;
mod touch;
mod transitions;

#[cfg(test)]
pub(crate) use beliefs::newborn;
pub use file_history::{ApprovedVersion, FileHistory, RepoHistory};
use ledger_format::{Body, Envelope, Extras, Role};
pub use moves::vouches;
pub use precedence::{Mandate, Ruling};
pub use quorum::{Ballot, CastVote, Proposal};
pub use refusal::{Refusal, Rule};
pub use rows::*;
pub use touch::raises_trust;

use crate::{Row, State, Table, state, stored_in};

/// An event at its place in the log.
pub struct PlacedEvent<'a> {
    pub envelope: &'a Envelope,
    pub body: &'a Body,
    pub extras: &'a Extras,
    /// Whether its signature shows that a person touched the device.
    pub touched: bool,
    pub position: u64,
    /// The signer had seen every event before this position.
    pub fork: u64,
    /// Whether the signer had seen the event at a position. Always, unless a merge carried this one.
    pub has_seen: &'a dyn Fn(u64) -> bool,
}

/// An event with the key that signed it.
struct AuthoredEvent<'a> {
    placed: &'a PlacedEvent<'a>,
    key: Key,
    /// The version of the rules in force.
    rules: u32,
}

/// Permission to [`apply`] an event, which only [`decide`] gives.
pub struct Permit<'a>(AuthoredEvent<'a>);

type RuleResult = Result<(), Refusal>;

/// Whether the event may take effect.
pub fn decide<'a>(state: &State, placed: &'a PlacedEvent) -> Result<Permit<'a>, Refusal> {
    if let (0, Body::Genesis(genesis)) = (placed.position, placed.body) {
        let key = governance::founding_key(placed, genesis);
        return Ok(Permit(AuthoredEvent { placed, key, rules: genesis.rules }));
    }
    let Versions { format, rules } = state.versions();
    require_format(format, placed.first_format())?;
    let event = AuthoredEvent { placed, key: enrolled_key(state, placed)?, rules };
    check_lost_role(state, &event)?;
    match placed.body {
        Body::Claim(claim) => beliefs::decide_claim(&event, claim),
        Body::Evidence(evidence) => evidence::decide(state, &event, evidence),
        Body::Adopt(adopt) => beliefs::decide_adopt(state, &event, adopt),
        Body::Transition(transition) => transitions::decide(state, &event, transition),
        Body::Report(report) => {
            event.require_own_role().and_then(|()| state.named_belief(report.belief).map(drop))
        }
        Body::Dismiss(dismiss) => event
            .require(&[Role::Reviewer])
            .and_then(|()| state.named_belief(dismiss.belief).map(drop)),
        Body::Quarantine(quarantine) => quarantine::decide_open(state, &event, quarantine),
        Body::Clear(clear) => quarantine::decide_clear(state, &event, clear),
        Body::Approve(approve) => files::decide_approve(state, &event, approve),
        Body::Retire(_) | Body::Withdraw(_) => event.require(&[Role::Reviewer]),
        Body::Enrol(enrol) => governance::decide_enrol(state, &event, enrol),
        Body::Revoke(revoke) => revocation::decide(state, &event, revoke),
        Body::Policy(policy) => governance::decide_policy(state, &event, policy),
        Body::Upgrade(upgrade) => governance::decide_upgrade(state, &event, upgrade),
        Body::Acknowledge(acknowledge) => {
            governance::decide_acknowledge(state, &event, acknowledge)
        }
        Body::Erase(_) => event.require(&[Role::Owner]),
        Body::Task(_) => event.require_author(),
        Body::Labels(_)
        | Body::Refusal(_)
        | Body::Receipt(_)
        | Body::Merge(_)
        | Body::Activity(_)
        | Body::Cover(_) => event.require_own_role(),
        Body::Genesis(_) => {
            Err(Refusal::barred(Rule::Authority, "only the first event founds a ledger"))
        }
    }?;
    touch::check(state, &event)?;
    check_unseen_revocation(&event).map(|()| Permit(event))
}

/// Gives effect to an event, in the state that it was decided in.
pub fn apply(state: &mut State, Permit(event): Permit) {
    let event = &event;
    match event.body {
        Body::Genesis(genesis) => governance::found(state, event, genesis),
        Body::Upgrade(upgrade) => governance::apply_upgrade(state, event, upgrade),
        Body::Claim(claim) => beliefs::apply_claim(state, event, claim),
        Body::Evidence(evidence) => evidence::apply(state, event, evidence),
        Body::Adopt(adopt) => beliefs::apply_adopt(state, event, adopt),
        Body::Transition(transition) => transitions::apply(state, event, transition),
        Body::Report(report) => beliefs::apply_report(state, event, report),
        Body::Dismiss(dismiss) => beliefs::apply_dismiss(state, event, dismiss),
        Body::Quarantine(quarantine) => quarantine::open(state, event, &quarantine.target),
        Body::Clear(clear) => quarantine::apply_clear(state, event, clear),
        Body::Approve(approve) => files::apply_approve(state, event, approve),
        Body::Retire(retire) => files::apply_retire(state, event, retire),
        Body::Withdraw(withdraw) => files::apply_withdraw(state, event, withdraw),
        Body::Labels(labels) => files::apply_labels(state, event, labels),
        Body::Enrol(enrol) => governance::apply_enrol(state, event, enrol),
        Body::Revoke(revoke) => revocation::apply(state, event, revoke),
        Body::Policy(policy) => governance::apply_policy(state, event, policy),
        Body::Acknowledge(acknowledge) => governance::apply_acknowledge(state, acknowledge),
        Body::Erase(erase) => erase.events.iter().for_each(|id| state.put(&id.0, &Erased)),
        Body::Refusal(_)
        | Body::Receipt(_)
        | Body::Task(_)
        | Body::Merge(_)
        | Body::Activity(_)
        | Body::Cover(_) => {}
    }
    if let Some(repo) = event.extras.repo.as_ref().filter(|_| event.is_person()) {
        state.put(&[REPOSITORY_PREFIX, repo.as_bytes()].concat(), &Repository(repo.clone()));
    }
}

/// A carried event may have been signed after an upgrade that then lost a race.
pub fn require_format(in_force: u32, needed: u32) -> RuleResult {
    if needed <= in_force {
        return Ok(());
    }
    let message = format!("this needs format {needed}, and the ledger is in format {in_force}");
    Err(Refusal::raced(Rule::NeedsUpgrade, message))
}

/// Otherwise whoever holds an unpublished decision could cancel it for good, by carrying it under a
/// merge that is bound to be refused. Rules 1 spare only some kinds.
pub(crate) fn survives_a_refused_merge(Permit(event): &Permit) -> bool {
    let is_spared = event.is_under_rules_2()
        || matches!(event.body, Body::Quarantine(_) | Body::Revoke(_) | Body::Withdraw(_));
    is_spared && event.key.revoked_at.is_none()
}

/// A row that [`decide`] found, and that [`apply`] reads again.
fn decided<T>(row: Option<T>) -> Option<T> {
    debug_assert!(row.is_some(), "an event was applied in another state than it was decided in");
    row
}

/// Two owners may enrol one key in different roles. Acting in the role that lost is no misdeed.
fn check_lost_role(state: &State, event: &AuthoredEvent) -> RuleResult {
    event.require_own_role().or_else(|refusal| {
        let invited = state.get::<Invited>(event.key.key.as_bytes());
        let was_promised = invited.is_some_and(|it| it.lost_roles.contains(&event.role()));
        if event.is_under_rules_2() && was_promised { Err(refusal.raced_if(true)) } else { Ok(()) }
    })
}

fn enrolled_key(state: &State, placed: &PlacedEvent) -> Result<Key, Refusal> {
    let signer = placed.envelope.signer;
    let Some(key) = state.key(&signer) else {
        let refusal = Refusal::barred(Rule::Authority, format!("key {signer} is not enrolled"));
        return Err(refusal.raced_if(state.get::<Invited>(signer.as_bytes()).is_some()));
    };
    match key.revoked_at {
        Some(position) if (placed.has_seen)(position) => Err(revoked(&key, position)),
        _ => Ok(key),
    }
}

/// A key revoked behind its signer's back loses the race, unless it was taking trust away. A key
/// reported stolen may still quarantine, which a reviewer can undo, but revokes nothing.
fn check_unseen_revocation(event: &AuthoredEvent) -> RuleResult {
    match (event.key.revoked_at, event.body) {
        (None, _) | (_, Body::Quarantine(_)) => Ok(()),
        (_, Body::Revoke(_) | Body::Withdraw(_)) if !event.key.distrusted => Ok(()),
        (Some(position), _) => Err(revoked(&event.key, position).raced_if(true)),
    }
}

fn revoked(key: &Key, position: u64) -> Refusal {
    Refusal::barred(
        Rule::Authority,
        format!("this key of {} was revoked at position {position}", key.principal),
    )
}

impl PlacedEvent<'_> {
    /// The oldest format that has this body and its extras.
    pub fn first_format(&self) -> u32 {
        self.body.first_format().max(if self.extras.is_empty() { 1 } else { 2 })
    }

    fn is_carried(&self) -> bool {
        self.fork < self.position
    }
}

impl<'a> std::ops::Deref for AuthoredEvent<'a> {
    type Target = PlacedEvent<'a>;

    fn deref(&self) -> &Self::Target {
        self.placed
    }
}

impl AuthoredEvent<'_> {
    fn role(&self) -> Role {
        self.envelope.role
    }

    fn is_under_rules_2(&self) -> bool {
        self.rules >= 2
    }

    fn is_person(&self) -> bool {
        self.role().is_persons() && self.is(self.role())
    }

    /// Whether the key both claims and holds `role`.
    fn is(&self, role: Role) -> bool {
        self.role() == role && self.key.roles.contains(&role)
    }

    fn require(&self, roles: &[Role]) -> RuleResult {
        self.require_own_role()?;
        if roles.contains(&self.role()) {
            return Ok(());
        }
        let (principal, role, kind) = (&self.key.principal, self.role(), self.body.kind());
        let needed = roles.iter().map(|role| role.as_str()).collect::<Vec<_>>().join(" or ");
        Err(Refusal::barred(
            Rule::Authority,
            format!("{principal} acts as {role}, but this `{kind}` needs the role {needed}"),
        ))
    }

    fn require_own_role(&self) -> RuleResult {
        if self.is(self.role()) {
            return Ok(());
        }
        Err(Refusal::barred(
            Rule::Authority,
            format!("{} does not hold the role {}", self.key.principal, self.role()),
        ))
    }

    /// Every role but the owner's may state things.
    fn require_author(&self) -> RuleResult {
        use Role::*;
        self.require(&[Agent, Reviewer, Probe, Sentinel, Reflection, Policy, Observer, System])
    }
}
