//! Reading and setting the signed policy.

use ledger_format::{Policy, Terms};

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

    pub(crate) fn policy_file(&self) -> Result<PolicyFile> {
        self.read(|view| Ok(PolicyFile::from(view.policy().terms)))
    }
}
