//! The further context that a client's settings bring in.
//!
//! Settings that load less, such as `claudeMdExcludes`, are not honoured: they are no signed policy.

use std::path::Path;

use globset::GlobBuilder;
use jsonc_parser::cst::CstRootNode;
use serde_json::Value;

use super::{
    File, Kind, Unread,
    disk::{self, Destination},
    imports::{self, Paths, Target},
    places, scripts,
    walk::Route,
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

const EDITOR_SETTINGS: &str = ".vscode/settings.json";
/// How the editor's settings for agents begin.
const AGENT_KEYS: &[&str] = &["chat", "github", "mcp", "roo-cline", "cline"];
/// What the editor takes from the folders that its settings name.
const EDITOR_FILES: &str = "**/*.{instructions,prompt,chatmode,agent}.md";

/// A file that settings name.
pub(super) struct Named {
    pub target: Target,
    pub kind: Kind,
    pub at_startup: bool,
}

/// A settings file as one tree, for a client that opens it as `path`. `None` if it is neither JSON
/// nor TOML, and an error if it is broken.
pub(crate) fn parse(file: &File, path: &str) -> Option<Result<Value, ()>> {
    let text = file.text().filter(|text| !text.trim().is_empty())?;
    let is = |extensions| places::has_extension(path, extensions);
    if is(&["toml"]) {
        Some(toml::from_str(&text).map_err(drop))
    } else if is(&["json", "jsonc"]) {
        let tree = CstRootNode::parse(&text, &Default::default());
        Some(tree.map(|tree| tree.to_serde_value().unwrap_or_default()).map_err(drop))
    } else {
        None
    }
}

/// Whether it is the editor's settings with nothing for an agent, which need no review.
pub(super) fn is_for_the_editor_alone(root: &Path, route: &Route) -> bool {
    let (Some(EDITOR_SETTINGS), Ok(real)) = (route.place.name, &route.target) else { return false };
    let file = File::new(route.path.clone(), Kind::Settings, disk::read_below(root, real));
    let is_for_agents =
        |key: &String| key.split('.').next().is_some_and(|family| AGENT_KEYS.contains(&family));
    match parse(&file, &route.path) {
        Some(Ok(settings)) => !settings.as_object().is_some_and(|it| it.keys().any(is_for_agents)),
        Some(Err(())) => false,
        None => file.text().is_some(),
    }
}

/// What the file at the end of `route`, whose content is `settings`, names.
pub(super) fn named(root: &Path, route: &Route, settings: &Value, paths: &Paths) -> Vec<Named> {
    let (folder, candidates) = (places::parent(&route.path), &paths.all);
    let project = places::project_of(folder);
    let is_reader = |id: &str| route.place.readers.iter().any(|reader| reader.id == id);
    let mut found = Vec::new();
    for (_, pointer, naming) in SOURCES.iter().filter(|(id, ..)| is_reader(id)) {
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
    if route.place.name == Some(EDITOR_SETTINGS) {
        let patterns = editor_patterns(settings);
        let targets = patterns.iter().flat_map(|it| matching(root, project, it, candidates));
        found.extend(targets.map(|target| Named { target, kind: Kind::Import, at_startup: false }));
    }
    let scripts = scripts::named(root, folder, settings, paths).into_iter();
    found.extend(scripts.map(|target| Named { target, kind: Kind::Hook, at_startup: false }));
    found
}

/// From `chat.promptFilesLocations`, `github.copilot.chat.codeGeneration.instructions` and their like.
fn editor_patterns(settings: &Value) -> Vec<String> {
    let mut patterns = Vec::new();
    for (key, value) in settings.as_object().into_iter().flatten() {
        match value {
            Value::Object(folders) if key.ends_with("FilesLocations") => patterns.extend(
                folders.keys().map(|it| format!("{}/{EDITOR_FILES}", it.trim_end_matches('/'))),
            ),
            Value::Array(items) if key.ends_with(".instructions") => patterns
                .extend(items.iter().filter_map(|it| Some(it.get("file")?.as_str()?.to_owned()))),
            _ => {}
        }
    }
    patterns
}

fn matching(root: &Path, project: &str, pattern: &str, candidates: &[&str]) -> Vec<Target> {
    // The folder before the first wildcard may be a link, which the walk does not enter.
    let fixed = pattern.split(['*', '?', '[', '{']).next().unwrap_or(pattern);
    let (folder, rest) = pattern.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
    let Destination::Inside(real) = disk::resolve(root, &Path::new(project).join(folder)) else {
        return Vec::new();
    };
    let pattern = format!("{}/{rest}", globset::escape(&disk::spell(&real)));
    let mut glob = GlobBuilder::new(pattern.trim_start_matches('/'));
    let glob = glob.literal_separator(true).case_insensitive(true).build();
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
