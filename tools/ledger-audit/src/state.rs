//! What the rules and the gate read. Approvals and reports decide neither, so they are not kept.

use std::{collections::BTreeSet, sync::LazyLock};

use ledger_format::{
    Axis, Clear, Enrol, EventId, FileRef, Hash, Origin, Policy, PublicKey, Relation, Role, Scope,
    Sensitivity, Settings, Source, Target, Terms, Timestamp, Upgrade,
};

use crate::{belief::Belief, table::Table};

macro_rules! tables {
    ($($(#[$doc:meta])* $name:ident: $table:ty,)*) => {
        #[derive(Clone, Default)]
        pub struct State {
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
    /// Empty before the first event.
    versions: Table<(), Upgrade>,
    keys: Table<PublicKey, Key>,
    invited: Table<PublicKey>,
    lost_roles: Table<(PublicKey, Role)>,
    /// The keys that a `revoke` has named, whether enrolled or only invited.
    barred: Table<PublicKey>,
    /// Empty under the default policy.
    policy: Table<(), PolicyInEffect>,
    claims: Table<EventId, Claim>,
    evidence: Table<EventId, Evidence>,
    /// By claim.
    checks: Table<EventId, Vec<Check>>,
    beliefs: Table<EventId, Belief>,
    /// The claim and the time of each.
    lost_adoptions: Table<EventId, (EventId, Timestamp)>,
    /// Open or not, since a revocation can reopen one.
    quarantines: Table<EventId, Quarantine>,
    open_quarantines: Table<(Target, EventId)>,
    cleared_signals: Table<(FileRef, String)>,
    demotions: Table<(Demoted, u64), Demotion>,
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
    /// The principal whom an agent's key belongs to.
    pub person: Option<String>,
    pub enrolled_at: u64,
    /// Its first revocation.
    pub revoked_at: Option<u64>,
    pub is_distrusted: bool,
}

#[derive(Clone, Default)]
pub struct PolicyInEffect {
    /// None for the default policy.
    pub event: Option<EventId>,
    pub terms: Terms,
    pub settings: Settings,
}

#[derive(Clone)]
pub struct Claim {
    pub author: String,
    pub scope: Scope,
    pub repo: Option<String>,
    pub sensitivity: Sensitivity,
    pub confidence: u16,
    pub origin: Origin,
    pub expires: Option<Timestamp>,
    pub is_asserted: bool,
    pub belief: Option<EventId>,
}

#[derive(Clone)]
pub struct Evidence {
    pub claim: EventId,
    pub relation: Relation,
    pub source: Source,
    pub source_digest: Option<Hash>,
    pub is_by_author: bool,
    pub is_verifier_grade: bool,
}

#[derive(Clone)]
pub struct Check {
    pub evidence: EventId,
    pub group: String,
    pub principal: String,
    pub is_persons: bool,
    pub supports: bool,
}

#[derive(Clone, Copy)]
pub struct Quarantine {
    pub position: u64,
    pub is_ungranted: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Demoted {
    Target(Target),
    EveryDigestOf(String),
}

/// The default is a person's, in every repository.
#[derive(Clone, Default)]
pub struct Demotion {
    pub is_ungranted: bool,
    pub repo: Option<String>,
}

/// What rival proposals are about. When one of them takes effect, the others lapse.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ballot {
    /// With its repository, unless it is shared.
    Approval(FileRef, Option<String>),
    Clearance(Target),
    /// A promotion has one possible `to` on each axis.
    Promotion(EventId, Axis),
    Enrolment(PublicKey),
    Policy,
    Upgrade,
}

#[derive(Clone, PartialEq)]
pub enum Proposal {
    Approval { ways: Option<Vec<String>> },
    Clearance { lifts: Vec<EventId>, signals: Vec<String> },
    Promotion,
    Enrolment(Box<Enrol>),
    Policy(Box<(Policy, Settings)>),
    Upgrade(Upgrade),
}

#[derive(Clone)]
pub struct Vote {
    pub proposal: Proposal,
    pub key: PublicKey,
    pub principal: String,
    pub position: u64,
    pub is_touched: bool,
    /// What a vote for a promotion named.
    pub evidence: Vec<EventId>,
}

#[derive(Clone)]
pub enum Vouching {
    /// With the id of the evidence, if it made a check.
    Claim {
        claim: EventId,
        check: Option<EventId>,
        is_persons: bool,
    },
    Clearance(Box<Clear>),
    Enrolment(Box<PublicKey>),
}

impl State {
    pub fn versions(&self) -> Upgrade {
        self.versions.get(&()).copied().unwrap_or(Upgrade { format: 1, rules: 1 })
    }

    pub fn has_rules_2(&self) -> bool {
        self.versions().rules >= 2
    }

    pub fn policy(&self) -> &PolicyInEffect {
        static DEFAULT: LazyLock<PolicyInEffect> = LazyLock::new(PolicyInEffect::default);
        self.policy.get(&()).unwrap_or(&DEFAULT)
    }

    pub fn requires_touch(&self) -> bool {
        self.policy().settings.require_touch
    }

    pub fn unrevoked_keys(&self) -> impl Iterator<Item = (&PublicKey, &Key)> {
        self.keys.iter().filter(|(_, key)| key.revoked_at.is_none())
    }

    pub fn electors(&self, role: Role) -> impl Iterator<Item = &Key> {
        self.unrevoked_keys()
            .filter(|(public, _)| public.can_show_touch() || !self.requires_touch())
            .map(|(_, key)| key)
            .filter(move |key| key.roles.contains(&role))
    }

    pub fn checks_on(&self, claim: EventId) -> &[Check] {
        self.checks.get(&claim).map_or(&[], Vec::as_slice)
    }

    pub fn is_bound(&self, belief: EventId) -> bool {
        self.policy().terms.probes.iter().any(|probe| probe.belief == belief)
    }

    /// The open quarantines, in the order of their targets, from `first` on.
    pub fn open_from(&self, first: Target) -> impl Iterator<Item = &(Target, EventId)> {
        self.open_quarantines.range((first, EventId([0; 16]))..).map(|(open, ())| open)
    }

    pub fn open_on(&self, target: Target) -> impl Iterator<Item = (EventId, Quarantine)> {
        self.open_from(target.clone())
            .take_while(move |(on, _)| *on == target)
            .filter_map(|(_, id)| Some((*id, *self.quarantines.get(id)?)))
    }

    pub fn is_quarantined(&self, target: &Target) -> bool {
        self.open_on(target.clone()).next().is_some()
    }

    /// The evidence for each source that a belief rests on, directly or through other beliefs.
    pub fn rested_on(&self, belief: EventId) -> Vec<(EventId, &Evidence)> {
        let (mut found, mut met, mut next) = (Vec::new(), BTreeSet::from([belief]), vec![belief]);
        while let Some(citing) = next.pop().and_then(|id| self.beliefs.get(&id)) {
            let named = citing.basis.union(&citing.set_aside);
            for (&id, evidence) in named.filter_map(|id| self.evidence.get_key_value(id)) {
                if let Source::Belief(cited) = evidence.source {
                    if !met.insert(cited) {
                        continue;
                    }
                    next.push(cited);
                }
                found.push((id, evidence));
            }
        }
        found
    }
}

impl Key {
    pub fn new(principal: &str, roles: &[Role], enrolled_at: u64) -> Self {
        let (principal, roles) = (principal.to_owned(), roles.to_vec());
        Self { principal, roles, person: None, enrolled_at, revoked_at: None, is_distrusted: false }
    }

    pub fn is_agents(&self) -> bool {
        self.roles.contains(&Role::Agent)
    }
}

impl Claim {
    pub fn has_expired(&self, time: Timestamp) -> bool {
        self.expires.is_some_and(|expires| expires <= time)
    }
}
