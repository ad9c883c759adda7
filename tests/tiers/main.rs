//! `credence context`: the three tiers, through the real binary.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]

mod build;
mod check;
#[path = "../common/mod.rs"]
mod common;
mod demote;
mod projects;
mod serve;

use std::fs;

use common::{Sandbox, repository, text};
use serde_json::Value;

const SKILL: &str = ".claude/skills/deploy/SKILL.md";
const RULE: &str = ".claude/rules/testing.md";
const INDEX: &str = ".credence/quickrefs/index.md";

fn fixture(name: &str) -> String {
    fs::read_to_string(repository(&format!("fixtures/tiers/{name}.md"))).unwrap()
}

/// A ledger, with an approved instruction file, skill and rule.
fn project() -> Sandbox {
    let sandbox = Sandbox::with_ledger();
    sandbox.write("AGENTS.md", fixture("instructions"));
    sandbox.write(SKILL, fixture("deploy"));
    sandbox.write(RULE, fixture("testing"));
    sandbox.approve(&[]);
    sandbox
}

impl Sandbox {
    #[track_caller]
    fn approve(&self, paths: &[&str]) {
        self.ok(&[&["baseline", "approve", "--confirm-reviewed"], paths].concat());
    }

    /// Runs the approval that `build` or `demote` asked for.
    #[track_caller]
    fn approve_as_told(&self, report: &Value) {
        let words = shlex::split(&text(&report["approve"])).unwrap();
        self.ok(&words[1..].iter().map(String::as_str).collect::<Vec<_>>());
    }

    #[track_caller]
    fn build_and_approve(&self) -> Value {
        let built = self.ok(&["context", "build"]);
        self.approve_as_told(&built);
        built
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root().join(path)).unwrap()
    }

    fn replace(&self, path: &str, from: &str, to: &str) {
        assert!(self.read(path).contains(from), "{path} lacks {from:?}");
        self.write(path, self.read(path).replace(from, to));
    }

    fn found(&self, query: &str) -> Vec<String> {
        column(&self.ok(&["context", "find", query])["results"], "id")
    }

    fn trust(&self, path: &str) -> String {
        let report = self.ok(&["scan"]);
        let record = report["records"].as_array().unwrap().iter().find(|it| it["path"] == path);
        text(&record.unwrap()["trust"])
    }
}

fn column(rows: &Value, field: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| text(&row[field])).collect()
}
