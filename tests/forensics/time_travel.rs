//! `replay`, `diff`, `labels` and `log`.

use credence::Timestamp;
use serde_json::{Value, json};

use crate::{
    common::{Run, Sandbox, column, text},
    scene::ids,
};

#[test]
fn replay_gives_each_belief_as_it_stood() {
    let sandbox = Sandbox::with_ledger();
    let id = sandbox.remember("Tests run with make check");
    let adopted = sandbox.tip();
    sandbox.promote(&id);
    let promoted = sandbox.tip();
    sandbox.ok(&["quarantine", &id, "--reason", "doubt"]);
    let standing = |at: &str| {
        let belief = sandbox.ok(&["replay", "--at", at])["beliefs"][0].clone();
        ["truth", "retrieval", "security", "freshness", "reason"].map(|field| belief[field].clone())
    };
    assert_eq!(
        json!(standing(&adopted)),
        json!(["unverified", "restricted", "clean", "fresh", "unverified"])
    );
    assert_eq!(json!(standing(&promoted)), json!(["supported", "normal", "clean", "fresh", null]));
    assert_eq!(
        json!(standing("now")),
        json!(["supported", "normal", "quarantined", "fresh", "quarantined"])
    );
    let mid_group = (promoted.parse::<u64>().unwrap() - 1).to_string();
    assert_eq!(standing(&mid_group), standing(&adopted));
    assert_eq!(ids(&sandbox.ok(&["replay", "--at", &promoted, "--served"])["beliefs"]), [id]);
    assert_eq!(sandbox.ok(&["replay", "--served"])["beliefs"], json!([]));
    assert_eq!(sandbox.error(2, &["replay", "--at", "999"]), "bad-position");
    assert_eq!(sandbox.error(2, &["replay", "--at", "01/02/2026"]), "usage");
}

#[test]
fn a_time_is_read_in_the_local_zone_which_is_printed() {
    let sandbox = Sandbox::with_ledger();
    let first = sandbox.remember("The first note");
    let stamp = text(&sandbox.ok(&["log", "-n", "1"])["events"][0]["time"]);
    sandbox.remember("The second note");
    assert_eq!(ids(&sandbox.ok(&["replay", "--at", &stamp])["beliefs"]), [first]);
    assert_eq!(sandbox.ok(&["replay", "--at", "2h ago"])["log_size"], 0);

    let tokyo = chrono::FixedOffset::east_opt(9 * 3600).unwrap();
    let there = chrono::DateTime::parse_from_rfc3339(&stamp).unwrap().with_timezone(&tokyo);
    let mut command = sandbox.command(&["replay", "--at", &there.format("%F %T%.3f").to_string()]);
    let printed = Run::from(command.env("TZ", "JST-9").output().unwrap()).stdout;
    assert!(
        printed.contains(&format!("{} UTC+09:00: 1 belief", there.format("%F %T"))),
        "{printed}"
    );
}

#[test]
fn one_wrong_clock_hides_nothing_and_ages_nothing() {
    let sandbox = Sandbox::with_ledger();
    let id = sandbox.note("The freeze is on", "chat", &["--expires", "2d"]);
    sandbox.promote(&id);
    let next_year = chrono::Utc::now() + chrono::Days::new(365);
    let wild = sandbox.add_receipt_stamped(Timestamp(next_year.timestamp_millis()));
    sandbox.ok(&["quarantine", &id, "--reason", "doubt"]);
    let stamp = text(&sandbox.ok(&["log", "-n", "1"])["events"][0]["time"]);
    sandbox.remember("A later note");
    let reasons = |at: &str| column(&sandbox.ok(&["replay", "--at", at])["beliefs"], "reason");
    assert_eq!(reasons(&stamp), ["quarantined"]);
    assert_eq!(reasons(&wild), ["null"]);

    sandbox.add_receipt_stamped(Timestamp(0));
    assert_eq!(reasons(&stamp), ["quarantined"]);
    assert_eq!(sandbox.ok(&["replay", "--at", "2h ago"])["log_size"], 0);
}

#[test]
fn replay_judges_age_by_the_time_asked_for() {
    let sandbox = Sandbox::with_ledger();
    sandbox.promote(&sandbox.note("The freeze is on", "chat", &["--expires", "2d"]));
    assert_eq!(sandbox.ok(&["replay"])["beliefs"][0]["served"], true);
    assert_eq!(sandbox.ok(&["replay", "--at", "2999-01-01"])["beliefs"][0]["reason"], "expired");
}

#[test]
fn diff_lists_what_changed_and_nothing_else() {
    let sandbox = Sandbox::with_ledger();
    let (_steady, source) =
        (sandbox.promoted("Nothing happens to this"), sandbox.promoted("The source"));
    let derived = sandbox.note("What follows", &format!("belief/{source}"), &[]);
    sandbox.promote(&derived);
    let before = sandbox.tip();
    sandbox.ok(&["quarantine", &source, "--reason", "doubt"]);
    let new = sandbox.remember("A newcomer");
    sandbox.enrol("second", "reviewer");

    let diff = sandbox.ok(&["diff", &before, "now"]);
    let side = |diff: &Value, side: &str| -> Value {
        diff["beliefs"].as_array().unwrap().iter().map(|change| change[side].clone()).collect()
    };
    assert_eq!(ids(&side(&diff, "after")), [source, derived, new]);
    assert_eq!(column(&side(&diff, "after"), "reason"), ["quarantined", "tainted", "unverified"]);
    assert_eq!(column(&side(&diff, "before"), "served"), ["true", "true", "null"]);
    assert_eq!(diff["keys"].as_array().unwrap().len(), 1);
    assert_eq!(diff["keys"][0]["after"]["name"], "second");
    assert_eq!(side(&sandbox.ok(&["diff", "now", &before]), "before"), side(&diff, "after"));
    assert!(sandbox.run(&["diff", &before, &before]).stdout.contains("0 changes"));
}

#[test]
fn labels_follow_a_file_through_its_history() {
    let sandbox = Sandbox::with_ledger();
    let steps: [(&str, &[&str], &str); 6] = [
        ("one", &["baseline", "approve", "--confirm-reviewed"], "user-authored"),
        ("two", &["scan", "--record"], "quarantined"),
        ("two", &["baseline", "approve", "--confirm-reviewed", "CLAUDE.md"], "user-authored"),
        ("two", &["quarantine", "CLAUDE.md", "--reason", "doubt"], "quarantined"),
        ("two", &["clear", "CLAUDE.md", "--reason", "fine"], "user-authored"),
        ("two", &["baseline", "retire", "CLAUDE.md"], "superseded"),
    ];
    let positions = steps.map(|(content, command, label)| {
        sandbox.write("CLAUDE.md", content);
        sandbox.ok(command);
        assert_eq!(column(&sandbox.ok(&["labels"])["files"], "trust"), [label], "{command:?}");
        sandbox.tip()
    });
    std::fs::remove_file(sandbox.root().join("CLAUDE.md")).unwrap();
    assert_eq!(column(&sandbox.ok(&["labels"])["files"], "trust"), ["null"]);
    for (position, (.., label)) in positions.iter().zip(steps) {
        assert_eq!(column(&sandbox.ok(&["labels", "--at", position])["files"], "trust"), [label]);
    }
    let changes = &sandbox.ok(&["labels", "--history", "./CLAUDE.md"])["changes"];
    assert_eq!(column(changes, "position"), positions);
    assert_eq!(column(changes, "trust"), steps.map(|step| step.2));
    assert_eq!(sandbox.ok(&["labels", "--history", "docs"])["changes"], json!([]));
}

#[test]
fn log_filters_narrow_each_other() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("docs/a.md", "a");
    let first = sandbox.note("The first", "docs/a.md", &["--session", "one"]);
    sandbox.note("The second", "chat", &[]);
    sandbox.promote(&first);
    let positions = |flags: &[&str]| {
        column(&sandbox.ok(&[&["log"], flags].concat())["events"], "position").join(" ")
    };
    assert_eq!(positions(&["--principal", "OWNER"]), "0 1 8 9");
    assert_eq!(positions(&["--kind", "Claim,adopt"]), "2 4 5 7");
    assert_eq!(positions(&["--belief", &first]), "2 3 4 8 9");
    assert_eq!(positions(&["--belief", &first, "--principal", "agent", "-n", "2"]), "3 4");
    assert_eq!(positions(&["-C", "docs", "--path", "a.md"]), "3");
    assert_eq!(positions(&["--session", "one"]), "2");
    assert_eq!(positions(&["--since", "4", "--until", "6"]), "4 5 6");
    assert_eq!(positions(&["--since", "1h ago", "--kind", "genesis"]), "0");
    assert_eq!(positions(&["--until", "1h ago"]), "");
    assert_eq!(sandbox.error(2, &["log", "--principal", "nobody"]), "unknown-key");
}
