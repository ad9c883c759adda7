//! Reading and setting the signed policy.

use ledger_format::{Policy, Terms};
use toml::{Table, Value};

use super::{Tally, policy_file::PolicyFile};
use crate::{Ledger, Result, Signer, ledger::Group, rules::Proposal};

impl Ledger {
    /// The policy in force, as TOML that [`Ledger::set_policy`] accepts.
    pub fn policy(&self) -> Result<String> {
        self.policy_file()?.to_toml()
    }

    /// Votes to replace the whole policy. What the TOML leaves out takes its default.
    pub fn set_policy(&mut self, signer: &Signer, toml: &str) -> Result<Tally> {
        let policy = self.read(|view| {
            let terms: Terms = PolicyFile::parse(toml)?.into_terms(view)?;
            Ok(Policy { replaces: view.policy().set_by.map(|(event, _)| event), terms })
        })?;
        self.write(signer, Group::of(|_| policy.clone()))?;
        self.read(|view| Ok(Tally::of(view, &Proposal::Policy(Box::new(policy)))))
    }

    /// The settings that `toml` would change by leaving them out.
    pub(crate) fn policy_resets(&self, toml: &str) -> Result<Vec<String>> {
        let proposed = self.read(|view| PolicyFile::parse(toml)?.into_terms(view))?;
        let (old, new) = (self.policy()?, PolicyFile::from(proposed).to_toml()?);
        let [old, new, given] = [old.as_str(), new.as_str(), toml]
            .map(|text| text.parse::<Table>().unwrap_or_default());
        Ok(resets(&old, &new, Some(&given)))
    }

    pub(crate) fn policy_file(&self) -> Result<PolicyFile> {
        self.read(|view| Ok(PolicyFile::from(view.policy().terms)))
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
