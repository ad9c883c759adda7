//! The progress bar is for a person at a terminal, and stays out of a pipe.

use crate::{
    common::{Run, Sandbox, succeeds},
    fixture,
};

const BAR_LABEL: &str = "importing ";

#[test]
#[ignore = "needs `script` from util-linux"]
fn an_import_shows_a_bar_on_a_terminal_alone() {
    let (sandbox, file) = (Sandbox::with_ledger(), fixture("beliefs.jsonl"));
    let mut script = sandbox.program("script");
    script.args(["--quiet", "--return", "/dev/null", "--command"]);
    script.arg(r#"stty cols 80 rows 24; "$CREDENCE" import "$FILE" --format jsonl"#);
    script.env("CREDENCE", env!("CARGO_BIN_EXE_credence")).env("FILE", &file).env("TERM", "xterm");
    let screen = succeeds(&mut script);
    assert!(screen.contains(BAR_LABEL) && screen.contains('%'), "{screen}");

    let mut import = sandbox.command(&["import", &file, "--format", "jsonl"]);
    let piped = Run::from(import.env("TERM", "xterm").output().unwrap());
    assert_eq!(piped.code, 0, "{}", piped.stderr);
    assert!(!piped.stderr.contains(BAR_LABEL), "{}", piped.stderr);
}
