//! What an agent is served, and why each other belief is withheld (SPEC.md section 8).

mod source_names;
mod taint;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use ledger_format::{
    Body, ContextPolicy, EventId, Evidence, Freshness, Origin, Record, Retrieval, Role, Security,
    Source, Timestamp,
};
use serde::Serialize;

use crate::{
    belief::Belief,
    state::{Claim, State},
};

const POLICY: &str = "default";
const CERTAIN_FROM: u16 = 5_000;

/// An agent with no key of its own, which asks for every scope under the policy `default`.
#[derive(Debug, Clone)]
pub struct Reading {
    /// The reader's clock. The whole log is read, whatever the times of its events.
    pub time: Timestamp,
    pub repo: Option<String>,
}

/// Each list is in the order of its ids.
#[derive(Debug, Default, Serialize)]
pub struct Served {
    /// None if agents are granted no policy `default`, and so are served nothing.
    pub policy: Option<&'static str>,
    pub accepted: Vec<EventId>,
    pub rejected: Vec<Rejected>,
}

#[derive(Debug, Serialize)]
pub struct Rejected {
    pub belief_id: EventId,
    pub reason: &'static str,
}

/// What the gate needs to know of this copy's text.
#[derive(Default)]
pub(crate) struct Texts {
    absent_statements: BTreeSet<EventId>,
    /// The URL or label of each piece of evidence that cites one, if it is here.
    cited: BTreeMap<EventId, String>,
}

struct Gate<'a> {
    state: &'a State,
    texts: &'a Texts,
    policy: &'a ContextPolicy,
    time: Timestamp,
}

impl Texts {
    pub fn note(&mut self, record: &Record) {
        let id = record.envelope().id;
        match record.body() {
            Some(Body::Claim(claim)) if record.text(claim.statement).is_none() => {
                self.absent_statements.insert(id);
            }
            Some(Body::Evidence(Evidence {
                source: Source::Url(slot) | Source::Label(slot),
                ..
            })) => {
                self.cited.extend(record.text(*slot).map(|text| (id, text.to_owned())));
            }
            _ => {}
        }
    }
}

impl Served {
    pub(crate) fn to(reading: &Reading, state: &State, texts: &Texts) -> Self {
        let mut policies = state.policy().terms.context_policies.iter();
        let Some(policy) = policies.find(|it| it.name == POLICY && it.roles.contains(&Role::Agent))
        else {
            return Self::default();
        };
        let gate = Gate { state, texts, policy, time: reading.time };
        let mut served = Self { policy: Some(POLICY), ..Self::default() };
        for (&belief_id, belief) in state.beliefs.iter() {
            let is_in_repo = |claim: &&Claim| claim.repo.is_none() || claim.repo == reading.repo;
            let Some(claim) = state.claims.get(&belief.claim).filter(is_in_repo) else { continue };
            match gate.reason_to_withhold(belief_id, belief, claim) {
                Some(reason) => served.rejected.push(Rejected { belief_id, reason }),
                None => served.accepted.push(belief_id),
            }
        }
        served
    }
}

impl Gate<'_> {
    fn reason_to_withhold(
        &self,
        id: EventId,
        belief: &Belief,
        claim: &Claim,
    ) -> Option<&'static str> {
        let Self { policy, time, .. } = *self;
        let &Belief { security, truth, retrieval, .. } = belief;
        let word = |is_best, word| if is_best { "policy" } else { word };
        let is_expired = belief.freshness == Freshness::Expired && !belief.is_expired_on_trust;
        let shows_if_uncertain = policy.uncertainties
            || claim.origin == Origin::UserAsserted && policy.user_asserted_takes_priority
            || claim.origin == Origin::PolicyAsserted && policy.policy_asserted_takes_priority;
        let first = |reasons: &[(bool, &'static str)]| {
            reasons.iter().find_map(|&(applies, reason)| applies.then_some(reason))
        };
        first(&[
            (
                !policy.security.contains(&security),
                word(security == Security::Clean, security.as_str()),
            ),
            (!policy.truth.contains(&truth), truth.as_str()),
            (
                !policy.retrieval.contains(&retrieval),
                word(retrieval == Retrieval::Normal, retrieval.as_str()),
            ),
            (claim.sensitivity > policy.max_sensitivity, "sensitivity"),
            (claim.origin == Origin::Synthetic, "synthetic"),
            (is_expired || claim.has_expired(time), "expired"),
            (policy.max_age_seconds.is_some_and(|limit| belief.has_aged(time, limit)), "too_old"),
            (claim.confidence < CERTAIN_FROM && !shows_if_uncertain, "uncertain"),
        ])
        .or_else(|| {
            first(&[
                (self.is_tainted(id, belief), "tainted"),
                (self.state.erased.contains_key(&belief.claim), "erased"),
                (self.texts.absent_statements.contains(&belief.claim), "content_withheld"),
            ])
        })
    }
}

impl fmt::Display for Served {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.policy.is_none() {
            return writeln!(
                formatter,
                "Agents are granted no policy `{POLICY}`, so nothing is served."
            );
        }
        let (accepted, rejected) = (self.accepted.len(), self.rejected.len());
        writeln!(formatter, "Beliefs served to an agent: {accepted}. Withheld: {rejected}.")?;
        for id in &self.accepted {
            writeln!(formatter, "{id}  served")?;
        }
        for Rejected { belief_id, reason } in &self.rejected {
            writeln!(formatter, "{belief_id}  withheld: {reason}")?;
        }
        Ok(())
    }
}
