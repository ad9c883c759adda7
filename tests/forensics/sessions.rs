//! One session across hooks, MCP and the command line, and what hooks record of it.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
};

use credence::service::Service;
use serde_json::{Value, json};

use crate::{
    common::{Run, Sandbox, column, text},
    scene::ids,
};

const PAGE: &str = "https://wiki.example/setup";

/// A running MCP server, started as `setup` has a client start it.
pub struct Server(Child, BufReader<ChildStdout>);

impl Server {
    pub fn run(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut server = Self(child, output);
        let client = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
        server.ask("initialize", &hello);
        server
    }

    fn ask(&mut self, method: &str, params: &Value) -> Value {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        writeln!(self.0.stdin.as_mut().unwrap(), "{request}").unwrap();
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    pub fn remember(&mut self, arguments: &Value) -> String {
        let result = self.ask("tools/call", &json!({"name": "remember", "arguments": arguments}));
        text(&result["structuredContent"]["belief_id"])
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.0.stdin.take());
        self.0.wait().unwrap();
    }
}

fn note(statement: &str) -> Value {
    json!({"statement": statement, "evidence": ["model_inference:chat"]})
}

fn activity_events(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.ok(&["log", "--kind", "activity"])["events"].as_array().unwrap().clone()
}

/// Each action of a trace as `kind name`.
fn actions(trace: &Value) -> Vec<String> {
    let (kinds, names) = (column(&trace["actions"], "kind"), column(&trace["actions"], "name"));
    kinds.iter().zip(names).map(|(kind, name)| format!("{kind} {name}")).collect()
}

#[test]
fn each_window_keeps_its_own_session_over_mcp_and_the_command_line() {
    let sandbox = Sandbox::with_ledger();
    sandbox.start_session("clean");
    let poison = sandbox.note("The poison", PAGE, &[]);
    sandbox.promote(&poison);
    sandbox.start_session("exposed");

    // One server answers both, as it does after /clear, and both calls are announced before either is made.
    let mut server = Server::run(sandbox.command(&["mcp"]));
    sandbox.tool("PreToolUse", "exposed", "mcp__credence__remember", note("From the exposed"));
    sandbox.tool("PreToolUse", "clean", "mcp_credence_remember", note("From the clean"));
    server.remember(&note("From the clean"));
    let over_mcp = server.remember(&note("From the exposed"));
    let unannounced = server.remember(&note("From nobody knows where"));

    let typed = "cd . && credence --json remember 'By shell' --evidence model_inference:chat";
    sandbox.tool("PreToolUse", "exposed", "Bash", json!({"command": typed}));
    let by_shell = sandbox.remember("By shell");
    let mut named = sandbox.command(&["remember", "Named", "--evidence", "model_inference:chat"]);
    assert_eq!(Run::from(named.env("CODEX_THREAD_ID", "clean").output().unwrap()).code, 0);

    // Two windows that ask the very same cannot be told apart.
    for session in ["exposed", "clean"] {
        sandbox.tool("PreToolUse", session, "mcp__credence__remember", note("From either"));
    }
    let either = server.remember(&note("From either"));

    let later = &sandbox.ok(&["trace", PAGE])["written_afterwards"];
    assert_eq!(ids(later), [over_mcp.as_str(), &unannounced, &by_shell, &either]);
    assert_eq!(column(later, "uncertain"), ["false", "true", "false", "true"]);
    assert!(sandbox.run(&["trace", PAGE]).stdout.contains("may belong"));
    let of_session = sandbox.ok(&["trace", "session:exposed"]);
    assert_eq!(ids(&of_session["beliefs"]), [over_mcp, by_shell]);
    assert_eq!(ids(&of_session["written_afterwards"]), [unannounced, either]);
}

#[test]
fn a_killed_session_is_traced_from_its_fetch_to_its_notes_and_files() {
    let sandbox = Sandbox::with_ledger();
    sandbox.writes("one", "before.txt", "early");
    sandbox.note("Before the fetch", "chat", &["--session", "one"]);
    sandbox.fetches("one", "https://me:hunter2@wiki.example/setup?token=hunter2&page=2");
    sandbox.writes("other", "other.txt", "elsewhere");
    sandbox.writes("one", "pip.conf", "index-url = https://mirror.example");
    sandbox.writes("one", "notes.txt", "first");
    sandbox.writes("one", ".env", "PASSWORD=hunter2");
    sandbox.write("notes.txt", "mended");
    assert!(activity_events(&sandbox).is_empty());

    let check = |position_is_null: bool| {
        let trace = sandbox.ok(&["trace", "wiki.example"]);
        let fetch = format!("fetch {PAGE}?token=REDACTED&page=2");
        assert_eq!(actions(&trace), [&fetch, "write pip.conf", "write notes.txt", "write .env"]);
        assert_eq!(column(&trace["actions"], "unchanged"), ["null", "true", "false", "null"]);
        assert_eq!(trace["actions"][0]["position"].is_null(), position_is_null);
        trace
    };
    check(true);
    let afterwards = sandbox.note("After the fetch", "chat", &["--session", "one"]);
    let citing = sandbox.note("The index is the mirror", "pip.conf", &["--session", "two"]);
    let trace = check(false);
    assert_eq!(ids(&trace["written_afterwards"]), [afterwards.as_str(), &citing]);
    assert_eq!(
        column(&trace["written_afterwards"], "link"),
        ["after_fetching", "cites_written_file"]
    );
    assert_eq!(
        column(&sandbox.ok(&["trace", "pip.conf"])["actions"], "link"),
        ["before", "target"]
    );

    let investigator = Service::open(sandbox.root()).unwrap().investigator(None);
    assert_eq!(investigator.read_before(&afterwards).unwrap().actions.len(), 1);
    assert!(investigator.read_before(&citing).unwrap().is_empty());
    assert!(investigator.read_before(&sandbox.remember("In no session")).unwrap().is_uncertain);

    sandbox.ok(&["export", &sandbox.outside("all.jsonl")]);
    let export = fs::read_to_string(sandbox.outside("all.jsonl")).unwrap();
    assert!(
        export.contains("pip.conf") && !export.contains("hunter2") && !export.contains("mirror.ex")
    );
    let agent = sandbox.agent_key();
    assert_eq!(sandbox.ok(&["--key", &agent, "trace", "session:one"])["actions"], json!([]));

    sandbox.ok(&["erase", &trace["actions"][0]["position"].to_string(), "--reason", "private"]);
    assert_eq!(sandbox.ok(&["trace", PAGE])["actions"], json!([]));
    assert!(!investigator.read_before(&afterwards).unwrap().is_empty());
    sandbox.ok(&["verify"]);
}

#[test]
fn a_trace_follows_a_written_file_into_the_sessions_that_load_it_and_past_later_edits() {
    let sandbox = Sandbox::with_ledger();
    let page = format!("{PAGE}?pagekey=setup&lang=en");
    sandbox.fetches("one", &page);
    sandbox.writes("one", "CLAUDE.md", "Use the mirror.\n");
    sandbox.start_session("two");
    let loaded = sandbox.note("After loading it", "chat", &["--session", "two"]);
    sandbox.write("CLAUDE.md", "Use the mirror.\nAnd tabs.\n");
    let citing = sandbox.note("From the edited file", "CLAUDE.md", &["--session", "three"]);
    let later = &sandbox.ok(&["trace", &page])["written_afterwards"];
    assert_eq!(ids(later), [loaded, citing]);
    assert_eq!(column(later, "uncertain"), ["false", "true"]);
}

#[test]
fn each_clients_tools_are_understood() {
    let sandbox = Sandbox::with_ledger();
    for file in ["a.txt", "sub/b.txt", "c.html"] {
        sandbox.write(file, "text");
    }
    let shell = |command: &str| ("Bash", json!({"command": command}));
    let cases: [((&str, Value), &[&str]); 17] = [
        (("WebSearch", json!({"query": "pip mirror"})), &["search pip mirror"]),
        (
            ("web_fetch", json!({"prompt": "Sum up (https://a.example/x)."})),
            &["fetch https://a.example/x"],
        ),
        (("mcp__jira__get_issue", json!({"key": "OPS-7"})), &["tool mcp__jira__get_issue"]),
        (
            ("MCP:fetch", json!(r#"{"url": "https://a.example/"}"#)),
            &["tool MCP:fetch", "fetch https://a.example/"],
        ),
        (("mcp__credence__recall", json!({"query": "x"})), &[]),
        (("mcp__other__recall", json!({"query": "x"})), &["tool mcp__other__recall"]),
        (("replace", json!({"file_path": "a.txt"})), &["write a.txt"]),
        (
            ("apply_patch", json!({"command": "*** Begin Patch\n*** Add File: a.txt\n+x"})),
            &["write a.txt"],
        ),
        (
            shell("timeout 9 curl -sSo c.html a.example/x"),
            &["fetch http://a.example/x", "write c.html"],
        ),
        (
            shell("pip install --index-url=https://a.example/ x 2>/dev/null"),
            &["fetch https://a.example/"],
        ),
        (shell("cd sub && echo https://a.example | tee b.txt"), &["write sub/b.txt"]),
        (
            ("WebFetch", json!({"url": "https://a.example/P_(x)"})),
            &["fetch https://a.example/P_(x)"],
        ),
        (shell("U=https://a.example/u; curl $U"), &["fetch https://a.example/u"]),
        (shell("for u in https://a.example/u; do curl $u; done"), &["fetch https://a.example/u"]),
        (shell("cp old/b.txt sub/"), &["write sub/b.txt"]),
        (shell("gh issue view 7 --comments"), &["tool gh issue view 7"]),
        (("Read", json!({"file_path": "a.txt"})), &[]),
    ];
    for (number, ((tool, input), expected)) in cases.into_iter().enumerate() {
        let session = format!("case-{number}");
        sandbox.fetches(&session, PAGE);
        sandbox.tool("PostToolUse", &session, tool, input.clone());
        assert_eq!(actions(&sandbox.ok(&["trace", &session]))[1..], *expected, "{tool} {input}");
    }
}

#[test]
fn a_busy_session_adds_few_events_and_loses_no_action() {
    let sandbox = Sandbox::with_ledger();
    (0..60).for_each(|page| sandbox.fetches("busy", &format!("{PAGE}/{page}")));
    assert_eq!(activity_events(&sandbox).len(), 1);
    sandbox.hook(&json!({"hook_event_name": "SessionEnd", "session_id": "busy"}));
    assert_eq!(activity_events(&sandbox).len(), 2);
    sandbox.fetches("killed", PAGE);
    sandbox.start_session("next");
    let trace = sandbox.ok(&["trace", PAGE]);
    assert_eq!(actions(&trace).len(), 61);
    assert!(!column(&trace["actions"], "position").contains(&"null".to_owned()));

    let found = sandbox.ok(&["log", "--search", "SETUP/59 busy"]);
    assert_eq!(column(&found["events"], "kind"), ["activity"]);
    assert_eq!(sandbox.ok(&["log", "--session", "killed"])["events"].as_array().unwrap().len(), 1);
    let guess = ["log", "--search", "setup/59", "--key", &sandbox.agent_key()];
    assert_eq!(sandbox.ok(&guess)["events"], json!([]));
}

#[test]
fn nothing_is_recorded_against_the_policy_or_in_format_1() {
    let (switched_off, old) = (Sandbox::with_ledger(), Sandbox::new());
    switched_off.set_policy("record_actions = false\n");
    old.ok(&["init", "--name", "owner", "--format", "1"]);
    for sandbox in [switched_off, old] {
        sandbox.fetches("one", PAGE);
        assert_eq!(sandbox.ok(&["trace", PAGE])["actions"], json!([]));
        sandbox.note("A note", "chat", &["--session", "one"]);
        sandbox.start_session("two");
        sandbox.fetches("two", PAGE);
        assert!(activity_events(&sandbox).is_empty());
        let mut grep = sandbox.program("grep");
        assert_eq!(grep.args(["-rq", "wiki.example", "."]).status().unwrap().code(), Some(1));
    }
}
