//! Flags, exit codes and output of the `ledger-audit` binary.

use std::{
    fs,
    path::Path,
    process::{Command, Output},
};

use ledger_format::{
    Checkpoint, Extended, Extras, Hash, Head,
    Retrieval::{Normal, Restricted},
    Upgrade,
};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    both::without_free_text,
    damage,
    drafts::*,
    illegal,
    node::{Node, public},
};

const AUDITOR: &str = env!("CARGO_BIN_EXE_ledger-audit");

/// Arguments, where `$ID` is the ledger's id and `$KEY` its founder's key; the exit code; and the first rule or error code.
const CASES: &[(&str, i32, Option<&str>)] = &[
    ("clean", 0, None),
    ("windows", 0, None),
    ("clean --ledger-id $ID --checkpoint note --up-to secret", 0, None),
    ("clean --checkpoint windows-note", 0, None),
    ("clean --checkpoint utf-16-note", 0, None),
    ("withheld", 0, None),
    ("withheld --up-to public", 0, None),
    ("withheld --up-to Internal", 1, Some("missing-content")),
    ("short --checkpoint note", 1, Some("checkpoint")),
    ("clean --checkpoint note-of-a-fork", 1, Some("checkpoint")),
    ("clean --checkpoint note --checkpoint-signer founder", 0, None),
    ("clean --checkpoint note --checkpoint-signer $KEY", 0, None),
    ("clean --checkpoint note --checkpoint-signer agent --checkpoint-signer role:owner", 0, None),
    ("clean --checkpoint agents-note", 0, None),
    ("clean --checkpoint agents-note --checkpoint-signer role:reviewer", 1, Some("checkpoint")),
    ("clean --checkpoint agents-note --checkpoint-signer founder", 1, Some("checkpoint")),
    ("illegal", 1, Some("no-self-promotion")),
    ("note", 1, Some("encoding")),
    ("clean --ledger-id $OTHER", 1, Some("ledger-id")),
    ("clean --ledger-id abcd", 2, Some("usage")),
    ("clean --up-to everything", 2, Some("usage")),
    ("clean --no-such-flag", 2, Some("usage")),
    ("absent", 2, Some("unreadable-file")),
    (".", 2, Some("unreadable-file")),
    ("clean --checkpoint absent", 2, Some("unreadable-file")),
    ("empty", 2, Some("empty-file")),
    ("blank", 2, Some("empty-file")),
    ("clean --checkpoint clean", 2, Some("bad-checkpoint")),
    ("clean --checkpoint empty", 2, Some("bad-checkpoint")),
    ("/dev/zero", 1, Some("encoding")),
    ("clean --checkpoint /dev/zero", 2, Some("too-large")),
    ("upgraded", 3, Some("newer-release")),
];

struct Files {
    folder: TempDir,
    ledger: Hash,
}

impl Files {
    fn new() -> Self {
        let mut node = Node::with_cast();
        let (ledger, clean) = (node.ledger(), String::from_utf8(node.lines().concat()).unwrap());
        let checkpoint = Checkpoint { ledger, head: node.frontier.head() };
        let note = damage::note(checkpoint, OWNER.0, &checkpoint.text());
        let fork = Checkpoint { ledger, head: Head { root: Hash([1; 32]), ..checkpoint.head } };
        let windows = |text: &str| format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
        let mut withheld = node.events[0].record.clone();
        withheld.detach(|_| true);
        node.write(OWNER, Upgrade { format: 1, rules: 2 });
        let files = [
            ("windows", windows(&clean).into()),
            ("clean", clean.into()),
            ("windows-note", windows(&note).into()),
            ("utf-16-note", windows(&note).encode_utf16().flat_map(u16::to_le_bytes).collect()),
            ("note", note.into()),
            ("agents-note", damage::note(checkpoint, AGENT.0, &checkpoint.text()).into()),
            ("note-of-a-fork", damage::note(fork, OWNER.0, &fork.text()).into()),
            ("withheld", withheld.to_line()),
            ("short", node.lines()[..2].concat()),
            ("upgraded", node.lines().concat()),
            ("illegal", fs::read(illegal::fixture("no-self-promotion")).unwrap()),
            ("empty", Vec::new()),
            ("blank", b"\r\n\n".to_vec()),
        ];
        let folder = tempfile::tempdir().unwrap();
        for (name, bytes) in files {
            fs::write(folder.path().join(name), bytes).unwrap();
        }
        Self { folder, ledger }
    }

    fn command(&self, program: &Path, arguments: &str) -> Command {
        let arguments = arguments
            .replace("$ID", &self.ledger.to_string())
            .replace("$KEY", &public(OWNER.0).to_string())
            .replace("$OTHER", &Hash::default().to_string());
        let mut command = Command::new(program);
        command
            .args(arguments.split(' '))
            .current_dir(&self.folder)
            .env_remove("CREDENCE_LEDGER_ID")
            .env_remove("CREDENCE_CHECKPOINT_SIGNER");
        command
    }

    fn audit(&self, arguments: &str) -> Output {
        self.command(AUDITOR.as_ref(), arguments).output().unwrap()
    }
}

fn code_and_json(output: &Output) -> (Option<i32>, Value) {
    (output.status.code(), without_free_text(serde_json::from_slice(&output.stdout).unwrap()))
}

#[test]
fn each_case_has_its_exit_code_and_cause() {
    let files = Files::new();
    for &(arguments, code, cause) in CASES {
        let (found_code, json) = code_and_json(&files.audit(&format!("{arguments} --json")));
        let found = json["error"]["code"].as_str().or(json["violations"][0]["rule"].as_str());
        assert_eq!((found_code, found), (Some(code), cause), "{arguments}");
        assert_eq!(files.audit(arguments).status.code(), Some(code), "{arguments}");
    }
}

#[test]
#[ignore = "needs the credence binary, which `cargo test --workspace` builds"]
fn credence_verify_answers_each_case_alike() {
    let files = Files::new();
    let credence = Path::new(AUDITOR).with_file_name("credence");
    for (arguments, ..) in CASES {
        let arguments = format!("{arguments} --json");
        let theirs = files.command(&credence, &format!("verify {arguments}")).output().unwrap();
        assert_eq!(code_and_json(&files.audit(&arguments)), code_and_json(&theirs), "{arguments}");
    }
}

#[test]
fn the_environment_can_pin_the_ledger() {
    let files = Files::new();
    let mut command = files.command(AUDITOR.as_ref(), "clean --json");
    let output = command.env("CREDENCE_LEDGER_ID", Hash::default().to_string()).output().unwrap();
    assert_eq!(
        code_and_json(&output).1["violations"],
        json!([{ "position": 0, "rule": "ledger-id" }])
    );
}

#[test]
fn the_summary_counts_what_each_invariant_examined() {
    let text = String::from_utf8(Files::new().audit("illegal").stdout).unwrap();
    let rows =
        Vec::from_iter(text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")));
    for row in [
        "signature 8 0",
        "no-self-promotion 2 1",
        "baseline-integrity 0 0",
        "quorum 3 0",
        "The audit FAILED.",
    ] {
        assert!(rows.iter().any(|it| it == row), "no `{row}` in\n{text}");
    }
    assert!(text.contains("Violation at position 7 [no-self-promotion]"), "{text}");
}

#[test]
fn it_says_what_is_served_when_asked() {
    let (files, mut node) = (Files::new(), Node::with_cast_in_format(2));
    let shared = node.remember(AGENT).1;
    let in_shop = Extras { repo: Some("shop".to_owned()), ..Extras::default() };
    let expires = Some(ledger_format::Timestamp(1_798_761_600_000));
    let claim =
        node.write(AGENT, Extended::new(ledger_format::Claim { expires, ..claim() }, in_shop));
    let (named, belief) = (node.write(AGENT, evidence(claim)), node.write(AGENT, adopt(claim)));
    node.write(REVIEWER, support(belief, named));
    node.write(REVIEWER, retrieval(belief, Restricted, Normal, &[named]));
    fs::write(files.folder.path().join("beliefs"), node.lines().concat()).unwrap();

    let json = |flags: &str| code_and_json(&files.audit(&format!("beliefs --json{flags}"))).1;
    assert_eq!(json("").get("served"), None);
    let rejected = json!([{ "belief_id": shared, "reason": "unverified" }]);
    assert_eq!(
        json(" --served-at now")["served"],
        json!({ "policy": "default", "accepted": [], "rejected": rejected })
    );
    assert_eq!(json(" --served-at tomorrow")["error"]["code"], "usage");
    for (time, result) in
        [("2026-12-31T23:59:59Z", "served"), ("2027-01-01T00:00:00Z", "withheld: expired")]
    {
        let output = files.audit(&format!("beliefs --repo shop --served-at {time}"));
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(text.contains(&format!("{belief}  {result}\n")), "{text}");
    }
}

#[test]
fn no_control_character_reaches_the_terminal() {
    let files = Files::new();
    let mut node = Node::with_cast();
    node.write(AGENT, approve(file("\u{1b}[2J\u{202e}.md", 1)));
    fs::write(files.folder.path().join("hostile"), node.lines().concat()).unwrap();
    for arguments in ["hostile", "\u{1b}[2J\u{202e}", "clean --up-to \u{9b}2J\u{202e}"] {
        let Output { stdout, stderr, .. } = files.audit(arguments);
        let text = String::from_utf8([stdout, stderr].concat()).unwrap();
        let is_plain = text.chars().all(|it| matches!(it, '\n' | ' '..='~'));
        assert!(is_plain && !text.is_empty(), "{text:?}");
    }
}
