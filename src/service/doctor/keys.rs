//! Whether the user's key is protected, and the ledger could outlive the loss of a key.

use std::{collections::BTreeSet, path::Path};

use super::Check;
use crate::{
    Error, ErrorKind, Ledger, Result, Role, Signer, context::Status, rules::Key, text::count,
};

pub(super) fn check_own(path: Option<&Path>) -> Check {
    let Some(path) = path else { return Check::pass("key", "you have no reviewer key here") };
    if path.extension().is_some_and(|extension| extension == "pub") {
        return Check::pass("key", "your key is in ssh-agent");
    }
    // Being asked for the passphrase is all the answer that is needed.
    match Signer::open_with(path, || Err(Error::refused("protected", "", ""))) {
        Ok(_) => Check::warn(
            "key",
            "your key has no passphrase, so any program that runs as you can approve with it",
            format!("run `ssh-keygen -p -f {}`", path.display()),
        ),
        Err(error) if error.kind() == ErrorKind::Refused => {
            Check::pass("key", "your key has a passphrase")
        }
        Err(error) => Check::of("key", Status::Warn, &error),
    }
}

pub(super) fn check_owners(ledger: &Ledger) -> Result<Check> {
    let owners: BTreeSet<_> = ledger.read(|view| {
        Ok(view
            .rows::<Key>()
            .filter(|key| key.can_act_as(Role::Owner))
            .map(|key| key.principal)
            .collect())
    })?;
    Ok(match owners.first().filter(|_| owners.len() == 1) {
        Some(owner) => Check::warn(
            "owners",
            format!(
                "{owner} is the only owner, and without that key nobody could enrol, revoke or set policy"
            ),
            "run `credence key add PUB --name NAME --role owner`",
        ),
        None => Check::pass("owners", count(owners.len(), "owner")),
    })
}
