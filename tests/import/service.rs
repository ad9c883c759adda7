//! Import from Rust, and the store's freedom while it reads.

use std::{io::Write, process::Stdio};

use credence::service::{
    Service,
    import::{Format, Import},
};

use crate::{common::Sandbox, fixture};

#[test]
fn a_program_previews_and_imports() {
    let sandbox = Sandbox::with_ledger();
    let agent = Service::open(sandbox.root()).unwrap().project_agent().unwrap();
    let mut import = Import::new(fixture("zep.json"), Format::Zep);
    import.scope = "user:ana".parse().ok();
    assert_eq!(import.preview().unwrap().dry_run.unwrap().records[0].scope.id, "ana");
    assert_eq!([(); 2].map(|()| agent.import(&import).unwrap().imported), [2, 0]);
}

#[test]
fn an_import_that_waits_for_its_pipe_keeps_nobody_waiting() {
    let sandbox = Sandbox::with_ledger();
    let mut command = sandbox.command(&["import", "/dev/stdin", "--format", "jsonl"]);
    let import = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so that the import is known to be reading when this returns.
    let record = format!("{{\"statement\": \"From the pipe\"}}{}\n", " ".repeat(1 << 20));
    import.stdin.as_ref().unwrap().write_all(record.as_bytes()).unwrap();
    sandbox.remember("Written meanwhile");
    let output = import.wait_with_output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().starts_with("Imported 1."));
}
