//! Reading and setting the signed policy.

use ledger_format::{Extended, Policy};
use serde::Serialize;
use similar::TextDiff;
use toml::{Table, Value};

use super::{Tally, policy_file::PolicyFile};
use crate::{
    Error, Ledger, Result, Signer,
    ledger::Group,
    plan_id,
    rules::{Ballot, Proposal},
};

/// A policy that is short of its quorum.
#[derive(Serialize)]
pub(crate) struct ProposedPolicy {
    /// Follows from its terms, so every clone gives it the same.
    pub id: String,
    pub votes: Vec<String>,
    pub needed: usize,
    /// A unified diff from the policy in force.
    pub diff: String,
    pub policy: PolicyFile,
}

impl Ledger {
    /// The policy in force, as TOML that [`Ledger::set_policy`] accepts.
    pub fn policy(&self) -> Result<String> {
        self.policy_file()?.to_toml()
    }

    /// Votes to replace the whole policy. What the TOML leaves out takes its default.
    pub fn set_policy(&mut self, signer: &Signer, toml: &str) -> Result<Tally> {
        let (policy, settings) = self.read(|view| {
            let (terms, settings) = PolicyFile::parse(toml)?.into_terms(view)?;
            Ok((Policy { replaces: view.policy().set_by.map(|(event, _)| event), terms }, settings))
        })?;
        self.write(signer, Group::of(|_| Extended::new(policy.clone(), settings.to_extras())))?;
        self.read(|view| Ok(Tally::of(view, &Proposal::Policy(Box::new(policy), settings))))
    }

    /// The settings that `toml` would change by leaving them out.
    pub(crate) fn policy_resets(&self, toml: &str) -> Result<Vec<String>> {
        let proposed = self.read(|view| {
            let (terms, settings) = PolicyFile::parse(toml)?.into_terms(view)?;
            Ok(PolicyFile::of(view, terms, settings))
        })?;
        let (old, new) = (self.policy()?, proposed.to_toml()?);
        let [old, new, given] = [old.as_str(), new.as_str(), toml]
            .map(|text| text.parse::<Table>().unwrap_or_default());
        Ok(resets(&old, &new, Some(&given)))
    }

    pub(crate) fn proposed_policies(&self) -> Result<Vec<ProposedPolicy>> {
        let in_force = self.policy()?;
        self.read(|view| {
            let mut proposed = Vec::new();
            for Ballot { proposal, .. } in view.rows() {
                let Proposal::Policy(signed, settings) = &proposal else { continue };
                let Tally { votes, needed, .. } = Tally::of(view, &proposal);
                if votes.is_empty() {
                    continue;
                }
                let policy = PolicyFile::of(view, signed.terms.clone(), settings.clone());
                let toml = policy.to_toml()?;
                let diff = TextDiff::from_lines(&in_force, &toml)
                    .unified_diff()
                    .header("in force", "proposed")
                    .to_string();
                proposed.push(ProposedPolicy {
                    id: plan_id::of(&toml),
                    votes,
                    needed,
                    diff,
                    policy,
                });
            }
            Ok(proposed)
        })
    }

    /// The proposed policy whose id starts or ends with `typed`.
    pub(crate) fn proposed_policy(&self, typed: &str) -> Result<PolicyFile> {
        let mut found = Vec::new();
        for proposed in self.proposed_policies()? {
            if plan_id::matches(&proposed.id, typed, "credence policy proposals")? {
                found.push(proposed.policy);
            }
        }
        found.pop().filter(|_| found.is_empty()).ok_or_else(|| {
            let message =
                format!("{typed:?} does not pick one of the policies that wait for votes");
            Error::input("unknown-id", message, "give an id from `credence policy proposals`")
        })
    }

    pub(crate) fn policy_file(&self) -> Result<PolicyFile> {
        self.read(|view| Ok(PolicyFile::of(view, view.policy().terms, view.settings())))
    }
}

fn resets(old: &Table, new: &Table, given: Option<&Table>) -> Vec<String> {
    let under = |(name, value): (&String, &Value)| match (
        value,
        new.get(name),
        given.and_then(|given| given.get(name)),
    ) {
        (Value::Table(old), Some(Value::Table(new)), given) => {
            let inner = resets(old, new, given.and_then(Value::as_table));
            inner.iter().map(|inner| format!("{name}.{inner}")).collect()
        }
        (old, new, None) if Some(old) != new => vec![name.clone()],
        _ => Vec::new(),
    };
    old.iter().flat_map(under).collect()
}
