//! Votes. A proposal takes effect once enough principals have signed the very same thing.

use std::collections::BTreeSet;

use bincode::{Decode, Encode};
use ledger_format::{
    Enrol, EventId, FileRef, Hash, Policy, PublicKey, Role, Settings, Status, Target, Upgrade,
};

use super::{
    AuthoredEvent, Key, Refusal, Row, Rule, RuleResult, State, Table,
    revocation::{self, Vouched},
    state::encode,
};

#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub enum Proposal {
    Approve { file: FileRef, repo: Option<String>, ways: Option<Vec<String>> },
    Promote { belief: EventId, to: Status },
    Clear { target: Target, lifts: Vec<EventId>, signals: Vec<String> },
    Enrol(Enrol),
    Policy(Box<Policy>, Settings),
    Upgrade(Upgrade),
}

/// A proposal that is short of its quorum.
#[derive(Debug, Clone, Encode, Decode)]
pub struct Ballot {
    pub proposal: Proposal,
    votes: Vec<CastVote>,
}

impl Row for Ballot {
    const TABLE: Table = Table::Ballots;
}

#[derive(Debug, Clone, Encode, Decode)]
pub struct CastVote {
    pub principal: String,
    key: PublicKey,
    pub position: u64,
    touched: bool,
    /// What a vote for a promotion named.
    pub evidence: Vec<EventId>,
}

impl State {
    /// The pending votes for `proposal` that still count: their keys are unrevoked, and they had any touch that is needed.
    pub fn votes(&self, proposal: &Proposal) -> Vec<CastVote> {
        let mut votes =
            self.get::<Ballot>(&proposal.key()).map(|ballot| ballot.votes).unwrap_or_default();
        votes.retain(|vote| {
            self.key(&vote.key).is_some_and(|key| key.revoked_at.is_none())
                && (vote.touched || !self.settings().require_touch)
        });
        votes
    }

    /// The policy's count, capped at the number of principals who could sign.
    pub fn votes_needed(&self, proposal: &Proposal) -> usize {
        let quorum = match proposal {
            Proposal::Promote { .. } => self.settings().belief_quorum,
            _ => self.policy().terms.quorum,
        } as usize;
        if quorum <= 1 {
            return 1;
        }
        let electors = self.electors(proposal.electorate());
        quorum.min(electors.map(|key| key.principal).collect::<BTreeSet<_>>().len()).max(1)
    }

    /// The keys whose votes in `role` would count.
    pub fn electors(&self, role: Role) -> impl Iterator<Item = Key> {
        let needs_touch = self.settings().require_touch;
        self.rows::<Key>()
            .filter(move |key| key.can_act_as(role) && (!needs_touch || key.key.can_show_touch()))
    }
}

/// A principal may repeat its vote only to carry a proposal whose quorum has since fallen.
pub(super) fn decide(state: &State, event: &AuthoredEvent, proposal: &Proposal) -> RuleResult {
    let votes = state.votes(proposal);
    let principal = &event.key.principal;
    if votes.iter().any(|vote| vote.principal == *principal)
        && votes.len() < state.votes_needed(proposal)
    {
        // One command can cast many votes, so the message says which is the repeat.
        let subject = match proposal {
            Proposal::Approve { file, .. } => format!("`{}`", file.path),
            Proposal::Promote { belief, .. } => format!("belief {}", belief.short()),
            _ => "this".to_owned(),
        };
        let message = format!("{principal} has already voted for {subject}");
        return Err(Refusal::raced(Rule::Quorum, message));
    }
    Ok(())
}

/// Adds the signer's vote. Gives all the votes if the proposal now takes effect.
pub(super) fn cast(
    state: &mut State,
    event: &AuthoredEvent,
    proposal: Proposal,
) -> Option<Vec<CastVote>> {
    cast_on(state, event, proposal, &[])
}

/// As [`cast`], for a vote that names evidence.
pub(super) fn cast_on(
    state: &mut State,
    event: &AuthoredEvent,
    proposal: Proposal,
    evidence: &[EventId],
) -> Option<Vec<CastVote>> {
    let mut votes = state.votes(&proposal);
    votes.retain(|vote| vote.principal != event.key.principal);
    votes.push(CastVote {
        principal: event.key.principal.clone(),
        key: event.key.key,
        position: event.position,
        touched: event.touched,
        evidence: evidence.to_vec(),
    });
    if votes.len() < state.votes_needed(&proposal) {
        state.put(&proposal.key(), &Ballot { proposal, votes });
        return None;
    }
    cancel(state, &proposal.topic());
    Some(votes)
}

/// Notes what each voter vouched for, so that revoking its key can withdraw it.
pub(super) fn credit(state: &mut State, votes: &[CastVote], vouched: &Vouched) {
    for vote in votes {
        if let Some(key) = state.key(&vote.key) {
            revocation::note(state, key.enrolled_at, vote.position, vouched);
        }
    }
}

/// A repository's withdrawal also cancels the votes for a shared approval, which would reach it.
pub(super) fn cancel_approvals(
    state: &mut State,
    path: &str,
    digest: Option<Hash>,
    repo: Option<&str>,
) {
    for (key, ballot) in state.scan::<Ballot>(&approval_topic(path, digest)).collect::<Vec<_>>() {
        let is_anothers = matches!(
            (&ballot.proposal, repo),
            (Proposal::Approve { repo: Some(voted), .. }, Some(repo)) if voted != repo
        );
        if !is_anothers {
            state.remove::<Ballot>(&key);
        }
    }
}

pub(super) fn cancel_promotions(state: &mut State, belief: EventId) {
    cancel(state, &promotion_topic(belief));
}

pub(super) fn cancel_enrolments(state: &mut State, key: &PublicKey) {
    cancel(state, &enrolment_topic(key));
}

fn cancel(state: &mut State, topic: &[u8]) {
    for (key, _) in state.scan::<Ballot>(topic).collect::<Vec<_>>() {
        state.remove::<Ballot>(&key);
    }
}

fn approval_topic(path: &str, digest: Option<Hash>) -> Vec<u8> {
    let digest: &[u8] = digest.as_ref().map_or(&[], |digest| &digest.0);
    [b"a", path.as_bytes(), b"\0", digest].concat()
}

fn promotion_topic(belief: EventId) -> Vec<u8> {
    [&b"b"[..], &belief.0].concat()
}

fn enrolment_topic(key: &PublicKey) -> Vec<u8> {
    [&b"e"[..], &Hash::of(&[key.as_bytes()]).0].concat()
}

impl Proposal {
    fn electorate(&self) -> Role {
        match self {
            Self::Approve { .. } | Self::Clear { .. } | Self::Promote { .. } => Role::Reviewer,
            Self::Enrol(_) | Self::Policy(..) | Self::Upgrade(_) => Role::Owner,
        }
    }

    /// When a proposal takes effect, its rivals on the same topic lapse.
    fn topic(&self) -> Vec<u8> {
        match self {
            Self::Approve { file, repo, .. } => {
                [approval_topic(&file.path, Some(file.digest)), encode(repo)].concat()
            }
            Self::Promote { belief, to } => [promotion_topic(*belief), encode(to)].concat(),
            Self::Clear { target, .. } => [&b"c"[..], &Hash::of(&[&encode(target)]).0].concat(),
            Self::Enrol(enrol) => enrolment_topic(&enrol.key),
            Self::Policy(..) => b"p".to_vec(),
            Self::Upgrade(_) => b"u".to_vec(),
        }
    }

    fn key(&self) -> Vec<u8> {
        [&self.topic()[..], &Hash::of(&[&encode(self)]).0].concat()
    }
}
