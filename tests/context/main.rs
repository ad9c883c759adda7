//! The context gate, through the real binary.
#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]

#[path = "../common/mod.rs"]
mod common;

mod baseline;
mod ci;
mod costs;
mod deployment;
mod doctor;
mod field_reports;
mod inventory;
mod projects;
mod reach;

use common::{Sandbox, column, hash, record, repository, succeeds, text};
use serde_json::Value;

const APPROVE: [&str; 3] = ["baseline", "approve", "--confirm-reviewed"];
const STRICT: [&str; 2] = ["scan", "--strict"];

impl Sandbox {
    fn scan(&self) -> Value {
        self.ok(&["scan"])
    }

    /// The codes with which a strict scan fails.
    #[track_caller]
    fn failures(&self) -> Vec<String> {
        codes(&self.exits(1, &STRICT)["violations"])
    }

    /// Copies one of `fixtures/context` to `path`.
    fn place(&self, path: &str, fixture: &str) {
        self.write(path, std::fs::read(repository("fixtures/context").join(fixture)).unwrap());
    }

    fn link(&self, path: &str, target: &str) {
        let path = self.root().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
    }
}

fn paths(report: &Value) -> Vec<String> {
    column(&report["records"], "path")
}

/// Sorted, each once.
fn codes(findings: &Value) -> Vec<String> {
    let codes: std::collections::BTreeSet<_> = column(findings, "code").into_iter().collect();
    codes.into_iter().collect()
}
