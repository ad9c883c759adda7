//! What the rules read. Approvals, reports, bases and times decide no event, so they are not kept.

use ledger_format::{
    AutoPromotion, Clear, Enrol, EventId, FileRef, Freshness, Policy, PublicKey, Relation,
    Retrieval, Role, Scope, Security, Sensitivity, Status, Target, Truth,
};

use crate::table::Table;

macro_rules! tables {
    ($($(#[$doc:meta])* $name:ident: $table:ty,)*) => {
        #[derive(Clone, Default)]
        pub struct State {
    /// Whether the newest upgrade reached its quorum.
    pub is_outdated: bool,
            $($(#[$doc])* pub $name: $table,)*
        }

        impl State {
            /// Keeps or takes back the effects of the group that has just been judged.
            pub fn settle(&mut self, keep: bool) {
                $(self.$name.settle(keep);)*
            }
        }
    };
}

tables! {
    keys: Table<PublicKey, Key>,
    invited: Table<PublicKey>,
    /// The keys that a `revoke` has named, whether enrolled or only invited.
    barred: Table<PublicKey>,
    /// Empty under the default policy.
    policy: Table<(), PolicyInEffect>,
    claims: Table<EventId, Claim>,
    /// The claim that each piece bears on, and how.
    evidence: Table<EventId, (EventId, Relation)>,
    /// By claim and independence group.
    verdicts: Table<(EventId, String), Verdict>,
    beliefs: Table<EventId, Belief>,
    quarantines: Table<(Target, EventId)>,
    cleared_signals: Table<(FileRef, String)>,
    demotions: Table<(Demoted, u64)>,
    waiting_votes: Table<Ballot, Vec<Vote>>,
    /// By key and position, until they are undone.
    vouchings: Table<(PublicKey, u64), Vouching>,
    erased: Table<EventId>,
    open_violations: Table<EventId>,
}

#[derive(Clone)]
pub struct Key {
    pub principal: String,
    pub roles: Vec<Role>,
    pub enrolled_at: u64,
    /// Its first revocation.
    pub revoked_at: Option<u64>,
    pub is_distrusted: bool,
}

#[derive(Clone)]
pub struct PolicyInEffect {
    pub event: EventId,
    pub quorum: u32,
    pub grants: Vec<AutoPromotion>,
}

#[derive(Clone)]
pub struct Claim {
    pub author: String,
    pub scope: Scope,
    pub sensitivity: Sensitivity,
    pub belief: Option<EventId>,
}

#[derive(Clone, Copy)]
pub struct Verdict {
    pub evidence: EventId,
    pub supports: bool,
}

#[derive(Clone, Copy)]
pub struct Belief {
    pub claim: EventId,
    pub truth: Truth,
    pub retrieval: Retrieval,
    pub security: Security,
    pub freshness: Freshness,
    /// The position of its first raise.
    pub promoted_at: Option<u64>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Demoted {
    Target(Target),
    EveryDigestOf(String),
}

/// What rival proposals are about. When one of them takes effect, the others lapse.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ballot {
    Approval(FileRef),
    Clearance(Target),
    Enrolment(PublicKey),
    Policy,
    Upgrade,
}

#[derive(Clone, PartialEq)]
pub enum Proposal {
    Approval,
    Clearance { lifts: Vec<EventId>, signals: Vec<String> },
    Enrolment(Enrol),
    Policy(Box<Policy>),
    Upgrade(ledger_format::Upgrade),
}

#[derive(Clone)]
pub struct Vote {
    pub proposal: Proposal,
    pub key: PublicKey,
    pub principal: String,
    pub position: u64,
}

#[derive(Clone)]
pub enum Vouching {
    /// With the independence group and id of the evidence, if it made a verdict.
    Claim {
        claim: EventId,
        verdict: Option<(String, EventId)>,
    },
    Clearance(Box<Clear>),
    Enrolment(PublicKey),
}

impl Key {
    pub fn is_live_as(&self, role: Role) -> bool {
        self.revoked_at.is_none() && self.roles.contains(&role)
    }
}

impl Belief {
    pub fn is_in(&self, status: Status) -> bool {
        [
            Status::Truth(self.truth),
            Status::Retrieval(self.retrieval),
            Status::Security(self.security),
            Status::Freshness(self.freshness),
        ]
        .contains(&status)
    }

    pub fn enter(&mut self, status: Status) {
        match status {
            Status::Truth(state) => self.truth = state,
            Status::Retrieval(state) => self.retrieval = state,
            Status::Security(state) => self.security = state,
            Status::Freshness(state) => self.freshness = state,
            // The table of moves has no row for any other axis.
            _ => {}
        }
    }
}
