//! The settings by which a client runs no hooks, or not ours.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{clients::Client, context::inventory::Home};

/// A setting, as a JSON pointer, and the value that switches the hooks off.
type Switch = (&'static str, bool);

/// The setting that switches our hooks off for `client`, and the file that holds it.
pub(super) fn switched_off_by(root: &Path, client: Client) -> Option<String> {
    let home = Home::of_user()?;
    let own = home.folder_of(client.name());
    // In each list, an earlier file overrides a later one.
    let (files, switches): (Vec<PathBuf>, &[Switch]) = match client {
        Client::Claude => (
            home.claude_settings(root),
            &[("/disableAllHooks", true), ("/allowManagedHooksOnly", true)],
        ),
        Client::Codex => (
            vec![root.join(".codex/config.toml"), own.join("config.toml")],
            &[("/features/hooks", false), ("/features/codex_hooks", false)],
        ),
        Client::Gemini => (
            vec![root.join(".gemini/settings.json"), own.join("settings.json")],
            &[("/hooksConfig/enabled", false)],
        ),
        Client::Copilot => {
            let in_project = [
                client.hooks_file(),
                ".github/copilot/settings.local.json",
                ".github/copilot/settings.json",
            ];
            let in_home = ["settings.json", "config.json"].map(|name| own.join(name));
            let files = in_project.map(|path| root.join(path)).into_iter().chain(in_home);
            (files.collect(), &[("/disableAllHooks", true)])
        }
        Client::Cursor => return None,
    };
    let layers: Vec<_> = files.iter().map(|file| (file, Home::read_settings(file))).collect();
    let whole = switches.iter().find_map(|(pointer, off)| {
        let set = |settings: &Value| settings.pointer(pointer)?.as_bool();
        let (file, settings) = layers.iter().find(|(_, settings)| set(settings).is_some())?;
        (set(settings) == Some(*off)).then_some((*pointer, *file))
    });
    let single = || layers.iter().find_map(|(file, it)| Some((single_switch(root, it)?, *file)));
    let (pointer, file) = whole.or_else(single)?;
    let shown = file.strip_prefix(root).unwrap_or(file).display();
    Some(format!("`{}` in `{shown}`", pointer[1..].replace('/', ".")))
}

/// Gemini CLI and Codex can also switch off one hook at a time.
fn single_switch(root: &Path, settings: &Value) -> Option<&'static str> {
    let mut disabled = settings["hooksConfig"]["disabled"].as_array().into_iter().flatten();
    if disabled.any(|hook| hook.as_str().is_some_and(|it| it.contains("credence"))) {
        return Some("/hooksConfig/disabled");
    }
    // Codex names a hook `FILE:event_name:GROUP:HANDLER`.
    let file = root.join(Client::Codex.hooks_file());
    let hooks = Home::read_settings(&file);
    let is_ours = |name: &str| {
        let place = name.strip_prefix(file.to_str()?)?.replace('_', "");
        let [_, event, group, handler] = place.split(':').collect::<Vec<_>>()[..] else {
            return None;
        };
        let mut events = hooks["hooks"].as_object()?.iter();
        let (_, groups) = events.find(|(name, _)| name.eq_ignore_ascii_case(event))?;
        let command = groups.pointer(&format!("/{group}/hooks/{handler}/command"))?;
        Some(command.as_str()?.contains("credence"))
    };
    let mut states = settings["hooks"]["state"].as_object()?.iter();
    states
        .any(|(name, state)| state["enabled"] == false && is_ours(name) == Some(true))
        .then_some("/hooks/state")
}
