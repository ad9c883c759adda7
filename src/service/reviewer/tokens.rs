//! Giving an agent that has no store a key of its own.

use ledger_format::{Role, Scope};

use super::Reviewer;
use crate::{
    Enrolment, Result, Signer,
    service::{NewToken, tokens::TokenKey},
};

impl Reviewer {
    /// Enrols a new agent's key under `name`, as the signer's, and makes the token that stands for it.
    pub(crate) fn new_token(&self, name: &str, scope: Option<&Scope>) -> Result<NewToken> {
        let (name, key) = (self.service.unused_token_name(name)?, Signer::generate());
        self.write(|ledger, signer| {
            let (person, format) =
                ledger.read(|view| Ok((view.active_key(&self.key)?.principal, view.format())))?;
            let enrolment = Enrolment::new(key.public_key(), &name, &[Role::Agent]);
            ledger
                .add_key(signer, &Enrolment { person: (format > 1).then_some(person), ..enrolment })
        })?;
        self.service.save_token(&name, scope, TokenKey::Own(&key))
    }
}
