//! Plain bodies, and a small cast for scripted ledgers.

use ledger_format::*;

use crate::node::{Draft, Node, Signer, public};

pub type Actor = (Signer, Role);

pub const TEXT: Slot = Slot { slot: 0 };
pub const UPGRADE: Upgrade = Upgrade { format: 2, rules: 2 };
pub const OWNER: Actor = (0, Role::Owner);
pub const REVIEWER: Actor = (0, Role::Reviewer);
pub const SECOND_REVIEWER: Actor = (1, Role::Reviewer);
pub const AGENT: Actor = (2, Role::Agent);
pub const PROBE: Actor = (3, Role::Probe);

impl Node {
    /// A ledger in which the cast above is enrolled.
    pub fn with_cast() -> Self {
        Self::with_cast_in_format(1)
    }

    pub fn with_cast_in_format(format: u32) -> Self {
        Self::with_cast_from(Self::default(), format)
    }

    pub fn with_cast_from(mut node: Self, format: u32) -> Self {
        node.write(OWNER, genesis(format));
        for ((signer, role), name) in
            [(SECOND_REVIEWER, "second"), (AGENT, "agent"), (PROBE, "probe")]
        {
            node.write(OWNER, enrol(signer, name, &[role]));
        }
        node
    }

    /// Its id follows from the history and the body, so scripts give the same bytes every time.
    pub fn draft(&self, (signer, role): Actor, body: impl Into<Extended>) -> Draft {
        let body: Extended = body.into();
        let Hash(digest) = Hash::of(&[&self.frontier.head().root.0, &body.to_bytes()]);
        let id = EventId(*digest.first_chunk().unwrap());
        Draft::new(id, signer, role, body)
    }

    pub fn write(&mut self, actor: Actor, body: impl Into<Extended>) -> EventId {
        let draft = self.draft(actor, body);
        self.append(std::slice::from_ref(&draft));
        draft.id
    }

    /// Writes a claim, a tool result for it, and its adoption. Gives the evidence and the belief.
    pub fn remember(&mut self, actor: Actor) -> (EventId, EventId) {
        let claim = self.write(actor, claim());
        (self.write(actor, evidence(claim)), self.write(actor, adopt(claim)))
    }
}

pub fn genesis(format: u32) -> Genesis {
    Genesis { format, rules: format, principal: "founder".to_owned() }
}

pub fn enrol(signer: Signer, principal: &str, roles: &[Role]) -> Enrol {
    Enrol { key: public(signer), principal: principal.to_owned(), roles: roles.to_vec() }
}

pub fn revoke(signer: Signer, since: Option<u64>) -> Revoke {
    Revoke { key: public(signer), since, reason: TEXT }
}

pub fn first_policy(quorum: u32) -> Policy {
    Policy { replaces: None, terms: Terms { quorum, ..Terms::default() } }
}

pub fn claim() -> Claim {
    Claim {
        statement: TEXT,
        predicate: None,
        scope: "global".parse().unwrap(),
        confidence: 9_000,
        origin: Origin::Observed,
        expires: None,
        session: None,
    }
}

pub fn evidence(claim: EventId) -> Evidence {
    Evidence {
        claim,
        quality: Quality::ToolResult,
        relation: Relation::Supports,
        group: None,
        source: Source::Label(TEXT),
        source_digest: None,
        locator: None,
        span_digest: None,
        quote: None,
    }
}

pub fn adopt(claim: EventId) -> Adopt {
    let (truth, retrieval) = (Truth::Unverified, Retrieval::Restricted);
    Adopt { claim, truth, retrieval, evidence: Vec::new(), signals: Vec::new() }
}

pub fn transition(belief: EventId, from: Status, to: Status, evidence: &[EventId]) -> Transition {
    Transition { belief, from, to, evidence: evidence.to_vec(), successor: None, reason: TEXT }
}

pub fn support(belief: EventId, evidence: EventId) -> Transition {
    let (from, to) = (Status::Truth(Truth::Unverified), Status::Truth(Truth::Supported));
    transition(belief, from, to, &[evidence])
}

pub fn retrieval(belief: EventId, from: Retrieval, to: Retrieval, named: &[EventId]) -> Transition {
    transition(belief, Status::Retrieval(from), Status::Retrieval(to), named)
}

pub fn hide(belief: EventId) -> Transition {
    let [from, to] = [Retrieval::Restricted, Retrieval::Hidden].map(Status::Retrieval);
    transition(belief, from, to, &[])
}

pub fn quarantine(target: Target) -> Quarantine {
    Quarantine { target, reason: TEXT }
}

pub fn clear(target: Target, lifts: &[EventId]) -> Clear {
    Clear { target, lifts: lifts.to_vec(), signals: Vec::new(), reason: TEXT }
}

pub fn file(path: &str, version: u8) -> FileRef {
    FileRef { path: path.to_owned(), digest: Hash::of(&[&[version]]) }
}

pub fn approve(file: FileRef) -> Approve {
    Approve { entries: vec![Reviewed { file, label: Label::UserAuthored, signals: Vec::new() }] }
}

pub fn states(axis: Axis) -> Vec<Status> {
    match axis {
        Axis::Truth => Truth::ALL.iter().copied().map(Status::Truth).collect(),
        Axis::Retrieval => Retrieval::ALL.iter().copied().map(Status::Retrieval).collect(),
        Axis::Security => Security::ALL.iter().copied().map(Status::Security).collect(),
        _ => Freshness::ALL.iter().copied().map(Status::Freshness).collect(),
    }
}
