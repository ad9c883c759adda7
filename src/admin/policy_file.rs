//! The policy as people write it: TOML, with defaults and readable durations.

use std::collections::{BTreeMap, BTreeSet};

use ledger_format::{
    self as format, FileTerms, Retrieval, Role, Security, Sensitivity, Settings, Terms, Truth,
};
use serde::{Deserialize, Serialize};

use crate::{
    Error, Result,
    ledger::View,
    text::{MAX_EXCLUSIONS, glob},
    time,
};

const NO_LIMIT: &str = "never";

#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct PolicyFile {
    quorum: u32,
    // The settings of format 2 are not shown for a ledger that could not hold them.
    #[serde(skip_serializing_if = "Option::is_none")]
    belief_quorum: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    require_touch: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    may_lower: Option<BTreeSet<Role>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    record_actions: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_copy_age: Option<String>,
    receipts: bool,
    strict_hooks: bool,
    stale_after: String,
    expire_after: String,
    #[serde(with = "Files")]
    files: FileTerms,
    context_policies: BTreeMap<String, ContextPolicy>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    auto_promotion: Vec<AutoPromotion>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    probes: Vec<Probe>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "FileTerms", default = "FileTerms::default", deny_unknown_fields)]
struct Files {
    budget_tokens: u64,
    warn_percent: u32,
    exclude: Vec<String>,
    required: Vec<String>,
    latest_only: bool,
    bridge_tokens: u64,
    quickref_tokens: u64,
}

/// What is left out comes from the built-in policy of that name, or else from the built-in `default`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ContextPolicy {
    /// A policy that a user adds must say who holds it: there is no safe default.
    roles: Option<Vec<Role>>,
    truth: Option<Vec<Truth>>,
    retrieval: Option<Vec<Retrieval>>,
    security: Option<Vec<Security>>,
    max_sensitivity: Option<Sensitivity>,
    max_age: Option<String>,
    contradictions: Option<bool>,
    uncertainties: Option<bool>,
    user_asserted_takes_priority: Option<bool>,
    policy_asserted_takes_priority: Option<bool>,
    own_unverified: Option<bool>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct AutoPromotion {
    role: Role,
    scope: String,
    max_sensitivity: Option<Sensitivity>,
    min_net_support: Option<u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Probe {
    belief: String,
    command: Vec<String>,
    timeout: Option<String>,
}

impl PolicyFile {
    pub fn of(view: &View, terms: Terms, settings: Settings) -> Self {
        if view.format() < 2 {
            return terms.into();
        }
        Self {
            belief_quorum: Some(settings.belief_quorum),
            require_touch: Some(settings.require_touch),
            may_lower: Some(settings.may_lower.into_iter().collect()),
            record_actions: Some(settings.record_actions),
            max_copy_age: Some(format_limit(settings.max_copy_age_seconds)),
            ..terms.into()
        }
    }

    pub fn parse(toml: &str) -> Result<Self> {
        // Otherwise an emptied file would silently reset the quorum.
        if toml.parse::<toml::Table>().is_ok_and(|table| table.is_empty()) {
            return Err(invalid("it is empty"));
        }
        toml::from_str(toml).map_err(invalid)
    }

    pub fn to_toml(&self) -> Result<String> {
        toml::to_string(self).map_err(invalid)
    }

    pub fn into_terms(self, view: &View) -> Result<(Terms, Settings)> {
        let settings = self.settings()?;
        let (stale_after_seconds, expire_after_seconds) =
            (seconds(&self.stale_after)?, seconds(&self.expire_after)?);
        require(self.quorum >= 1, "`quorum` must be at least 1")?;
        require(
            stale_after_seconds <= expire_after_seconds,
            "`expire_after` is shorter than `stale_after`",
        )?;
        let names: BTreeSet<_> = self.context_policies.keys().map(|it| it.to_lowercase()).collect();
        require(
            names.len() == self.context_policies.len(),
            "the names of two context policies differ only in letter case",
        )?;
        let mut named = Self::default().context_policies;
        named.extend(
            self.context_policies.into_iter().map(|(name, policy)| (name.to_lowercase(), policy)),
        );
        let terms = Terms {
            quorum: self.quorum,
            auto_promotion: self
                .auto_promotion
                .into_iter()
                .map(AutoPromotion::into_terms)
                .collect::<Result<_>>()?,
            context_policies: named
                .into_iter()
                .map(|(name, policy)| policy.into_terms(name))
                .collect::<Result<_>>()?,
            probes: self
                .probes
                .into_iter()
                .map(|probe| probe.into_terms(view))
                .collect::<Result<_>>()?,
            files: checked(self.files)?,
            receipts: self.receipts,
            strict_hooks: self.strict_hooks,
            stale_after_seconds,
            expire_after_seconds,
        };
        Ok((terms, settings))
    }

    fn settings(&self) -> Result<Settings> {
        let usual = Settings::default();
        require(self.belief_quorum != Some(0), "`belief_quorum` must be at least 1")?;
        require(
            self.may_lower.iter().flatten().all(|role| Role::GRANTABLE.contains(role)),
            "`may_lower` takes the roles probe, sentinel, reflection, policy and system",
        )?;
        Ok(Settings {
            belief_quorum: self.belief_quorum.unwrap_or(usual.belief_quorum),
            require_touch: self.require_touch.unwrap_or(usual.require_touch),
            may_lower: self.may_lower.clone().map_or(usual.may_lower, Vec::from_iter),
            record_actions: self.record_actions.unwrap_or(usual.record_actions),
            max_copy_age_seconds: self.max_copy_age.as_deref().map_or(Ok(None), limit)?,
        })
    }
}

impl ContextPolicy {
    fn into_terms(self, name: String) -> Result<format::ContextPolicy> {
        require(format::is_name(&name), "a context policy's name must be 1 to 128 bytes")?;
        let built_in =
            Terms::default().context_policies.into_iter().find(|policy| policy.name == name);
        let needs_roles = format!("the context policy {name:?} needs `roles`");
        require(self.roles.is_some() || built_in.is_some(), &needs_roles)?;
        let usual = built_in.unwrap_or_default();
        self.require_stated_grant(&usual)?;
        let max_age_seconds = self.max_age.as_deref().map_or(Ok(usual.max_age_seconds), limit)?;
        Ok(format::ContextPolicy {
            name,
            roles: self.roles.unwrap_or(usual.roles),
            truth: self.truth.unwrap_or(usual.truth),
            retrieval: self.retrieval.unwrap_or(usual.retrieval),
            security: self.security.unwrap_or(usual.security),
            max_sensitivity: self.max_sensitivity.unwrap_or(usual.max_sensitivity),
            max_age_seconds,
            contradictions: self.contradictions.unwrap_or(usual.contradictions),
            uncertainties: self.uncertainties.unwrap_or(usual.uncertainties),
            user_asserted_takes_priority: self
                .user_asserted_takes_priority
                .unwrap_or(usual.user_asserted_takes_priority),
            policy_asserted_takes_priority: self
                .policy_asserted_takes_priority
                .unwrap_or(usual.policy_asserted_takes_priority),
            own_unverified: self.own_unverified.unwrap_or(usual.own_unverified),
        })
    }

    /// A role that is added to a built-in policy inherits nothing that `default` would withhold.
    fn require_stated_grant(&self, built_in: &format::ContextPolicy) -> Result<()> {
        let added = self.roles.iter().flatten().find(|role| !built_in.roles.contains(role));
        let Some(role) = added else { return Ok(()) };
        let safe = format::ContextPolicy::default();
        let inherited = [
            ("truth", self.truth.is_none() && built_in.truth != safe.truth),
            ("retrieval", self.retrieval.is_none() && built_in.retrieval != safe.retrieval),
            ("security", self.security.is_none() && built_in.security != safe.security),
            (
                "max_sensitivity",
                self.max_sensitivity.is_none() && built_in.max_sensitivity != safe.max_sensitivity,
            ),
            ("max_age", self.max_age.is_none() && built_in.max_age_seconds != safe.max_age_seconds),
        ];
        let unstated: Vec<_> =
            inherited.iter().filter(|(_, is)| *is).map(|(name, _)| *name).collect();
        let cause = format!(
            "the built-in {:?} serves unreviewed and {} text, so to give it to the role {role}, state its `{}` too",
            built_in.name,
            built_in.max_sensitivity,
            unstated.join("`, `")
        );
        require(unstated.is_empty(), &cause)
    }
}

impl AutoPromotion {
    fn into_terms(self) -> Result<format::AutoPromotion> {
        let min_net_support = self.min_net_support.unwrap_or(1);
        require(
            matches!(self.role, Role::Observer | Role::Reflection),
            "auto-promotion is for the roles observer and reflection",
        )?;
        require(min_net_support >= 1, "`min_net_support` must be at least 1")?;
        let max_sensitivity = self.max_sensitivity.unwrap_or(Sensitivity::Internal);
        Ok(format::AutoPromotion {
            role: self.role,
            scope: self.scope.parse().map_err(invalid)?,
            max_sensitivity,
            min_net_support,
        })
    }
}

impl Probe {
    fn into_terms(self, view: &View) -> Result<format::Probe> {
        require(!self.command.is_empty(), "a probe's `command` is empty")?;
        let timeout_seconds =
            seconds(self.timeout.as_deref().unwrap_or("1m"))?.try_into().map_err(invalid)?;
        Ok(format::Probe {
            belief: view.find_belief(&self.belief)?.0.id,
            command: self.command,
            timeout_seconds,
        })
    }
}

impl From<Terms> for PolicyFile {
    fn from(terms: Terms) -> Self {
        let auto_promotion = terms.auto_promotion.into_iter().map(|grant| AutoPromotion {
            role: grant.role,
            scope: grant.scope.to_string(),
            max_sensitivity: Some(grant.max_sensitivity),
            min_net_support: Some(grant.min_net_support),
        });
        let probes = terms.probes.into_iter().map(|probe| Probe {
            belief: probe.belief.to_string(),
            command: probe.command,
            timeout: Some(time::format_duration(probe.timeout_seconds.into())),
        });
        Self {
            quorum: terms.quorum,
            belief_quorum: None,
            require_touch: None,
            may_lower: None,
            record_actions: None,
            max_copy_age: None,
            receipts: terms.receipts,
            strict_hooks: terms.strict_hooks,
            stale_after: time::format_duration(terms.stale_after_seconds),
            expire_after: time::format_duration(terms.expire_after_seconds),
            files: terms.files,
            context_policies: terms
                .context_policies
                .into_iter()
                .map(|policy| (policy.name.clone(), policy.into()))
                .collect(),
            auto_promotion: auto_promotion.collect(),
            probes: probes.collect(),
        }
    }
}

impl From<format::ContextPolicy> for ContextPolicy {
    fn from(policy: format::ContextPolicy) -> Self {
        Self {
            roles: Some(policy.roles),
            truth: Some(policy.truth),
            retrieval: Some(policy.retrieval),
            security: Some(policy.security),
            max_sensitivity: Some(policy.max_sensitivity),
            max_age: Some(format_limit(policy.max_age_seconds)),
            contradictions: Some(policy.contradictions),
            uncertainties: Some(policy.uncertainties),
            user_asserted_takes_priority: Some(policy.user_asserted_takes_priority),
            policy_asserted_takes_priority: Some(policy.policy_asserted_takes_priority),
            own_unverified: Some(policy.own_unverified),
        }
    }
}

impl Default for PolicyFile {
    fn default() -> Self {
        Terms::default().into()
    }
}

fn checked(mut files: FileTerms) -> Result<FileTerms> {
    require(files.budget_tokens >= 1, "`budget_tokens` must be at least 1")?;
    require((1..=100).contains(&files.warn_percent), "`warn_percent` must be from 1 to 100")?;
    let too_many = format!("`exclude` is over the limit of {MAX_EXCLUSIONS} patterns");
    require(files.exclude.len() <= MAX_EXCLUSIONS, &too_many)?;
    for pattern in &files.exclude {
        glob(pattern, |_| {}).map_err(invalid)?;
    }
    for path in &mut files.required {
        *path = path.replace('\\', "/").trim_start_matches("./").to_owned();
        require(format::is_path(path), "`required` takes paths from the project's root")?;
    }
    Ok(files)
}

fn limit(age: &str) -> Result<Option<u64>> {
    (!age.trim().eq_ignore_ascii_case(NO_LIMIT)).then(|| seconds(age)).transpose()
}

fn format_limit(seconds: Option<u64>) -> String {
    seconds.map_or_else(|| NO_LIMIT.to_owned(), time::format_duration)
}

fn seconds(duration: &str) -> Result<u64> {
    let parsed = time::parse_duration(duration)?;
    require(parsed.subsec_nanos() == 0, &format!("{duration:?} is not whole seconds"))?;
    Ok(parsed.as_secs())
}

fn require(holds: bool, cause: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(invalid(cause)) }
}

fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::input(
        "bad-policy",
        format!("the policy is not valid: {cause}"),
        "start from what `credence policy show` prints",
    )
}
