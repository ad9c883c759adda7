//! The one read gate: whether a reader may be served a belief, and if not, why not.

pub mod sources;
mod taint;

use ledger_format::{
    ContextPolicy, FULL_CONFIDENCE, Freshness, Level, Origin, Retrieval, Scope, Security,
    Timestamp, Truth,
};

use crate::{
    State,
    rules::{Belief, Claim},
};
pub use taint::taint;
pub(crate) use taint::{quarantines_of, ungranted_quarantines_behind};

/// A reader, its policy and the time.
pub struct Gate<'a> {
    pub state: &'a State,
    pub policy: ContextPolicy,
    pub reader: String,
    /// The repository that the reader works in, if it has a name.
    pub repo: Option<&'a str>,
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
        require(is_in_repo(claim, self.repo), "other_repo")?;
        require(claim.sensitivity <= policy.max_sensitivity, "sensitivity")?;
        require(claim.origin != Origin::Synthetic, "synthetic")?;
        let has_lapsed = claim.expires.is_some_and(|expires| expires <= self.now);
        let is_expired = belief.freshness == Freshness::Expired && !belief.expires_only_by_claim;
        require(!is_expired && !has_lapsed, "expired")?;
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

/// Every repository also sees what is shared. A checkout with no name sees only that.
pub fn is_in_repo(claim: &Claim, repo: Option<&str>) -> bool {
    claim.repo.is_none() || claim.repo.as_deref() == repo
}

pub fn is_uncertain(claim: &Claim) -> bool {
    claim.confidence < FULL_CONFIDENCE / 2
}

/// What a reviewer asserted or confirmed does not age.
pub fn is_older_than(belief: &Belief, seconds: u64, now: Timestamp) -> bool {
    !belief.confirmed
        && i128::from(now.0) - i128::from(belief.verified_at.0) > i128::from(seconds) * 1_000
}

#[cfg(test)]
mod tests;
