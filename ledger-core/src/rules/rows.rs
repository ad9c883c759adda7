//! What the rules remember: keys, policy, claims, beliefs and files.

use bincode::{Decode, Encode};
use ledger_format::{
    Axis, EventId, Freshness, Hash, Origin, PublicKey, Relation, Retrieval, Role, Scope, Security,
    Sensitivity, Sighting, Status, Target, Terms, Timestamp, Truth,
};

use super::{Refusal, Rule, State, stored_in};

stored_in! {
    Key => Keys, Invited => Invited, SignedPolicy => Policy, Claim => Claims, Evidence => Evidence,
    Belief => Beliefs, OpenReport => Reports, File => Files, Violation => Violations, Erased => Erased,
}

#[derive(Debug, Clone, Encode, Decode)]
pub struct Key {
    pub key: PublicKey,
    pub principal: String,
    pub roles: Vec<Role>,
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
    pub sensitivity: Sensitivity,
    pub confidence: u16,
    pub origin: Origin,
    pub expires: Option<Timestamp>,
    pub belief: Option<EventId>,
    /// The newest verifier-grade evidence of each independence group.
    pub checks: Vec<VerifierCheck>,
}

#[derive(Debug, Clone, Encode, Decode)]
pub struct VerifierCheck {
    pub group: String,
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
}

/// A source through which taint can travel.
#[derive(Debug, Clone, Encode, Decode)]
pub enum Dependency {
    Belief(EventId),
    File { path: String, digest: Option<Hash> },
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
    /// The evidence that it was adopted or promoted on.
    pub basis: Vec<EventId>,
    pub quarantines: Vec<OpenQuarantine>,
    /// The positions of the events that took trust from it.
    pub demotions: Vec<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct OpenQuarantine {
    pub id: EventId,
    pub position: u64,
    pub by_agent: bool,
}

#[derive(Debug, Clone, Encode, Decode)]
pub struct OpenReport {
    pub id: EventId,
    pub position: u64,
    pub belief: EventId,
}

/// All that the ledger says of one path.
#[derive(Debug, Clone, Default, Encode, Decode)]
pub struct File {
    pub path: String,
    /// In the order that they took effect. A digest appears once for each time it was approved.
    pub approvals: Vec<Approval>,
    pub retired: Vec<Hash>,
    pub quarantines: Vec<(Hash, OpenQuarantine)>,
    pub cleared_signals: Vec<(Hash, String)>,
    /// Where a digest, or every digest, was revoked, retired or quarantined.
    pub demotions: Vec<(Option<Hash>, u64)>,
    /// What `scan --record` last saw.
    pub sighting: Option<Sighting>,
}

#[derive(Debug, Clone, Encode, Decode)]
pub struct Approval {
    pub digest: Hash,
    pub position: u64,
    pub principals: Vec<String>,
}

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

    /// An empty record for a path that the ledger has never named.
    pub fn file(&self, path: &str) -> File {
        self.get(path.as_bytes())
            .unwrap_or_else(|| File { path: path.to_owned(), ..File::default() })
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
            _ => Vec::new(),
        }
    }

    /// Notes that some owner or reviewer meant to enrol `key`, so that its events can have lost a race.
    pub fn invite(&mut self, key: &PublicKey) {
        self.put(key.as_bytes(), &self.get::<Invited>(key.as_bytes()).unwrap_or_default());
    }

    pub(super) fn named_claim(&self, id: EventId) -> Result<Claim, Refusal> {
        self.claim(id)
            .ok_or_else(|| Refusal::raced(Rule::Precondition, format!("there is no claim {id}")))
    }

    pub(super) fn named_belief(&self, id: EventId) -> Result<Belief, Refusal> {
        self.belief(id)
            .ok_or_else(|| Refusal::raced(Rule::Precondition, format!("there is no belief {id}")))
    }

    pub(crate) fn update_file(&mut self, path: &str, edit: impl FnOnce(&mut File)) {
        let mut file = self.file(path);
        edit(&mut file);
        self.put(path.as_bytes(), &file);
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

impl File {
    pub fn is_approved(&self, digest: Hash) -> bool {
        self.approvals.iter().any(|approval| approval.digest == digest)
    }

    pub fn quarantines_of(&self, digest: Hash) -> impl Iterator<Item = &OpenQuarantine> {
        self.quarantines
            .iter()
            .filter(move |(of, _)| *of == digest)
            .map(|(_, quarantine)| quarantine)
    }

    pub fn has_cleared(&self, digest: Hash, signal: &str) -> bool {
        self.cleared_signals.iter().any(|(of, cleared)| *of == digest && cleared == signal)
    }
}
