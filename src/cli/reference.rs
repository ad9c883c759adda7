//! Keeps `docs/commands.md` equal to the help. `CREDENCE_REWRITE=1 cargo test` writes it anew.

use clap::Command;

fn describe(command: &Command, page: &mut String) {
    let name = command.get_bin_name().unwrap_or(command.get_name());
    let is_top = name == "credence";
    let mut shown = command.clone().mut_args(|argument| {
        let is_repeat = !is_top && (argument.is_global_set() || argument.get_id() == "help");
        let is_hidden = argument.is_hide_set();
        argument.hide(is_hidden || is_repeat)
    });
    let help =
        shown.render_help().to_string().lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    *page += &format!("\n## {name}\n\n```text\n{}\n```\n", help.trim_end());
    command
        .get_subcommands()
        .filter(|it| it.get_name() != "help" && !it.is_hide_set())
        .for_each(|it| describe(it, page));
}

#[test]
fn the_command_reference_is_the_help() {
    let mut command = super::parser();
    command.build();
    let mut page = "# Commands\n\nGenerated from `credence --help`. The global options work on every command.\n".to_owned();
    describe(&command, &mut page);
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/commands.md");
    if std::env::var_os("CREDENCE_REWRITE").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == page,
        "docs/commands.md is out of date: run the tests with CREDENCE_REWRITE=1"
    );
}
