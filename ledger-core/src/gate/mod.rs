//! The one read gate: whether a reader may be served a belief, and if not, why not.

use std::collections::HashSet;

use ledger_format::{
    ContextPolicy, EventId, FULL_CONFIDENCE, Freshness, Level, Origin, Retrieval, Scope, Security,
    Timestamp, Truth,
};

use crate::{
    State,
    rules::{Belief, Claim, Dependency, Evidence},
};

/// A reader, its policy and the time.
pub struct Gate<'a> {
    pub state: &'a State,
    pub policy: ContextPolicy,
    pub reader: String,
    pub now: Timestamp,
}

/// Why a belief is withheld: a stable id that says nothing of its text.
pub type Reason = &'static str;

/// A belief that passed the gate, which alone can make one.
#[derive(Debug, Clone, Copy)]
pub struct Admitted<'a> {
    belief: &'a Belief,
    claim: &'a Claim,
    is_own_note: bool,
}

impl<'a> Admitted<'a> {
    pub fn belief(self) -> &'a Belief {
        self.belief
    }

    pub fn claim(self) -> &'a Claim {
        self.claim
    }

    /// Whether it passed only because the reader wrote it.
    pub fn is_own_note(self) -> bool {
        self.is_own_note
    }
}

impl Gate<'_> {
    /// Whether the belief may be served as something to act on.
    pub fn admit<'b>(&self, belief: &'b Belief, claim: &'b Claim) -> Result<Admitted<'b>, Reason> {
        let is_own_note = self.is_own_note(belief, claim);
        self.admit_if(
            is_own_note || self.policy.truth.contains(&belief.truth),
            is_own_note,
            belief,
            claim,
        )
    }

    /// Whether the belief may be shown as a contradicted rival of one that was served.
    pub fn admits_as_contradiction(&self, belief: &Belief, claim: &Claim) -> bool {
        self.admit_as_contradiction(belief, claim).is_some()
    }

    /// As [`Gate::admits_as_contradiction`], giving the witness.
    pub fn admit_as_contradiction<'b>(
        &self,
        belief: &'b Belief,
        claim: &'b Claim,
    ) -> Option<Admitted<'b>> {
        let passes = self.policy.contradictions && belief.truth == Truth::Contradicted;
        self.admit_if(passes, false, belief, claim).ok()
    }

    /// Whether the policy shows this reader the belief only because the reader wrote it.
    pub fn is_own_note(&self, belief: &Belief, claim: &Claim) -> bool {
        self.policy.own_unverified && belief.is_pending() && claim.author == self.reader
    }

    fn admit_if<'b>(
        &self,
        truth_passes: bool,
        is_own_note: bool,
        belief: &'b Belief,
        claim: &'b Claim,
    ) -> Result<Admitted<'b>, Reason> {
        let policy = &self.policy;
        let require = |holds: bool, reason: Reason| holds.then_some(()).ok_or(reason);
        require(policy.security.contains(&belief.security), security_reason(belief.security))?;
        require(truth_passes, belief.truth.as_str())?;
        require(
            is_own_note || policy.retrieval.contains(&belief.retrieval),
            retrieval_reason(belief.retrieval),
        )?;
        require(claim.sensitivity <= policy.max_sensitivity, "sensitivity")?;
        require(claim.origin != Origin::Synthetic, "synthetic")?;
        let has_lapsed = claim.expires.is_some_and(|expires| expires <= self.now);
        require(belief.freshness != Freshness::Expired && !has_lapsed, "expired")?;
        require(
            !policy.max_age_seconds.is_some_and(|limit| is_older_than(belief, limit, self.now)),
            "too_old",
        )?;
        let takes_priority = match claim.origin {
            Origin::UserAsserted => policy.user_asserted_takes_priority,
            Origin::PolicyAsserted => policy.policy_asserted_takes_priority,
            _ => false,
        };
        require(policy.uncertainties || takes_priority || !is_uncertain(claim), "uncertain")?;
        require(taint(self.state, belief).is_none(), "tainted")?;
        Ok(Admitted { belief, claim, is_own_note })
    }
}

fn security_reason(security: Security) -> Reason {
    if security == Security::Clean { "policy" } else { security.as_str() }
}

fn retrieval_reason(retrieval: Retrieval) -> Reason {
    if retrieval == Retrieval::Normal { "policy" } else { retrieval.as_str() }
}

/// Every scope also sees what is global.
pub fn is_in_scope(claim: &Claim, scope: Option<&Scope>) -> bool {
    claim.scope.level == Level::Global || scope.is_none_or(|scope| *scope == claim.scope)
}

pub fn is_uncertain(claim: &Claim) -> bool {
    claim.confidence < FULL_CONFIDENCE / 2
}

/// What a reviewer asserted or confirmed does not age.
pub fn is_older_than(belief: &Belief, seconds: u64, now: Timestamp) -> bool {
    !belief.confirmed
        && i128::from(now.0) - i128::from(belief.verified_at.0) > i128::from(seconds) * 1_000
}

/// The quarantined source that the belief's basis leads to, at any depth.
pub fn taint(state: &State, belief: &Belief) -> Option<Dependency> {
    let mut visited = HashSet::from([belief.id]);
    let mut unread: Vec<EventId> = belief.basis.clone();
    while let Some(evidence) = unread.pop() {
        let Some(source) =
            state.get::<Evidence>(&evidence.0).and_then(|evidence| evidence.rests_on)
        else {
            continue;
        };
        let taints = match &source {
            Dependency::File { path, digest } => state
                .file(path)
                .quarantines
                .iter()
                .any(|(of, _)| digest.is_none_or(|digest| digest == *of)),
            Dependency::Belief(id) => {
                visited.insert(*id)
                    && state.belief(*id).is_some_and(|cited| {
                        unread.extend(&cited.basis);
                        is_contagious(&cited, belief.promoted_at)
                    })
            }
        };
        if taints {
            return Some(source);
        }
    }
    None
}

/// An agent's quarantine does not reach what was promoted before it. Otherwise an agent could
/// silence a reviewed belief by quarantining a note of its own that the belief cites.
fn is_contagious(cited: &Belief, promoted_at: Option<u64>) -> bool {
    cited.security == Security::Malicious
        || cited
            .quarantines
            .iter()
            .any(|open| !open.by_agent || promoted_at.is_none_or(|at| open.position < at))
}

#[cfg(test)]
mod tests;
