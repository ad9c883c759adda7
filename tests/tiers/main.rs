//! `credence context`: the three tiers, through the real binary.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]

mod build;
mod check;
#[path = "../common/mod.rs"]
mod common;
mod demote;
mod forged;
mod projects;
mod serve;

use std::fs;

use common::{Sandbox, column, record, repository, text};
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
    fn build_and_approve(&self) -> Value {
        let built = self.ok(&["context", "build"]);
        self.as_told(&built["approve"]);
        built
    }

    fn replace(&self, path: &str, from: &str, to: &str) {
        assert!(self.read(path).contains(from), "{path} lacks {from:?}");
        self.write(path, self.read(path).replace(from, to));
    }

    fn found(&self, query: &str) -> Vec<String> {
        column(&self.ok(&["context", "find", query])["results"], "id")
    }

    fn trust(&self, path: &str) -> String {
        text(&record(&self.ok(&["scan"]), path)["trust"])
    }
}
