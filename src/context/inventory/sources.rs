//! What a script that a client runs brings in itself: other scripts, modules and documents.

use super::{
    File,
    commands::{self, Origin},
    names::{self, Lookup, Usage},
    paths::join,
    places::{self, file_name, parent},
    programs::Program,
};
use crate::text::settings::from_json;

/// What Node and its like add to a path that names no file.
#[rustfmt::skip]
const MODULE_ENDINGS: &[&str] =
    &[".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", "/index.js", "/index.mjs", "/index.cjs", "/index.ts", "/__main__.py"];
/// A line that has none of these does nothing with the paths in it.
#[rustfmt::skip]
const LOADING_WORDS: &[&str] =
    &["import", "from", "require", "include", "load", "open", "read", "run", "exec", "spawn", "system", "call", "Path", "join"];
/// How many quoted texts in a row are tried as the parts of one path.
const MAX_JOINED_PARTS: usize = 4;
/// Top-level folders of helpers, as opposed to the application's own code.
const HELPER_FOLDERS: &[&str] = &["scripts", "script", "tools", "bin", "hooks", "ci"];

/// Adds what `file` names to `lookup`.
pub(super) fn follow_script(lookup: &mut Lookup, file: &File, usage: Usage) {
    let Some(text) = file.text() else { return };
    match is_shell_script(&file.path, &text, usage) {
        true => commands::follow(lookup, &text, Origin::Script),
        false if places::has_extension(&file.path, &["ps1", "bat", "cmd"]) => {
            commands::follow(lookup, &text.replace('\\', "/"), Origin::Script);
        }
        false => follow(lookup, &file.path, &text),
    }
}

pub(super) fn is_shell_script(path: &str, text: &str, usage: Usage) -> bool {
    match text.strip_prefix("#!").and_then(|rest| rest.lines().next()) {
        _ if usage == Usage::Shell => true,
        Some(line) => {
            line.split_whitespace().any(|it| Program::named(file_name(it)) == Program::Shell)
        }
        None => usage == Usage::Executed || places::has_extension(path, &["sh", "bash", "zsh"]),
    }
}

/// Whether it is the project's own source code, which changes with every commit.
pub(super) fn is_application_code(path: &str) -> bool {
    !path.starts_with('.') && parent(path).split('/').any(|part| part == "src")
}

/// Whether what `path` imports is followed in turn, when `script` imports it.
fn is_helper(path: &str, script: &str) -> bool {
    let top = |path| parent(path).split('/').next().unwrap_or_default();
    top(path) == top(script) || path.starts_with('.') || HELPER_FOLDERS.contains(&top(path))
}

/// Adds the modules and the quoted paths of `code`, which is the file `script` or part of a command.
pub(super) fn follow(lookup: &mut Lookup, script: &str, code: &str) {
    let mut candidates = Vec::new();
    let mut lines = code.lines();
    while let Some(line) = lines.next() {
        let literals: Vec<_> = line.split(['"', '\'', '`']).skip(1).step_by(2).collect();
        if !LOADING_WORDS.iter().any(|word| line.contains(word)) {
            // A later line may open what this one assigns.
            let is_document = |word: &String| line.contains('=') && places::is_prose(word);
            candidates.extend(joined(&literals).filter(is_document));
            continue;
        }
        candidates.extend(joined(&literals).filter(|path| places::is_prose(path)));
        for data in joined(&literals).filter(|path| places::is_data(path)) {
            for (path, _) in lookup.files_exactly(&data) {
                lookup.leave_out(format!("`{path}`, which it reads or writes as data"));
            }
        }
        let mut statement = line.to_owned();
        if line.trim_end().ends_with('(') && line.contains(" import ") {
            statement.extend(lines.clone().take_while(|it| !it.contains(')')).take(100));
        }
        candidates.extend(statement.split(';').flat_map(|it| python_imports(script, it)));
        let quoted = line.split(['"', '\'', '`']).skip(1).flat_map(str::split_whitespace);
        for word in quoted.filter(|word| !names::is_pattern(word)) {
            if places::is_source_code(word) || places::is_prose(word) || word.starts_with("./") {
                candidates.push(word.trim_start_matches('/').to_owned());
            }
            if word.starts_with("./")
                || word.starts_with("../")
                || line.contains("require_relative")
            {
                // TypeScript imports `a.ts` as `a.js`.
                let stem = word.trim_end_matches(".js");
                candidates.extend(MODULE_ENDINGS.iter().map(|ending| format!("{stem}{ending}")));
            }
        }
    }
    candidates.sort();
    candidates.dedup();
    for candidate in candidates {
        for target in lookup.files(&candidate).into_iter().filter(|(path, _)| path != script) {
            match &target.0 {
                path if is_application_code(path) && places::is_source_code(path) => {
                    lookup.leave_out(format!(
                        "`{path}`, which is taken for the project's source code"
                    ));
                }
                path if is_helper(path, script) || !places::is_source_code(path) => {
                    lookup.add_if_reviewable(target, Usage::Interpreted, "");
                }
                path => {
                    lookup.leave_out(format!("what `{path}` imports"));
                    lookup.add(target, Usage::Read);
                }
            }
        }
    }
}

/// Each of a line's quoted texts as a path, alone and joined to those before it, as `"docs" / "a.md"` is.
fn joined(literals: &[&str]) -> impl Iterator<Item = String> {
    let spans = (0..literals.len()).flat_map(|last| {
        (last.saturating_sub(MAX_JOINED_PARTS - 1)..=last).map(move |first| first..=last)
    });
    let paths = spans.map(|span| literals[span].join("/"));
    paths.filter(|path| !path.starts_with('/') && !names::is_pattern(path))
}

/// The files that one Python statement could import.
fn python_imports(script: &str, statement: &str) -> Vec<String> {
    let statement = statement.split('#').next().unwrap_or_default().trim();
    let (package, names) = match statement.strip_prefix("from ") {
        Some(rest) => rest.split_once(" import").unwrap_or_default(),
        None => ("", statement.strip_prefix("import ").unwrap_or_default()),
    };
    let names =
        names.split(',').filter_map(|it| it.trim_matches([' ', '(', ')']).split(' ').next());
    let (package, absolute) = (package.trim(), package.trim().trim_start_matches('.'));
    let folder = match package.len() - absolute.len() {
        0 => String::new(),
        dots => join(parent(script), &"../".repeat(dots - 1)),
    };
    let modules = names.map(|name| format!("{absolute}.{name}"));
    let files = modules.flat_map(|module| module_files(module.trim_matches(['.', '*'])));
    files.map(|file| join(folder.trim_end_matches('/'), &file)).collect()
}

/// The files that Python runs to import `module`, if that is a module's name.
fn module_files(module: &str) -> Vec<String> {
    if module.is_empty() || !module.chars().all(|it| it.is_alphanumeric() || "._".contains(it)) {
        return Vec::new();
    }
    let path = module.replace('.', "/");
    let stems = path.match_indices('/').map(|(at, _)| &path[..at]).chain([path.as_str()]);
    stems.flat_map(|stem| [format!("{stem}.py"), format!("{stem}/__init__.py")]).collect()
}

/// Adds what `python -m WORD` or `uvicorn WORD:app` runs, and says whether the project has it.
pub(super) fn python_module(lookup: &mut Lookup, word: &str) -> bool {
    let module = word.split(':').next().unwrap_or(word);
    let mut files = module_files(module);
    files.extend((!files.is_empty()).then(|| format!("{}/__main__.py", module.replace('.', "/"))));
    let in_source_layout: Vec<_> = files.iter().map(|file| format!("src/{file}")).collect();
    files.iter().for_each(|file| lookup.expect(file));
    add_all(lookup, files.into_iter().chain(in_source_layout))
}

/// Adds what `program` runs when `word` names a folder or lacks its extension, and says whether
/// there is any.
pub(super) fn entry_points(lookup: &mut Lookup, program: &str, word: &str) -> bool {
    let starts_files = Program::named(program) == Program::Interpreter || word.contains('/');
    if !starts_files || names::is_pattern(word) {
        return false;
    }
    let stem = word.trim_end_matches('/');
    let mut files: Vec<_> = MODULE_ENDINGS.iter().map(|ending| format!("{stem}{ending}")).collect();
    for folder in lookup.folders_named(word) {
        let manifest = File::read(lookup.root, &join(&folder, "package.json"));
        let fields = manifest.text().and_then(|text| from_json(&text).ok()).unwrap_or_default();
        files.extend(fields.get("main").and_then(|it| Some(format!("{stem}/{}", it.as_str()?))));
        files.extend((program == "go" && !folder.is_empty()).then(|| format!("{stem}/*.go")));
    }
    add_all(lookup, files)
}

fn add_all(lookup: &mut Lookup, files: impl IntoIterator<Item = String>) -> bool {
    let targets: Vec<_> = files.into_iter().flat_map(|file| lookup.files(&file)).collect();
    let has_found = !targets.is_empty();
    targets.into_iter().for_each(|target| lookup.add(target, Usage::Interpreted));
    has_found
}
