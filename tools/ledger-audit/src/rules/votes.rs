//! Quorums, the policy that sets them, and upgrades.

use std::collections::BTreeSet;

use ledger_format::{Policy, Role, Settings, Upgrade};

use super::{Case, Judged};
use crate::{
    event::{PRECONDITION, QUORUM},
    state::{Ballot, PolicyInEffect, Proposal, Vote, Vouching},
};

/// The votes that counted, if the proposal now takes effect.
type Counted = Option<Vec<Vote>>;

impl Case<'_> {
    pub(super) fn policy(&mut self, policy: &Policy) -> Judged {
        self.needs(&[Role::Owner])?;
        PRECONDITION
            .race("it does not replace the present policy")
            .when(policy.replaces != self.state.policy().event)?;
        let settings = Settings::of(self.event.extras);
        let proposal = Proposal::Policy(Box::new((policy.clone(), settings.clone())));
        if self.vote(Ballot::Policy, proposal)?.is_some() {
            let (event, terms) = (Some(self.event.envelope.id), policy.terms.clone());
            self.state.policy.set((), PolicyInEffect { event, terms, settings });
        }
        Ok(())
    }

    pub(super) fn upgrade(&mut self, upgrade: Upgrade) -> Judged {
        self.needs(&[Role::Owner])?;
        let present = self.state.versions();
        let falls = upgrade.format < present.format || upgrade.rules < present.rules;
        PRECONDITION.race("the versions do not rise").when(falls || upgrade == present)?;
        if self.vote(Ballot::Upgrade, Proposal::Upgrade(upgrade))?.is_some() {
            self.state.versions.set((), upgrade);
        }
        Ok(())
    }

    pub(super) fn vote(&mut self, ballot: Ballot, proposal: Proposal) -> Judged<Counted> {
        self.cast(ballot, self.own_vote(proposal))
    }

    pub(super) fn own_vote(&self, proposal: Proposal) -> Vote {
        Vote {
            proposal,
            key: self.event.envelope.signer,
            principal: self.principal.clone(),
            position: self.event.position,
            is_touched: self.event.is_touched,
            evidence: Vec::new(),
        }
    }

    pub(super) fn cast(&mut self, ballot: Ballot, vote: Vote) -> Judged<Counted> {
        let (mut votes, rivals) = self.waiting_votes_and_rivals(&ballot, &vote.proposal);
        let needed = self.votes_needed(&ballot);
        if let Some(own) = votes.iter().position(|vote| vote.principal == self.principal) {
            QUORUM.race("this principal's vote is already waiting").when(votes.len() < needed)?;
            votes.remove(own);
        }
        votes.push(vote);
        if votes.len() >= needed {
            self.state.waiting_votes.remove(ballot);
            return Ok(Some(votes));
        }
        votes.extend(rivals);
        self.state.waiting_votes.set(ballot, votes);
        Ok(None)
    }

    pub(super) fn vouch_for_result(&mut self, votes: &[Vote], vouching: &Vouching) {
        for vote in votes {
            self.state.vouchings.set((vote.key, vote.position), vouching.clone());
        }
    }

    /// Only votes for `proposal` are dropped for not counting. A rival's may count again later.
    fn waiting_votes_and_rivals(
        &self,
        ballot: &Ballot,
        proposal: &Proposal,
    ) -> (Vec<Vote>, Vec<Vote>) {
        let waiting = self.state.waiting_votes.get(ballot).into_iter().flatten().cloned();
        let (mut votes, rivals): (Vec<_>, _) = waiting.partition(|vote| vote.proposal == *proposal);
        votes.retain(|vote| {
            self.state.keys.get(&vote.key).is_some_and(|key| key.revoked_at.is_none())
                && (vote.is_touched || !self.state.requires_touch())
        });
        (votes, rivals)
    }

    fn votes_needed(&self, ballot: &Ballot) -> usize {
        let PolicyInEffect { terms, settings, .. } = self.state.policy();
        let (voters, quorum) = match ballot {
            Ballot::Approval(..) | Ballot::Clearance(_) => (Role::Reviewer, terms.quorum),
            Ballot::Promotion(..) => (Role::Reviewer, settings.belief_quorum),
            Ballot::Enrolment(_) | Ballot::Policy | Ballot::Upgrade => (Role::Owner, terms.quorum),
        };
        let principals = BTreeSet::from_iter(self.state.electors(voters).map(|key| &key.principal));
        (quorum as usize).min(principals.len()).max(1)
    }
}
