//! `erase` and `acknowledge`.

use std::{fs, io::Write, path::Path};

use serde_json::json;

use crate::common::{Sandbox, column, files_under, text};

/// The files under `folder` that hold `word`, each by the first part of its path below it.
fn holders(folder: &Path, word: &str) -> Vec<String> {
    let holding = files_under(folder)
        .into_iter()
        .filter(|(_, bytes)| memchr::memmem::find(bytes, word.as_bytes()).is_some());
    let mut names: Vec<_> = holding
        .map(|(path, _)| {
            path.strip_prefix(folder).unwrap().iter().next().unwrap().to_string_lossy().into_owned()
        })
        .collect();
    names.dedup();
    names
}

#[test]
fn erased_text_is_in_no_file_of_the_store_and_in_no_new_export() {
    let sandbox = Sandbox::with_ledger();
    let kept = sandbox.promoted("The kept belief says wombat");
    let predicate = [
        "--subject",
        "quokka7 subject",
        "--relation",
        "quokka7 relation",
        "--object",
        "quokka7 object",
    ];
    let id = sandbox.note("quokka7 is the password", "https://example.invalid/quokka7", &predicate);
    sandbox.ok(&["evidence", "add", &id, "tool_result:quokka7 label", "--quote", "quokka7 quote"]);
    sandbox.ok(&[
        "evidence",
        "add",
        &kept,
        &format!("model_inference:belief/{id}"),
        "--quote",
        "quokka7 quoted",
    ]);
    sandbox.ok(&["promote", &id, "--reason", "quokka7 promotion"]);
    for (command, reason) in [
        ("report", "quokka7 report"),
        ("dismiss", "quokka7 dismissal"),
        ("quarantine", "quokka7 doubt"),
        ("clear", "quokka7 fine"),
    ] {
        sandbox.ok(&[command, &id, "--reason", reason]);
    }
    let journal = sandbox.path_of("journal");
    let store = journal.parent().unwrap();
    // A torn write is saved aside, along with the old sled; a ranked recall then builds the index.
    fs::OpenOptions::new()
        .append(true)
        .open(&journal)
        .unwrap()
        .write_all(b"{\"torn\": \"quokka7")
        .unwrap();
    sandbox.ok(&["recall", "password"]);
    assert_eq!(holders(store, "quokka7"), ["aside", "journal.jsonl", "sled"]);
    // The index packs its words, so a search of its bytes would miss them. It has to go whole.
    assert!(!files_under(&store.join("derived")).is_empty());

    assert_eq!(sandbox.ok(&["erase", &id, "--dry-run"])["erased"], false);
    assert_eq!(sandbox.ok(&["show", &id])["statement"], "quokka7 is the password");
    let erased = sandbox.ok(&["erase", &id, "--reason", "a secret"]);
    assert!(!store.join("derived").exists());
    assert!(erased["unreached"].to_string().contains("git history"));
    assert_eq!(holders(sandbox.root().parent().unwrap(), "quokka7"), [""; 0]);

    assert_eq!(column(&sandbox.ok(&["recall"])["rejected"], "reason"), ["erased"]);
    assert_eq!(sandbox.ok(&["recall", "wombat password"])["accepted"][0]["belief_id"], kept);
    sandbox.ok(&["export", "export.jsonl", "--up-to", "secret"]);
    sandbox.ok(&["timeline", "page.html", "--up-to", "secret"]);
    sandbox.ok(&["verify", "--up-to", "secret"]);
    sandbox.ok(&["verify", "export.jsonl", "--up-to", "secret"]);
    assert_eq!(holders(sandbox.root().parent().unwrap(), "quokka7"), [""; 0]);
    assert!(holders(&sandbox.root(), "wombat").contains(&"export.jsonl".to_owned()));

    let tip = sandbox.tip();
    assert_eq!(sandbox.ok(&["erase", &id, "--reason", "again"])["events"], json!([]));
    assert_eq!(sandbox.tip(), tip);
}

#[test]
fn one_event_can_be_erased_and_other_copies_are_named() {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("notes.md", "text\n");
    let (id, other) =
        (sandbox.note("The code is 4711", "notes.md", &[]), sandbox.remember("Another"));
    let [first, second] = ["It says THE CODE IS 4711", "A second report"].map(|reason| {
        sandbox.ok(&["report", &other, "--reason", reason]);
        sandbox.ok(&["log", "-n", "1"])["events"][0].clone()
    });
    assert_eq!(
        sandbox.error(2, &["erase", &id, "--reason", "drop 'the code is 4711'"]),
        "bad-reason"
    );
    let erased = sandbox.ok(&["erase", &id, "--reason", "a secret"]);
    assert_eq!(erased["repeated_at"], json!([first["position"]]));
    assert!(text(&erased["unreached"][0]).contains("`notes.md`"));

    for (typed, event) in [
        (first["position"].to_string(), &first),
        (text(&second["event_id"])[28..].to_owned(), &second),
    ] {
        assert_eq!(
            sandbox.ok(&["erase", &typed, "--reason", "too"])["events"],
            json!([event["event_id"]])
        );
    }
    let log = sandbox.run(&["log"]).stdout;
    assert!(
        !log.to_lowercase().contains("code is 4711")
            && !log.contains("A second report")
            && log.contains("Another"),
        "{log}"
    );
    assert_eq!(sandbox.error(2, &["erase", "0", "--reason", "why not"]), "nothing-to-erase");
    assert_eq!(sandbox.error(2, &["erase", "999", "--reason", "why not"]), "bad-position");
    assert_eq!(sandbox.error(2, &["erase", "nonsense", "--reason", "why not"]), "unknown-id");
}

#[test]
fn only_an_owner_erases() {
    let sandbox = Sandbox::with_ledger();
    let (id, reviewer) = (sandbox.remember("Stays"), sandbox.enrol("second", "reviewer"));
    assert_eq!(
        sandbox.error(1, &["--key", &reviewer, "erase", &id, "--reason", "no"]),
        "authority"
    );
    assert_eq!(sandbox.ok(&["show", &id])["statement"], "Stays");
}

#[test]
fn a_violation_fails_the_audit_until_an_owner_acknowledges_it() {
    let sandbox = Sandbox::with_ledger();
    let reviewer = sandbox.enrol("second", "reviewer");
    let positions = [sandbox.add_violation(None), sandbox.add_violation(None)];
    let [first, second] = &positions;
    assert_eq!(column(&sandbox.ok(&["log", "--without-effect"])["events"], "position"), positions);
    assert_eq!(sandbox.error(1, &["acknowledge", "1", "--reason", "slip"]), "precondition");
    assert_eq!(
        sandbox.error(1, &["--key", &reviewer, "acknowledge", first, "--reason", "no"]),
        "authority"
    );
    assert_eq!(
        sandbox.ok(&["acknowledge", first, "--reason", "known"])["remaining"][0].to_string(),
        *second
    );
    assert_eq!(column(&sandbox.exits(1, &["verify"])["violations"], "position"), [second.as_str()]);
    sandbox.ok(&["acknowledge", second, "--reason", "known"]);
    assert_eq!(column(&sandbox.ok(&["verify"])["acknowledged"], "position"), positions);
    assert_eq!(sandbox.error(1, &["acknowledge", first, "--reason", "twice"]), "precondition");
}
