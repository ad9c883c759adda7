//! The project's files that shell text runs or reads.

use std::collections::{HashMap, HashSet};

use super::{
    environment,
    imports::Target,
    names::{self, Lookup, UNKNOWN, Usage},
    places::{self, file_name},
    programs::{self, Program},
    sources,
};
use crate::{
    platform,
    text::shell::{Command, Part, Script, Word},
};

/// The values that one word is tried with, if its variables have several.
const MAX_VARIANTS: usize = 16;
const MAX_VARIANT_BYTES: usize = 64 << 10;
/// What takes a program's text as its next argument.
const CODE_OPTIONS: &[&str] = &["-c", "-e", "--eval", "-p", "--print", "-r"];
/// The filters that pass on a file's text, where others only search, compare or copy it.
const RESHAPERS: &[&str] = &["sed", "awk", "cut", "sort", "uniq", "base64"];

/// Where shell text was found, which decides how much of it counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// A hook, which runs in whichever folder the agent has gone to.
    Hook,
    /// Any other setting that is known to hold a command.
    Command,
    /// A setting that may hold anything.
    Setting,
    /// A script. What it runs and prints counts, but not every file that it mentions.
    Script,
}

/// Adds what `text` names to `lookup`.
pub(super) fn follow(lookup: &mut Lookup, text: &str, origin: Origin) {
    let script = Script::parse(text);
    if script.is_over_limit {
        lookup.leave_out("a command that is too long or too deeply nested to follow".into());
    }
    let folders = lookup.starting_folders();
    let mut reader =
        CommandReader { lookup, origin, variables: HashMap::new(), optional: HashSet::new() };
    script.commands.iter().for_each(|command| reader.command(command));
    lookup.return_to(folders);
}

struct CommandReader<'l, 'a> {
    lookup: &'l mut Lookup<'a>,
    origin: Origin,
    variables: HashMap<String, Vec<String>>,
    /// The words that were tested, as by `[ -f WORD ]`. Such a script may rightly be missing.
    optional: HashSet<String>,
}

impl CommandReader<'_, '_> {
    fn command(&mut self, command: &Command) {
        for assignment in &command.assignments {
            let values = self.expand(&assignment.value);
            for value in &values {
                if assignment.name.ends_with("PATH") {
                    self.lookup.search_in(&assignment.name, value);
                } else if self.origin != Origin::Script || !command.words.is_empty() {
                    value
                        .split(' ')
                        .for_each(|it| _ = self.operand(it, Program::Other, &assignment.name));
                }
            }
            let known = self.variables.entry(assignment.name.clone()).or_default();
            known.extend(values);
            known.drain(..known.len().saturating_sub(MAX_VARIANTS));
        }
        let words = command.unwrapped();
        // A wrapper's own words, as in `env -C DIR BASH_ENV=FILE`.
        for word in &command.words[..command.words.len() - words.len()] {
            for value in self.expand(word).iter().filter(|it| !it.starts_with('-')) {
                self.lookup.enter(value);
                let (name, value) = value.split_once('=').unwrap_or(("", value));
                self.lookup.search_in(name, value);
                self.operand(value, Program::Other, name);
                if value == "xargs" && matches!(self.origin, Origin::Hook | Origin::Command) {
                    self.lookup.leave_out("the files that `xargs` passes on".into());
                }
            }
        }
        let name = words.first().map(Word::program_name).unwrap_or_default();
        let program = Program::named(&name);
        for redirection in command.redirections.iter().filter(|it| !it.writes) {
            let reads = if matches!(program, Program::Inert) || words.is_empty() {
                Program::Printer
            } else {
                program
            };
            self.expand(&redirection.file).iter().for_each(|it| _ = self.operand(it, reads, ""));
        }
        if program == Program::Interpreter {
            command
                .input
                .iter()
                .for_each(|code| sources::follow(self.lookup, "", &code.to_string()));
        }
        if let Some((first, arguments)) = words.split_first() {
            let arguments: Vec<_> = arguments.iter().flat_map(|word| self.expand(word)).collect();
            for first in self.expand(first) {
                self.invocation(&first, &arguments);
            }
        }
    }

    fn invocation(&mut self, first: &str, arguments: &[String]) {
        let name = file_name(first).to_ascii_lowercase();
        let name = name.trim_end_matches(".exe");
        let program = Program::named(name);
        let is_own = match first.contains('/') {
            true => self.script(first, Usage::Executed),
            // Found if a folder of the project is on `PATH`.
            false => program == Program::Other && self.operand(first, Program::Other, ""),
        };
        if matches!(name, "cd" | "pushd") {
            arguments.iter().for_each(|folder| self.lookup.enter(folder));
            self.lookup.has_lost_track |= arguments.iter().any(|it| it.contains(UNKNOWN));
        }
        if matches!(name, "[" | "[[" | "test") {
            self.optional.extend(arguments.iter().cloned());
        }
        if name == "run-parts" {
            arguments
                .iter()
                .for_each(|folder| _ = self.script(&format!("{folder}/*"), Usage::Interpreted));
        }
        let program = if is_own { Program::Other } else { program };
        let runs_own_script = program != Program::Inert && self.arguments(name, program, arguments);
        self.note_unnamed_files(name, program, arguments);
        // The reviewer reads such a program in the setting itself, unless Perl's `-M` loads more.
        let is_inline = arguments.iter().any(|it| it.starts_with('-') && it.ends_with(['c', 'e']))
            && !arguments.iter().any(|it| it.starts_with("-M"));
        let is_worth_telling = match (program, self.origin) {
            _ if is_own => false,
            (Program::Inert | Program::Printer | Program::Filter, _) => false,
            (Program::Runner, _) => self.origin != Origin::Setting || !arguments.is_empty(),
            (_, Origin::Script | Origin::Setting) => false,
            (Program::Shell | Program::Interpreter, _) => !runs_own_script && !is_inline,
            (Program::Checker | Program::Other, _) => true,
        };
        if is_worth_telling && !self.lookup.note_if_outside(first) {
            self.lookup.leave_out(format!("what `{}` runs", programs::shown(name, arguments)));
        }
    }

    /// Tells the reviewer of files that are printed or run, and are known only when the command runs.
    fn note_unnamed_files(&mut self, name: &str, program: Program, arguments: &[String]) {
        let is_unknown = |word: &String| !word.is_empty() && word.chars().all(|it| it == UNKNOWN);
        let is_recursive = |word: &String| word.starts_with('-') && word.contains(['r', 'R']);
        let has_unnamed = match program {
            Program::Printer => arguments.iter().any(is_unknown),
            Program::Shell => {
                arguments.iter().find(|it| !it.starts_with('-')).is_some_and(is_unknown)
            }
            _ => name == "rg" || name.ends_with("grep") && arguments.iter().any(is_recursive),
        };
        if has_unnamed && self.origin != Origin::Setting {
            self.lookup
                .leave_out(format!("the files that `{name}` finds or is given when it runs"));
        }
    }

    /// Says whether any of them is a file of the project.
    fn arguments(&mut self, name: &str, mut program: Program, arguments: &[String]) -> bool {
        // `NODE_OPTIONS` and its like have no program before their first option.
        let mut option = if name.starts_with('-') { name } else { "" };
        let (mut has_found, mut has_script) = (false, false);
        let copied =
            arguments.len() - usize::from(matches!(name, "cp" | "mv") && !arguments.is_empty());
        for argument in &arguments[..copied] {
            let (own_option, value) = match argument.split_once('=') {
                Some((own, value)) if !own.contains([' ', '/', '(']) => (own, value),
                _ if program == Program::Interpreter
                    && ["-m", "-r", "-I"]
                        .iter()
                        .any(|it| argument.len() > 2 && argument.starts_with(it)) =>
                {
                    argument.split_at(2)
                }
                _ => (option, argument.as_str()),
            };
            option = if value.starts_with('-') { value } else { "" };
            if !option.is_empty() {
                continue;
            }
            // As in `npx eslint` and `uv run python`.
            let started = Program::named(&file_name(value).to_ascii_lowercase());
            if matches!(program, Program::Runner | Program::Interpreter)
                && matches!(started, Program::Checker | Program::Interpreter | Program::Shell)
                && value != "."
            {
                program = started;
            }
            let runs_code = matches!(program, Program::Interpreter | Program::Runner);
            if runs_code && CODE_OPTIONS.contains(&own_option) {
                sources::follow(self.lookup, "", value);
            }
            // As in `-m` and `-Bm`.
            let is_module = !own_option.starts_with("--") && own_option.ends_with('m');
            if is_module || runs_code && value.contains(':') {
                has_found |= sources::python_module(self.lookup, value);
            }
            let is_printed = RESHAPERS.contains(&name) && places::is_prose(value);
            let is_file = self.operand(
                value,
                if is_printed { Program::Printer } else { program },
                own_option,
            );
            let is_preloaded =
                ["-r", "--require", "--import"].contains(&own_option) && value.starts_with('.');
            if !is_file && (runs_code && !has_script || is_preloaded) {
                has_found |= sources::entry_points(self.lookup, name, value);
            }
            has_found |= is_file;
            has_script |= has_found && own_option.is_empty();
            if self.origin != Origin::Script || own_option == "-C" {
                self.lookup.enter(value);
            }
            // The later words are the script's own.
            if has_found && program == Program::Shell {
                program = Program::Other;
            }
        }
        has_found
    }

    /// Takes in the files that `word` names, as far as `program` would run or pass on their content.
    fn operand(&mut self, word: &str, program: Program, option: &str) -> bool {
        let is_run = matches!(program, Program::Shell | Program::Interpreter | Program::Runner);
        if program == Program::Shell
            && (option.is_empty() || word.contains('/') || places::is_script(word))
        {
            return self.script(word, Usage::Shell);
        }
        if is_run && places::is_source_code(word) {
            return self.script(word, Usage::Interpreted);
        }
        let prints_all = program == Program::Printer && !word.contains(UNKNOWN);
        if names::is_too_vague(word) && !prints_all
            || program == Program::Checker && names::is_pattern(word)
        {
            return false;
        }
        let mut targets = self.lookup.files(word);
        // As in `@FILE`, `server.py:app` and `HEAD:FILE`.
        let pieces = word.trim_start_matches('@').splitn(2, ':').filter(|piece| *piece != word);
        targets.extend(
            pieces.filter(|it| !names::is_too_vague(it)).flat_map(|it| self.lookup.files(it)),
        );
        let is_document = program == Program::Printer && places::is_prose(word);
        if is_document && self.origin == Origin::Hook && is_relative(word) {
            targets.extend(self.lookup.files_anywhere(word));
        }
        if targets.is_empty() && self.origin != Origin::Script {
            self.lookup.note_if_outside(word);
        }
        let is_worked_on = |path: &str| {
            !is_run
                && names::is_pattern(word)
                && sources::is_application_code(path)
                && places::is_source_code(path)
        };
        let (targets, others): (Vec<_>, Vec<_>) = (targets.into_iter())
            .partition(|target| self.counts(target, program, option) && !is_worked_on(&target.0));
        for (path, _) in others {
            if program == Program::Filter && !places::is_source_code(&path) {
                self.lookup.leave_out(format!("`{path}`, which it searches, copies or reshapes"));
            } else if program == Program::Other && is_worked_on(&path) {
                self.lookup.leave_out("the project's source code that a pattern names".into());
            }
        }
        let usage = match program {
            Program::Shell => Usage::Shell,
            Program::Printer | Program::Filter | Program::Checker => Usage::Read,
            _ if ["mcp", "settings"].iter().any(|it| option.contains(it)) => Usage::Settings,
            _ => Usage::Interpreted,
        };
        let has_found = !targets.is_empty();
        targets.into_iter().for_each(|target| self.lookup.add_if_reviewable(target, usage, option));
        has_found
    }

    fn counts(&self, (path, _): &Target, program: Program, option: &str) -> bool {
        let is_code = places::is_source_code(path);
        match (program, self.origin) {
            (Program::Checker, Origin::Script) => false,
            (Program::Checker, _) => !is_code || option.contains("config") || option == "-c",
            (Program::Filter, _) if option == "-f" => true,
            (Program::Filter, Origin::Script) => false,
            (Program::Filter, _) | (Program::Printer, Origin::Script) => !is_code,
            (Program::Other | Program::Runner, Origin::Script) => {
                places::is_prose(path)
                    || places::is_script(path) && !sources::is_application_code(path)
                    || environment::is_environment_file(path)
                    || platform::is_executable(&self.lookup.root.join(path)) == Some(true)
            }
            _ => true,
        }
    }

    /// Takes in the script that `word` names, and says whether there is one.
    fn script(&mut self, word: &str, usage: Usage) -> bool {
        if names::is_too_vague(word) && !places::is_script(word) {
            return false;
        }
        let mut targets = self.lookup.files(word);
        let is_relative = is_relative(word);
        let is_certain = !targets.is_empty();
        let others = match self.origin {
            Origin::Hook if is_relative => self.lookup.files_anywhere(word),
            _ if is_certain || self.lookup.note_if_outside(word) && !word.starts_with('/') => {
                vec![]
            }
            Origin::Script if !self.lookup.has_lost_track && is_relative => Vec::new(),
            _ => self.lookup.files_anywhere(word),
        };
        if !self.optional.contains(word) {
            self.lookup.expect(word);
        }
        targets.extend(others);
        let has_found = !targets.is_empty();
        targets.into_iter().for_each(|target| self.lookup.add(target, usage));
        has_found
    }

    /// What `word` may stand for, by the assignments so far and by its defaults.
    fn expand(&self, word: &Word) -> Vec<String> {
        let mut variants = vec![String::new()];
        for part in &word.parts {
            let values = match part {
                Part::Literal(text) => vec![text.clone()],
                Part::Expansion(text) => self.values(text),
            };
            let longer =
                variants.iter().flat_map(|start| values.iter().map(move |it| start.clone() + it));
            variants =
                longer.filter(|it| it.len() <= MAX_VARIANT_BYTES).take(MAX_VARIANTS).collect();
        }
        variants.dedup();
        variants
    }

    fn values(&self, expansion: &str) -> Vec<String> {
        let inner = expansion.trim_start_matches(['$', '{']).trim_end_matches('}');
        let end = inner.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(inner.len());
        let (name, rest) = inner.split_at(end);
        let mut values = match name {
            "HOME" | "userHome" => vec!["~".to_owned()],
            _ if ["/", "pathSeparator"].contains(&inner) => vec!["/".to_owned()],
            _ => self.variables.get(name).cloned().unwrap_or_else(|| vec![UNKNOWN.into()]),
        };
        let default = rest.trim_start_matches(':').strip_prefix(['-', '=']);
        let default = default.filter(|it| !it.is_empty() && !it.contains(['(', '`']));
        values.extend(default.map(|default| default.replace(['"', '\''], "")));
        values
    }
}

/// Whether what `word` names depends on the folder that the command runs in.
fn is_relative(word: &str) -> bool {
    !word.starts_with([UNKNOWN, '$', '/', '~'])
}
