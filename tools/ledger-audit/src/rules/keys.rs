//! Enrolment.

use ledger_format::{Enrol, Role, signature::proves_possession};

use super::{Case, Judged};
use crate::{
    event::{AUTHORITY, PRECONDITION},
    state::{Ballot, Key, Proposal, Vouching},
};

impl Case<'_> {
    pub(super) fn enrol(&mut self, enrol: &Enrol) -> Judged {
        let Enrol { key, principal, roles } = enrol;
        let is_agent = roles.contains(&Role::Agent);
        self.needs(if is_agent { &[Role::Owner, Role::Reviewer] } else { &[Role::Owner] })?;
        AUTHORITY.broken("the key named is weak").when(key.is_weak())?;
        AUTHORITY.broken("an agent holds no other role").when(is_agent && roles.len() > 1)?;
        let (ledger, extras) = (self.event.envelope.ledger, self.event.extras);
        AUTHORITY
            .broken("the proof of possession does not hold")
            .unless(extras.proof.iter().all(|it| proves_possession(key, ledger, principal, it)))?;
        PRECONDITION
            .race("the key named is or was enrolled")
            .when(self.state.keys.contains_key(key))?;
        PRECONDITION
            .race("the key named was revoked while invited")
            .when(self.state.barred.contains_key(key))?;
        let clashes = |other: &Key| other.principal == *principal && other.is_agents() != is_agent;
        AUTHORITY
            .race("a principal's keys are all an agent's, or none is")
            .when(self.state.keys.values().any(clashes))?;
        if let Some(person) = &extras.person {
            self.check_person(person, principal)?;
        }

        let (ballot, vouching) = (Ballot::Enrolment(*key), Vouching::Enrolment(Box::new(*key)));
        if is_agent {
            self.state.waiting_votes.remove(ballot);
            self.vouch(vouching);
        } else if let Some(votes) =
            self.vote(ballot, Proposal::Enrolment(Box::new(enrol.clone())))?
        {
            self.vouch_for_result(&votes, &vouching);
        } else {
            self.state.invited.add(*key);
            return Ok(());
        }
        let row = Key::new(principal, roles, self.event.position);
        self.state.keys.set(*key, Key { person: extras.person.clone(), ..row });
        Ok(())
    }

    fn check_person(&self, person: &str, agent: &str) -> Judged {
        AUTHORITY
            .broken("only an owner may enrol another person's agent")
            .unless(person == self.principal || self.acts_as(Role::Owner))?;
        let has_key = |principal: &str, is_such: &dyn Fn(&Key) -> bool| {
            self.state.unrevoked_keys().any(|(_, key)| key.principal == principal && is_such(key))
        };
        PRECONDITION
            .race("the person named has no key")
            .unless(has_key(person, &|key| !key.is_agents()))?;
        AUTHORITY
            .race("the agent belongs to another person")
            .when(has_key(agent, &|key| key.person.as_ref().is_some_and(|other| other != person)))
    }
}
