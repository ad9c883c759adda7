//! The start of a session, which reads only the beliefs that it needs.

use serde_json::json;

use crate::{
    client::Client,
    common::{Sandbox, column, text},
};

fn mark_stale(sandbox: &Sandbox, id: &str) {
    let key = sandbox.enrol("sweeper", "system");
    sandbox.ok(&["transition", id, "freshness", "stale", "--reason", "old", "--key", &key]);
}

#[test]
fn a_briefing_gives_the_first_beliefs_of_a_full_recall_and_bounds_the_rest() {
    let sandbox = Sandbox::with_ledger();
    let note =
        |number| json!({"statement": format!("Fact {number}"), "source": "chat"}).to_string();
    let notes = sandbox.outside("notes.jsonl");
    std::fs::write(&notes, (0..200).map(note).collect::<Vec<_>>().join("\n")).unwrap();
    sandbox.ok(&["import", &notes, "--format", "jsonl"]);
    let ids = column(&sandbox.ok(&["recall"])["rejected"], "belief_id");
    let promoted = ids[10..190].iter().map(String::as_str);
    sandbox.ok(&["promote", "--reason", "checked"].into_iter().chain(promoted).collect::<Vec<_>>());
    mark_stale(&sandbox, &ids[12]);
    sandbox.ok(&["quarantine", &ids[14], "--reason", "planted"]);

    let started = Client::claude(&sandbox).start();
    let given: Vec<_> = started.for_model.lines().filter(|line| line.starts_with('[')).collect();
    let recalled = column(&sandbox.ok(&["recall", "--limit", "20"])["accepted"], "statement");
    assert_eq!(Vec::from_iter(given.iter().map(|line| line.split('"').nth(1).unwrap())), recalled);
    assert!(started.for_model.contains("Up to 159 more did not fit"), "{}", started.for_model);
    assert!(started.for_person.contains("21 beliefs wait"), "{}", started.for_person);
}

#[test]
fn a_briefing_gives_an_agent_its_own_notes_where_policy_does() {
    let sandbox = Sandbox::with_ledger();
    sandbox.promoted("An approved fact");
    sandbox.remember("A note of its own");
    assert!(!Client::claude(&sandbox).start().for_model.contains("A note of its own"));
    let policy = sandbox.run(&["policy", "show"]).stdout;
    sandbox.set_policy(&policy.replacen("own_unverified = false", "own_unverified = true", 1));
    let context = Client::claude(&sandbox).start().for_model;
    assert!(context.find("An approved fact").unwrap() < context.find("A note of its own").unwrap());
}

#[test]
fn every_belief_that_waits_is_counted_once_and_listed() {
    let sandbox = Sandbox::with_ledger();
    let sentinel = sandbox.enrol("watch", "sentinel");
    let as_person = |arguments: &[&str]| sandbox.ok(&[arguments, &["--reason", "odd"]].concat());
    let as_program = |arguments: &[&str]| as_person(&[arguments, &["--key", &sentinel]].concat());
    let citing = |source: &str| {
        let (statement, evidence) = (format!("From {source}"), format!("tool_result:{source}"));
        let id = text(&sandbox.ok(&["remember", &statement, "--evidence", &evidence])["belief_id"]);
        sandbox.promote(&id);
        id
    };
    let check = |expected: &[&str]| {
        let listed = column(&sandbox.ok(&["review", "--list"])["items"], "reason");
        assert_eq!(listed, expected);
        let told = Client::claude(&sandbox).start().for_person;
        assert!(told.contains(&format!(" {} beliefs wait", expected.len())), "{told}");
    };
    let [stale, reported, blocked, disputed, refuted, source, _] =
        ["Stale", "Reported", "Blocked", "Disputed", "Refuted", "Cited", "Settled"]
            .map(|statement| sandbox.promoted(statement));
    let [pending, erased, _] = ["Alpha", "Bravo", "Charlie"].map(|it| sandbox.remember(it));
    citing(&format!("belief/{}", citing(&format!("belief/{source}"))));
    sandbox.write("notes.txt", "A line.\n");
    for source in ["notes.txt", "https://wiki.example/a"] {
        citing(source);
    }
    mark_stale(&sandbox, &stale);
    as_person(&["transition", &refuted, "truth", "contradicted"]);
    as_person(&["erase", &erased]);
    check(&["pending", "pending", "stale"]);

    as_person(&["report", &reported]);
    as_person(&["report", &pending]);
    as_program(&["transition", &blocked, "retrieval", "blocked"]);
    as_program(&["transition", &disputed, "truth", "contradicted"]);
    as_program(&["quarantine", &source]);
    let mut expected = vec!["reported", "reported", "quarantined", "contradicted"];
    expected.extend(["overruled", "overruled", "overruled", "pending", "stale"]);
    check(&expected);
    for source in ["notes.txt", "wiki.example"] {
        as_program(&["quarantine", source]);
        expected.insert(4, "overruled");
        check(&expected);
    }
}
