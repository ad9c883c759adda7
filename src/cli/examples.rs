//! The examples that end each command's help.

use clap::Command;

/// One shell line each, which starts with the command that it shows.
const EXAMPLES: &str = include_str!("examples.txt");
const MAX_SHOWN: usize = 3;

const OVERVIEW: &str = "\
Examples:
  credence init  # start a ledger in this project
  credence setup claude  # connect a client: also codex, cursor, gemini, copilot
  credence review  # read and sign the files and notes that wait
  credence run -- claude  # start the client, if all that it loads is signed
  credence trace https://wiki.example/setup  # find all that a bad page led to
  credence verify && credence scan --strict  # what CI runs

`credence help COMMAND` gives a command's options and examples.
Exit codes: 0 done, 1 a check failed or a rule refused, 2 bad usage or input, 3 could not run.";

/// `program`, with examples on itself and on every command below it.
pub(super) fn add_to(program: Command) -> Command {
    program.after_help(OVERVIEW).mut_subcommands(|command| add_below("credence", command))
}

fn add_below(parent: &str, command: Command) -> Command {
    let path = format!("{parent} {}", command.get_name());
    let first_of = |child: &Command| of(format!("{path} {}", child.get_name())).next();
    let shown: Vec<_> = match command.has_subcommands() {
        true => command.get_subcommands().filter_map(first_of).take(MAX_SHOWN).collect(),
        false => of(path.clone()).collect(),
    };
    let help = format!("Examples:\n  {}", shown.join("\n  "));
    command.after_help(help).mut_subcommands(|child| add_below(&path, child))
}

fn of(path: String) -> impl Iterator<Item = &'static str> {
    EXAMPLES.lines().filter(move |line| {
        line.strip_prefix(&path).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::parser;

    fn examples_in_help(command: &Command) -> Vec<String> {
        let help = command.clone().render_help().to_string();
        let (_, examples) = help.split_once("Examples:\n").unwrap();
        examples.lines().map_while(|line| Some(line.strip_prefix("  ")?.to_owned())).collect()
    }

    /// The command that a shell line runs, by the real parser.
    fn parsed_as(line: &str) -> String {
        let words = shlex::split(line).unwrap().into_iter();
        let words = words.take_while(|word| word != ">" && word != "<");
        let matches = parser().try_get_matches_from(words);
        let matches = matches.unwrap_or_else(|cause| panic!("{line}\n{cause}"));
        let below = std::iter::successors(matches.subcommand(), |(_, it)| it.subcommand());
        below.fold("credence".to_owned(), |path, (name, _)| format!("{path} {name}"))
    }

    /// Checks the commands below `parent`, and gives the examples of those that have none below.
    fn check_below(parent: &Command, path: &str) -> Vec<String> {
        let mut of_leaves = Vec::new();
        for command in parent.get_subcommands() {
            let path = format!("{path} {}", command.get_name());
            let shown = examples_in_help(command);
            assert!((1..=MAX_SHOWN).contains(&shown.len()), "{path}: {shown:?}");
            if command.has_subcommands() {
                shown.iter().for_each(|line| assert!(parsed_as(line).starts_with(&path), "{line}"));
                of_leaves.extend(check_below(command, &path));
            } else {
                shown.iter().for_each(|line| assert_eq!(parsed_as(line), path));
                of_leaves.extend(shown);
            }
        }
        of_leaves
    }

    #[test]
    fn every_command_shows_examples_that_parse_as_that_command() {
        let shown = check_below(&parser(), "credence");
        for line in EXAMPLES.lines() {
            assert!(shown.iter().any(|it| it == line), "no command shows `{line}`");
        }
        for line in examples_in_help(&parser()).iter().flat_map(|line| line.split(" && ")) {
            assert_ne!(parsed_as(line), "credence");
        }
    }
}
