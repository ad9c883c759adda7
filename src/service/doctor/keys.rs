//! Whether the user's key is protected, and the ledger could outlive the loss of a key.

use std::{collections::BTreeSet, path::Path};

use super::Check;
use crate::{
    Audit, Ledger, Result, Role, context::Status, keys::Protection, rules::Key, text::count,
};

pub(super) fn check_own(path: Option<&Path>) -> Check {
    let Some(path) = path else { return Check::pass("key", "you have no reviewer key here") };
    match Protection::of(path) {
        Ok(Protection::Touch) => Check::pass("key", "your key is in a security key or a passkey"),
        Ok(Protection::Passphrase) => Check::pass("key", "your key has a passphrase"),
        Ok(Protection::SshAgent) => Check::warn(
            "key",
            "your key is in ssh-agent, and Credence cannot tell whether the agent asks you before it signs; if it does not, any program that runs as you can approve with it",
            "to be sure, add the key with `ssh-add -c`, which asks each time, or use a security key: `credence key new --security-key`",
        ),
        Ok(Protection::NoTouch) => Check::warn(
            "key",
            "your security key signs with no touch, so any program that runs as you can approve with it",
            "make another with `credence key new --security-key`",
        ),
        Ok(Protection::Nothing) => Check::warn(
            "key",
            "your key has no passphrase, so any program that runs as you can approve with it",
            format!("run `ssh-keygen -p -f {}`", path.display()),
        ),
        Err(error) => Check::of("key", Status::Warn, &error),
    }
}

pub(super) fn check_touch(ledger: &Ledger, audit: &Audit) -> Result<Check> {
    let (is_required, has_device) = ledger.read(|view| {
        let is_device = |key: Key| key.key.can_show_touch();
        let people = view.electors(Role::Owner).chain(view.electors(Role::Reviewer));
        Ok((view.settings().require_touch, { people }.any(is_device)))
    })?;
    let message = format!(
        "{} of {} with which people raised trust had a touch; `require_touch` is {}",
        audit.touched,
        count(audit.touched + audit.untouched, "event"),
        if is_required { "on" } else { "off" }
    );
    if is_required || !has_device {
        return Ok(Check::pass("touch", message));
    }
    // The key's file only asks for a touch, and a program can ask the device to sign without one.
    Ok(Check::warn(
        "touch",
        format!(
            "{message}, so a signature that a program gets from a security key with no touch counts too"
        ),
        "have an owner with a security key add `require_touch = true` to the policy",
    ))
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
