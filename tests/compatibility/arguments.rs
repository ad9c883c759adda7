//! Every command, flag and listed value of the release is still understood.
//!
//! A line of `arguments.txt` is a command and what it takes. `?` stands for any value, and commas
//! join positional arguments.

use crate::{common::Sandbox, recorded};

/// `--help` comes last, so that the words before it are parsed and nothing runs.
fn is_understood(sandbox: &Sandbox, command: &str, argument: &str) -> bool {
    let words = command.split(' ').skip(1).chain(argument.split_terminator(','));
    let run = sandbox.run(&words.chain(["--help"]).collect::<Vec<_>>());
    run.code == 0 || (argument.contains('?') && run.stderr.contains("invalid value '?'"))
}

#[test]
fn every_released_command_and_flag_is_understood() {
    let sandbox = Sandbox::outside_git();
    let mut lost = Vec::new();
    for line in std::fs::read_to_string(recorded("arguments.txt")).unwrap().lines() {
        let (command, arguments) = line.split_once(':').unwrap();
        let gone = arguments.split(' ').filter(|it| !is_understood(&sandbox, command, it));
        lost.extend(gone.map(|argument| format!("{command} {argument}")));
    }
    assert!(lost.is_empty(), "no longer understood: {lost:#?}");
}

#[test]
fn an_unknown_command_flag_or_value_would_be_noticed() {
    let sandbox = Sandbox::outside_git();
    for (command, argument) in [
        ("credence gone", ""),
        ("credence task gone", ""),
        ("credence status", "--gone"),
        ("credence status", "?"),
        ("credence log", "--gone=?"),
        ("credence task new", "--risk=gone"),
    ] {
        assert!(!is_understood(&sandbox, command, argument), "{command} {argument}");
    }
}
