//! Recognises an agent's calls to commands that are not an agent's to run.
//!
//! This is a guard rail. A script can hide a call from any reader of shell text; what stops that
//! call from signing is the passphrase on the reviewer's key.

mod allowed;
pub(super) mod private;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use crate::{
    clients::is_credence,
    text::shell::{Command, Part, Script, Word},
};

const PROGRAM: &str = "credence";
const KEY_VARIABLE: &str = "CREDENCE_KEY";

/// Programs that only read, print or store their arguments.
#[rustfmt::skip]
const PLAIN_PROGRAMS: &[&str] = &[
    "[", "[[", "ack", "ag", "cat", "cd", "chmod", "command", "cp", "curl", "diff", "du", "echo",
    "egrep", "fgrep", "file", "gh", "grep", "head", "jq", "ln", "ls", "man", "mkdir", "mv", "pgrep",
    "printf", "rg", "rm", "sed", "sort", "stat", "tail", "tar", "tee", "test", "touch", "type",
    "wc", "which",
];

/// The words by which `git` and `find` run a command. Without one, they are plain programs.
const RUNNING_WORDS: &[&str] =
    &["-c", "-exec", "-execdir", "-ok", "-okdir", "-x", "--exec", "foreach", "run"];

/// Programs that may take any argument for a script.
const SCRIPT_RUNNERS: &[&str] = &[
    ".",
    "alias",
    "concurrently",
    "git",
    "hyperfine",
    "parallel",
    "screen",
    "source",
    "ssh",
    "tmux",
];

/// Options whose value is a script, in many programs.
const SCRIPT_OPTIONS: &[&str] = &["-c", "-e", "-x", "--command", "--exec", "--run"];

const INTERPRETERS: &[&str] = &["awk", "bun", "deno", "node", "perl", "php", "python", "ruby"];
/// Parts of the names by which their languages start a program.
const SPAWNING_CALLS: &[&str] = &["exec", "popen", "spawn", "subprocess", "system"];

/// Why an agent may not run `script`, if it may not.
pub(super) fn objection(script: &str) -> Option<String> {
    let script = Script::parse(script);
    if script.is_over_limit {
        return Some("This command is too long or too deeply nested to be checked.".to_owned());
    }
    let mut variables = HashMap::new();
    script.commands.iter().find_map(|command| {
        let values = command.assignments.iter().map(|it| (it.name.as_str(), it.value.to_string()));
        variables.extend(values);
        check(command, &variables)
    })
}

fn check(command: &Command, variables: &HashMap<&str, String>) -> Option<String> {
    let wrappers = &command.words[..command.words.len() - command.unwrapped().len()];
    let sets_key = |word: &Word| word.to_string().starts_with(&format!("{KEY_VARIABLE}="));
    if command.assignments.iter().any(|it| it.name == KEY_VARIABLE) || wrappers.iter().any(sets_key)
    {
        return Some(allowed::not_yours(&format!("Setting {KEY_VARIABLE}")));
    }
    let mut words: Vec<_> =
        command.unwrapped().iter().flat_map(|word| expand(word, variables)).collect();
    if wrappers.iter().any(|word| word.program_name() == "xargs") {
        words.push("$INPUT".to_owned());
    }
    let (program, arguments) = words.split_first()?;
    if is_credence(program) || expands_to_credence(program) {
        return allowed::objection(arguments);
    }
    let name = Word::from(program.as_str()).program_name();
    let runs_nothing = match name.as_str() {
        "git" | "find" => !arguments.iter().any(|it| RUNNING_WORDS.contains(&it.as_str())),
        // Their `-p`, `-t` and `-k` name a package, an image or tests.
        "cargo" | "docker" | "podman" => {
            arguments.first().is_some_and(|it| ["build", "test"].contains(&it.as_str()))
        }
        "pytest" => true,
        name => PLAIN_PROGRAMS.contains(&name),
    };
    if runs_nothing {
        return None;
    }
    let is_renamed = |word: &String| word.split_once('=').is_some_and(|(_, it)| is_credence(it));
    if name == "alias" && arguments.iter().any(is_renamed)
        || name == "parallel"
            && arguments.windows(2).any(|it| is_credence(&it[0]) && it[1] == ":::")
    {
        return Some(allowed::not_yours(
            "Running `credence` with a command that is not spelled out",
        ));
    }
    let code = code_among(&name, arguments, command);
    let scripts = arguments.windows(2).filter(|it| SCRIPT_OPTIONS.contains(&it[0].as_str()));
    call_among(arguments)
        .or_else(|| code.iter().find_map(|it| call_among(&loose_words(it))))
        .or_else(|| scripts.into_iter().find_map(|it| call_in_script(&it[1])))
}

/// The objection to a command of `text`, which may be a script, that starts `credence`.
fn call_in_script(text: &str) -> Option<String> {
    Script::parse(text).commands.iter().find_map(|command| {
        let words: Vec<_> = command.unwrapped().iter().map(Word::to_string).collect();
        is_credence(words.first()?).then(|| call_among(&words))?
    })
}

/// The objection to `credence COMMAND` anywhere in the arguments of a program that may run them.
fn call_among(words: &[String]) -> Option<String> {
    let calls = words.iter().enumerate().filter(|(_, word)| is_credence(word));
    calls
        .map(|(position, _)| &words[position + 1..])
        .filter(|arguments| allowed::names_a_command(arguments))
        // Cargo and npm end their own options with `--`.
        .find_map(|it| allowed::objection(it.strip_prefix(&["--".to_owned()]).unwrap_or(it)))
}

/// The texts that the program `name` may run as code.
fn code_among(name: &str, arguments: &[String], command: &Command) -> Vec<String> {
    let all = arguments.iter().cloned().chain(command.input.iter().map(Word::to_string));
    if INTERPRETERS.iter().any(|it| name.starts_with(it)) {
        all.filter(|code| SPAWNING_CALLS.iter().any(|it| code.to_lowercase().contains(it)))
            .collect()
    } else if SCRIPT_RUNNERS.contains(&name)
        || arguments.first().is_some_and(|it| it.starts_with("<("))
    {
        all.collect()
    } else {
        Vec::new()
    }
}

/// The words of code in any language.
fn loose_words(code: &str) -> Vec<String> {
    let words = code.split(|it: char| !it.is_alphanumeric() && !"-_./".contains(it));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The word, or the words of the value that the script gave to the variable that it names.
fn expand(word: &Word, variables: &HashMap<&str, String>) -> Vec<String> {
    if let Some(text) = word.literal() {
        return vec![text.to_owned()];
    }
    let value = match &word.parts[..] {
        [Part::Expansion(source)] => variables.get(source.trim_matches(['$', '{', '}'])),
        _ => None,
    };
    value.and_then(|value| shlex::split(value)).unwrap_or_else(|| vec![word.to_string()])
}

/// `$CREDENCE_BIN` or `$(which credence)`, but not `$CREDENCE_HOME/other`.
fn expands_to_credence(program: &str) -> bool {
    program.starts_with(['$', '`']) && Word::from(program).program_name().contains(PROGRAM)
}
