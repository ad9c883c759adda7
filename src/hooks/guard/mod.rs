//! Recognises an agent's calls to commands that are not an agent's to run.
//!
//! This is a guard rail. A script can hide a call from any reader of shell text; what stops that
//! call from signing is the passphrase on the reviewer's key.

pub(super) mod private;
pub(super) mod shell;

use shell::Simple;

/// What an agent may run. Any other command is denied, so a new one is safe until listed here.
const AGENT_COMMANDS: &[&[&str]] = &[
    &["remember"],
    &["claim"],
    &["evidence"],
    &["adopt"],
    &["recall"],
    &["report"],
    &["retract"],
    &["import"],
    &["task"],
    &["context"],
    &["scan"],
    &["baseline", "plan"],
    &["labels"],
    &["verify"],
    &["status"],
    &["doctor"],
    &["key", "list"],
    &["policy", "show"],
    &["mcp"],
    &["hook"],
    &["demo"],
    &["completions"],
    &["help"],
];

/// Commands that print statements whatever the gate would say.
const UNGATED_READS: &[&str] =
    &["show", "log", "why", "export", "replay", "diff", "trace", "timeline", "prove"];

const DENIED_OPTIONS: &[&str] = &[
    // These choose a key, or sign as the reviewer.
    "--key",
    "--reviewer",
    "--confirm-reviewed",
    // The past holds beliefs that have since been quarantined.
    "--at",
    // A task's workers are the operator's to choose.
    "--command",
    "--endpoint",
    "--workers",
];
const GLOBAL_OPTIONS_WITH_VALUES: &[&str] = &["-C", "--ledger-id"];
const KEY_ASSIGNMENT: &str = "CREDENCE_KEY=";

/// Programs and keywords that run a command given in their later words.
const WRAPPERS: &[&str] = &[
    "!", "{", "builtin", "chronic", "command", "do", "doas", "elif", "else", "env", "exec", "find",
    "if", "ionice", "mise", "nice", "nohup", "parallel", "setsid", "stdbuf", "strace", "sudo",
    "then", "time", "timeout", "unbuffer", "until", "while", "xargs",
];

/// Programs that run a script given as an argument or on standard input.
const SHELLS: &[&str] = &[
    "bash",
    "cmd",
    "dash",
    "eval",
    "fish",
    "ksh",
    "powershell",
    "pwsh",
    "script",
    "sh",
    "su",
    "tmux",
    "watch",
    "zsh",
];
const NESTED_SHELLS_LIMIT: usize = 8;
/// Far more than a model writes in one turn.
const SCRIPT_LIMIT_BYTES: usize = 1 << 20;

/// Why an agent may not run `script`, if it may not.
pub(super) fn objection(script: &str) -> Option<String> {
    if script.len() > SCRIPT_LIMIT_BYTES {
        return Some("This command is too long to be checked.".to_owned());
    }
    within(script, 0)
}

/// Whether `word` is a name or path of this program.
pub(super) fn is_credence(word: &str) -> bool {
    program_name(word) == "credence"
}

fn within(script: &str, depth: usize) -> Option<String> {
    if depth > NESTED_SHELLS_LIMIT {
        return Some("This command nests too many shells to be checked.".to_owned());
    }
    let commands = shell::commands(script);
    let direct = commands.iter().find_map(|command| check(command, depth));
    direct.or_else(|| commands.windows(2).find_map(|pair| check_piped(&pair[0], &pair[1], depth)))
}

/// A shell with no script of its own runs what the command before it prints.
fn check_piped(source: &Simple, sink: &Simple, depth: usize) -> Option<String> {
    let (program, options) = sink.words.split_first()?;
    if !SHELLS.contains(&program_name(program).as_str())
        || !options.iter().all(|word| word.starts_with('-'))
    {
        return None;
    }
    let printed = source.words.iter().skip(1).skip_while(|word| word.starts_with('-'));
    let printed = [printed.cloned().collect::<Vec<_>>().join(" ")];
    printed.iter().chain(&source.input).find_map(|script| within(script, depth + 1))
}

fn check(command: &Simple, depth: usize) -> Option<String> {
    let words = &command.words;
    let start = words.iter().position(|word| !is_assignment(word)).unwrap_or(words.len());
    let first = words.get(start).map(|word| program_name(word)).unwrap_or_default();
    let is_wrapped = WRAPPERS.contains(&first.as_str());
    let takes_assignments = is_wrapped || ["export", "declare"].contains(&first.as_str());
    let assignments = if takes_assignments { &words[..] } else { &words[..start] };
    if assignments.iter().any(|word| word.starts_with(KEY_ASSIGNMENT)) {
        return Some(not_yours("Setting CREDENCE_KEY"));
    }
    let candidates =
        words.iter().enumerate().skip(start).take(if is_wrapped { usize::MAX } else { 1 });
    for (index, word) in candidates {
        let arguments = &words[index + 1..];
        if is_credence(word) && !names_a_file(&words[..index]) {
            return check_arguments(arguments);
        }
        if SHELLS.contains(&program_name(word).as_str()) {
            // `sh -c SCRIPT` takes one word for its script, and `eval` all of them.
            let rest = arguments.iter().skip_while(|word| word.starts_with(['-', '/']));
            let joined = [rest.cloned().collect::<Vec<_>>().join(" ")];
            let mut scripts = arguments.iter().chain(&command.input).chain(&joined);
            return scripts.find_map(|script| within(script, depth + 1));
        }
    }
    None
}

/// Whether the word after `before` is a wrapper's operand, as in `find . -name credence`.
fn names_a_file(before: &[String]) -> bool {
    match before {
        [first, .., last] if first == "find" => !last.starts_with("-exec"),
        [only] => only == "find",
        [.., last] => ["-C", "-u", "cd"].contains(&last.as_str()),
        [] => false,
    }
}

fn check_arguments(arguments: &[String]) -> Option<String> {
    let options = arguments.iter().take_while(|word| *word != "--");
    let options: Vec<_> = options.filter_map(|word| word.split('=').next()).collect();
    if options.iter().any(|option| ["-h", "--help"].contains(option)) {
        return None;
    }
    if let Some(option) = options.iter().find(|option| DENIED_OPTIONS.contains(option)) {
        return Some(not_yours(&format!("`credence` with `{option}`")));
    }
    let verbs = verbs(arguments);
    let verb = *verbs.first()?;
    if UNGATED_READS.contains(&verb) {
        Some(format!(
            "`credence {verb}` shows text that no reviewer has approved for agents. Use `credence \
             recall`, or the `recall` and `why` tools of the credence MCP server."
        ))
    } else if AGENT_COMMANDS.iter().any(|allowed| verbs.starts_with(allowed)) {
        None
    } else {
        Some(not_yours(&format!("This use of `credence {verb:.40}`")))
    }
}

/// The words that are not options: the command, then its subcommand or operands.
fn verbs(arguments: &[String]) -> Vec<&str> {
    let mut words = arguments.iter().map(String::as_str);
    let mut verbs = Vec::new();
    while let Some(word) = words.next() {
        if GLOBAL_OPTIONS_WITH_VALUES.contains(&word) {
            words.next();
        } else if !word.starts_with('-') {
            verbs.push(word);
        }
    }
    verbs
}

fn not_yours(what: &str) -> String {
    format!(
        "{what} is for a person, not an agent. Ask the user to run it in their own terminal, or \
         to run `credence review`. You may use `remember`, `recall`, `report` and `retract`."
    )
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
    })
}

/// macOS and Windows find a program in any letter case.
fn program_name(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_ascii_lowercase();
    name.trim_end_matches(".exe").to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reviewer_commands_are_found_however_an_agent_usually_writes_them() {
        for script in [
            "credence promote 01ab --reason ok",
            "credence --json -C recall baseline approve --confirm-reviewed",
            "cd app && ./target/release/credence clear x --reason y",
            "A=1 sudo -E timeout 5 Credence.exe key add k.pub",
            "bash -lc 'credence review'",
            "eval credence policy set p.toml",
            "sh <<EOF\ncredence erase x\nEOF",
            "cat <<EOF | bash -e\ncredence erase x\nEOF",
            "echo credence promote x | sh",
            "echo \"$(credence show x)\"",
            "$(which credence) log",
            "for id in a b; do credence promote $id; done",
            "ls | xargs -n1 credence why",
            "find . -name '*.md' -exec credence quarantine {} \\;",
            "credence \\\n  2>/dev/null export out.jsonl",
            "credence $VERB x",
            "credence remember x --key ~/.ssh/id_ed25519",
            "credence --key=k recall",
            "credence remember x --reviewer",
            "export CREDENCE_KEY=k",
            "CREDENCE_KEY=k credence recall",
            "credence checkpoint",
            "credence sweep",
            "credence prove inclusion 3 --up-to secret",
            "credence recall --at 3",
            "credence task run t.json --command='credence log'",
            "credence scan --write-baseline --confirm-reviewed",
            "credence setup claude --remove",
            "credence promote --reason r -- --help",
        ] {
            assert!(objection(script).is_some(), "{script}");
        }
    }

    #[test]
    fn an_agents_own_commands_and_mere_mentions_pass() {
        for script in [
            "credence",
            "credence --version",
            "credence promote --help",
            "credence -C app recall 'promote log' --json | jq .",
            "credence remember 'use --key with credence promote' --evidence tool_result:x",
            "credence baseline plan && credence scan --strict",
            "cd credence && git -C credence log",
            "timeout 5 git -C credence log",
            "find credence -name credence -type f",
            "command -v credence",
            "echo credence promote x | sh save.sh",
            "grep -rn 'credence promote' docs; grep CREDENCE_KEY= README.md",
            "echo credence promote x # credence log",
            "git commit -m \"$(cat <<'EOF'\nDon't run\ncredence promote x\nEOF\n)\"",
            "curl --key client.pem https://example.invalid",
        ] {
            assert_eq!(objection(script), None, "{script}");
        }
    }
}
