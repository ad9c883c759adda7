//! Whether the agents' clients run Credence's hooks.

use std::path::Path;

use super::Check;
use crate::{clients, context::Status, text::serialized_word};

pub(super) fn check(root: &Path) -> Check {
    let installed = clients::installed(root);
    let mut switches =
        installed.iter().filter_map(|it| Some((it.client, it.switched_off_by.as_ref()?)));
    if let Some((client, switch)) = switches.next() {
        let message = format!("{switch} switches off the hooks of {}", client.name());
        return Check {
            status: Status::Fail,
            ..Check::warn("hooks", message, "remove that setting")
        };
    }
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
            "run `credence setup CLIENT`, for claude, codex, cursor, gemini or copilot",
        ),
        None => Check::pass("hooks", format!("installed for {}", names.join(", "))),
    }
}
