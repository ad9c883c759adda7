//! What a path is to an agent, by its spelling alone. Letter case is ignored, as on macOS.

use std::{collections::HashMap, sync::LazyLock};

use super::{Kind, environment, plugins};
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
#[rustfmt::skip]
const OTHER_SOURCES: &[&str] = &[
    "rs", "go", "c", "h", "cc", "cpp", "hpp", "cs", "java", "kt", "swift", "scala", "dart", "zig", "php", "lua",
    "ex", "exs", "jsx", "tsx", "cts", "vue", "svelte", "css", "scss", "sql",
];
/// What operating systems, editors and clients drop into any folder.
#[rustfmt::skip]
const LITTER: &[&str] = &[
    ".ds_store", "thumbs.db", "ehthumbs.db", "desktop.ini", ".directory", ".localized", "icon\r",
    "scheduled_tasks.lock",
];
const LITTER_ENDINGS: &[&str] = &[":zone.identifier", ".swp", ".swo"];
/// Records of other programs, which only a client that takes every file for a rule reads.
const BOOKKEEPING: &[&str] = &[".gitkeep", ".gitignore", ".aiwg-manifest.json", ".aiwg-managed"];
/// Files that mark a cache, a virtual environment or another worktree.
pub(super) const INSTALL_MARKS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", ".git"];
const WORKSPACE_ENDING: &str = ".code-workspace";
/// Rules for one mode, as `.roorules-code`.
const MODE_FILES: &[(&str, &str)] = &[(".roorules-", "roo"), (".clinerules-", "roo")];

pub(super) const SKILL_FILE: &str = "SKILL.md";

/// The place of the file at `path`, which is relative to the root, if it is context.
pub(super) fn classify(path: &str) -> Option<Place> {
    let path = path.to_ascii_lowercase();
    let parts: Vec<&str> = path.split('/').collect();
    let is_incidental = |kind| matches!(kind, Kind::Supporting | Kind::SkillFile);
    let in_folders = (0..parts.len() - 1).filter_map(|depth| in_agent_folder(&parts, depth));
    let in_folder = in_folders.min_by_key(|place| is_incidental(place.kind));
    let reads_all = |place: &Place| {
        place.kind == Kind::Rule && matches!(place.readers[0].rules, RuleSwitch::Always)
    };
    if is_autoloaded_environment(&path) && !in_folder.as_ref().is_some_and(reads_all) {
        let readers = Vec::from_iter(owner(".gemini"));
        return Some(Place { kind: Kind::Settings, readers, at_root: false, name: None });
    }
    if is_stray(&path) {
        return in_folder.map(|place| match reads_all(&place) && !is_skipped_by_all(&path) {
            true => place,
            false => Place { kind: Kind::Supporting, ..place },
        });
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

/// Whether files of any name may be context in the folder at `path`.
pub(super) fn may_hold_context(path: &str) -> bool {
    let mut parts = path.split('/').peekable();
    while let Some(part) = parts.next() {
        let is_section = |next: &&str| section_kind(&next.to_ascii_lowercase()).is_some();
        if part.starts_with('.') && (owner(part).is_some() || parts.peek().is_some_and(is_section))
        {
            return true;
        }
    }
    false
}

/// Whether a file or folder of this name may matter wherever it lies. It is asked of every file.
pub(super) fn is_notable(name: &str) -> bool {
    static BY_LENGTH: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| {
        let sections = SECTIONS.iter().flat_map(|(_, names)| names.iter().copied());
        let named = NAMES.keys().map(String::as_str).chain([SKILL_FILE]);
        let mut by_length = Vec::new();
        for name in named.chain(sections).chain(plugins::names()) {
            by_length.resize(by_length.len().max(name.len() + 1), Vec::new());
            by_length[name.len()].push(name);
        }
        by_length
    });
    let is_named = |known: &&str| known.eq_ignore_ascii_case(name);
    name.starts_with('.')
        || ends_with(name, WORKSPACE_ENDING)
        || BY_LENGTH.get(name.len()).is_some_and(|known| known.iter().any(is_named))
}

pub(super) fn is_dependencies(folder: &str) -> bool {
    matches!(file_name(folder), "node_modules" | "__pycache__")
}

/// Whether some other program than an agent's client put it there.
pub(super) fn is_stray(path: &str) -> bool {
    is_litter(path) || BOOKKEEPING.iter().any(|name| file_name(path).eq_ignore_ascii_case(name))
}

pub(super) fn is_litter(path: &str) -> bool {
    LITTER.iter().any(|name| file_name(path).eq_ignore_ascii_case(name))
        || LITTER_ENDINGS.iter().any(|ending| ends_with(path, ending))
}

/// Even a client that takes every file for a rule passes over these.
fn is_skipped_by_all(path: &str) -> bool {
    [".ds_store", "thumbs.db", ".swp"].iter().any(|ending| ends_with(path, ending))
}

/// `.env` and its variants, which clients and their runtimes load from the folder that they start in.
fn is_autoloaded_environment(path: &str) -> bool {
    file_name(path).starts_with(".env") && environment::is_environment_file(path)
}

pub(super) fn is_workspace(path: &str) -> bool {
    ends_with(path, WORKSPACE_ENDING)
}

fn ends_with(path: &str, ending: &str) -> bool {
    let start = path.len().checked_sub(ending.len());
    start.is_some_and(|start| path.as_bytes()[start..].eq_ignore_ascii_case(ending.as_bytes()))
}

fn section_kind(section: &str) -> Option<Kind> {
    SECTIONS.iter().find(|(_, names)| names.contains(&section)).map(|(kind, _)| *kind)
}

pub(super) fn is_source_code(path: &str) -> bool {
    is_script(path) || has_extension(path, OTHER_SOURCES)
}

pub(super) fn is_prose(path: &str) -> bool {
    is_markdown(path) || has_extension(path, DOCUMENTS)
}

pub(super) fn is_data(path: &str) -> bool {
    has_extension(path, DATA)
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

/// The project whose dot folder `path` lies in, or else its own folder.
pub(super) fn project_above(path: &str) -> &str {
    let folder = parent(path);
    if folder.starts_with('.') && !folder.contains("/.") {
        ""
    } else {
        folder.rsplit_once("/.").map_or(folder, |it| it.0)
    }
}

fn owner(folder: &str) -> Option<&'static Provider> {
    let is_own = |row: &&Provider| row.folders.iter().any(|own| own.eq_ignore_ascii_case(folder));
    PROVIDERS.iter().find(is_own).or_else(|| plugins::is_manifest_folder(folder).then_some(&OTHER))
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
    let listed = section_kind(section);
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
        Some(Kind::Hook) if is_exclusive || provider.is_some() && !section.starts_with("tool") => {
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
        Some(Kind::Settings) if is_clients_own => Kind::Supporting,
        _ if !is_exclusive => return None,
        None if is_for_a_mode && !is_media(name) || folder == ".clinerules" && is_prose => {
            Kind::Rule
        }
        None if section.is_empty() && is_data => Kind::Settings,
        _ => Kind::Supporting,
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
    if is_workspace(file) {
        return Some(unlisted(Kind::Settings, owner(".github")?, None));
    }
    if let Some((_, id)) = MODE_FILES.iter().find(|(prefix, _)| file.starts_with(prefix)) {
        return Some(unlisted(Kind::Rule, Provider::named(id).ok()?, None));
    }
    NAMES.get(file)?.iter().find_map(|place| {
        let above = path.strip_suffix(&place.name?.to_ascii_lowercase())?;
        let nests = place.readers.iter().any(|reader| {
            reader.nested != Nested::Ignored
                && !place.name.is_some_and(|it| reader.on_request.contains(&it))
        });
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
            (".claude/rules/.aiwg-manifest.json", Some((Kind::Supporting, "claude", true))),
            ("docs/rules/a.md", None),
            ("MYAGENTS.md", None),
            ("docs/workspace.md", None),
            (".roo/rules/.gitkeep", Some((Kind::Rule, "roo", true))),
            (".roo/rules/.DS_Store", Some((Kind::Supporting, "roo", true))),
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
