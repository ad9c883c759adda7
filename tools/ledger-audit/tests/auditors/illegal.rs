//! `fixtures/illegal/`: for each rule, a correctly signed ledger whose last event breaks it.

use std::{env, fs, path::PathBuf};

use ledger_format::*;
use serde_json::json;

use crate::{both, drafts::*, node::Node};

type Script = fn(&mut Node);

/// The rule, the position at which it is broken, and the events that follow the cast's enrolment.
const LEDGERS: [(&str, u64, Script); 8] = [
    ("authority", 4, |node| {
        node.write(AGENT, approve(file("CLAUDE.md", 1)));
    }),
    ("no-self-promotion", 7, |node| {
        let (evidence, belief) = node.remember(AGENT);
        node.write(AGENT, support(belief, evidence));
    }),
    ("evidence-gate", 7, |node| {
        let (graded_by_its_author, belief) = node.remember(AGENT);
        node.write(PROBE, support(belief, graded_by_its_author));
    }),
    ("quarantine-one-way", 8, |node| {
        let target = Target::Belief(node.remember(AGENT).1);
        let open = node.write(PROBE, quarantine(target.clone()));
        node.write(AGENT, clear(target, &[open]));
    }),
    ("baseline-integrity", 5, |node| {
        node.write(PROBE, quarantine(Target::File(file("CLAUDE.md", 1))));
        node.write(REVIEWER, approve(file("CLAUDE.md", 1)));
    }),
    ("quorum", 6, |node| {
        node.write(OWNER, first_policy(2));
        node.write(REVIEWER, approve(file("CLAUDE.md", 1)));
        node.write(REVIEWER, approve(file("CLAUDE.md", 1)));
    }),
    ("precondition", 8, |node| {
        let (evidence, belief) = node.remember(AGENT);
        node.write(REVIEWER, support(belief, evidence));
        node.write(SECOND_REVIEWER, support(belief, evidence));
    }),
    ("malformed", 4, |node| {
        node.write(REVIEWER, approve(file("../CLAUDE.md", 1)));
    }),
];

pub fn fixture(rule: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../fixtures/illegal", &format!("{rule}.jsonl")]
        .iter()
        .collect()
}

#[test]
fn each_fixture_is_what_its_script_makes_and_breaks_one_rule() {
    for (rule, position, script) in LEDGERS {
        let empty = Node { start: Some(Timestamp(1_790_000_000_000)), ..Node::default() };
        let mut node = Node::with_cast_from(empty, 1);
        script(&mut node);
        let made = node.lines().concat();
        if env::var_os("REWRITE_FIXTURES").is_some() {
            fs::write(fixture(rule), &made).unwrap();
        }
        let stored = fs::read(fixture(rule)).unwrap();
        assert!(
            stored == made,
            "{rule}.jsonl is not what its script makes: set REWRITE_FIXTURES=1"
        );

        let report = both::audit(&stored, &both::Pins::default()).unwrap();
        assert_eq!(report["violations"], json!([{ "position": position, "rule": rule }]));
        assert_eq!((&report["ok"], &report["events"]), (&json!(false), &json!(position + 1)));
    }
    assert_eq!(fs::read_dir(fixture("any").parent().unwrap()).unwrap().count(), LEDGERS.len());
}
