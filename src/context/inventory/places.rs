//! What a path is to an agent, by its spelling alone. Letter case is ignored, as on macOS.

use std::{collections::HashMap, sync::LazyLock};

use super::Kind;
use crate::context::providers::{Nested, OTHER, PROVIDERS, Provider, RuleSwitch, SHARED_FOLDERS};

/// The part that a file plays when it is reached by one path.
#[derive(Debug, Clone)]
pub(super) struct Place {
    pub kind: Kind,
    /// The clients that read it. The first is the one whose convention this is.
    pub readers: Vec<&'static Provider>,
    /// Whether a session started in the root finds it unprompted.
    pub at_root: bool,
    /// The file name as clients spell it, if they go by its name.
    pub name: Option<&'static str>,
}

/// The subfolders of an agent folder, and what they hold.
#[rustfmt::skip]
const SECTIONS: &[(Kind, &[&str])] = &[
    (Kind::Skill, &["skills", "skill"]),
    (Kind::Rule, &["rules", "steering", "instructions", "behaviors", "microagents"]),
    (Kind::Agent, &["agents", "agent", "droids", "subagents", "chatmodes", "modes", "cli-agents", "assistants"]),
    (Kind::Command, &["commands", "command", "prompts", "workflows", "output-styles", "recipes"]),
    (Kind::Hook, &["hooks", "plugins", "plugin", "tools", "tool", "extensions"]),
    (Kind::Memory, &["memory", "memories", "agent-memory", "agent-memory-local"]),
    (Kind::Settings, &["settings", "mcp", "mcpservers", "policies", "copilot"]),
];

const MARKDOWN: &[&str] = &["md", "mdc", "mdx", "markdown"];
const DOCUMENTS: &[&str] = &["txt", "xml", "prompt"];
const DATA: &[&str] = &["json", "jsonc", "toml", "yaml", "yml", "rules", "hook"];
const SCRIPTS: &[&str] =
    &["sh", "bash", "zsh", "ps1", "bat", "cmd", "py", "rb", "pl", "js", "mjs", "cjs", "ts", "mts"];
#[rustfmt::skip]
const MEDIA: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "webp", "ico", "pdf", "mp3", "wav", "ogg", "aiff", "m4a", "mp4",
    "ttf", "otf", "woff", "woff2",
];
/// What file managers leave behind, which no agent reads.
const LITTER: &[&str] = &[".ds_store", "thumbs.db"];
/// Records of other programs, which only a client that takes every file for a rule reads.
const BOOKKEEPING: &[&str] = &[".gitkeep", ".gitignore", ".aiwg-manifest.json", ".aiwg-managed"];
/// Rules for one mode, as `.roorules-code`.
const MODE_FILES: &[(&str, &str)] = &[(".roorules-", "roo"), (".clinerules-", "roo")];

pub(super) const SKILL_FILE: &str = "SKILL.md";

/// The place of the file at `path`, which is relative to the root, if it is context.
pub(super) fn classify(path: &str) -> Option<Place> {
    let path = path.to_ascii_lowercase();
    let parts: Vec<&str> = path.split('/').collect();
    let in_folder = (0..parts.len() - 1).find_map(|depth| in_agent_folder(&parts, depth));
    if is_bookkeeping(&path) {
        let reads_all = |place: &Place| {
            place.kind == Kind::Rule && matches!(place.readers[0].rules, RuleSwitch::Always)
        };
        return in_folder.filter(|place| reads_all(place) && !LITTER.contains(&file_name(&path)));
    }
    match in_folder {
        Some(place) if !matches!(place.kind, Kind::Supporting | Kind::SkillFile | Kind::Hook) => {
            Some(place)
        }
        _ => by_name(&path, parts[parts.len() - 1]).or(in_folder),
    }
}

/// The place of whatever a folder at `path` might hold, if that would be context.
pub(super) fn classify_folder(path: &str) -> Option<Place> {
    let samples: &[&str] = match owner(file_name(path)) {
        Some(_) => &["x.md", "skills/x.md", "memory/x.md", "rules/x.md"],
        None if path.starts_with('.') || path.contains("/.") => &["x.md", "mcp.json"],
        None => &[],
    };
    samples.iter().find_map(|sample| classify(&format!("{path}/{sample}")))
}

pub(super) fn is_bookkeeping(path: &str) -> bool {
    BOOKKEEPING.iter().chain(LITTER).any(|name| file_name(path).eq_ignore_ascii_case(name))
}

pub(super) fn is_script(path: &str) -> bool {
    has_extension(path, SCRIPTS)
}

pub(super) fn is_markdown(path: &str) -> bool {
    has_extension(path, MARKDOWN)
}

pub(super) fn is_media(path: &str) -> bool {
    has_extension(path, MEDIA)
}

/// Whether its name promises text.
pub(super) fn is_textual(path: &str) -> bool {
    [MARKDOWN, DOCUMENTS, DATA, SCRIPTS].iter().any(|extensions| has_extension(path, extensions))
}

pub(super) fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let extension = file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension);
    extensions.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The folder of `path`, which is empty for the root.
pub(crate) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// The project or plugin that settings in `folder` belong to.
pub(super) fn project_of(folder: &str) -> &str {
    if file_name(folder).starts_with('.') { parent(folder) } else { folder }
}

fn owner(folder: &str) -> Option<&'static Provider> {
    PROVIDERS.iter().find(|row| row.folders.iter().any(|own| own.eq_ignore_ascii_case(folder)))
}

/// The place of a file if `parts[depth]` is an agent folder that gives it one.
fn in_agent_folder(parts: &[&str], depth: usize) -> Option<Place> {
    let (folder, inside) = (parts[depth], &parts[depth + 1..]);
    if !folder.starts_with('.') {
        return None;
    }
    let provider = owner(folder);
    let is_exclusive = provider.is_some() && !SHARED_FOLDERS.contains(&folder);
    let (section, name) = (if inside.len() > 1 { inside[0] } else { "" }, inside[inside.len() - 1]);
    let is_for_a_mode =
        section.starts_with("rules-") || section.is_empty() && name.starts_with("system-prompt-");
    let listed = SECTIONS.iter().find(|(_, names)| names.contains(&section)).map(|(kind, _)| *kind);
    let is_prose = is_markdown(name) || is_exclusive && has_extension(name, DOCUMENTS);
    // In a shared folder, these are mostly for CI and bots.
    let is_clients_own =
        is_exclusive || provider.is_some() && !matches!(section, "workflows" | "policies");
    let is_data = has_extension(name, DATA);
    let kind = match listed {
        _ if folder == ".aiwg" => matches!(section, "context" | "memory").then_some(Kind::Local)?,
        _ if folder == ".credence" => match section {
            "rules" => Kind::Rule,
            "quickrefs" => Kind::Supporting,
            _ => return None,
        },
        Some(Kind::Skill) if name == "skill.md" => Kind::Skill,
        Some(Kind::Skill) => Kind::SkillFile,
        Some(Kind::Hook) if is_exclusive || provider.is_some() && section == "hooks" => {
            if is_data {
                Kind::Settings
            } else {
                Kind::Hook
            }
        }
        Some(Kind::Settings) if is_clients_own && is_data => Kind::Settings,
        // Codex keeps its command policy here, which is enforced and never read to the model.
        Some(Kind::Rule) if is_exclusive && has_extension(name, &["rules"]) => Kind::Settings,
        Some(kind @ (Kind::Rule | Kind::Agent | Kind::Command | Kind::Memory))
            if is_prose || is_clients_own && !is_script(name) && !is_media(name) =>
        {
            kind
        }
        Some(Kind::Rule | Kind::Agent | Kind::Command) if is_clients_own => Kind::Supporting,
        // Editors read these for commit messages and reviews.
        _ if folder == ".github"
            && is_prose
            && (section == "copilot" || section.is_empty() && name.contains("instructions")) =>
        {
            Kind::Supporting
        }
        _ if !is_exclusive => return None,
        None if is_for_a_mode && !is_media(name) || folder == ".clinerules" && is_prose => {
            Kind::Rule
        }
        None if section.is_empty() && is_data => Kind::Settings,
        _ if is_prose || is_script(name) || is_for_a_mode || folder == ".clinerules" => {
            Kind::Supporting
        }
        _ => return None,
    };
    let mut readers = vec![provider.unwrap_or(&OTHER)];
    if matches!(kind, Kind::Skill | Kind::SkillFile) {
        readers.extend(PROVIDERS.iter().filter(|row| row.borrows_skills.contains(&folder)));
    }
    let name = (kind == Kind::Skill).then_some(SKILL_FILE);
    let at_root = depth == 0 && !is_for_a_mode && folder != ".credence";
    Some(Place { kind, readers, at_root, name })
}

/// The place of a file that clients know by name, in whatever folder.
fn by_name(path: &str, file: &str) -> Option<Place> {
    let unlisted = |kind, reader, name| Place { kind, readers: vec![reader], at_root: false, name };
    if file == "skill.md" {
        return Some(unlisted(Kind::Skill, &OTHER, Some(SKILL_FILE)));
    }
    if let Some((_, id)) = MODE_FILES.iter().find(|(prefix, _)| file.starts_with(prefix)) {
        return Some(unlisted(Kind::Rule, Provider::named(id).ok()?, None));
    }
    NAMES.get(file)?.iter().find_map(|place| {
        let above = path.strip_suffix(&place.name?.to_ascii_lowercase())?;
        let nests = place.readers.iter().any(|reader| reader.nested != Nested::Ignored);
        (above.is_empty() || nests && above.ends_with('/'))
            .then(|| Place { at_root: above.is_empty(), ..place.clone() })
    })
}

/// The named places by their last part in lower case, longest name first.
static NAMES: LazyLock<HashMap<String, Vec<Place>>> = LazyLock::new(|| {
    let mut names = HashMap::<String, Vec<Place>>::new();
    for provider in PROVIDERS {
        let instructions = provider.instruction_names().map(|name| (name, Kind::Instructions));
        for (name, kind) in
            instructions.chain(provider.settings.iter().map(|&name| (name, Kind::Settings)))
        {
            let places = names.entry(file_name(name).to_ascii_lowercase()).or_default();
            match places.iter_mut().find(|place| place.name == Some(name)) {
                Some(place) if provider.id == "codex" => place.readers.insert(0, provider),
                Some(place) => place.readers.push(provider),
                None => places.push(Place {
                    kind,
                    readers: vec![provider],
                    at_root: false,
                    name: Some(name),
                }),
            }
            places.sort_by_key(|place| std::cmp::Reverse(place.name.map(str::len)));
        }
    }
    names
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_classified_by_kind() {
        for (path, expected) in [
            ("AGENTS.md", Some((Kind::Instructions, "codex", true))),
            ("a/b/claude.MD", Some((Kind::Instructions, "claude", false))),
            (".claude/CLAUDE.md", Some((Kind::Instructions, "claude", true))),
            (".claude/agents/gemini.md", Some((Kind::Agent, "claude", true))),
            (".claude/skills/a/scripts/run", Some((Kind::SkillFile, "claude", true))),
            (".claude/hooks/start", Some((Kind::Hook, "claude", true))),
            (".clinerules", Some((Kind::Instructions, "cline", true))),
            (".clinerules/a.txt", Some((Kind::Rule, "cline", true))),
            (".roo/rules-code/1.xml", Some((Kind::Rule, "roo", false))),
            (".roorules-code", Some((Kind::Rule, "roo", false))),
            (".kiro/settings/mcp.json", Some((Kind::Settings, "kiro", true))),
            (".github/hooks/a.json", Some((Kind::Settings, "copilot", true))),
            ("app/.vscode/mcp.json", Some((Kind::Settings, "copilot", false))),
            (".newclient/rules/a.md", Some((Kind::Rule, "other", true))),
            (".aiwg/memory/a.json", Some((Kind::Local, "aiwg", true))),
            (".credence/rules/a.md", Some((Kind::Rule, "credence", false))),
            (".credence/config.toml", None),
            (".aiwg/requirements/a.md", None),
            (".github/workflows/ci.yml", None),
            (".github/ISSUE_TEMPLATE/bug.md", None),
            (".claude/rules/.aiwg-manifest.json", None),
            ("docs/rules/a.md", None),
            ("MYAGENTS.md", None),
            ("docs/workspace.md", None),
            (".roo/rules/.gitkeep", Some((Kind::Rule, "roo", true))),
            (".roo/rules/.DS_Store", None),
            (".roo/system-prompt-code", Some((Kind::Rule, "roo", false))),
            (".clinerules/style", Some((Kind::Supporting, "cline", true))),
            (".cursor/rules/flow.png", Some((Kind::Supporting, "cursor", true))),
            (".github/prompts/setup.sh", Some((Kind::Supporting, "copilot", true))),
            (".github/git-commit-instructions.md", Some((Kind::Supporting, "copilot", true))),
            (".github/copilot-instructions.md", Some((Kind::Instructions, "copilot", true))),
            (".github/policies/labels.yml", None),
            (".github/agents/a.yml", Some((Kind::Agent, "copilot", true))),
        ] {
            let found =
                classify(path).map(|place| (place.kind, place.readers[0].id, place.at_root));
            assert_eq!(found, expected, "{path}");
        }
    }
}
