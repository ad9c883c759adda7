//! Quorums, and the policy that sets them.

use std::collections::BTreeSet;

use ledger_format::{Policy, Role};

use super::{Case, Ruling};
use crate::{
    event::{PRECONDITION, QUORUM},
    state::{Ballot, PolicyInEffect, Proposal, Vote, Vouching},
};

impl Case<'_> {
    pub(super) fn policy(&mut self, policy: &Policy) -> Ruling {
        self.needs(&[Role::Owner])?;
        let present = self.state.policy.get(&()).map(|present| present.event);
        PRECONDITION
            .race("it does not replace the present policy")
            .when(policy.replaces != present)?;
        let proposal = Proposal::Policy(Box::new(policy.clone()));
        if self.vote(Role::Owner, Ballot::Policy, proposal)?.is_some() {
            let (quorum, grants) = (policy.terms.quorum, policy.terms.auto_promotion.clone());
            let event = self.event.envelope.id;
            self.state.policy.set((), PolicyInEffect { event, quorum, grants });
        }
        Ok(())
    }

    /// Casts this event's vote. If the proposal now takes effect, gives the votes that counted.
    pub(super) fn vote(
        &mut self,
        voters: Role,
        ballot: Ballot,
        proposal: Proposal,
    ) -> Ruling<Option<Vec<Vote>>> {
        let is_live =
            |vote: &&Vote| self.state.keys.get(&vote.key).is_some_and(|key| key.is_live_as(voters));
        let waiting = self.state.waiting_votes.get(&ballot).into_iter().flatten();
        let (mut votes, rivals): (Vec<_>, Vec<_>) =
            waiting.filter(is_live).cloned().partition(|vote| vote.proposal == proposal);
        let needed = self.votes_needed(voters);
        if let Some(own) = votes.iter().position(|vote| vote.principal == self.principal) {
            QUORUM.race("this principal's vote is already waiting").when(votes.len() < needed)?;
            votes.remove(own);
        }
        let (key, position) = (self.event.envelope.signer, self.event.position);
        votes.push(Vote { proposal, key, principal: self.principal.clone(), position });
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

    fn votes_needed(&self, voters: Role) -> usize {
        let quorum = self.state.policy.get(&()).map_or(1, |policy| policy.quorum as usize);
        let keys = self.state.keys.values().filter(|key| key.is_live_as(voters));
        let principals = BTreeSet::from_iter(keys.map(|key| &key.principal));
        quorum.min(principals.len()).max(1)
    }
}
