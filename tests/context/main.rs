//! The context gate, through the real binary.
#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]

#[path = "../common/mod.rs"]
mod common;

mod baseline;
mod ci;
mod closed;
mod costs;
mod deployment;
mod doctor;
mod environment;
mod field_reports;
mod inventory;
mod loading;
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

    fn script(&self, path: &str, content: &str) {
        let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        std::fs::set_permissions(self.write(path, content), executable).unwrap();
    }

    fn link(&self, path: &str, target: &str) {
        let path = self.root().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
    }
}

fn approved(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with_ledger();
    for (path, content) in files {
        sandbox.write(path, content);
    }
    sandbox.approve(&[]);
    sandbox
}

/// Claude Code's settings with one hook.
fn hook(command: &str) -> String {
    serde_json::json!({"hooks": {"Stop": [{"hooks": [{"command": command}]}]}}).to_string()
}

#[track_caller]
fn failing_paths(sandbox: &Sandbox) -> Vec<String> {
    let mut paths = column(&sandbox.exits(1, &STRICT)["violations"], "path");
    paths.dedup();
    paths
}

fn paths(report: &Value) -> Vec<String> {
    column(&report["records"], "path")
}

/// Sorted, each once.
fn codes(findings: &Value) -> Vec<String> {
    let codes: std::collections::BTreeSet<_> = column(findings, "code").into_iter().collect();
    codes.into_iter().collect()
}
