//! What format 1 stored must open, whole, for ever. If this fails, mend the code, not the fixture.

use std::{collections::BTreeSet, fs};

use ledger_format::{Kind, Role, Upgrade};
use serde_json::Value;

use crate::{
    common::{Sandbox, column, repository, succeeds, text},
    forger::Forger,
};

fn fixture(name: &str) -> String {
    repository("fixtures/format-1").join(name).display().to_string()
}

fn assert_whole(sandbox: &Sandbox) {
    let expected: Value =
        serde_json::from_slice(&fs::read(fixture("expected.json")).unwrap()).unwrap();
    let audit =
        sandbox.ok(&["verify", "--checkpoint", &fixture("checkpoint"), "--up-to", "secret"]);
    assert_eq!([&audit["events"], &audit["void"]], [&expected["events"], &expected["void"]]);
    let log = sandbox.ok(&["log"]);
    let kinds: BTreeSet<Kind> =
        column(&log["events"], "kind").iter().map(|kind| kind.parse().unwrap()).collect();
    assert!(kinds.iter().eq(&Kind::ALL[..=Kind::Task as usize]));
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
fn a_format_1_export_with_every_kind_of_event_restores() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["restore", &fixture("export.jsonl")]);
    assert_whole(&sandbox);
    sandbox.ok(&["export", "again.jsonl"]);
    assert!(
        fs::read(sandbox.root().join("again.jsonl")).unwrap()
            == fs::read(fixture("export.jsonl")).unwrap()
    );
}

#[test]
fn a_format_1_store_opens_from_its_journal_or_its_sled_alone() {
    for lost in ["", "journal.jsonl", "sled"] {
        let sandbox = Sandbox::outside_git();
        succeeds(sandbox.program("tar").args([
            "-xzf",
            &fixture("store.tar.gz"),
            "--exclude",
            lost,
        ]));
        assert_whole(&sandbox);
    }
}

#[test]
fn an_upgrade_moves_no_belief_approval_or_label() {
    let sandbox = Sandbox::new();
    let mut owner = Forger::after_fixture(fixture("export.jsonl").as_ref(), 1);
    owner.append(Role::Owner, Upgrade { format: 2, rules: 2 });
    sandbox.write("upgraded.jsonl", owner.lines());
    let [before, after] = [fixture("export.jsonl"), "upgraded.jsonl".to_owned()].map(|export| {
        sandbox.ok(&["restore", &export]);
        (sandbox.ok(&["verify"])["format"].take(), sandbox.ok(&["replay"]))
    });
    assert_eq!([&before.0, &after.0], [1, 2]);
    assert_eq!(before.1["beliefs"].as_array().unwrap().len(), 12);
    for field in ["beliefs", "files", "keys", "policy_position"] {
        assert_eq!(before.1[field], after.1[field], "{field}");
    }
}
