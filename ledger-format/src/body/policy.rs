//! The signed policy.

use bincode::{Decode, Encode};
use serde::Serialize;

use crate::{EventId, Extras, Retrieval, Role, Scope, Security, Sensitivity, Truth};

/// Votes to replace the policy.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Policy {
    /// The event that put the present policy into effect, so that an old vote cannot undo a newer one.
    pub replaces: Option<EventId>,
    pub terms: Terms,
}

#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Terms {
    pub quorum: u32,
    pub auto_promotion: Vec<AutoPromotion>,
    pub context_policies: Vec<ContextPolicy>,
    pub probes: Vec<Probe>,
    pub files: FileTerms,
    /// Whether what agents are served is logged.
    pub receipts: bool,
    /// Whether hooks block, rather than warn, while context is unapproved.
    pub strict_hooks: bool,
    pub stale_after_seconds: u64,
    pub expire_after_seconds: u64,
}

/// Lets an observer or a reflection key promote within one scope.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct AutoPromotion {
    pub role: Role,
    pub scope: Scope,
    pub max_sensitivity: Sensitivity,
    pub min_net_support: u32,
}

/// What the roles granted it may be served.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct ContextPolicy {
    pub name: String,
    pub roles: Vec<Role>,
    pub truth: Vec<Truth>,
    pub retrieval: Vec<Retrieval>,
    pub security: Vec<Security>,
    pub max_sensitivity: Sensitivity,
    pub max_age_seconds: Option<u64>,
    pub contradictions: bool,
    /// Whether beliefs with a confidence under one half are served.
    pub uncertainties: bool,
    /// Whether a reviewer's assertion is served however uncertain.
    pub user_asserted_takes_priority: bool,
    /// The same for a policy key's.
    pub policy_asserted_takes_priority: bool,
    /// Whether the reader is also served its own unreviewed beliefs.
    pub own_unverified: bool,
}

/// Binds a command to the belief that it checks.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct Probe {
    pub belief: EventId,
    /// The program and its arguments. No shell is involved.
    pub command: Vec<String>,
    pub timeout_seconds: u32,
}

/// What a scan of context files is held to.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode, Serialize)]
pub struct FileTerms {
    pub budget_tokens: u64,
    pub warn_percent: u32,
    pub exclude: Vec<String>,
    pub required: Vec<String>,
    pub latest_only: bool,
    pub bridge_tokens: u64,
    pub quickref_tokens: u64,
}

const DAY_SECONDS: u64 = 86_400;

impl Default for Terms {
    /// The policy of a ledger that has set none. It is part of rules version 1.
    fn default() -> Self {
        let review = ContextPolicy {
            name: "review".to_owned(),
            roles: vec![Role::Owner, Role::Reviewer],
            truth: Truth::ALL.to_vec(),
            retrieval: vec![Retrieval::Restricted, Retrieval::Normal, Retrieval::PrivilegedOnly],
            security: vec![Security::Clean, Security::Suspicious],
            max_sensitivity: Sensitivity::Secret,
            max_age_seconds: None,
            ..ContextPolicy::default()
        };
        Self {
            quorum: 1,
            auto_promotion: Vec::new(),
            context_policies: vec![ContextPolicy::default(), review],
            probes: Vec::new(),
            files: FileTerms::default(),
            receipts: true,
            strict_hooks: false,
            stale_after_seconds: 30 * DAY_SECONDS,
            expire_after_seconds: 90 * DAY_SECONDS,
        }
    }
}

impl Default for ContextPolicy {
    fn default() -> Self {
        Self {
            name: "default".to_owned(),
            roles: Role::ALL.to_vec(),
            truth: vec![Truth::Supported],
            retrieval: vec![Retrieval::Normal],
            security: vec![Security::Clean],
            max_sensitivity: Sensitivity::Internal,
            max_age_seconds: Some(30 * DAY_SECONDS),
            contradictions: true,
            uncertainties: true,
            user_asserted_takes_priority: true,
            policy_asserted_takes_priority: true,
            own_unverified: false,
        }
    }
}

impl Default for FileTerms {
    fn default() -> Self {
        Self {
            budget_tokens: 200_000,
            warn_percent: 60,
            exclude: Vec::new(),
            required: Vec::new(),
            latest_only: false,
            bridge_tokens: 500,
            quickref_tokens: 1_500,
        }
    }
}

/// The part of a policy that travels as extras.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct Settings {
    /// Whether a person's event that raises trust counts only with the user-presence flag.
    pub require_touch: bool,
    /// How many reviewers it takes to promote a belief.
    pub belief_quorum: u32,
    /// The programs that may lower what a reviewer vouched for.
    pub may_lower: Vec<Role>,
    /// How long a copy may go without a sync before strict hooks block.
    pub max_copy_age_seconds: Option<u64>,
    /// Whether hooks log what sessions fetch and write.
    pub record_actions: bool,
}

impl Default for Settings {
    /// They are part of rules version 2.
    fn default() -> Self {
        Self {
            require_touch: false,
            belief_quorum: 1,
            may_lower: vec![Role::Sentinel],
            max_copy_age_seconds: None,
            record_actions: true,
        }
    }
}

impl Settings {
    /// What a policy's extras leave out takes its default.
    pub fn of(extras: &Extras) -> Self {
        let usual = Self::default();
        Self {
            require_touch: extras.require_touch.unwrap_or(usual.require_touch),
            belief_quorum: extras.belief_quorum.unwrap_or(usual.belief_quorum),
            may_lower: extras.may_lower.clone().unwrap_or(usual.may_lower),
            max_copy_age_seconds: extras.max_copy_age_seconds,
            record_actions: extras.record_actions.unwrap_or(usual.record_actions),
        }
    }

    /// Leaves out each default, so that a policy which changes none is still of format 1.
    pub fn to_extras(&self) -> Extras {
        fn unless<T: PartialEq>(value: T, usual: T) -> Option<T> {
            (value != usual).then_some(value)
        }
        let usual = Self::default();
        Extras {
            require_touch: unless(self.require_touch, usual.require_touch),
            belief_quorum: unless(self.belief_quorum, usual.belief_quorum),
            may_lower: unless(self.may_lower.clone(), usual.may_lower),
            max_copy_age_seconds: self.max_copy_age_seconds,
            record_actions: unless(self.record_actions, usual.record_actions),
            ..Extras::default()
        }
    }
}
