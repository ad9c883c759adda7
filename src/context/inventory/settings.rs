//! The further context that a client's settings bring in.
//!
//! Any value may name a file. The table here adds the settings that name files in a way of their
//! own, and says which of them load at start-up.
//!
//! Settings that load less, such as `claudeMdExcludes`, are not honoured: they are no signed policy.

use std::{collections::HashSet, fmt, path::Path};

use globset::{ErrorKind, Glob};
use serde_json::Value;

use super::{
    File, Kind, Unread,
    disk::{self, Destination},
    imports::{self, Target},
    names::{Lookup, Named, Usage},
    paths::Paths,
    places, prompts, sources, values,
    walk::Route,
};
use crate::text::{
    self,
    settings::{MAX_SETTINGS_BYTES, Unparsed, from_json, from_toml, from_yaml},
};
use crate::{context::providers::Provider, platform};

/// The paths and globs in all of a project's settings. Each glob is tried on every path.
pub(super) const MAX_NAMES: usize = 5_000;

/// A limit that settings are past.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SettingsLimit {
    Bytes,
    Syntax,
    Names,
    Glob,
}

/// How a setting names files.
#[derive(Clone, Copy)]
enum Naming {
    /// As instruction files are named, in any folder.
    FileNames,
    /// By paths, globs or URLs.
    Patterns,
    /// By a path from the folder of the settings.
    Beside,
    /// By paths from the project, where a folder stands for all that it holds.
    FilesAndFolders,
    /// By `file://` or `skill://` and a glob from the project.
    Resources,
    /// By `file://` and a path from the folder of the settings.
    PromptUri,
    /// By `{file:path}` in a text for the model, at any depth, from the folder of the settings.
    Substitutions,
}

/// The provider, where the value lies in its settings, and how to read it.
const SOURCES: &[(&str, &str, Naming)] = &[
    ("gemini", "/context/fileName", Naming::FileNames),
    ("gemini", "/contextFileName", Naming::FileNames),
    ("qwen", "/context/fileName", Naming::FileNames),
    ("codex", "/project_doc_fallback_filenames", Naming::FileNames),
    ("codex", "/model_instructions_file", Naming::Beside),
    ("opencode", "/instructions", Naming::Patterns),
    ("crush", "/options/context_paths", Naming::FilesAndFolders),
    ("opencode", "", Naming::Substitutions),
    ("aider", "/read", Naming::FilesAndFolders),
    ("kiro", "/resources", Naming::Resources),
    ("kiro", "/prompt", Naming::PromptUri),
];

/// OpenCode substitutes files anywhere, but under other keys they hold secrets, such as `apiKey`.
const PROMPT_KEYS: &[&str] = &["prompt", "system", "template", "description"];
/// They describe packages. What a client takes from the folder that they lie in counts anyway.
const PACKAGE_FILES: &[&str] =
    &["package.json", "package-lock.json", "pnpm-lock.yaml", "tsconfig.json", "pyproject.toml"];

const EDITOR_SETTINGS: &str = ".vscode/settings.json";
/// How the editor's settings for agents begin.
#[rustfmt::skip]
const AGENT_KEYS: &[&str] = &[
    "chat", "github", "mcp", "roo-cline", "cline", "claudeCode", "claude-code", "chatgpt", "geminicodeassist",
    "kilo-code", "cursor", "continue", "augment", "amp",
];
/// What the editor takes from the folders that its settings name.
const EDITOR_FILES: &str = "**/*.{instructions,prompt,chatmode,agent}.md";

/// A settings file, as its client comes to it.
pub(super) struct SettingsFile<'a> {
    pub path: &'a str,
    pub kind: Kind,
    pub readers: &'a [&'static Provider],
    /// Whether the client opens it by its place, rather than because another file names it.
    pub is_placed: bool,
}

/// A settings file as one tree, for a client that opens it as `path`. `None` if it is not JSON,
/// TOML or YAML.
pub(crate) fn parse(file: &File, path: &str) -> Option<Result<Value, Unparsed>> {
    let text = file.text().filter(|text| !text.trim().is_empty())?;
    let is = |extensions| places::has_extension(path, extensions);
    if is(&["toml"]) {
        Some(from_toml(&text))
    } else if is(&["json", "jsonc", "hook", "code-workspace"]) {
        Some(from_json(&text))
    } else if is(&["yaml", "yml", "roomodes", "kilocodemodes"]) {
        Some(from_yaml(&text))
    } else {
        None
    }
}

/// Whether it is the editor's settings with nothing for an agent, which need no review.
pub(super) fn is_for_the_editor_alone(root: &Path, route: &Route) -> bool {
    let (Some(EDITOR_SETTINGS), Ok(real)) = (route.place.name, &route.target) else { return false };
    let file = File::new(route.path.clone(), Kind::Settings, disk::read_below(root, real));
    match parse(&file, &route.path) {
        Some(Ok(settings)) => {
            !settings.as_object().is_some_and(|it| it.keys().any(|key| is_for_agents(key)))
        }
        Some(Err(_)) => false,
        None => file.text().is_some(),
    }
}

/// Adds what `settings`, the content of `source`, name to `lookup`. Their paths and globs are taken
/// from `names_left`.
pub(super) fn follow(
    lookup: &mut Lookup,
    source: &SettingsFile,
    settings: &Value,
    names_left: &mut usize,
) -> Result<(), SettingsLimit> {
    let (root, paths) = (lookup.root, lookup.paths);
    let (folder, name) = (places::parent(source.path), places::file_name(source.path));
    let is_agent = source.kind == Kind::Agent;
    let project = places::project_of(if is_agent { places::parent(folder) } else { folder });
    let origin = || SettingsPlace { root, folder, project, paths, matched: HashSet::new() };
    let is_read_by = |id: &str| {
        let reads = |reader: &&Provider| reader.id == id || id == "opencode" && reader.id == "kilo";
        source.readers.iter().any(reads)
    };
    let sources: Vec<_> = (SOURCES.iter().filter(|(id, ..)| is_read_by(id)))
        .filter_map(|&(_, pointer, naming)| {
            Some((naming, naming.values(settings.pointer(pointer)?)))
        })
        .collect();
    let is_editors = source.path.to_ascii_lowercase().ends_with(EDITOR_SETTINGS);
    let editors = if is_editors {
        Some(settings)
    } else {
        settings.get("settings").filter(|_| places::is_workspace(name))
    };
    let patterns = editors.map(editor_patterns).unwrap_or_default();
    let names = patterns.len() + sources.iter().map(|(_, values)| values.len()).sum::<usize>();
    *names_left = names_left.checked_sub(names).ok_or(SettingsLimit::Names)?;

    let named = &mut lookup.found.named;
    for (naming, values) in sources {
        let mut origin = origin();
        for value in values {
            for target in origin.targets(naming, value)? {
                let (kind, is_eager) = naming.role(&target);
                let at_startup = is_eager && project.is_empty() && source.is_placed;
                named.push(Named { target, kind, at_startup, usage: Usage::Read });
            }
        }
    }
    let mut origin = origin();
    for pattern in patterns {
        let found = |target| Named {
            target,
            kind: Kind::Import,
            at_startup: false,
            usage: Usage::Interpreted,
        };
        named.extend(origin.matching(&pattern)?.into_iter().map(found));
    }
    if let Some(prompt) = settings.get("prompt").and_then(Value::as_str) {
        prompts::follow_injections(lookup, prompt);
    }
    let mut settings = settings.clone();
    let editors = if is_editors {
        Some(&mut settings)
    } else {
        settings.get_mut("settings").filter(|_| places::is_workspace(name))
    };
    if let Some(fields) = editors.and_then(Value::as_object_mut) {
        fields.retain(|key, _| is_for_agents(key));
    }
    let tasks = match name {
        "tasks.json" => Some(settings.take()),
        _ if places::is_workspace(name) => settings.get_mut("tasks").map(Value::take),
        _ => None,
    };
    if let Some(tasks) = tasks {
        follow_tasks(lookup, folder, &tasks);
    }
    if !PACKAGE_FILES.contains(&name) {
        // A file of hooks or servers need not say so in its keys.
        let topics = ["hook", "mcp", "lsp"]
            .into_iter()
            .filter(|it| name.contains(it) || *it == "hook" && folder.ends_with("hooks"));
        values::follow(lookup, folder, &settings, &topics.collect::<Vec<_>>());
    }
    Ok(())
}

/// An editor's tasks build and run the project's source code. Unless one starts by itself, only
/// their scripts count.
fn follow_tasks(lookup: &mut Lookup, folder: &str, tasks: &Value) {
    let before = lookup.found.named.len();
    values::follow(lookup, folder, tasks, &[]);
    if tasks.to_string().contains("folderOpen") {
        return;
    }
    for named in lookup.found.named.split_off(before) {
        let path = &named.target.0;
        match named.usage {
            _ if named.kind != Kind::Hook || sources::is_application_code(path) => {
                lookup.leave_out("the project's files that its tasks work on".into());
            }
            Usage::Interpreted => lookup.add(named.target, Usage::Read),
            _ => lookup.found.named.push(named),
        }
    }
}

fn is_for_agents(key: &str) -> bool {
    key.split('.').next().is_some_and(|family| AGENT_KEYS.contains(&family))
}

impl fmt::Display for SettingsLimit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bytes => {
                write!(formatter, "it is over the limit of {MAX_SETTINGS_BYTES} bytes for settings")
            }
            Self::Syntax => write!(formatter, "it is nested too deeply or has too many parts"),
            Self::Names => write!(
                formatter,
                "with it, the project's settings give over {MAX_NAMES} paths and globs"
            ),
            Self::Glob => write!(formatter, "one of its globs is too long or nested too deeply"),
        }
    }
}

impl Naming {
    /// The names in a setting.
    fn values(self, setting: &Value) -> Vec<&str> {
        let strings = match setting {
            Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
            _ => Vec::from_iter(setting.as_str()),
        };
        match self {
            Self::Resources | Self::PromptUri => (strings.into_iter())
                .filter_map(|uri| uri.strip_prefix("file://").or(uri.strip_prefix("skill://")))
                .collect(),
            Self::Substitutions => substitutions(setting),
            _ => strings,
        }
    }

    /// What a file that is named so is, and whether it loads with the settings.
    fn role(self, (path, _): &Target) -> (Kind, bool) {
        match self {
            Self::FileNames => (Kind::Instructions, !path.contains('/')),
            Self::Patterns | Self::Beside | Self::FilesAndFolders => (Kind::Import, true),
            // These wait until their agent or command is chosen.
            Self::Resources | Self::PromptUri | Self::Substitutions => (Kind::Import, false),
        }
    }
}

/// Where a settings file lies, and so where the paths in it start.
struct SettingsPlace<'a> {
    root: &'a Path,
    folder: &'a str,
    project: &'a str,
    paths: &'a Paths,
    /// What earlier globs found. Without it, a thousand globs could each yield every file.
    matched: HashSet<String>,
}

impl SettingsPlace<'_> {
    fn targets(&mut self, naming: Naming, value: &str) -> Result<Vec<Target>, SettingsLimit> {
        let Self { folder, project, .. } = *self;
        Ok(match naming {
            Naming::FileNames => self.matching(&format!("**/{value}"))?,
            Naming::Patterns if value.contains("://") => {
                // The rest of a URL may hold a token.
                let origin = value.split('?').next().unwrap_or(value);
                vec![(origin.to_owned(), Err(Unread::External))]
            }
            Naming::Patterns => {
                [self.matching(value)?, self.at(project, value), self.at(folder, value)].concat()
            }
            // A file that it would find from the project is taken in as well.
            Naming::Beside => {
                [self.at(folder, value), self.matching(&globset::escape(value))?].concat()
            }
            Naming::FilesAndFolders => {
                let below = format!("{}/**", globset::escape(value.trim_end_matches('/')));
                match self.at(project, value) {
                    // A folder outside the project has no files to match, and must still be reported.
                    file if file.is_empty() => {
                        [self.matching(&below)?, self.at(project, &below)].concat()
                    }
                    file => file,
                }
            }
            Naming::Resources => [self.matching(value)?, self.at(project, value)].concat(),
            Naming::PromptUri | Naming::Substitutions => self.at(folder, value),
        })
    }

    /// The file at `path` from `folder`, in any letter case.
    fn at(&self, folder: &str, path: &str) -> Vec<Target> {
        let exact = imports::target(self.root, folder, path);
        exact.into_iter().chain(self.paths.twins(self.root, folder, path)).collect()
    }

    /// The files that a glob finds from the project, and no earlier one did.
    fn matching(&mut self, pattern: &str) -> Result<Vec<Target>, SettingsLimit> {
        text::check_glob_length(pattern).map_err(|_| SettingsLimit::Glob)?;
        let Self { root, project, .. } = *self;
        // The folder before the first wildcard may be a link, which the walk does not enter.
        let fixed = pattern.split(['*', '?', '[', '{']).next().unwrap_or(pattern);
        let (folder, rest) = pattern.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
        let Destination::Inside(real) = disk::resolve(root, &Path::new(project).join(folder))
        else {
            return Ok(Vec::new());
        };
        let real = platform::with_slashes(&real);
        let pattern = format!("{}/{rest}", globset::escape(&real));
        let pattern = pattern.trim_start_matches('/');
        let glob = text::glob(pattern, |glob| {
            glob.literal_separator(true).case_insensitive(true);
        });
        let glob = match glob {
            Ok(glob) => glob,
            // Such as `[draft.md`, which is a plain name.
            Err(_) if is_no_glob(pattern) => return Ok(Vec::new()),
            Err(_) => return Err(SettingsLimit::Glob),
        };
        let paths = self.paths.below(root, &real);
        let paths = paths.filter(|path| glob.is_match(path) && self.matched.insert(path.clone()));
        Ok(paths.filter_map(|path| imports::target(root, "", &path)).collect())
    }
}

/// Whether its syntax is wrong, as opposed to being more than globset takes.
fn is_no_glob(pattern: &str) -> bool {
    Glob::new(pattern).is_err_and(|cause| *cause.kind() != ErrorKind::TooManyNestedAlternates)
}

fn substitutions(settings: &Value) -> Vec<&str> {
    let mut paths = Vec::new();
    for (key, value) in settings.as_object().into_iter().flatten() {
        let text = value.as_str().filter(|_| PROMPT_KEYS.contains(&key.as_str()));
        let opened = text.unwrap_or_default().split("{file:").skip(1);
        paths.extend(opened.filter_map(|rest| Some(rest.split_once('}')?.0)));
        paths.extend(substitutions(value));
    }
    paths
}

/// From `chat.promptFilesLocations`, `github.copilot.chat.codeGeneration.instructions` and their like.
fn editor_patterns(settings: &Value) -> Vec<String> {
    let mut patterns = Vec::new();
    for (key, value) in settings.as_object().into_iter().flatten() {
        match value {
            Value::Object(folders) if key.ends_with("Locations") => {
                let goes_by_name = key.contains("instructions") || key.contains("prompt");
                let files = if goes_by_name { EDITOR_FILES } else { "**" };
                for folder in folders.keys().map(|folder| folder.trim_end_matches('/')) {
                    patterns.extend([folder.to_owned(), format!("{folder}/{files}")]);
                }
            }
            Value::Array(items) if key.ends_with(".instructions") => patterns
                .extend(items.iter().filter_map(|it| Some(it.get("file")?.as_str()?.to_owned()))),
            _ => {}
        }
    }
    patterns
}
