use std::fs;

use serde_json::{Value, json};

use crate::common::{Sandbox, text};

fn bind(sandbox: &Sandbox, probes: &[(&str, Value)]) {
    let table = |(id, command): &(&str, Value)| {
        format!("[[probes]]\nbelief = '{id}'\ncommand = {command}\n")
    };
    sandbox.set_policy(&probes.iter().map(table).collect::<String>());
}

#[test]
fn a_pass_promotes_a_failure_contradicts_and_a_reviewer_s_demotion_stands() {
    let sandbox = Sandbox::with_ledger();
    let key = sandbox.enrol("ci", "probe");
    let id = sandbox.remember("There is a Makefile");
    sandbox.ok(&["evidence", "add", &id, "tool_result:added later by the agent"]);
    let file = sandbox.write("Makefile", "");
    bind(&sandbox, &[(&id, json!(["test", "-f", "Makefile"])), (&id, json!(["true"]))]);
    let probe = |code| sandbox.exits(code, &["probe", &id, "--key", &key])["probes"][0].take();

    assert_eq!(probe(0)["result"], "passed");
    let served = &sandbox.ok(&["recall"])["accepted"][0];
    assert_eq!(served["vouched_by"], "ci");
    assert_eq!(served["sources"], json!(["chat", "probe: test -f Makefile", "probe: true"]));

    fs::remove_file(&file).unwrap();
    assert_eq!(probe(1)["runs"][0]["ending"], "exit code 1");
    assert_eq!(sandbox.axes(&id), "contradicted normal clean fresh");
    sandbox.write("Makefile", "");
    assert_eq!(probe(0)["truth"], "supported");

    sandbox.ok(&["transition", &id, "retrieval", "restricted", "--reason", "not for agents"]);
    assert!(text(&probe(1)["held_back"]).contains("a reviewer decides"));
    assert_eq!(sandbox.axes(&id), "supported restricted clean fresh");
    fs::remove_file(&file).unwrap();
    assert_eq!(probe(1)["truth"], "contradicted");
    sandbox.write("Makefile", "");
    assert_eq!(probe(1)["retrieval"], "restricted");
    sandbox.ok(&["promote", &id, "--reason", "for agents after all"]);
    fs::remove_file(&file).unwrap();
    assert_eq!(probe(1)["truth"], "contradicted");
    sandbox.write("Makefile", "");
    assert_eq!(probe(0)["truth"], "supported");
    assert_eq!(sandbox.ok(&["verify"])["ok"], true);
}

#[test]
fn a_command_that_cannot_finish_proves_nothing() {
    let sandbox = Sandbox::with_ledger();
    let key = sandbox.enrol("ci", "probe");
    let probes = [
        ("Slow", "command = ['sleep', '60']\ntimeout = '1s'"),
        ("Missing", "command = ['./no-such']"),
        ("Missing in a script", "command = ['sh', '-c', './no-such']"),
    ];
    let table = |(statement, terms)| {
        format!("[[probes]]\nbelief = '{}'\n{terms}\n", sandbox.promoted(statement))
    };
    sandbox.set_policy(&probes.map(table).concat());
    let probed = sandbox.exits(1, &["probe", "--all", "--key", &key]);
    assert_eq!(crate::column(&probed["probes"], "result"), ["inconclusive"; 3]);
    assert_eq!(crate::column(&probed["probes"], "truth"), ["supported"; 3]);
}

#[test]
fn only_a_bound_command_runs_with_no_shell_and_with_the_ledger_free() {
    let sandbox = Sandbox::with_ledger();
    let key = sandbox.enrol("ci", "probe");
    let [bound, unbound] = ["Bound", "Unbound"].map(|it| sandbox.remember(it));
    let status = json!([env!("CARGO_BIN_EXE_credence"), "status"]);
    sandbox.set_policy(&format!(
        "[[probes]]\nbelief = '{bound}'\ncommand = ['touch', '$HOME; ran']\n[[probes]]\nbelief = '{bound}'\ncommand = {status}\n"
    ));
    let ran = sandbox.root().join("$HOME; ran");
    assert_eq!(sandbox.error(1, &["probe", &bound, &unbound, "--key", &key]), "no-probe");
    assert_eq!(sandbox.error(1, &["probe", &bound, "--key", &sandbox.agent_key()]), "authority");
    assert!(!ran.exists());
    sandbox.ok(&["probe", &bound, "--key", &key]);
    assert!(ran.exists());
}

#[test]
fn a_probe_does_not_raise_its_own_claim() {
    let sandbox = Sandbox::with_ledger();
    let key = sandbox.enrol("ci", "probe");
    let id = sandbox.note("Mine", &["--key", &key]);
    bind(&sandbox, &[(&id, json!(["true"]))]);
    let probed = sandbox.exits(1, &["probe", &id, "--key", &key]);
    assert!(text(&probed["probes"][0]["held_back"]).starts_with("no-self-promotion"));
    assert_eq!(sandbox.axes(&id), "unverified restricted clean fresh");
}

#[test]
fn a_failure_waits_in_the_inbox_until_a_pass_or_a_reviewer_settles_it() {
    let sandbox = Sandbox::with_ledger();
    let key = sandbox.enrol("ci", "probe");
    let [id, by_hand] = ["There is a Makefile", "Wrong"].map(|it| sandbox.promoted(it));
    sandbox.ok(&["transition", &by_hand, "truth", "contradicted", "--reason", "I looked"]);
    bind(&sandbox, &[(&id, json!(["test", "-f", "Makefile"]))]);
    let inbox = || sandbox.ok(&["review"])["items"].take();
    let waiting = json!([{"kind": "belief", "belief_id": id, "reason": "contradicted"}]);

    sandbox.exits(1, &["probe", &id, "--key", &key]);
    assert_eq!(inbox(), waiting);
    let file = sandbox.write("Makefile", "");
    sandbox.ok(&["probe", &id, "--key", &key]);
    assert_eq!(inbox(), json!([]));
    fs::remove_file(file).unwrap();
    sandbox.exits(1, &["probe", &id, "--key", &key]);
    assert_eq!(inbox(), waiting);
    sandbox.ok(&["retract", &id, "--reason", "it is gone", "--reviewer"]);
    assert_eq!(inbox(), json!([]));
}
