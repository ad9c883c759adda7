//! What each format stored must open, whole, for ever. If this fails, mend the code, not the fixture.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use ledger_format::{Kind, Role, Upgrade};
use serde_json::Value;

use crate::{
    common::{Sandbox, column, repository, succeeds, text},
    forger::{Forger, records},
    openssh::ssh_keygen_accepts,
};

fn fixture(format: u32, name: &str) -> String {
    repository(&format!("fixtures/format-{format}/{name}")).display().to_string()
}

fn restored(format: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&["restore", &fixture(format, "export.jsonl")]);
    sandbox
}

fn assert_whole(sandbox: &Sandbox, format: u32) {
    let expected: Value =
        serde_json::from_slice(&fs::read(fixture(format, "expected.json")).unwrap()).unwrap();
    let checkpoint = fixture(format, "checkpoint");
    let audit = sandbox.ok(&["verify", "--checkpoint", &checkpoint, "--up-to", "secret"]);
    assert_eq!(audit["format"], format);
    assert_eq!([&audit["events"], &audit["void"]], [&expected["events"], &expected["void"]]);
    let log = sandbox.ok(&["log"]);
    let kinds: BTreeSet<Kind> =
        column(&log["events"], "kind").iter().map(|kind| kind.parse().unwrap()).collect();
    match format {
        1 => assert!(kinds.iter().eq(&Kind::ALL[..=Kind::Task as usize])),
        _ => assert!(kinds.is_superset(&[Kind::Upgrade, Kind::Activity, Kind::Cover].into())),
    }
    for belief in expected["beliefs"].as_array().unwrap() {
        let shown = sandbox.ok(&["show", &text(&belief["belief_id"])]);
        belief
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(field, value)| assert_eq!(shown[field], *value, "{field} of {belief}"));
    }
}

#[test]
fn an_export_of_each_format_restores() {
    for format in [1, 2] {
        let sandbox = restored(format);
        if format == 2 {
            sandbox.ok(&["repo", "set", "shop"]);
        }
        assert_whole(&sandbox, format);
        sandbox.ok(&["export", "again.jsonl"]);
        assert!(
            fs::read(sandbox.root().join("again.jsonl")).unwrap()
                == fs::read(fixture(format, "export.jsonl")).unwrap()
        );
    }
}

#[test]
fn a_store_of_each_format_opens_from_its_journal_or_its_sled_alone() {
    for format in [1, 2] {
        for lost in ["", "journal.jsonl", "sled"] {
            let (sandbox, store) = (Sandbox::outside_git(), fixture(format, "store.tar.gz"));
            succeeds(sandbox.program("tar").args(["-xzf", &store, "--exclude", lost]));
            assert_whole(&sandbox, format);
        }
    }
}

#[test]
fn ssh_keygen_accepts_an_event_by_each_type_of_key() {
    let (sandbox, log) = (restored(2), records(fixture(2, "export.jsonl").as_ref()));
    let positions: BTreeMap<_, _> =
        log.iter().map(|record| record.envelope().signer.key_type()).zip(0..).collect();
    assert_eq!(positions.len(), 5);
    for (key_type, position) in positions {
        let accepts = [false, true].map(|alter| ssh_keygen_accepts(&sandbox, position, alter));
        assert_eq!(accepts, [true, false], "{key_type:?}");
    }
}

#[test]
fn a_look_at_the_past_gives_the_labels_of_this_repository() {
    let sandbox = restored(2);
    let labels = |repo: &str, command: &[&str], list: &str| {
        let answer = sandbox.ok(&[command, &["--repo", repo]].concat());
        let label =
            |it: &Value| format!("{} {} {}", text(&it["path"]), text(&it["trust"]), it["approved"]);
        answer[list].as_array().unwrap().iter().map(label).collect::<Vec<_>>()
    };
    let shared = "AGENTS.md user-authored true";
    let [commits, tabs] =
        [".claude/rules/commits.md user-authored true", ".claude/rules/tabs.md superseded false"];
    assert_eq!(labels("shop", &["replay"], "files"), [commits, tabs, shared]);
    assert_eq!(labels("blog", &["replay"], "files"), [shared]);
    let changes = labels("shop", &["labels", "--history"], "changes");
    assert!(
        [commits, tabs].iter().all(|label| changes.iter().any(|it| it == label)),
        "{changes:?}"
    );
    assert_eq!(labels("blog", &["labels", "--history"], "changes"), [shared]);
}

#[test]
fn the_log_names_the_settings_that_decide_whose_word_counts() {
    let log = restored(2).run(&["log", "--kind", "policy"]).stdout;
    assert!(log.contains("belief_quorum 2, require_touch, may_lower [probe, sentinel]"), "{log}");
}

#[test]
fn an_upgrade_moves_no_belief_approval_or_label() {
    let sandbox = Sandbox::new();
    let mut owner = Forger::after_fixture(fixture(1, "export.jsonl").as_ref(), 1);
    owner.append(Role::Owner, Upgrade { format: 2, rules: 2 });
    sandbox.write("upgraded.jsonl", owner.lines());
    let [before, after] = [fixture(1, "export.jsonl"), "upgraded.jsonl".to_owned()].map(|export| {
        sandbox.ok(&["restore", &export]);
        (sandbox.ok(&["verify"])["format"].take(), sandbox.ok(&["replay"]))
    });
    assert_eq!([&before.0, &after.0], [1, 2]);
    assert_eq!(before.1["beliefs"].as_array().unwrap().len(), 12);
    for field in ["beliefs", "files", "keys", "policy_position"] {
        assert_eq!(before.1[field], after.1[field], "{field}");
    }
}
