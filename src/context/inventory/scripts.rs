//! The project's scripts that a client's settings run.

use std::path::Path;

use serde_json::Value;

use super::{
    imports::{self, Paths, Target},
    places::{self, project_of},
};

/// The keys under which hooks and MCP servers give what they run.
const COMMAND_KEYS: &[&str] = &["command", "args", "bash", "powershell", "apiKeyHelper"];

/// The scripts that `settings`, which lie in `folder`, give to hooks and MCP servers.
pub(super) fn named(root: &Path, folder: &str, settings: &Value, paths: &Paths) -> Vec<Target> {
    // `.github/hooks/a.json` runs from the project, and a plugin's `hooks/hooks.json` from the plugin.
    let is_section = matches!(places::file_name(folder), "hooks" | "settings" | "mcp" | "agents");
    let above = is_section.then(|| project_of(places::parent(folder)));
    let mut scripts = Vec::new();
    for path in commands(settings).into_iter().flat_map(script_paths) {
        for from in above.into_iter().chain([project_of(folder)]) {
            scripts.extend(imports::target(root, from, &path));
            scripts.extend(paths.twins(root, from, &path));
        }
    }
    scripts.retain(|(_, real)| real.is_ok());
    scripts
}

fn commands(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(commands).collect(),
        Value::Object(fields) => (fields.iter())
            .flat_map(|(key, value)| match value {
                Value::String(command) if COMMAND_KEYS.contains(&key.as_str()) => {
                    vec![command.as_str()]
                }
                Value::Array(words) if COMMAND_KEYS.contains(&key.as_str()) => {
                    words.iter().filter_map(Value::as_str).collect()
                }
                _ => commands(value),
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// The words of a command that may be scripts. A leading variable is taken for the project.
fn script_paths(command: &str) -> Vec<String> {
    let unquoted = command.replace(['"', '\''], "");
    let words = unquoted.split(|letter: char| letter.is_whitespace() || ";&|()".contains(letter));
    words
        .filter(|word| {
            places::is_script(word)
                || word.starts_with(['$', '.']) && !places::file_name(word).contains('.')
        })
        .filter_map(|word| {
            if word.starts_with(['$', '/']) { Some(word.split_once('/')?.1) } else { Some(word) }
        })
        .map(str::to_owned)
        .collect()
}
