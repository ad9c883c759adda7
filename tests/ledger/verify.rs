//! `verify`, `export`, `restore` and `checkpoint`, as CI uses them.

use std::collections::BTreeMap;

use ledger_format::{Role, Slot, Status, Transition, Truth, Upgrade};
use serde_json::{Value, json};

use crate::{
    common::{Sandbox, files_under, text},
    forger::Forger,
    store::{Store, put_back},
};

/// A ledger of ten events, its lines, and a machine that has neither store nor key.
fn exported() -> (Sandbox, Vec<String>, Sandbox) {
    let project = Sandbox::with_ledger();
    project.promoted("the build needs two cores");
    project.ok(&[
        "remember",
        "the vault code is 1234",
        "--evidence",
        "tool_result:vault",
        "--sensitivity",
        "secret",
    ]);
    assert_eq!(project.ok(&["export", "all.jsonl"])["events"], 10);
    let lines = project.read("all.jsonl").lines().map(str::to_owned).collect();
    (project, lines, Sandbox::outside_git())
}

fn first_finding(ci: &Sandbox, lines: &[String], flags: &[&str]) -> Value {
    ci.write("log.jsonl", lines.join("\n"));
    let audit = ci.exits(1, &[&["verify", "log.jsonl"], flags].concat());
    assert_eq!(audit["ok"], false);
    json!([audit["violations"][0]["position"], audit["violations"][0]["rule"]])
}

#[test]
fn an_export_verifies_anywhere_and_says_what_it_could_not_rule_out() {
    let (project, lines, ci) = exported();
    ci.write("log.jsonl", format!("\u{feff}{}\r\n\r\n", lines.join("\r\n")));
    let audit = ci.ok(&["verify", "log.jsonl"]);
    assert_eq!(
        (&audit["ok"], &audit["events"], &audit["violations"]),
        (&json!(true), &json!(10), &json!([]))
    );
    assert!(
        ["--ledger-id", "--checkpoint"]
            .iter()
            .all(|pin| audit["caveats"].to_string().contains(pin))
    );
    assert_eq!(
        (ci.root().read_dir().unwrap().count(), ci.home().read_dir().unwrap().count()),
        (1, 0)
    );
    assert_eq!(audit["ledger_id"], project.ok(&["status"])["ledger_id"]);
}

#[test]
fn an_edited_dropped_swapped_or_repeated_line_is_named() {
    let (_, lines, ci) = exported();
    let altered = |alter: &dyn Fn(&mut Vec<String>)| {
        let mut lines = lines.clone();
        alter(&mut lines);
        first_finding(&ci, &lines, &[])
    };
    assert_eq!(
        altered(&|lines| lines[2] = lines[2].replace("two cores", "no tests")),
        json!([2, "content"])
    );
    assert_eq!(
        altered(&|lines| {
            let other = if lines[5].as_bytes()[12] == b'A' { "B" } else { "A" };
            lines[5].replace_range(12..13, other)
        }),
        json!([5, "signature"])
    );
    assert_eq!(altered(&|lines| _ = lines.remove(5)), json!([5, "chain"]));
    assert_eq!(altered(&|lines| _ = lines.remove(0)), json!([0, "genesis"]));
    assert_eq!(altered(&|lines| lines.swap(3, 7)), json!([3, "chain"]));
    assert_eq!(altered(&|lines| lines.insert(2, lines[1].clone())), json!([2, "chain"]));
    assert_eq!(altered(&|lines| lines.truncate(9)), json!([9, "incomplete"]));
    assert_eq!(altered(&|lines| lines.push("{}".into())), json!([10, "encoding"]));
}

#[test]
fn a_signed_but_illegal_event_fails_the_audit_and_has_no_effect() {
    let (project, _, ci) = exported();
    let mut forger = Forger::after(&project.root().join("all.jsonl"), project.path_of("agent_key"));
    let (belief, evidence) = (forger.log[9].envelope().id, vec![forger.log[8].envelope().id]);
    let mut promotion = forger.log[5].envelope().clone();
    (promotion.id, promotion.following, promotion.signer) =
        (ledger_format::EventId([1; 16]), 0, forger.log[9].envelope().signer);
    let (from, to) = (Status::Truth(Truth::Unverified), Status::Truth(Truth::Supported));
    promotion.body = ledger_format::Body::from(Transition {
        belief,
        from,
        to,
        evidence,
        successor: None,
        reason: Slot { slot: 0 },
    })
    .to_bytes();
    forger.sign(promotion, vec![None]);
    forger.append(Role::Agent, Upgrade { format: 9, rules: 9 });
    ci.write("log.jsonl", forger.lines());
    let findings = ci.exits(1, &["verify", "log.jsonl"])["violations"].clone();
    assert_eq!(
        [0, 1].map(|at| json!([findings[at]["position"], findings[at]["rule"]])),
        [json!([10, "no-self-promotion"]), json!([11, "authority"])]
    );
    assert_eq!(ci.ok(&["restore", "log.jsonl"])["violations"], 2);
    assert_eq!(ci.ok(&["show", &belief.to_string()])["truth"], "unverified");
    let listed = ci.ok(&["log", "--without-effect"]);
    let positions = listed["events"].as_array().unwrap().iter().map(|event| &event["position"]);
    assert_eq!(positions.collect::<Vec<_>>(), [10, 11]);
}

#[test]
fn an_owners_upgrade_stops_this_release() {
    let project = Sandbox::new();
    let key = project.ssh_key("owner", &[]);
    project.ok(&["init", "--key", &key]);
    project.ok(&["export", "log.jsonl"]);
    let mut forger = Forger::after(&project.root().join("log.jsonl"), key);
    forger.append(Role::Owner, Upgrade { format: 3, rules: 3 });
    project.write("log.jsonl", forger.lines());
    for command in ["verify", "restore"] {
        assert!(
            text(&project.exits(3, &[command, "log.jsonl"])["error"]["message"])
                .contains("written by a newer release")
        );
    }
    assert_eq!(project.ok(&["verify"])["events"], 2);
}

#[test]
fn pins_catch_another_ledger_and_a_cut_tail() {
    let (project, lines, ci) = exported();
    let (other, other_lines, _) = exported();
    let id = text(&project.ok(&["status"])["ledger_id"]);
    let note = project.run(&["checkpoint"]).stdout;
    ci.write("pin", &note);
    ci.write("forged", note.replace("\n10\n", "\n7\n"));
    assert_eq!(first_finding(&ci, &other_lines, &["--ledger-id", &id]), json!([0, "ledger-id"]));
    assert_eq!(first_finding(&ci, &other_lines, &["--checkpoint", "pin"]), json!([0, "ledger-id"]));
    assert_eq!(first_finding(&ci, &lines[..7], &["--checkpoint", "pin"]), json!([7, "checkpoint"]));
    assert_eq!(
        first_finding(&ci, &lines[..7], &["--checkpoint", "forged"]),
        json!([6, "checkpoint"])
    );
    ci.ok(&["verify", "log.jsonl", "--ledger-id", &id]);
    assert_eq!(other.error(1, &["recall", "--ledger-id", &id]), "ledger-id");
    project.remember("written after the checkpoint");
    project.ok(&[
        "verify",
        "--checkpoint",
        ci.root().join("pin").to_str().unwrap(),
        "--ledger-id",
        &id,
    ]);
}

#[test]
fn a_well_signed_checkpoint_of_another_history_fails() {
    let store = Store::new();
    let before = files_under(store.folder());
    store.sandbox.remember("one way");
    store.sandbox.write("pin", store.sandbox.run(&["checkpoint"]).stdout);
    put_back(&before, store.folder());
    store.sandbox.remember("the other way");
    let finding = &store.sandbox.exits(1, &["verify", "--checkpoint", "pin"])["violations"][0];
    assert_eq!((&finding["position"], &finding["rule"]), (&json!(12), &json!("checkpoint")));
}

#[test]
fn each_pin_takes_away_its_own_caveat() {
    let (project, ..) = exported();
    project.ok(&["export", "part.jsonl", "--up-to", "internal"]);
    project.write("pin", project.run(&["checkpoint"]).stdout);
    let id = text(&project.ok(&["status"])["ledger_id"]);
    let cases: [(&[&str], &[&str]); 5] = [
        (&["all.jsonl"], &["--ledger-id", "--checkpoint"]),
        (&["part.jsonl"], &["--ledger-id", "--checkpoint", "--up-to"]),
        (&["part.jsonl", "--up-to", "internal"], &["--ledger-id", "--checkpoint"]),
        (&["all.jsonl", "--ledger-id", &id], &["--checkpoint"]),
        (&["all.jsonl", "--checkpoint", "pin"], &["cut off"]),
    ];
    for (arguments, endings) in cases {
        let audit = project.ok(&[&["verify"], arguments].concat());
        let caveats = audit["caveats"].as_array().unwrap();
        let are_those = caveats.iter().zip(endings).all(|(it, ending)| text(it).ends_with(ending));
        assert!(are_those && caveats.len() == endings.len(), "{arguments:?}: {caveats:?}");
    }
}

#[test]
fn withheld_text_still_verifies_unless_it_is_required() {
    let (project, ..) = exported();
    assert_eq!(project.ok(&["export", "part.jsonl", "--up-to", "internal"])["withheld"], 2);
    assert!(!project.read("part.jsonl").contains("vault"));
    assert_eq!(
        project.ok(&["verify", "part.jsonl", "--up-to", "confidential"])["content_withheld"],
        2
    );
    let finding =
        &project.exits(1, &["verify", "part.jsonl", "--up-to", "secret"])["violations"][0];
    assert_eq!((&finding["position"], &finding["rule"]), (&json!(7), &json!("missing-content")));
    // Restoring the poorer copy keeps the text that only the store has.
    project.ok(&["restore", "part.jsonl"]);
    project.ok(&["verify", "--up-to", "secret"]);
}

#[test]
fn restore_gives_the_same_answers_and_never_loses_events() {
    let (project, lines, copy) = exported();
    copy.write("bad.jsonl", lines.join("\n").replace("two cores", "no tests"));
    assert_eq!(copy.error(1, &["restore", "bad.jsonl"]), "content");
    assert_eq!(copy.error(2, &["status"]), "no-ledger");
    copy.write("log.jsonl", lines.join("\n"));
    copy.ok(&["restore", "log.jsonl"]);
    for field in ["accepted", "rejected", "root"] {
        assert_eq!(copy.ok(&["recall"])[field], project.ok(&["recall"])[field]);
    }
    project.remember("newer than the export");
    assert_eq!(project.error(1, &["restore", "all.jsonl"]), "would-lose-events");
    assert_eq!(
        Sandbox::with_ledger()
            .error(1, &["restore", copy.root().join("log.jsonl").to_str().unwrap()]),
        "ledger-id"
    );
    assert_eq!(project.ok(&["verify"])["events"], 13);
}

/// Edits the rows in the last block of a table in sled.
fn edit_rows(project: &Sandbox, table: &str, edit: impl FnOnce(&mut BTreeMap<Vec<u8>, Vec<u8>>)) {
    let database = sled::open(project.path_of("sled")).unwrap();
    let (name, config) = (format!("{table}\x01"), bincode::config::standard());
    let mut block = &database.get(&name).unwrap().unwrap()[..];
    let mut rows =
        std::iter::from_fn(|| bincode::decode_from_std_read(&mut block, config).ok()).collect();
    edit(&mut rows);
    let rows = rows.iter().flat_map(|row| bincode::encode_to_vec(row, config).unwrap());
    database.insert(&name, rows.collect::<Vec<_>>()).unwrap();
    database.flush().unwrap();
}

#[test]
fn an_altered_projection_is_named_and_rebuilt() {
    let project = Sandbox::with_ledger();
    let (promoted, pending) = (project.promoted("checked"), project.remember("unchecked"));
    let key = |id: &str| id.parse::<ledger_format::EventId>().unwrap().0.to_vec();
    edit_rows(&project, "Beliefs", |rows| {
        rows.insert(key(&pending), rows[&key(&promoted)].clone());
    });
    let finding = &project.exits(1, &["verify"])["violations"][0];
    assert!(
        finding["rule"] == "projection" && text(&finding["message"]).contains(&pending),
        "{finding}"
    );
    project.ok(&["rebuild"]);
    project.ok(&["verify"]);
}

#[test]
fn an_erasure_in_a_refused_group_erases_nothing() {
    let project = Sandbox::new();
    let key = project.ssh_key("owner", &[]);
    project.ok(&["init", "--key", &key]);
    project.promoted("kept");
    project.ok(&["export", "log.jsonl"]);
    let mut forger = Forger::after(&project.root().join("log.jsonl"), key);
    let erase = ledger_format::Erase {
        events: vec![forger.log[2].envelope().id],
        reason: Slot { slot: 0 },
    };
    let (id, body) = (ledger_format::EventId([1; 16]), ledger_format::Body::from(erase).to_bytes());
    let envelope = ledger_format::Envelope {
        id,
        role: Role::Owner,
        following: 1,
        body,
        ..forger.log[6].envelope().clone()
    };
    forger.sign(envelope.clone(), vec![None]);
    forger.sign(
        ledger_format::Envelope {
            id: ledger_format::EventId([2; 16]),
            role: Role::Agent,
            following: 0,
            ..envelope
        },
        vec![None],
    );
    project.write("log.jsonl", forger.lines());
    assert_eq!(project.ok(&["restore", "log.jsonl"])["violations"], 1);
    assert_eq!(project.ok(&["recall"])["accepted"][0]["statement"], "kept");
}

#[test]
fn an_export_is_not_written_from_a_sled_that_lost_an_event() {
    let project = Sandbox::with_ledger();
    project.remember("a note");
    edit_rows(&project, "Log", |rows| _ = rows.pop_first().unwrap());
    assert_eq!(project.error(3, &["export", "backup.jsonl"]), "store-damaged");
    assert!(!project.root().join("backup.jsonl").exists());
}
