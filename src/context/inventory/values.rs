//! Every value of a client's settings, under any key, as a path, a folder or a command.

use std::{collections::BTreeSet, mem::take};

use serde_json::{Map, Value};

use super::{
    Kind,
    commands::{self, Origin},
    environment, imports,
    names::{self, Lookup, Named, Usage},
    places,
};

/// How the keys end, in lower case, whose value is run.
#[rustfmt::skip]
const COMMAND_KEYS: &[&str] = &[
    "command", "commands", "cmd", "helper", "script", "exec", "bash", "powershell", "notify", "authrefresh",
    "credentialexport", "executable", "program", "processwrapper",
];
/// Keys whose paths say what an agent may touch, or when something applies. Nothing is loaded by them.
#[rustfmt::skip]
const FILTER_KEYS: &[&str] = &[
    "permissions", "permission", "allow", "deny", "ask", "allowed", "allowedtools", "allowed_tools", "autoapprove",
    "matcher", "problemmatcher", "if", "when", "patterns", "pathpatterns", "contentpatterns", "filematch", "globs",
    "watcher", "folders", "filesystem", "writable_roots", "toolssettings", "filetriggers", "additionaldirectories",
    "includedirectories", "plansdirectory", "$schema",
];
const FILTER_WORDS: &[&str] = &["ignore", "exclu"];
/// Keys whose value is written for a reader, who may mention source files in it.
const PROSE_KEYS: &[&str] =
    &["description", "prompt", "instructions", "message", "text", "template", "name"];
const START_KEYS: &[&str] =
    &["cwd", "workingdirectory", "working_dir", "workdir", "workspacefolder"];
/// How the keys end that name a folder.
const FOLDER_KEYS: &[&str] =
    &["dir", "dirs", "directory", "directories", "folder", "path", "paths", "home", "root"];
/// A folder that is named under such a key counts as a whole. Of any other, its documents do.
#[rustfmt::skip]
const WHOLE_FOLDER_WORDS: &[&str] =
    &["home", "config", "plugin", "extension", "source", "skill", "hook", "agent", "command", "rule", "polic", "memor"];

/// The keys that lead to a value, in lower case, and the last of them as it was written.
#[derive(Clone, Default)]
struct Keys<'v> {
    all: Vec<String>,
    last: &'v str,
}

/// Adds what `settings`, which lie in `folder`, name to `lookup`.
pub(super) fn follow(lookup: &mut Lookup, folder: &str, settings: &Value, keys: &[&str]) {
    let all = keys.iter().map(ToString::to_string).collect();
    ValueReader { lookup, folder }.value(settings, &Keys { all, last: "" });
}

struct ValueReader<'l, 'a> {
    lookup: &'l mut Lookup<'a>,
    folder: &'l str,
}

impl ValueReader<'_, '_> {
    fn value(&mut self, value: &Value, keys: &Keys) {
        match value {
            Value::String(text) => self.text(text, keys),
            Value::Array(items) if keys.is_command() && items.iter().all(Value::is_string) => {
                // Whole commands, or the words of one.
                items.iter().for_each(|item| {
                    self.follow(item.as_str().unwrap_or_default(), Origin::Setting, keys)
                });
                self.follow(&quoted(items), keys.origin(), keys);
            }
            Value::Array(items) => items.iter().for_each(|item| self.value(item, keys)),
            Value::Object(fields) => self.fields(fields, keys),
            _ => {}
        }
    }

    fn fields(&mut self, fields: &Map<String, Value>, keys: &Keys) {
        let folders = self.lookup.starting_folders();
        let nested = ["env", "options"].iter().filter_map(|key| fields.get(*key)?.as_object());
        for (key, value) in nested.flatten().chain(fields).filter(|(key, _)| is_start_key(key)) {
            let value = value.as_str().unwrap_or_default();
            self.lookup.enter(value);
            self.lookup.search_in(key, value);
        }
        let arguments = fields.get("args").and_then(Value::as_array);
        let program = fields.get("command").and_then(Value::as_str).filter(|_| arguments.is_some());
        for (key, value) in fields.iter().filter(|(key, _)| !is_start_key(key)) {
            let keys = keys.with(key);
            match (key.as_str(), program.zip(arguments)) {
                ("command", Some((program, arguments))) => {
                    let is_one_path = !self.lookup.files(program).is_empty();
                    let program =
                        if is_one_path { quoted(&[program.into()]) } else { program.into() };
                    self.follow(&format!("{program} {}", quoted(arguments)), keys.origin(), &keys);
                }
                ("args", Some(_)) => {}
                _ => self.value(value, &keys),
            }
        }
        self.lookup.return_to(folders);
    }

    fn text(&mut self, text: &str, keys: &Keys) {
        let text = text.trim();
        let is_decision = ["allow", "ask", "deny"].contains(&text);
        if text.is_empty() || keys.is_filter() && (is_decision || !keys.is_command()) {
            return;
        }
        let is_passed_on =
            keys.has("env") || keys.has("headers") || environment::is_secret_name(keys.last);
        let variable = environment::references(text)
            .find(|name| text.trim_start_matches('$').trim_matches(['{', '}']) == *name);
        if let Some(name) =
            variable.filter(|name| !is_passed_on && !environment::is_secret_name(name))
        {
            self.lookup.leave_out(format!("what `${name}` stands for"));
        }
        if keys.names_a_prompt() {
            // Whatever its name suggests, all of it goes to the model.
            let prompt = |target| Named {
                target,
                kind: Kind::Import,
                at_startup: false,
                usage: Usage::Read,
            };
            let targets = self.lookup.files_exactly(text);
            if !targets.is_empty() {
                return self.lookup.found.named.extend(targets.into_iter().map(prompt));
            }
        }
        if let Some(site) = site_of(text) {
            let serves = keys.is_server() || keys.has("hook");
            let is_address = keys.last.to_ascii_lowercase().ends_with("url");
            return self
                .lookup
                .found
                .not_covered
                .extend((serves && is_address).then(|| format!("what {site} sends")));
        }
        if text.contains("{file:") {
            return self.substitutions(text, keys);
        }
        if !keys.is_command() || text.contains(' ') {
            self.path(text, keys);
        }
        let has_words = text.contains(|it: char| it.is_whitespace() || "$;&|=(".contains(it));
        match keys.is_command() {
            true => self.follow(text, keys.origin(), keys),
            false if keys.is_prose() => self.prose(text),
            false if has_words => self.follow(text, Origin::Setting, keys),
            false => {}
        }
    }

    fn follow(&mut self, command: &str, origin: Origin, keys: &Keys) {
        let before = self.lookup.found.named.len();
        let absent =
            if keys.is_server() { take(&mut self.lookup.found.absent) } else { BTreeSet::new() };
        commands::follow(self.lookup, command, origin);
        if command.contains('\\') {
            commands::follow(self.lookup, &command.replace('\\', "/"), Origin::Setting);
        }
        if keys.is_server() {
            // A server that is missing lets nothing through.
            self.lookup.found.absent = absent;
            // A server is a program of its own, with all the source code that that takes.
            let named = self.lookup.found.named[before..].iter_mut();
            for named in named.filter(|it| it.usage == Usage::Interpreted && it.kind == Kind::Hook)
            {
                named.usage = Usage::Read;
                self.lookup.found.not_covered.insert(format!("what `{}` imports", named.target.0));
            }
        }
    }

    /// The whole of `text` as a file, a glob or a folder.
    fn path(&mut self, text: &str, keys: &Keys) {
        if text.contains('\n') {
            return;
        }
        let text = &text.replace('\\', "/");
        let mut targets = match names::is_too_vague(text) {
            true => self.lookup.files_exactly(text),
            false => self.lookup.files(text),
        };
        if names::is_pattern(text) && !keys.takes_whole_folders() {
            targets.retain(|(path, _)| !places::is_source_code(path));
        }
        let names_folder =
            FOLDER_KEYS.iter().any(|it| keys.last.to_ascii_lowercase().ends_with(it));
        let is_folder = names_folder || text.contains('/') || text.starts_with('.');
        let folders = if is_folder { self.lookup.folders_named(text) } else { Vec::new() };
        if targets.is_empty() && folders.is_empty() {
            self.lookup.note_if_outside(text);
        }
        for folder in folders {
            let is_memory = keys.has("memor");
            if text.contains("://") {
                self.lookup.leave_out(format!("what is indexed from `{folder}`"));
            } else if folder.is_empty() {
                targets.extend(
                    is_memory.then(|| self.lookup.files("MEMORY.md")).into_iter().flatten(),
                );
            } else if places::classify(&format!("{folder}/any.file")).is_none() {
                let files = self.lookup.files_below(&folder).into_iter();
                targets.extend(
                    files.filter(|it| keys.takes_whole_folders() || places::is_prose(&it.0)),
                );
            }
        }
        for target in targets {
            let usage =
                if places::is_data(&target.0) { Usage::Settings } else { Usage::Interpreted };
            self.lookup.add_if_reviewable(target, usage, keys.last);
        }
    }

    fn prose(&mut self, text: &str) {
        let words = text.split(|it: char| it.is_whitespace() || "`'\"(),;{}@".contains(it));
        let words = words.map(|word| word.trim_end_matches(['.', ':']));
        for word in words.filter(|it| it.contains(['.', '/']) && !names::is_pattern(it)) {
            let targets = self.lookup.files(word).into_iter();
            for target in targets.filter(|(path, _)| !places::is_source_code(path)) {
                self.lookup.add_if_reviewable(target, Usage::Read, "");
            }
        }
    }

    /// OpenCode's `{file:PATH}`, which starts from the folder of the settings.
    fn substitutions(&mut self, text: &str, keys: &Keys) {
        for (path, _) in text.split("{file:").skip(1).filter_map(|rest| rest.split_once('}')) {
            let option = if keys.has("headers") { "headers" } else { keys.last };
            match imports::target(self.lookup.root, self.folder, path) {
                Some(target) if target.1.is_ok() => {
                    self.lookup.add_if_reviewable(target, Usage::Read, option)
                }
                _ => _ = self.lookup.note_if_outside(path),
            }
        }
        if keys.is_command() {
            self.follow(text, keys.origin(), keys);
        }
    }
}

impl Keys<'_> {
    fn with<'k>(&self, key: &'k str) -> Keys<'k> {
        Keys {
            all: self.all.iter().cloned().chain([key.to_ascii_lowercase()]).collect(),
            last: key,
        }
    }

    fn has(&self, word: &str) -> bool {
        self.all.iter().any(|key| key.contains(word))
    }

    fn ends_with(&self, endings: &[&str]) -> bool {
        self.all.last().is_some_and(|key| endings.iter().any(|ending| key.ends_with(ending)))
    }

    /// A plugin's `commands` are paths.
    fn is_command(&self) -> bool {
        self.ends_with(COMMAND_KEYS) && self.all != ["commands"] && !self.is_listed_as_filter()
    }

    fn is_listed_as_filter(&self) -> bool {
        let is_filter = |key: &String| {
            FILTER_WORDS.iter().chain(&["allow", "denied"]).any(|it| key.contains(it))
        };
        self.all.last().is_some_and(is_filter)
    }

    fn is_filter(&self) -> bool {
        let is_filter = |key: &String| {
            FILTER_KEYS.contains(&key.as_str())
                || FILTER_WORDS.iter().any(|word| key.contains(word))
        };
        // The key after `agents` or `mcpServers` is a name that the author chose.
        let is_chosen = |at: usize| {
            at > 0
                && ["agent", "server", "mcp", "profile"]
                    .iter()
                    .any(|it| self.all[at - 1].contains(it))
        };
        self.is_listed_as_filter()
            || self.all.iter().enumerate().any(|(at, key)| is_filter(key) && !is_chosen(at))
    }

    /// As `GEMINI_SYSTEM_MD` and `compact_prompt_file` do.
    fn names_a_prompt(&self) -> bool {
        self.ends_with(&[
            "system_md",
            "prompt_file",
            "promptfile",
            "instructions_file",
            "instructionsfile",
        ])
    }

    fn is_prose(&self) -> bool {
        self.ends_with(PROSE_KEYS)
    }

    fn is_server(&self) -> bool {
        !self.has("hooks")
            && !self.ends_with(&["helper"])
            && ["mcp", "servers", "lsp"].iter().any(|it| self.has(it))
    }

    fn takes_whole_folders(&self) -> bool {
        let mut nearest = self.all.iter().rev().take(2);
        nearest.any(|key| WHOLE_FOLDER_WORDS.iter().any(|word| key.contains(word)))
    }

    fn origin(&self) -> Origin {
        if self.has("hook") || self.has("statusline") { Origin::Hook } else { Origin::Command }
    }
}

/// Whether its value is a folder that commands start or search in.
fn is_start_key(key: &str) -> bool {
    ["PATH", "PYTHONPATH", "NODE_PATH"].contains(&key)
        || START_KEYS.iter().any(|known| known.eq_ignore_ascii_case(key))
}

/// `words` as a shell would have to be given them.
fn quoted(words: &[Value]) -> String {
    let words = words.iter().filter_map(|it| it.as_str().or_else(|| it.get("value")?.as_str()));
    words.map(|word| format!("'{}'", word.replace('\'', "'\\''"))).collect::<Vec<_>>().join(" ")
}

/// The scheme and host of a web address. The rest of it may hold a token.
fn site_of(text: &str) -> Option<String> {
    let (scheme, rest) = text.split_once("://")?;
    let authority = rest.split(['/', '?', '#']).next()?.rsplit('@').next()?;
    let is_address = ["http", "https", "ws", "wss"].contains(&scheme) && !text.contains(' ');
    is_address.then(|| format!("{scheme}://{authority}"))
}
