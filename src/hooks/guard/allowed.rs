//! Which uses of `credence` are an agent's.

/// What an agent may run. Any other command is denied, so a new one is safe until listed here.
#[rustfmt::skip]
const AGENT_COMMANDS: &[&[&str]] = &[
    &["remember"], &["claim"], &["evidence"], &["adopt"], &["recall"], &["report"], &["retract"],
    &["import"], &["task"], &["context"], &["scan"], &["baseline", "plan"], &["labels"],
    &["verify"], &["status"], &["doctor"], &["key", "list"], &["policy", "show"],
    &["model", "status"], &["mcp"], &["hook"], &["demo"], &["completions"], &["help"],
];

/// The options with which an agent may state something. A new one could speak for a person.
#[rustfmt::skip]
const STATEMENT_OPTIONS: &[&str] = &[
    "--confidence", "--evidence", "--expires", "--json", "--ledger-id", "--object", "--origin",
    "--relation", "--replaces", "--repo", "--scope", "--sensitivity", "--session", "--subject",
];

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

/// Commands that print statements whatever the gate would say.
const UNGATED_READS: &[&str] =
    &["show", "log", "why", "export", "replay", "diff", "trace", "timeline", "prove"];

/// The other commands that are for people. They tell a call from a mention where the program in
/// front is unknown: `uv run credence promote` from `pytest -k credence tests`.
#[rustfmt::skip]
const PERSON_COMMANDS: &[&str] = &[
    "accept", "acknowledge", "assert", "assert", "baseline", "checkpoint", "clear", "clone", "dismiss", "erase",
    "init", "key", "merge", "model", "policy", "probe", "promote", "quarantine", "rebuild", "remote",
    "repo", "restore", "review", "run", "serve", "setup", "signature", "supersede", "sweep", "sync",
    "token", "transition", "upgrade",
];

/// Why an agent may not run `credence` with these arguments, if it may not.
pub(super) fn objection(arguments: &[String]) -> Option<String> {
    let options = arguments.iter().take_while(|word| *word != "--");
    let options: Vec<_> = options.filter_map(|word| word.split('=').next()).collect();
    if options.iter().any(|option| ["-h", "--help"].contains(option)) {
        return None;
    }
    let verbs = verbs(arguments);
    let is_statement = matches!(verbs.first(), Some(&("remember" | "claim")));
    let is_denied = |option: &&&str| {
        DENIED_OPTIONS.contains(option)
            || is_statement && option.starts_with("--") && !STATEMENT_OPTIONS.contains(option)
    };
    if let Some(option) = options.iter().find(is_denied) {
        return Some(not_yours(&format!("`credence` with `{option:.40}`")));
    }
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

/// Whether the arguments begin with a command that `credence` is known to have.
pub(super) fn names_a_command(arguments: &[String]) -> bool {
    verbs(arguments).first().is_some_and(|verb| {
        [UNGATED_READS, PERSON_COMMANDS].concat().contains(verb)
            || AGENT_COMMANDS.iter().any(|allowed| allowed.starts_with(&[verb]))
    })
}

pub(super) fn not_yours(what: &str) -> String {
    format!(
        "{what} is for a person, not an agent. Ask the user to run it in their own terminal, or \
         to run `credence review`. You may use `remember`, `recall`, `report` and `retract`."
    )
}

/// The first words that are not options: the command, then its subcommand or operand.
fn verbs(arguments: &[String]) -> Vec<&str> {
    let mut words = arguments.iter().map(String::as_str);
    let mut verbs = Vec::new();
    while let Some(word) = words.next().filter(|_| verbs.len() < 2) {
        if GLOBAL_OPTIONS_WITH_VALUES.contains(&word) {
            words.next();
        } else if !word.starts_with('-') {
            verbs.push(word);
        }
    }
    verbs
}
