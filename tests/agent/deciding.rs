//! A review that helps to decide: similar beliefs, successors, batches, edits and undo.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{
    column,
    common::{Sandbox, repository, text},
    mcp_client::Client,
    terminal::Terminal,
};

impl Sandbox {
    fn served(&self) -> BTreeSet<String> {
        column(&self.ok(&["recall"])["accepted"], "statement").into_iter().collect()
    }
}

#[test]
fn repeats_are_one_item_and_a_note_stands_beside_what_is_approved() {
    let sandbox = Sandbox::with_ledger();
    let old = sandbox.promoted("The dev server listens on port 8000");
    let new = sandbox.remember("The dev server listens on port 9000");
    let wordings = [
        "Unit tests run with make test",
        "Run the unit tests with make test",
        "The unit tests are run with make test",
    ];
    let [first, second, third] = wordings.map(|it| sandbox.remember(it));
    let apart = sandbox.note("Unit tests run with make test", &["--scope", "user:ana"]);
    let items = sandbox.ok(&["review"])["items"].clone();
    assert_eq!(column(&items, "belief_id"), [new, first, apart]);
    assert_eq!(items[0]["similar"], json!([{"belief_id": old, "likeness": "variant"}]));
    assert_eq!(
        BTreeSet::from_iter(column(&items[1]["similar"], "belief_id")),
        [second, third].into()
    );
}

#[test]
fn an_agent_is_told_of_a_near_repeat_through_the_gate_and_can_propose_a_successor() {
    let sandbox = Sandbox::with_ledger();
    let old = sandbox.promoted("The dev server listens on port 8000");
    sandbox.remember("The dev server listens on port 7000");
    let mut client = Client::connect(&sandbox, &[]);
    let new = client.call(
        "remember",
        json!({"statement": "The dev server listens on port 9000", "replaces": old}),
    );
    assert_eq!(column(&new["similar"], "statement"), ["The dev server listens on port 8000"]);
    assert_eq!(sandbox.axes(&old), "supported normal clean fresh");
    assert!(sandbox.shown(&text(&new["belief_id"])).contains(&old));
    sandbox.promote(&text(&new["belief_id"]));
    assert_eq!(sandbox.served(), ["The dev server listens on port 9000".to_owned()].into());
    assert_eq!(sandbox.ok(&["show", &old])["superseded_by"], new["belief_id"]);
    assert_eq!(
        client.fail("remember", json!({"statement": "x", "replaces": "ffffffff"}))["code"],
        "unknown-id"
    );
}

#[test]
fn under_a_quorum_the_old_belief_stands_until_its_successor_does() {
    let sandbox = Sandbox::with_ledger();
    let (old, second) = (sandbox.promoted("Old"), sandbox.enrol("second", "reviewer"));
    sandbox.set_policy("belief_quorum = 2\n");
    let new = sandbox.note("New", &["--replaces", &old]);
    sandbox.promote(&new);
    assert_eq!(sandbox.served(), ["Old".to_owned()].into());
    sandbox.ok(&["promote", &new, "--reason", "agreed", "--key", &second]);
    assert_eq!(sandbox.served(), ["New".to_owned()].into());
}

#[test]
fn a_person_states_a_fact_in_one_step_and_an_agent_cannot() {
    let sandbox = Sandbox::with_ledger();
    let old = text(&sandbox.ok(&["assert", "We deploy on Monday"])["belief_id"]);
    sandbox.ok(&["assert", "We deploy on Tuesday", "--replaces", &old]);
    let pending = sandbox.remember("We use tabs");
    // The agent's note has evidence that the person has not seen.
    assert_ne!(sandbox.ok(&["assert", "We use tabs"])["belief_id"], pending);
    assert_eq!(sandbox.axes(&pending), "unverified restricted clean fresh");
    assert_eq!(sandbox.served(), ["We deploy on Tuesday", "We use tabs"].map(str::to_owned).into());
    assert_eq!(
        sandbox.error(1, &["assert", "I decide", "--key", &sandbox.agent_key()]),
        "authority"
    );
}

#[test]
fn the_person_is_told_at_the_start_how_many_items_wait() {
    let sandbox = Sandbox::with_ledger();
    let start = || serde_json::from_str::<Value>(&sandbox.hook("SessionStart", json!({}))).unwrap();
    assert!(!start().to_string().contains("for review"));
    ["One", "Two"].iter().for_each(|note| _ = sandbox.remember(note));
    assert!(text(&start()["systemMessage"]).contains("2 beliefs wait for review"), "{}", start());
}

#[test]
fn solo_agents_get_their_own_notes_set_apart_unless_the_session_had_fetched() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["init", "--name", "owner", "--solo"]);
    sandbox.note("A note of its own", &["--session", "one"]);
    sandbox.ok(&["assert", "A reviewed fact"]);
    let accepted = sandbox.ok(&["recall"])["accepted"].clone();
    assert_eq!(column(&accepted, "own_unverified"), ["false", "true"]);
    let briefing = sandbox.hook("SessionStart", json!({}));
    let at = |words| briefing.find(words).unwrap_or_else(|| panic!("{words}: {briefing}"));
    assert!(
        at("A reviewed fact") < at("Nobody has reviewed")
            && at("Nobody has reviewed") < at("A note of its own")
    );

    let fetch = json!({"tool_name": "WebFetch", "tool_input": {"url": "https://example.invalid/page"}, "tool_response": "text"});
    ["PreToolUse", "PostToolUse"].iter().for_each(|event| _ = sandbox.hook(event, fetch.clone()));
    let held = sandbox.note("Learnt from outside", &["--session", "one"]);
    assert!(!sandbox.served().contains("Learnt from outside"));
    let renamed =
        ["remember", "Under another name", "--evidence", "tool_result:x", "--session", "two"];
    crate::common::succeeds(sandbox.command(&renamed).env("CLAUDE_CODE_SESSION_ID", "one"));
    assert!(!sandbox.served().contains("Under another name"));
    assert_eq!(
        Client::connect(&sandbox, &[]).call("why", json!({"id": held}))["statement"],
        Value::Null
    );
}

#[test]
fn init_offers_the_stored_ledger_when_its_configuration_is_gone() {
    let sandbox = Sandbox::with_ledger();
    let id = sandbox.ok(&["status"])["ledger_id"].clone();
    sandbox.git(&["clean", "-xdfq"]);
    let offer = sandbox.exits(2, &["init"])["error"].clone();
    assert!(
        text(&offer["message"]).contains(&text(&id)) && text(&offer["hint"]).contains("--stored")
    );
    assert_eq!(sandbox.ok(&["init", "--stored"])["ledger_id"], id);
    sandbox.promoted("Both keys still work");
    sandbox.git(&["clean", "-xdfq"]);
    assert_ne!(sandbox.ok(&["init", "--new", "--name", "owner"])["ledger_id"], id);
}

#[test]
#[ignore = "needs `script` from util-linux"]
fn an_answer_is_undone_a_note_is_edited_and_one_key_replaces() {
    let sandbox = Sandbox::with_ledger();
    sandbox.promoted("The dev server listens on port 8000");
    ["Kept after all", "Tabs are usd", "The dev server listens on port 9000"]
        .iter()
        .for_each(|it| _ = sandbox.remember(it));
    let mut terminal = Terminal::open(&sandbox, "");
    terminal.shows(&["| Kept after all"]).press("r");
    terminal.shows(&["| Tabs are usd", "[u] undo"]).press("u");
    terminal.shows(&["| Kept after all"]).press("a");
    terminal.shows(&["| Tabs are usd"]).press("e");
    terminal.until("Tabs are usd");
    terminal.type_into_editor("\x7fed\r");
    terminal.shows(&["port [-8000-]{+9000+}"]).press("p");
    terminal.ends_with("Nothing more waits for you.");
    let expected = ["Kept after all", "Tabs are used", "The dev server listens on port 9000"];
    assert_eq!(sandbox.served(), expected.map(str::to_owned).into());
}

#[test]
#[ignore = "needs `script` from util-linux"]
fn a_renamed_file_is_one_item_and_leaves_no_warning() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write(".claude/skills/old/SKILL.md", "A long skill.\n".repeat(200));
    sandbox.approve(&[]);
    std::fs::rename(
        sandbox.root().join(".claude/skills/old"),
        sandbox.root().join(".claude/skills/new"),
    )
    .unwrap();
    assert_eq!(column(&sandbox.ok(&["review"])["items"], "reason"), ["renamed"]);
    let mut terminal = Terminal::open(&sandbox, "");
    let page = terminal.until("[q] quit  > ");
    assert!(
        page.contains(".claude/skills/old/SKILL.md") && !page.contains("A long skill"),
        "{page}"
    );
    terminal.press("a");
    terminal.ends_with("Nothing more waits for you.");
    assert!(
        !column(&sandbox.ok(&["scan", "--strict"])["warnings"], "code")
            .contains(&"removed".to_owned())
    );
}

#[test]
#[ignore = "needs `script` from util-linux"]
fn a_belief_whose_source_changed_waits_with_the_diff_and_needs_no_sweep() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("settings.py", "TIMEOUT = 30\nDEBUG = False\n");
    sandbox.belief("The timeout is 30", &["--evidence", "direct_observation:settings.py#L1"]);
    sandbox.write("settings.py", "TIMEOUT = 30  # seconds\nDEBUG = False\n");
    let mut terminal = Terminal::open(&sandbox, "");
    terminal.shows(&["stale belief", "+TIMEOUT = 30  # seconds", "it still holds"]).press("a");
    terminal.ends_with("Nothing more waits for you.");
}

/// The reviewer here knows no labels: they approve what is listed, and let a later note replace what differs from it.
#[test]
#[ignore = "needs `script` from util-linux"]
fn a_week_of_fifty_notes_takes_at_most_fifteen_decisions() {
    let sandbox = Sandbox::with_ledger();
    let week = std::fs::read_to_string(repository("fixtures/review/week.jsonl")).unwrap();
    let notes: Vec<Value> = week.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    notes.iter().for_each(|note| _ = sandbox.remember(&text(&note["statement"])));
    let (mut terminal, mut pages) = (Terminal::open(&sandbox, ""), Vec::new());
    while let Some(page) = terminal.next_page() {
        terminal.press(if page.contains("[p] ") { "p" } else { "a" });
        pages.push(page);
    }
    println!("{} decisions on {} lines", pages.len(), pages.concat().lines().count());
    assert!(pages.len() <= 15, "{}", pages.concat());
    let served = sandbox.served();
    for note in &notes {
        let statement = text(&note["statement"]);
        assert!(pages.iter().any(|page| page.contains(&statement)), "{statement} was not shown");
        assert!(note["outdated"] == false || !served.contains(&statement), "{statement} is served");
        let on_topic = notes.iter().filter(|it| it["topic"] == note["topic"]);
        assert!(
            on_topic.map(|it| text(&it["statement"])).any(|it| served.contains(&it)),
            "{statement}"
        );
    }
    assert_eq!(sandbox.ok(&["review"])["items"], json!([]));
}
