//! Enrolment.

use ledger_format::{Enrol, PublicKey, Role};

use super::{Case, Ruling};
use crate::{
    event::{AUTHORITY, PRECONDITION},
    state::{Ballot, Key, Proposal, State, Vouching},
};

impl Case<'_> {
    pub(super) fn enrol(&mut self, enrol: &Enrol) -> Ruling {
        let Enrol { key, principal, roles } = enrol;
        let is_agent = roles.contains(&Role::Agent);
        self.needs(if is_agent { &[Role::Owner, Role::Reviewer] } else { &[Role::Owner] })?;
        AUTHORITY.broken("the key named is weak").when(key.is_weak())?;
        AUTHORITY.broken("an agent holds no other role").when(is_agent && roles.len() > 1)?;
        PRECONDITION
            .race("the key named is or was enrolled")
            .when(self.state.keys.contains_key(key))?;
        PRECONDITION
            .race("the key named was revoked while invited")
            .when(self.state.barred.contains_key(key))?;
        let clashes = |other: &Key| {
            other.principal == *principal && other.roles.contains(&Role::Agent) != is_agent
        };
        AUTHORITY
            .race("a principal's keys are all an agent's, or none is")
            .when(self.state.keys.values().any(clashes))?;

        let (ballot, vouching) = (Ballot::Enrolment(*key), Vouching::Enrolment(*key));
        if is_agent {
            self.state.waiting_votes.remove(ballot);
            self.vouch(vouching);
        } else if let Some(votes) =
            self.vote(Role::Owner, ballot, Proposal::Enrolment(enrol.clone()))?
        {
            self.vouch_for_result(&votes, &vouching);
        } else {
            self.state.invited.add(*key);
            return Ok(());
        }
        admit(self.state, *key, principal, roles, self.event.position);
        Ok(())
    }
}

pub(super) fn admit(state: &mut State, key: PublicKey, principal: &str, roles: &[Role], at: u64) {
    let (principal, roles) = (principal.to_owned(), roles.to_vec());
    let row = Key { principal, roles, enrolled_at: at, revoked_at: None, is_distrusted: false };
    state.keys.set(key, row);
}
