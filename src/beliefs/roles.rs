//! Keys for the programs that look after beliefs.

use ledger_format::{PublicKey, Role};

use crate::{Error, Result, ledger::View};

/// Refuses before any work is done. The rules still judge whatever is written afterwards.
pub(crate) fn require_role(view: &View, key: &PublicKey, role: Role) -> Result<()> {
    if view.key(key).is_some_and(|key| key.can_act_as(role)) {
        return Ok(());
    }
    let message = format!("key {key} does not hold the role `{role}`");
    Err(Error::refused("authority", message, how_to_make_key(role)))
}

pub(crate) fn how_to_make_key(role: Role) -> String {
    let file = format!("~/.ssh/credence-{role}");
    format!(
        "pass one with --key; to make it: `credence key new {file}`, then `credence key add {file}.pub --name {role} --role {role}`"
    )
}
