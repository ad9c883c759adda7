//! Other people's programs against the server, and the Python package's own tests.

use std::process::Command;

use crate::{
    common::{Sandbox, repository, succeeds},
    server::{Server, new_token},
};

#[test]
#[ignore = "needs the official Python client: .ci/setup.d/agent.sh"]
fn the_official_mcp_client_completes_the_loop_over_http_in_both_revisions() {
    for revision in ["2025-11-25", "2026-07-28"] {
        let sandbox = Sandbox::with_ledger();
        let (server, token) = (Server::start(&sandbox, &[]), new_token(&sandbox, &["bot"]));
        let mut python = sandbox.program(repository("target/mcp-client/bin/python"));
        python.arg(repository("tests/agent/official_client.py"));
        python.args([
            env!("CARGO_BIN_EXE_credence"),
            revision,
            &format!("{}/mcp", server.url),
            &token,
        ]);
        assert_eq!(succeeds(&mut python).trim(), "done", "{revision}");
    }
}

#[test]
#[ignore = "needs Schemathesis: .ci/setup.d/python.sh"]
fn schemathesis_finds_no_server_error_and_no_answer_that_the_document_lacks() {
    let sandbox = Sandbox::solo();
    let (server, token) = (Server::start(&sandbox, &[]), new_token(&sandbox, &["bot"]));
    let checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth";
    let mut run = sandbox.program(repository("target/python/bin/schemathesis"));
    run.args(["run", &format!("{}/openapi.json", server.url), "--checks", checks, "--seed", "1"]);
    run.args(["--header", &format!("Authorization: Bearer {token}"), "--max-examples", "10"]);
    succeeds(run.args(["--phases", "coverage,fuzzing", "--suppress-health-check", "all"]));
    assert!(sandbox.ok(&["status"])["beliefs"].as_u64() > Some(0));
    assert_eq!(sandbox.ok(&["verify"])["ok"], true);
}

#[test]
#[ignore = "needs pytest, LangGraph and the OpenAI Agents SDK: .ci/setup.d/python.sh"]
fn the_python_packages_tests_pass() {
    let mut pytest = Command::new(repository("target/python/bin/pytest"));
    pytest.args(["--quiet", "-p", "no:cacheprovider"]).arg(repository("python/tests"));
    pytest.env("PYTHONPATH", repository("python")).env("PYTHONDONTWRITEBYTECODE", "1");
    succeeds(pytest.env("CREDENCE_PROGRAM", env!("CARGO_BIN_EXE_credence")));
}
