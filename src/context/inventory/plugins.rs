//! Plugins and extensions: folders that a client loads as a whole.

use std::path::{Path, PathBuf};

use super::{Kind, cache::EntryType};

/// Manifests that lie in the plugin's own folder.
const MANIFESTS: &[&str] = &["gemini-extension.json", "qwen-extension.json", "POWER.md"];
/// Other programs use this name too, so it counts only beside a component.
const SHARED_MANIFEST: &str = "plugin.json";
const COPILOT_MANIFEST: &str = ".github/plugin/plugin.json";

/// What clients look for in a plugin without being told.
#[rustfmt::skip]
const COMPONENTS: &[(Kind, &[&str])] = &[
    (Kind::Agent, &["agents"]),
    (Kind::Command, &["commands", "output-styles", "prompts", "workflows"]),
    (Kind::Rule, &["rules", "steering"]),
    (Kind::SkillFile, &["skills"]),
    (Kind::Hook, &["hooks", "bin", "monitors", "policies", "extensions"]),
    (Kind::Settings, &[
        "settings.json", "hooks.json", "monitors.json", "mcp.json", ".lsp.json", "lsp.json", ".app.json",
        "plugin.json", "qwen-extension.json",
    ]),
    (Kind::Supporting, &["themes", "POWER.md"]),
];

/// The file names that matter here.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    COMPONENTS.iter().flat_map(|(_, names)| names.iter().copied()).chain(MANIFESTS.iter().copied())
}

/// Whether `name` is that of a folder of manifests, as `.claude-plugin` is.
pub(super) fn is_manifest_folder(name: &str) -> bool {
    let name = name.strip_prefix('.').unwrap_or_default().to_ascii_lowercase();
    name == "plugin" || name.ends_with("-plugin")
}

/// Whether `folder`, which has these entries, is a plugin.
pub(super) fn is_plugin(folder: &Path, entries: &[(PathBuf, EntryType)]) -> bool {
    let holds =
        |wanted: &str| entries.iter().any(|it| it.0.as_os_str().eq_ignore_ascii_case(wanted));
    let has_manifest_folder = entries.iter().any(|(name, entry_type)| {
        *entry_type != EntryType::File && name.to_str().is_some_and(is_manifest_folder)
    });
    let components = ["agents", "commands", "skills", "hooks.json", "mcp.json", ".mcp.json"];
    has_manifest_folder
        || MANIFESTS.iter().any(|name| holds(name))
        || holds(SHARED_MANIFEST)
            && (components.into_iter().any(holds) || folder.join("hooks/hooks.json").exists())
        || holds(".github") && folder.join(COPILOT_MANIFEST).exists()
}

/// What the entry `name` of a plugin holds, if clients know it by that name.
pub(super) fn component(name: &str) -> Option<Kind> {
    let is_listed = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    COMPONENTS.iter().find(|(_, names)| is_listed(names)).map(|(kind, _)| *kind)
}
