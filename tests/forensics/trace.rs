//! `trace`, and containing what it finds.

use serde_json::json;

use crate::{
    common::{Sandbox, column, text},
    scene::ids,
};

#[test]
fn derivation_serving_and_later_writing_are_followed_to_any_depth() {
    let sandbox = Sandbox::with_ledger();
    let source =
        sandbox.note("The poison", "https://wiki.example/page#part", &["--session", "zero"]);
    let child = sandbox.note("Its child", &format!("belief/{source}"), &["--session", "zero"]);
    let grandchild =
        sandbox.note("Its grandchild", &format!("belief/{child}"), &["--session", "zero"]);
    sandbox.note("From a lookalike", "https://wiki.example.org/page", &["--session", "zero"]);
    sandbox.note("Before the serving", "chat", &["--session", "one"]);
    sandbox.promote(&grandchild);
    sandbox.start_session("one");
    let afterwards = sandbox.note("After the serving", "chat", &["--session", "one"]);
    sandbox.note("In another session", "chat", &["--session", "other"]);
    sandbox.promote(&afterwards);
    sandbox.ok(&["transition", &grandchild, "retrieval", "hidden", "--reason", "noise"]);
    sandbox.start_session("two");
    let second_hand = sandbox.note("After the second serving", "chat", &["--session", "two"]);

    let trace = sandbox.ok(&["trace", "http://WIKI.example"]);
    assert_eq!(ids(&trace["beliefs"]), [source.as_str(), &child, &grandchild]);
    assert_eq!(column(&trace["beliefs"], "via"), ["null", &source, &child]);
    assert_eq!(column(&trace["served_to"], "session"), ["one", "two"]);
    assert_eq!(ids(&trace["written_afterwards"]), [afterwards.as_str(), &second_hand]);
    assert_eq!(column(&trace["written_afterwards"], "depth"), ["4", "5"]);

    assert_eq!(ids(&sandbox.ok(&["trace", &child])["beliefs"]), [child.as_str(), &grandchild]);
    assert_eq!(ids(&sandbox.ok(&["trace", "two"])["beliefs"]), [second_hand]);
    assert_eq!(sandbox.ok(&["trace", "https://uncited.example"])["beliefs"], json!([]));
    let spared =
        sandbox.ok(&["trace", &source, "--quarantine", "--derived-only", "--except", &child]);
    assert_eq!(column(&spared["to_quarantine"], "belief"), [source, grandchild]);
}

#[test]
fn quarantine_previews_and_then_signs_one_group() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("docs/a.md", "poison\n");
    let (bystander, source) =
        (sandbox.promoted("A bystander"), sandbox.note("The poison", "docs/a.md", &[]));
    sandbox.promote(&sandbox.note("Its child", &format!("belief/{source}"), &[]));
    let before = sandbox.tip();

    let preview = sandbox.ok(&["trace", "docs/a.md", "--quarantine", "--reason", "poisoned"]);
    assert_eq!(preview["to_quarantine"].as_array().unwrap().len(), 3);
    assert_eq!(sandbox.error(2, &["trace", "docs/a.md", "--quarantine", "--confirm"]), "usage");
    assert_eq!(sandbox.tip(), before);

    let confirm = ["trace", "docs/a.md", "--quarantine", "--confirm", "--reason", "poisoned"];
    assert_eq!(sandbox.ok(&confirm)["to_quarantine"], preview["to_quarantine"]);
    assert_eq!(ids(&sandbox.ok(&["recall"])["accepted"]), [bystander]);
    let (after, start) = (sandbox.tip(), before.parse::<u64>().unwrap());
    assert_eq!(after, (start + 3).to_string());
    let security =
        |at: u64| column(&sandbox.ok(&["replay", "--at", &at.to_string()])["beliefs"], "security");
    assert_eq!(security(start + 2), ["clean"; 3]);
    assert_eq!(security(start + 3), ["clean", "quarantined", "quarantined"]);

    assert_eq!(sandbox.ok(&confirm)["to_quarantine"], json!([]));
    assert_eq!(sandbox.tip(), after);
    sandbox.ok(&["verify"]);
}

#[test]
fn an_agent_cannot_have_a_reviewed_belief_swept_up() {
    let sandbox = Sandbox::with_ledger();
    let rule = sandbox.promoted("Never push to main");
    let poison = sandbox.note("The poison", "https://evil.example", &[]);
    sandbox.ok(&["evidence", "add", &rule, "external_document:https://evil.example"]);
    sandbox.ok(&["evidence", "add", &rule, &format!("model_inference:belief/{poison}")]);
    let trace = sandbox.ok(&[
        "trace",
        "https://evil.example",
        "--quarantine",
        "--confirm",
        "--reason",
        "evil",
    ]);
    assert_eq!(
        (ids(&trace["beliefs"]), ids(&trace["mentioning"])),
        (vec![poison], vec![rule.clone()])
    );
    assert_eq!(ids(&sandbox.ok(&["recall"])["accepted"]), [rule.as_str()]);

    let agent = sandbox.agent_key();
    let own_key = ["--key", &agent, "trace", &rule, "--quarantine", "--confirm", "--reason", "x"];
    assert_eq!(sandbox.error(1, &own_key), "authority");
}

#[test]
fn a_path_can_be_a_folder_one_version_or_gone() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("docs/a.md", "old\n");
    let old = sandbox.note("From the old version", "docs/a.md", &[]);
    let digest = text(&sandbox.ok(&["why", &old])["evidence"][0]["source_digest"]);
    let file = sandbox.write("docs/a.md", "new\n");
    let new = sandbox.note("From the new version", "docs/a.md", &[]);
    sandbox.write("docs-2/a.md", "other\n");
    sandbox.note("From elsewhere", "docs-2/a.md", &[]);
    let both = [old.as_str(), &new];
    assert_eq!(ids(&sandbox.ok(&["-C", "docs", "trace", "a.md"])["beliefs"]), both);
    assert_eq!(ids(&sandbox.ok(&["trace", "docs/"])["beliefs"]), both);
    let one = sandbox.ok(&["trace", &format!("docs/a.md@{}", &digest[..12])]);
    assert_eq!(
        (ids(&one["beliefs"]), column(&one["files"], "digest")),
        (vec![old.clone()], vec![digest])
    );
    std::fs::remove_file(file).unwrap();
    assert_eq!(ids(&sandbox.ok(&["trace", "./docs/a.md"])["beliefs"]), both);
    assert_eq!(sandbox.error(2, &["trace", "docs/b.md"]), "unknown-id");
}

#[test]
fn a_key_leads_to_what_it_vouched_for_and_a_shared_name_must_be_told_apart() {
    let sandbox = Sandbox::with_ledger();
    let key = sandbox.enrol("second", "reviewer");
    let [early, late, demoted] =
        ["Early", "Late", "Demoted"].map(|it| sandbox.note(it, "chat", &["--session", "second"]));
    sandbox.ok(&["--key", &key, "promote", &early, "--reason", "fine"]);
    sandbox.ok(&[
        "--key",
        &key,
        "transition",
        &demoted,
        "truth",
        "contradicted",
        "--reason",
        "wrong",
    ]);
    let since = sandbox.tip();
    sandbox.ok(&["--key", &key, "promote", &late, "--reason", "fine"]);
    sandbox.write("CLAUDE.md", "Run the tests.\n");
    sandbox.ok(&["--key", &key, "baseline", "approve", "--confirm-reviewed"]);

    assert_eq!(sandbox.error(2, &["trace", "second"]), "ambiguous-id");
    let trace = sandbox.ok(&["trace", "key:second"]);
    assert_eq!(ids(&trace["beliefs"]), [early.as_str(), &late]);
    assert_eq!(column(&trace["files"], "path"), ["CLAUDE.md"]);
    assert_eq!(
        ids(&sandbox.ok(&["trace", "key:second", "--since", &since])["beliefs"]),
        [late.as_str()]
    );
    assert_eq!(ids(&sandbox.ok(&["trace", "session:second"])["beliefs"]), [early, late, demoted]);
}

#[test]
fn a_plan_holds_the_quarantine_to_its_preview() {
    let sandbox = Sandbox::with_ledger();
    let source = sandbox.note("The poison", "https://evil.example", &[]);
    let trace = ["trace", "https://evil.example", "--quarantine"];
    let preview = || text(&sandbox.ok(&trace)["plan_id"]);
    let confirm = |code, plan: &str| {
        sandbox.exits(code, &[&trace[..], &["--confirm", "--plan", plan, "--reason", "x"]].concat())
    };
    let early = preview();
    let child = sandbox.note("Written since", &format!("belief/{source}"), &[]);
    let before = sandbox.tip();
    assert_eq!(confirm(1, &early)["error"]["code"], "plan-changed");
    assert_eq!(confirm(2, "")["error"]["code"], "unknown-id");
    assert_eq!(sandbox.tip(), before);

    let late = preview();
    sandbox.note("A bystander", "chat", &[]);
    assert_eq!(column(&confirm(0, &late[..8])["to_quarantine"], "belief"), [source, child]);
}
