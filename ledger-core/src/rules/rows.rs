//! What the rules remember: versions, keys, policy, claims and beliefs.

use bincode::{Decode, Encode};
use ledger_format::{
    Axis, EventId, Freshness, Hash, Origin, PublicKey, Relation, Retrieval, Role, Scope, Security,
    Sensitivity, Settings, Status, Target, Terms, Timestamp, Truth,
};

use super::{Mandate, Refusal, Rule, Ruling, State, stored_in};

stored_in! {
    Key => Keys, Invited => Invited, SignedPolicy => Policy, Claim => Claims, Evidence => Evidence,
    Belief => Beliefs, OpenReport => Reports, Violation => Violations, Erased => Erased,
    Versions => Policy, Settings => Policy, Repository => Policy, LostAdoption => LostAdoptions,
    QuarantinedSource => Sources,
}

// Small rows share the policy's table, under keys of their own.
pub(super) const VERSIONS_KEY: &[u8] = b"v";
pub(super) const SETTINGS_KEY: &[u8] = b"s";
pub(super) const REPOSITORY_PREFIX: &[u8] = b"r";

/// The versions in force.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Encode, Decode)]
pub struct Versions {
    pub format: u32,
    pub rules: u32,
}

/// A name that a reviewer gave to a repository.
#[derive(Encode, Decode)]
pub(super) struct Repository(pub String);

#[derive(Debug, Clone, Encode, Decode)]
pub struct Key {
    pub key: PublicKey,
    pub principal: String,
    pub roles: Vec<Role>,
    /// The principal whom an agent's key belongs to.
    pub person: Option<String>,
    pub enrolled_at: u64,
    pub revoked_at: Option<u64>,
    /// Revoked as stolen or misused, not merely retired.
    pub distrusted: bool,
}

/// Marks a key whose enrolment is short of its quorum or lost a race.
#[derive(Default, Encode, Decode)]
pub(super) struct Invited {
    /// An owner revoked it first, so no later vote can enrol it.
    pub is_revoked: bool,
    /// The roles that void enrolments would have given it.
    pub lost_roles: Vec<Role>,
}

#[derive(Debug, Clone, Default, Encode, Decode)]
pub struct SignedPolicy {
    /// The event that put it into effect, and its position; none for the default policy.
    pub set_by: Option<(EventId, u64)>,
    pub terms: Terms,
}

#[derive(Debug, Clone, Encode, Decode)]
pub struct Claim {
    pub position: u64,
    pub author: String,
    pub scope: Scope,
    /// None if all repositories share it.
    pub repo: Option<String>,
    /// The belief that its author proposes to replace. It need not exist.
    pub replaces: Option<EventId>,
    pub sensitivity: Sensitivity,
    pub confidence: u16,
    pub origin: Origin,
    /// A reviewer stated it, with a touch if one was needed.
    pub is_asserted: bool,
    pub expires: Option<Timestamp>,
    pub belief: Option<EventId>,
    /// The newest verifier-grade evidence of each independence group.
    pub checks: Vec<VerifierCheck>,
}

#[derive(Debug, Clone, Encode, Decode)]
pub struct VerifierCheck {
    pub group: String,
    pub signer: String,
    pub by_person: bool,
    pub evidence: EventId,
    pub position: u64,
    pub supports: bool,
}

#[derive(Debug, Clone, Encode, Decode)]
pub struct Evidence {
    /// The position of its claim, which is shorter than the id.
    pub claim_position: u64,
    pub relation: Relation,
    pub rests_on: Option<Dependency>,
    pub by_author: bool,
    pub is_verifier_grade: bool,
}

/// A source through which taint can travel.
#[derive(Debug, Clone, Encode, Decode)]
pub enum Dependency {
    Belief(EventId),
    File {
        path: String,
        digest: Option<Hash>,
    },
    /// A URL or label. It is erasable text, so the row keeps only the evidence's position.
    Named {
        position: u64,
    },
}

#[derive(Debug, Clone, Encode, Decode)]
pub struct Belief {
    pub id: EventId,
    pub position: u64,
    pub claim: EventId,
    pub truth: Truth,
    pub retrieval: Retrieval,
    pub security: Security,
    pub freshness: Freshness,
    pub verified_at: Timestamp,
    /// A reviewer asserted or confirmed it, so age alone does not withhold it.
    pub confirmed: bool,
    /// The position of its first raise. From there on its author's word cannot silence it.
    pub promoted_at: Option<u64>,
    /// The principal that last moved it to `supported`.
    pub vouched_by: Option<String>,
    pub successor: Option<EventId>,
    /// The evidence that it was adopted or promoted on, which is all that may be served with it.
    pub basis: Vec<EventId>,
    /// Its author's evidence that a reviewer's promotion left out. It taints, but is not served.
    pub set_aside: Vec<EventId>,
    pub quarantines: Vec<OpenQuarantine>,
    /// Ungranted quarantines behind it, which the reviewer who promoted it had not seen.
    pub unseen_quarantines: Vec<EventId>,
    /// The positions of the events that took trust from it.
    pub demotions: Vec<u64>,
    /// Those of them that could not have been made once a reviewer had vouched for it.
    pub ungranted_demotions: Vec<u64>,
    pub ruling: Ruling,
    /// See [`State::overruling`].
    pub overruled_at: Option<u64>,
    /// It is `expired` only by a program's clock, so the gate goes by the reader's.
    pub expires_only_by_claim: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct OpenQuarantine {
    pub id: EventId,
    pub position: u64,
    pub by_agent: bool,
    pub mandate: Mandate,
}

#[derive(Debug, Clone, Encode, Decode)]
pub struct OpenReport {
    pub id: EventId,
    pub position: u64,
    pub belief: EventId,
}

/// An adoption whose group had no effect.
#[derive(Encode, Decode)]
pub struct LostAdoption {
    pub claim: EventId,
    pub position: u64,
    pub time: Timestamp,
}

/// The open quarantines on a URL, site or label, which is its key.
#[derive(Default, Encode, Decode)]
pub(super) struct QuarantinedSource(pub Vec<OpenQuarantine>);

#[derive(Debug, Clone, Encode, Decode)]
pub struct Violation {
    pub event: EventId,
    pub position: u64,
    pub refusal: Refusal,
    pub acknowledged: bool,
}

/// Marks an event whose text every copy must drop.
#[derive(Encode, Decode)]
pub struct Erased;

impl State {
    pub fn versions(&self) -> Versions {
        self.get(VERSIONS_KEY).unwrap_or(Versions { format: 1, rules: 1 })
    }

    /// The format in force.
    pub fn format(&self) -> u32 {
        self.versions().format
    }

    pub fn settings(&self) -> Settings {
        self.get(SETTINGS_KEY).unwrap_or_default()
    }

    /// The names that reviewers have given to repositories, in order.
    pub fn repositories(&self) -> Vec<String> {
        self.scan(REPOSITORY_PREFIX).map(|(_, Repository(name))| name).collect()
    }

    pub fn key(&self, key: &PublicKey) -> Option<Key> {
        self.get(key.as_bytes())
    }

    pub fn policy(&self) -> SignedPolicy {
        self.get(&[]).unwrap_or_default()
    }

    pub fn claim(&self, id: EventId) -> Option<Claim> {
        self.get(&id.0)
    }

    pub fn belief(&self, id: EventId) -> Option<Belief> {
        self.get(&id.0)
    }

    pub fn lost_adoption(&self, id: EventId) -> Option<LostAdoption> {
        self.get(&id.0)
    }

    /// The sources that are under an open quarantine, in order.
    pub fn quarantined_sources(&self) -> Vec<String> {
        let sources = self.scan::<QuarantinedSource>(&[]);
        sources.filter_map(|(name, _)| String::from_utf8(name).ok()).collect()
    }

    pub fn is_erased(&self, event: EventId) -> bool {
        self.get::<Erased>(&event.0).is_some()
    }

    pub fn open_reports(&self, belief: EventId) -> Vec<OpenReport> {
        self.scan(&belief.0).map(|(_, report)| report).collect()
    }

    pub fn open_quarantines(&self, target: &Target) -> Vec<OpenQuarantine> {
        match target {
            Target::Belief(id) => {
                self.belief(*id).map(|belief| belief.quarantines).unwrap_or_default()
            }
            Target::File(file) => {
                self.file(&file.path).quarantines_of(file.digest).cloned().collect()
            }
            Target::Source(name) => {
                self.get::<QuarantinedSource>(name.as_bytes()).unwrap_or_default().0
            }
            _ => Vec::new(),
        }
    }

    /// Notes that some owner or reviewer meant to enrol `key`, so that its events can have lost a race.
    pub(crate) fn invite(&mut self, key: &PublicKey, lost_roles: &[Role]) {
        let mut invited: Invited = self.get(key.as_bytes()).unwrap_or_default();
        invited.lost_roles.extend(lost_roles);
        self.put(key.as_bytes(), &invited);
    }

    pub(super) fn named_claim(&self, id: EventId) -> Result<Claim, Refusal> {
        self.claim(id)
            .ok_or_else(|| Refusal::raced(Rule::Precondition, format!("there is no claim {id}")))
    }

    pub(super) fn named_belief(&self, id: EventId) -> Result<Belief, Refusal> {
        self.belief(id)
            .ok_or_else(|| Refusal::raced(Rule::Precondition, format!("there is no belief {id}")))
    }
}

impl Key {
    pub fn is_agent(&self) -> bool {
        self.roles.contains(&Role::Agent)
    }

    /// Whether it holds `role` and has not been revoked.
    pub fn can_act_as(&self, role: Role) -> bool {
        self.revoked_at.is_none() && self.roles.contains(&role)
    }
}

impl Belief {
    pub fn status(&self, axis: Axis) -> Status {
        match axis {
            Axis::Retrieval => Status::Retrieval(self.retrieval),
            Axis::Security => Status::Security(self.security),
            Axis::Freshness => Status::Freshness(self.freshness),
            _ => Status::Truth(self.truth),
        }
    }

    /// Whether it still waits for a reviewer's first look.
    pub fn is_pending(&self) -> bool {
        self.truth == Truth::Unverified
            && self.retrieval == Retrieval::Restricted
            && !self.is_quarantined()
    }

    pub fn is_quarantined(&self) -> bool {
        matches!(self.security, Security::Quarantined | Security::Malicious)
    }
}
