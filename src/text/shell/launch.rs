//! Programs that start other programs: wrappers, which take a command, and shells, which take text.

use super::{Command, Word};

/// Each wrapper's name, its options that take a value, and how many operands come before the command.
#[rustfmt::skip]
const WRAPPERS: &[(&str, &[&str], usize)] = &[
    ("builtin", &[], 0), ("busybox", &[], 0), ("caffeinate", &["-t", "-w"], 0), ("chronic", &[], 0),
    ("chrt", &[], 1), ("command", &[], 0), ("coproc", &[], 0), ("doas", &["-u", "-C"], 0),
    ("env", &["-u", "-C", "--unset", "--chdir"], 0), ("exec", &["-a"], 0), ("flock", &["-w", "-E"], 1),
    ("ionice", &["-c", "-n"], 0), ("nice", &["-n"], 0), ("nohup", &[], 0), ("setsid", &[], 0),
    ("stdbuf", &["-i", "-o", "-e"], 0), ("strace", &["-o", "-e", "-s", "-p"], 0),
    ("sudo", &["-u", "-g", "-C", "-D", "-p", "--user", "--group"], 0), ("taskset", &[], 1),
    ("time", &["-f", "-o"], 0), ("timeout", &["-k", "-s", "--kill-after", "--signal"], 1),
    ("gtimeout", &["-k", "-s"], 1), ("unbuffer", &[], 0),
    ("xargs", &["-a", "-d", "-E", "-I", "-L", "-n", "-P", "-s"], 0),
    // Keywords, which a text with syntax errors leaves among its words.
    ("!", &[], 0), ("{", &[], 0), ("do", &[], 0), ("elif", &[], 0), ("else", &[], 0), ("if", &[], 0),
    ("then", &[], 0), ("until", &[], 0), ("while", &[], 0),
];

/// They run the argument of `-c`, or else their input.
const SHELLS: &[&str] =
    &["ash", "bash", "csh", "dash", "fish", "ksh", "mksh", "script", "sh", "su", "tcsh", "zsh"];

/// They join their arguments into one script.
const JOINING_SHELLS: &[&str] = &["cmd", "eval", "powershell", "pwsh", "watch"];

pub(super) fn unwrapped(mut words: &[Word]) -> &[Word] {
    while let Some((program, arguments)) = words.split_first() {
        let name = program.program_name();
        let Some((_, with_values, operands)) = WRAPPERS.iter().find(|(it, ..)| *it == name) else {
            break;
        };
        let (mut start, mut operands) = (0, *operands);
        while let Some(argument) = arguments.get(start).map(Word::to_string) {
            match argument.as_str() {
                // These only look a name up, or take a script.
                "-v" | "-V" if name == "command" => return words,
                "-S" | "--split-string" if name == "env" => return words,
                "-c" | "--command" if name == "flock" => return words,
                option if with_values.contains(&option) => start += 1,
                option if option.starts_with('-') || is_assignment(option) => {}
                _ if operands > 0 => operands -= 1,
                _ => break,
            }
            start += 1;
        }
        match arguments.get(start..) {
            Some(rest) if !rest.is_empty() => words = rest,
            _ => break,
        }
    }
    words
}

/// The scripts that `command` gives to a shell. `sources` are piped into it.
pub(super) fn inner_scripts(command: &Command, sources: &[Command]) -> Vec<String> {
    let Some((program, arguments)) = command.unwrapped().split_first() else { return Vec::new() };
    let name = program.program_name();
    let arguments: Vec<_> = arguments.iter().map(Word::to_string).collect();
    let after = |is_option: fn(&str) -> bool| {
        arguments.iter().position(|it| is_option(it)).map(|at| &arguments[at + 1..])
    };
    let is_option =
        |word: &&String| word.starts_with('-') || word.starts_with('/') && word.len() == 2;
    match name.as_str() {
        "trap" => arguments.iter().find(|it| !is_option(it)).cloned().into_iter().collect(),
        "env" => after(|it| it == "-S" || it == "--split-string")
            .map(|it| it.join(" "))
            .into_iter()
            .collect(),
        "flock" => after(takes_script).and_then(<[_]>::first).cloned().into_iter().collect(),
        name if JOINING_SHELLS.contains(&name) => {
            let named = after(|it| it.eq_ignore_ascii_case("-command")).unwrap_or(&arguments);
            let is_interval = |word: &&String| word.parse::<f32>().is_ok();
            let script = named.iter().skip_while(|it| is_option(it) || is_interval(it));
            vec![script.cloned().collect::<Vec<_>>().join(" ")]
        }
        name if SHELLS.contains(&name) => match after(takes_script) {
            Some(rest) => rest.iter().find(|it| !is_option(it)).cloned().into_iter().collect(),
            None if reads_input(&arguments) => {
                let input = sources.iter().chain([command]).flat_map(|it| &it.input);
                input.map(Word::to_string).chain(sources.iter().filter_map(printed)).collect()
            }
            None => Vec::new(),
        },
        _ => Vec::new(),
    }
}

/// `-c`, alone or among other letters, as in `bash -lc`.
fn takes_script(option: &str) -> bool {
    option == "--command"
        || option.starts_with('-') && !option.starts_with("--") && option.contains('c')
}

/// Whether a shell with these arguments has no script file.
fn reads_input(arguments: &[String]) -> bool {
    arguments.iter().any(|it| it == "-s")
        || arguments
            .iter()
            .all(|it| it.starts_with('-') || ["pipefail", "/dev/stdin"].contains(&it.as_str()))
}

/// What `echo` or `printf` writes, as far as its words tell.
fn printed(command: &Command) -> Option<String> {
    let (program, arguments) = command.unwrapped().split_first()?;
    let words = arguments.iter().map(Word::to_string).skip_while(|it| it.starts_with(['-', '%']));
    ["echo", "printf"]
        .contains(&program.program_name().as_str())
        .then(|| words.collect::<Vec<_>>().join(" ").replace("\\n", "\n"))
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
    })
}
