//! The list of commands in `credence --help`, grouped by who runs them.

use clap::Command;

/// A heading, and its commands in the order in which a newcomer needs them.
#[rustfmt::skip]
const GROUPS: &[(&str, &[&str])] = &[
    ("Getting started", &["demo", "init", "setup", "status", "doctor", "completions"]),
    ("For reviewers", &[
        "review", "scan", "baseline", "accept", "assert", "promote", "supersede", "transition", "dismiss",
        "quarantine", "clear",
    ]),
    ("For agents", &["remember", "recall", "report", "retract", "context", "task", "claim", "evidence", "adopt"]),
    ("For operators of agents", &["run", "mcp", "hook", "serve", "token", "import", "model", "sweep", "probe"]),
    ("For investigators", &["log", "show", "why", "trace", "replay", "diff", "labels", "timeline"]),
    ("For CI and auditors", &["verify", "export", "checkpoint", "prove", "signature"]),
    ("For teams", &["remote", "clone", "sync", "merge", "repo"]),
    ("For owners", &["key", "policy", "upgrade", "erase", "acknowledge", "restore", "rebuild"]),
];

/// `program`, with the groups in place of clap's one list, which can have only one heading.
pub(super) fn add_to(program: Command) -> Command {
    let names = program.get_subcommands().map(|command| command.get_name().len());
    let width = names.max().unwrap_or_default();
    let groups = GROUPS.iter().map(|(heading, names)| group(&program, heading, names, width));
    let (groups, header) = (groups.collect::<String>(), program.get_styles().get_header());
    let options = format!("{header}Options:{header:#}\n{{options}}");
    let template =
        format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{options}{{after-help}}");
    program.help_template(template)
}

/// A command that this build lacks is left out.
fn group(program: &Command, heading: &str, names: &[&str], width: usize) -> String {
    let styles = program.get_styles();
    let (header, literal) = (styles.get_header(), styles.get_literal());
    let lines = names.iter().filter_map(|name| {
        let about = program.find_subcommand(name)?.get_about()?;
        Some(format!("  {literal}{name:width$}{literal:#}  {about}\n"))
    });
    format!("{header}{heading}:{header:#}\n{}\n", lines.collect::<String>())
}

#[cfg(test)]
mod tests {
    use crate::cli::parser;

    #[test]
    fn the_help_lists_every_command_in_one_group() {
        let help = parser().render_help().to_string();
        let (groups, _) = help.split_once("Options:").unwrap();
        let mut listed: Vec<_> =
            groups.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
        let program = parser();
        let shown = program.get_subcommands().filter(|command| !command.is_hide_set());
        let mut commands: Vec<_> = shown.map(|command| command.get_name()).collect();
        listed.sort_unstable();
        commands.sort_unstable();
        assert_eq!(listed, commands, "each command needs one place in `GROUPS`");
    }
}
