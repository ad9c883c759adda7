//! Whether the agents' clients run Credence's hooks.

use std::path::Path;

use super::Check;
use crate::{hooks, text::serialized_word};

pub(super) fn check(root: &Path) -> Check {
    let installed = hooks::installed(root);
    let names: Vec<_> = installed.iter().map(|setup| serialized_word(setup.client)).collect();
    match installed.iter().position(|setup| !setup.hooks).map(|index| &names[index]) {
        Some(client) => Check::warn(
            "hooks",
            format!("{client} lacks some of Credence's hooks"),
            format!("run `credence setup {client}`"),
        ),
        None if installed.is_empty() => Check::warn(
            "hooks",
            "no client has Credence's hooks, so nothing checks the context when a session starts",
            "run `credence setup CLIENT`, for claude, codex, cursor or gemini",
        ),
        None => Check::pass("hooks", format!("installed for {}", names.join(", "))),
    }
}
