//! The further context that a client's settings bring in.
//!
//! Settings that load less, such as `claudeMdExcludes`, are not honoured: they are no signed policy.

use std::path::Path;

use globset::GlobBuilder;
use jsonc_parser::cst::CstRootNode;
use serde_json::Value;

use super::{
    File, Kind, Unread,
    imports::{self, Target},
    places,
};

/// How a setting names files.
#[derive(Clone, Copy)]
enum Naming {
    /// As instruction files are named, in any folder.
    FileNames,
    /// By paths, globs or URLs.
    Patterns,
}

/// The provider, where the value lies in its settings, and how to read it.
const SOURCES: &[(&str, &str, Naming)] = &[
    ("gemini", "/context/fileName", Naming::FileNames),
    ("gemini", "/contextFileName", Naming::FileNames),
    ("qwen", "/context/fileName", Naming::FileNames),
    ("codex", "/project_doc_fallback_filenames", Naming::FileNames),
    ("codex", "/model_instructions_file", Naming::Patterns),
    ("opencode", "/instructions", Naming::Patterns),
];

/// The keys under which hooks and MCP servers give what they run.
const COMMAND_KEYS: &[&str] = &["command", "args", "bash", "powershell"];

/// A file that settings name.
pub(super) struct Named {
    pub target: Target,
    pub kind: Kind,
    pub at_startup: bool,
}

/// A settings file as one tree. `None` if it is neither JSON nor TOML, and an error if it is broken.
pub(crate) fn parse(file: &File) -> Option<Result<Value, ()>> {
    let text = file.text().filter(|text| !text.trim().is_empty())?;
    let is = |extensions| file.paths().any(|path| places::has_extension(path, extensions));
    if is(&["toml"]) {
        Some(toml::from_str(&text).map_err(drop))
    } else if is(&["json", "jsonc"]) {
        let tree = CstRootNode::parse(&text, &Default::default());
        Some(tree.map(|tree| tree.to_serde_value().unwrap_or_default()).map_err(drop))
    } else {
        None
    }
}

/// What `file`, whose content is `settings`, names. `candidates` are the project's files.
pub(super) fn named(root: &Path, file: &File, settings: &Value, candidates: &[&str]) -> Vec<Named> {
    let folder = places::parent(&file.path);
    let project =
        if places::file_name(folder).starts_with('.') { places::parent(folder) } else { folder };
    let mut found = Vec::new();
    for (_, pointer, naming) in SOURCES.iter().filter(|(id, ..)| file.loads.contains_key(id)) {
        for value in settings.pointer(pointer).map(strings).unwrap_or_default() {
            let (kind, targets) = match naming {
                Naming::FileNames => (
                    Kind::Instructions,
                    matching(root, project, &format!("**/{value}"), candidates),
                ),
                Naming::Patterns if value.contains("://") => {
                    // The rest of a URL may hold a token.
                    let origin = value.split('?').next().unwrap_or(value);
                    (Kind::Import, vec![(origin.to_owned(), Err(Unread::External))])
                }
                Naming::Patterns => {
                    let mut targets = matching(root, project, value, candidates);
                    targets.extend(
                        [project, folder]
                            .iter()
                            .filter_map(|from| imports::target(root, from, value)),
                    );
                    (Kind::Import, targets)
                }
            };
            found.extend(targets.into_iter().map(|target| Named {
                at_startup: project.is_empty() && (kind == Kind::Import || !target.0.contains('/')),
                target,
                kind,
            }));
        }
    }
    let scripts = commands(settings).into_iter().flat_map(script_paths);
    let scripts = scripts
        .filter_map(|path| imports::target(root, project, &path))
        .filter(|(_, real)| real.is_ok());
    found.extend(scripts.map(|target| Named { target, kind: Kind::Hook, at_startup: false }));
    found
}

fn matching(root: &Path, project: &str, pattern: &str, candidates: &[&str]) -> Vec<Target> {
    let pattern = format!("{}/{}", globset::escape(project), pattern.trim_start_matches("./"));
    let glob = GlobBuilder::new(pattern.trim_start_matches('/')).literal_separator(true).build();
    let Ok(glob) = glob.map(|glob| glob.compile_matcher()) else { return Vec::new() };
    let paths = candidates.iter().filter(|path| glob.is_match(path));
    paths.filter_map(|path| imports::target(root, "", path)).collect()
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        _ => value.as_str().into_iter().collect(),
    }
}

fn commands(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(commands).collect(),
        Value::Object(fields) => (fields.iter())
            .flat_map(|(key, value)| match value {
                Value::String(_) | Value::Array(_) if COMMAND_KEYS.contains(&key.as_str()) => {
                    strings(value)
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
