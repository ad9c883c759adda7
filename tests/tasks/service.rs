//! Tasks from Rust.

use credence::service::{Service, tasks::TaskSpec};

use crate::{
    common::Sandbox,
    support::{run, spec},
};

#[test]
fn a_program_runs_verifies_and_ingests_and_an_agent_stays_in_the_project() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("a.log", "timeout\n");
    let service = Service::open(sandbox.root()).unwrap();
    let agent = service.project_agent().unwrap();
    let (tasks, of) = (agent.tasks().unwrap(), |path| {
        TaskSpec::parse(&spec(path, &["timeout"]).to_string()).unwrap()
    });
    let result = tasks.run(&of("a.log"), &Default::default()).unwrap();
    assert_eq!(Vec::from_iter(result.statements()), ["a.log has `timeout`"]);
    assert!(result.known_gaps().is_empty());
    assert!(tasks.verify(&result, &Default::default()).unwrap().is_ok());
    assert_eq!(agent.ingest_task(&tasks, &result, Default::default()).unwrap().adopted.len(), 1);

    sandbox.write("a.log", "fine\n");
    let report = tasks.verify(&result, &Default::default()).unwrap();
    assert_eq!(Vec::from_iter(report.failed_claims().map(|(id, _)| id)), ["c1"]);
    assert_eq!(tasks.run(&of("../x.log"), &Default::default()).unwrap_err().code(), "outside-root");
}

#[test]
fn what_a_task_keeps_fails_no_strict_scan_unless_it_is_committed() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("AGENTS.md", "Use tabs.\n");
    sandbox.approve(&[]);
    sandbox.write("a.log", "timeout\n");
    // As an earlier release left it.
    sandbox.write(".claude/context-firewall/results/.gitignore", "*\n");
    run(&sandbox, &spec("a.log", &["timeout"]));
    sandbox.ok(&["task", "save", "--tool", "WebFetch", "--args", "{}", "a.log"]);
    sandbox.ok(&["scan", "--strict"]);
    sandbox.git(&["add", "--force", ".claude/context-firewall/results"]);
    sandbox.exits(1, &["scan", "--strict"]);
}
