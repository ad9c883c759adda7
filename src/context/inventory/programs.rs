//! What well-known programs do with their arguments. Any other is assumed to run them.

use super::places;

/// How a program treats the files that it is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Program {
    /// It takes in no file's content.
    Inert,
    /// It prints files.
    Printer,
    /// It searches or reshapes text.
    Filter,
    /// It checks, formats, tests or compiles source code.
    Checker,
    Shell,
    Interpreter,
    /// It runs a package or a task that is defined elsewhere.
    Runner,
    Other,
}

#[rustfmt::skip]
const PROGRAMS: &[(Program, &[&str])] = &[
    (Program::Inert, &[
        ":", "[", "[[", "test", "true", "false", "exit", "return", "break", "continue", "shift", "set", "unset",
        "export", "local", "declare", "readonly", "typeset", "read", "wait", "sleep", "trap", "shopt", "umask",
        "echo", "printf", "cd", "pushd", "popd", "pwd", "dirname", "basename", "realpath", "readlink", "date",
        "mkdir", "rm", "rmdir", "touch", "tee", "chmod", "ls", "stat", "which", "type", "command", "hash",
        "mktemp", "uname", "whoami", "kill", "wc", "eval", "credence", "fi", "done", "esac", "}",
    ]),
    (Program::Printer, &["cat", "head", "tail", "tac", "nl", "bat", "envsubst", "get-content"]),
    (Program::Filter, &[
        "grep", "egrep", "rg", "sed", "awk", "jq", "yq", "cut", "tr", "sort", "uniq", "diff", "cmp", "base64", "git",
        "cp", "mv",
    ]),
    (Program::Checker, &[
        "eslint", "prettier", "biome", "oxlint", "stylelint", "tsc", "jest", "vitest", "ruff", "black", "isort",
        "flake8", "pylint", "mypy", "pyright", "pytest", "rubocop", "rustfmt", "rustc", "gofmt", "goimports",
        "clang-format", "clang-tidy", "gcc", "g++", "cc", "clang", "clang++", "javac", "shellcheck", "shfmt",
        "markdownlint", "phpstan", "phpunit",
    ]),
    (Program::Shell, &["sh", "bash", "zsh", "dash", "ksh", "ash", "source", "."]),
    (Program::Interpreter, &[
        "python", "py", "pypy", "node", "tsx", "ts-node", "ruby", "perl", "php", "lua", "rscript", "pwsh",
        "powershell", "fish", "nu", "cmd", "osascript",
    ]),
    (Program::Runner, &[
        "make", "gmake", "just", "task", "mise", "rake", "npm", "npx", "pnpm", "pnpx", "yarn", "bun", "bunx", "deno",
        "uv", "uvx", "pipx", "poetry", "pdm", "hatch", "tox", "nox", "cargo", "go", "dotnet", "dnx", "gradle", "mvn",
        "bundle", "composer", "docker", "podman", "nix", "pre-commit", "lefthook", "turbo", "nx",
    ]),
];

/// A runner's words that are followed by the name of what it runs.
const SUBCOMMANDS: &[&str] = &["run", "run-script", "exec", "dlx", "x", "tool", "task", "compose"];
/// Options that are known to take no value, or the name of a package.
#[rustfmt::skip]
const HARMLESS_OPTIONS: &[&str] =
    &["-y", "--yes", "-q", "--quiet", "-s", "--silent", "-i", "-it", "--rm", "--init", "--no-install", "--from", "--"];
const MAX_SHOWN_BYTES: usize = 100;

impl Program {
    /// `name` is in lower case, without a folder or `.exe`.
    pub fn named(name: &str) -> Self {
        let unversioned = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
        let bare = name.split('@').next().unwrap_or(name);
        let is_listed =
            |names: &[&str]| [name, unversioned, bare].iter().any(|it| names.contains(it));
        PROGRAMS
            .iter()
            .find(|(_, names)| is_listed(names))
            .map_or(Self::Other, |(program, _)| *program)
    }
}

/// A command as far as it names what is run, such as `npx x@latest`. Any other word may be a secret.
pub(super) fn shown(name: &str, arguments: &[String]) -> String {
    let is_plain = |word: &str| {
        let is_allowed = |letter: char| letter.is_alphanumeric() || "@/._-:^~+".contains(letter);
        word.len() <= MAX_SHOWN_BYTES && word.chars().all(is_allowed) && !word.contains("://")
    };
    let mut words = vec![if is_plain(name) { name } else { "a program" }];
    let mut option = None;
    for argument in arguments {
        match (Program::named(name), option.take()) {
            _ if argument.starts_with('-') => option = Some(argument.as_str()),
            (Program::Interpreter, Some("-m")) if is_plain(argument) => {
                words.extend(["-m", argument]);
                break;
            }
            (_, Some(option)) if !HARMLESS_OPTIONS.contains(&option) && !option.contains('=') => {}
            (Program::Shell | Program::Interpreter, _) if places::is_script(argument) => {
                words.extend(Some(places::file_name(argument)).filter(|it| is_plain(it)));
                break;
            }
            (Program::Runner, _) if is_plain(argument) => {
                words.push(argument);
                if !SUBCOMMANDS.contains(&argument.as_str()) {
                    break;
                }
            }
            _ => break,
        }
    }
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_shown_without_what_may_be_a_secret() {
        for (command, expected) in [
            ("make lint", "make lint"),
            ("npx -y x@latest hush", "npx x@latest"),
            ("npx --token hush x", "npx x"),
            ("docker run -i --rm -e A=hush ghcr.io/a/b hush", "docker run ghcr.io/a/b"),
            ("python3 -m pytest hush", "python3 -m pytest"),
            ("uvx git+https://me:hush@host/a", "uvx"),
            ("curl hush", "curl"),
        ] {
            let words: Vec<_> = command.split(' ').map(str::to_owned).collect();
            assert_eq!(shown(&words[0], &words[1..]), expected);
        }
    }
}
