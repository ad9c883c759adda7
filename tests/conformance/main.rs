//! The conformance suite, which is written in Python: see docs/hooks.md.
#![allow(clippy::unwrap_used, reason = "tests")]

use std::process::Command;

#[test]
#[ignore = "needs the agent clients from npm, and a network namespace"]
fn the_real_clients_conform() {
    let mut suite = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance/run"));
    assert!(
        suite.env("CREDENCE_PROGRAM", env!("CARGO_BIN_EXE_credence")).status().unwrap().success()
    );
}
