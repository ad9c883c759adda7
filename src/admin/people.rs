//! People, and the agents' keys that belong to them.

use std::collections::BTreeSet;

use ledger_format::{Enrol, EventId, Extended, Extras, Hash, PublicKey, Role, Timestamp};
use serde::Serialize;

use super::{Tally, keys::check_name};
use crate::{
    Ledger, OfferedKey, Result, Signer,
    ledger::{Group, View},
    rules::{Belief, FileHistory, Key, Proposal},
    time,
};

/// An agent with this before a person's name is that person's, unless its enrolment says otherwise.
const AGENT_PREFIX: &str = "agent-";

/// A key, and whose it is to be.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Enrolment {
    /// The key, with its holder's proof if they gave one.
    pub key: OfferedKey,
    /// The principal.
    pub name: String,
    /// What the key may do.
    pub roles: Vec<Role>,
    /// The person whom an agent's key belongs to. With none, a key named `agent-NAME` is NAME's, and
    /// one that a reviewer who is no owner enrols is that reviewer's.
    pub person: Option<String>,
}

/// Something that a revoked key had vouched for, and that needs a reviewer again.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Withdrawn {
    /// A version of a file that is no longer approved.
    #[non_exhaustive]
    Approval {
        /// The file.
        path: String,
        /// The version.
        digest: Hash,
        /// The repository; none for all.
        repo: Option<String>,
    },
    /// A belief that is no longer promoted, or is quarantined again.
    #[non_exhaustive]
    Belief {
        /// The belief.
        belief_id: EventId,
    },
}

impl Enrolment {
    /// With no person named.
    pub fn new(key: impl Into<OfferedKey>, name: &str, roles: &[Role]) -> Self {
        Self { key: key.into(), name: name.to_owned(), roles: roles.to_vec(), person: None }
    }

    /// For a key of `person`'s agents, under the name that all of theirs share.
    pub fn of_agent(key: PublicKey, person: &str) -> Self {
        Self::new(key, &format!("{AGENT_PREFIX}{person}"), &[Role::Agent])
    }

    /// The vote of the key `by` for it, and what that proposes.
    pub(crate) fn draft(&self, view: &View, by: &PublicKey) -> Result<(Group, Proposal)> {
        let Self { key: offered, name, roles, person } = self;
        let roles: Vec<_> = Role::ALL.iter().copied().filter(|it| roles.contains(it)).collect();
        let (typed, is_newer) = (check_name(name)?, view.format() > 1);
        let principal = as_spelled(view, typed);
        // A proof covers the name as it was typed, and format 1 has no room for one.
        let proof = offered.proof_for(view.ledger_id, typed)?;
        let proof = proof.filter(|_| is_newer && principal == typed);
        let person = match person {
            Some(person) => Some(as_spelled(view, check_name(person)?)),
            None if is_newer && roles == [Role::Agent] => usual_person(view, by, &principal),
            None => None,
        };
        let enrol = Enrol { key: offered.key(), principal, roles };
        let extras = Extras { person, proof, ..Extras::default() };
        Ok((Group::of(|_| Extended::new(enrol.clone(), extras)), Proposal::Enrol(enrol)))
    }
}

impl Ledger {
    /// Votes for an enrolment. An agent's key needs no quorum.
    pub fn add_key(&mut self, signer: &Signer, enrolment: &Enrolment) -> Result<Tally> {
        let (group, proposal) = self.read(|view| enrolment.draft(view, &signer.public_key()))?;
        self.write(signer, group)?;
        self.read(|view| Ok(Tally::of(view, &proposal)))
    }

    /// The first position at which any event is dated `time` or later. Dates in the future are passed over.
    pub(crate) fn first_position_since(&self, time: Timestamp) -> Result<u64> {
        let since = time..=time::now();
        self.read(|view| {
            let mut events = view.records(0..view.head.size);
            let first = events.find(|(_, event)| since.contains(&event.envelope().time));
            Ok(first.map_or(view.head.size, |(position, _)| position))
        })
    }
}

/// The keys of a person's agents, those from before keys had a person included.
pub(super) fn agents_of(view: &View, person: &str) -> Vec<PublicKey> {
    let person = person.trim().to_lowercase();
    let is_theirs = |key: &Key| {
        let by_name = || key.principal.strip_prefix(AGENT_PREFIX);
        key.is_agent()
            && key.person.as_deref().or_else(by_name).is_some_and(|it| it.to_lowercase() == person)
    };
    view.rows().filter(is_theirs).map(|key| key.key).collect()
}

/// Every approval in force, in any repository.
pub(super) fn approvals(view: &View) -> BTreeSet<Withdrawn> {
    let of_file = |file: FileHistory| {
        let all = file.repos.into_iter().flat_map(|own| own.approvals).chain(file.approvals);
        all.map(move |it| Withdrawn::Approval {
            path: file.path.clone(),
            digest: it.digest,
            repo: it.repo,
        })
    };
    view.rows().flat_map(of_file).collect()
}

/// What the revocations from position `first` on took away, given the `approved` before them.
pub(super) fn withdrawn(view: &View, first: u64, approved: &BTreeSet<Withdrawn>) -> Vec<Withdrawn> {
    let demoted = view.rows::<Belief>().filter(|it| it.demotions.iter().any(|at| *at >= first));
    let beliefs = demoted.map(|belief| Withdrawn::Belief { belief_id: belief.id });
    approved.difference(&approvals(view)).cloned().chain(beliefs).collect()
}

/// Another letter case must not make a second principal, with a second vote.
fn as_spelled(view: &View, name: &str) -> String {
    let mut known = view.rows().map(|key: Key| key.principal);
    known.find(|it| it.to_lowercase() == name.to_lowercase()).unwrap_or_else(|| name.to_owned())
}

fn usual_person(view: &View, enroller: &PublicKey, agent: &str) -> Option<String> {
    let enroller = view.key(enroller)?;
    if !enroller.roles.contains(&Role::Owner) {
        return Some(enroller.principal);
    }
    let named = as_spelled(view, agent.strip_prefix(AGENT_PREFIX)?);
    let is_theirs =
        |key: Key| key.principal == named && !key.is_agent() && key.revoked_at.is_none();
    view.rows().any(is_theirs).then_some(named)
}
