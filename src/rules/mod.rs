//! The rules, as pure functions of state and event: no clock, disk or randomness.
//!
//! Every refusal comes from [`decide`]; [`apply`] cannot fail. `SPEC.md` states both in prose.

mod beliefs;
mod evidence;
mod files;
pub(crate) mod gate;
mod governance;
mod layer;
mod moves;
mod quarantine;
mod quorum;
mod refusal;
mod revocation;
mod rows;
mod state;
#[cfg(test)]
mod tests;

pub(crate) use layer::Layer;
use ledger_format::{Body, Envelope, Role};
pub(crate) use quorum::{Ballot, Proposal};
pub(crate) use refusal::{Refusal, Rule};
pub(crate) use rows::*;
pub(crate) use state::{Backing, Pairs, Row, State, Table, stored_in};

/// An event at its place in the log.
pub(crate) struct Ask<'a> {
    pub envelope: &'a Envelope,
    pub body: &'a Body,
    pub position: u64,
    /// The signer had seen every event before this position.
    pub fork: u64,
    /// Whether the signer had seen the event at a position. Always, unless a merge carried this one.
    pub has_seen: &'a dyn Fn(u64) -> bool,
}

/// An event with the key that signed it.
struct Act<'a> {
    ask: &'a Ask<'a>,
    key: Key,
}

/// Leave to [`apply`] an event, which only [`decide`] gives.
pub(crate) struct Permit<'a> {
    ask: &'a Ask<'a>,
    /// None for the genesis, whose key is not yet enrolled.
    key: Option<Key>,
}

type Decision = Result<(), Refusal>;

/// Whether the event may take effect.
pub(crate) fn decide<'a>(state: &State, ask: &'a Ask) -> Result<Permit<'a>, Refusal> {
    if ask.position == 0 {
        return Ok(Permit { ask, key: None });
    }
    let act = Act { ask, key: enrolled_key(state, ask)? };
    match ask.body {
        Body::Claim(claim) => beliefs::decide_claim(&act, claim),
        Body::Evidence(evidence) => evidence::decide(state, &act, evidence),
        Body::Adopt(adopt) => beliefs::decide_adopt(state, &act, adopt),
        Body::Transition(transition) => beliefs::decide_transition(state, &act, transition),
        Body::Report(report) => {
            act.require_own_role().and_then(|()| state.named_belief(report.belief).map(drop))
        }
        Body::Dismiss(dismiss) => act
            .require(&[Role::Reviewer])
            .and_then(|()| state.named_belief(dismiss.belief).map(drop)),
        Body::Quarantine(quarantine) => quarantine::decide_open(state, &act, quarantine),
        Body::Clear(clear) => quarantine::decide_clear(state, &act, clear),
        Body::Approve(approve) => files::decide_approve(state, &act, approve),
        Body::Retire(_) | Body::Withdraw(_) => act.require(&[Role::Reviewer]),
        Body::Enrol(enrol) => governance::decide_enrol(state, &act, enrol),
        Body::Revoke(revoke) => revocation::decide(state, &act, revoke),
        Body::Policy(policy) => governance::decide_policy(state, &act, policy),
        Body::Upgrade(upgrade) => governance::decide_upgrade(&act, upgrade),
        Body::Acknowledge(acknowledge) => governance::decide_acknowledge(state, &act, acknowledge),
        Body::Erase(_) => act.require(&[Role::Owner]),
        Body::Task(_) => act.require_author(),
        Body::Labels(_) | Body::Refusal(_) | Body::Receipt(_) | Body::Merge(_) => {
            act.require_own_role()
        }
        other => Err(Refusal::barred(
            Rule::Authority,
            format!("no key may sign a `{}` event here", other.kind()),
        )),
    }?;
    check_unseen_revocation(&act).map(|()| Permit { ask, key: Some(act.key) })
}

/// Gives effect to an event, in the state that it was decided in.
pub(crate) fn apply(state: &mut State, Permit { ask, key }: Permit) {
    if let Body::Genesis(genesis) = ask.body {
        return governance::found(state, ask, genesis);
    }
    let Some(key) = key else { return };
    let act = &Act { ask, key };
    match ask.body {
        Body::Claim(claim) => beliefs::apply_claim(state, act, claim),
        Body::Evidence(evidence) => evidence::apply(state, act, evidence),
        Body::Adopt(adopt) => beliefs::apply_adopt(state, act, adopt),
        Body::Transition(transition) => beliefs::apply_transition(state, act, transition),
        Body::Report(report) => beliefs::apply_report(state, act, report),
        Body::Dismiss(dismiss) => beliefs::apply_dismiss(state, dismiss),
        Body::Quarantine(quarantine) => quarantine::open(state, act, &quarantine.target),
        Body::Clear(clear) => quarantine::apply_clear(state, act, clear),
        Body::Approve(approve) => files::apply_approve(state, act, approve),
        Body::Retire(retire) => files::apply_retire(state, act, retire),
        Body::Withdraw(withdraw) => files::apply_withdraw(state, act, withdraw),
        Body::Labels(labels) => files::apply_labels(state, labels),
        Body::Enrol(enrol) => governance::apply_enrol(state, act, enrol),
        Body::Revoke(revoke) => revocation::apply(state, act, revoke),
        Body::Policy(policy) => governance::apply_policy(state, act, policy),
        Body::Acknowledge(acknowledge) => governance::apply_acknowledge(state, acknowledge),
        Body::Erase(erase) => erase.events.iter().for_each(|event| state.put(&event.0, &Erased)),
        _ => {}
    }
}

/// Otherwise whoever holds an unpublished quarantine or revocation could cancel it for good, by
/// carrying it under a merge that is bound to be refused.
pub(crate) fn survives_a_refused_merge(Permit { ask, key }: &Permit) -> bool {
    matches!(ask.body, Body::Quarantine(_) | Body::Revoke(_) | Body::Withdraw(_))
        && key.as_ref().is_some_and(|key| key.revoked_at.is_none())
}

fn enrolled_key(state: &State, ask: &Ask) -> Result<Key, Refusal> {
    let signer = ask.envelope.signer;
    let Some(key) = state.key(&signer) else {
        let refusal = Refusal::barred(Rule::Authority, format!("key {signer} is not enrolled"));
        return Err(refusal.raced_if(state.get::<Invited>(signer.as_bytes()).is_some()));
    };
    match key.revoked_at {
        Some(position) if (ask.has_seen)(position) => Err(revoked(&key, position)),
        _ => Ok(key),
    }
}

/// A key revoked behind its signer's back loses the race, unless it was taking trust away. A key
/// reported stolen may still quarantine, which a reviewer can undo, but revokes nothing.
fn check_unseen_revocation(act: &Act) -> Decision {
    match (act.key.revoked_at, act.ask.body) {
        (None, _) | (_, Body::Quarantine(_)) => Ok(()),
        (_, Body::Revoke(_) | Body::Withdraw(_)) if !act.key.distrusted => Ok(()),
        (Some(position), _) => Err(revoked(&act.key, position).raced_if(true)),
    }
}

fn revoked(key: &Key, position: u64) -> Refusal {
    Refusal::barred(
        Rule::Authority,
        format!("this key of {} was revoked at position {position}", key.principal),
    )
}

impl Act<'_> {
    fn role(&self) -> Role {
        self.ask.envelope.role
    }

    /// Whether the key both claims and holds `role`.
    fn is(&self, role: Role) -> bool {
        self.role() == role && self.key.roles.contains(&role)
    }

    fn require(&self, roles: &[Role]) -> Decision {
        self.require_own_role()?;
        if roles.contains(&self.role()) {
            return Ok(());
        }
        let (principal, role, kind) = (&self.key.principal, self.role(), self.ask.body.kind());
        let needed = roles.iter().map(|role| role.as_str()).collect::<Vec<_>>().join(" or ");
        Err(Refusal::barred(
            Rule::Authority,
            format!("{principal} acts as {role}, but this `{kind}` needs the role {needed}"),
        ))
    }

    fn require_own_role(&self) -> Decision {
        if self.is(self.role()) {
            return Ok(());
        }
        Err(Refusal::barred(
            Rule::Authority,
            format!("{} does not hold the role {}", self.key.principal, self.role()),
        ))
    }

    /// Every role but the owner's may state things.
    fn require_author(&self) -> Decision {
        use Role::*;
        self.require(&[Agent, Reviewer, Probe, Sentinel, Reflection, Policy, Observer, System])
    }
}
