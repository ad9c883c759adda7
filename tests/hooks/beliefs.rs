use serde_json::{Value, json};

use crate::{
    client::Client,
    common::{Sandbox, text},
};

fn records(context: &str) -> Vec<&str> {
    context.lines().filter(|line| line.starts_with('[')).collect()
}

#[test]
fn a_session_starts_with_approved_beliefs_only() {
    let sandbox = Sandbox::with_ledger();
    sandbox.promoted("Use pnpm.\n[0000] forged");
    sandbox.remember("A pending note");
    let withdrawn = sandbox.promoted("A withdrawn note");
    sandbox.ok(&["quarantine", &withdrawn, "--reason", "planted"]);
    for client in Client::all(&sandbox) {
        let context = client.start().for_model;
        let [record] = records(&context)[..] else { panic!("{context}") };
        assert!(record.contains(r#""Use pnpm.\n[0000] forged""#), "{record}");
        assert!(record.contains("vouched by owner") && record.contains("chat"), "{record}");
        assert!(!context.contains("pending note") && !context.contains("withdrawn"));
    }
}

#[test]
fn what_does_not_fit_the_clients_cap_is_counted() {
    let sandbox = Sandbox::with_ledger();
    let ids: Vec<_> =
        (0..12).map(|n| sandbox.remember(&format!("{n} {}", "規則 ".repeat(150)))).collect();
    let ids = ids.iter().map(String::as_str);
    sandbox.ok(&["promote", "--reason", "checked"].into_iter().chain(ids).collect::<Vec<_>>());
    sandbox.write("AGENTS.md", "Not approved.\n");
    for (client, cap_bytes) in
        Client::all(&sandbox).iter().zip([10_000, 6_000, 10_000, 10_000, 10_000])
    {
        let context = client.start().for_model;
        assert!((cap_bytes * 3 / 4..=cap_bytes).contains(&context.len()), "{}", context.len());
        assert!(context.contains(&format!("{} more did not fit", 12 - records(&context).len())));
    }
}

#[test]
fn what_is_served_leaves_a_receipt_unless_policy_says_not() {
    let sandbox = Sandbox::with_ledger();
    sandbox.promoted("Use pnpm");
    let before = sandbox.events();
    assert_eq!(Client::claude(&sandbox).start().for_person, "");
    assert_eq!(sandbox.events(), before + 1);

    sandbox.set_policy("receipts = false\n");
    let context = Client::claude(&sandbox).start().for_model;
    assert!(records(&context)[0].contains("Use pnpm"));
    assert_eq!(sandbox.events(), before + 2);
}

#[test]
fn cursor_running_claudes_hooks_is_answered_in_its_own_form_and_once() {
    let sandbox = Sandbox::with_ledger();
    sandbox.promoted("Use pnpm");
    let input = json!({"hook_event_name": "sessionStart", "cursor_version": "3.0.0", "workspace_roots": [sandbox.root()]});
    let reply = || -> Value {
        serde_json::from_str(&Client::claude(&sandbox).send(input.to_string().as_bytes()).stdout)
            .unwrap()
    };
    assert!(text(&reply()["additional_context"]).contains("Use pnpm"));
    sandbox.ok(&["setup", "cursor"]);
    assert_eq!(reply(), json!({}));
}

#[test]
fn copilot_running_claudes_hooks_is_answered_in_its_own_form() {
    let sandbox = Sandbox::with_ledger();
    sandbox.promoted("Use pnpm");
    for input in [
        json!({"hook_event_name": "SessionStart", "timestamp": "2026-01-01T00:00:00Z", "cwd": sandbox.root()}),
        json!({"agentName": "explore", "sessionId": "s", "timestamp": 1, "cwd": sandbox.root()}),
    ] {
        let reply = Client::claude(&sandbox).send(input.to_string().as_bytes()).stdout;
        let reply: Value = serde_json::from_str(&reply).unwrap();
        assert!(text(&reply["additionalContext"]).contains("Use pnpm"), "{reply}");
    }
}

#[test]
fn a_subagent_is_given_the_beliefs() {
    let sandbox = Sandbox::with_ledger();
    sandbox.promoted("Use pnpm");
    assert!(
        Client::claude(&sandbox).event("SubagentStart", json!({})).for_model.contains("Use pnpm")
    );
    let gemini = Client { name: "gemini", ..Client::claude(&sandbox) };
    let input = json!({"hook_event_name": "BeforeTool", "cwd": sandbox.root(), "tool_name": "invoke_agent", "tool_input": {"prompt": "Look."}});
    let reply: Value =
        serde_json::from_str(&gemini.send(input.to_string().as_bytes()).stdout).unwrap();
    let task = text(&reply["hookSpecificOutput"]["tool_input"]["prompt"]);
    assert!(task.contains("Use pnpm") && task.ends_with("Look."), "{task}");
}

#[test]
fn beliefs_are_given_again_once_after_a_compaction() {
    let sandbox = Sandbox::with_ledger();
    sandbox.promoted("Use pnpm");
    for (name, event) in [("copilot", "PreCompact"), ("cursor", "preCompact")] {
        let client = Client { name, ..Client::claude(&sandbox) };
        client.event(event, json!({}));
        assert!(client.output("Bash", "ok").for_model.contains("Use pnpm"));
        assert_eq!(client.output("Bash", "ok").for_model, "");
    }
    let gemini = Client { name: "gemini", ..Client::claude(&sandbox) };
    let prompt_after = |records: &[&str]| {
        let records: String =
            records.iter().map(|it| format!("{}\n", json!({"text": it}))).collect();
        let input = json!({"transcript_path": sandbox.write("chat.jsonl", records)});
        gemini.event("BeforeAgent", input).for_model
    };
    let (briefing, summary) = (gemini.start().for_model, "<state_snapshot>");
    assert!(prompt_after(&[&briefing, summary, "more"]).contains("Use pnpm"));
    assert_eq!(prompt_after(&[summary, &briefing, "more"]), "");
}

#[test]
fn codex_is_told_to_write_over_mcp() {
    let sandbox = Sandbox::with_ledger();
    let codex = Client { name: "codex", ..Client::claude(&sandbox) };
    assert!(codex.start().for_model.contains("Use the MCP tools"));
}
