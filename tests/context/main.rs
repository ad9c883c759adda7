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

use common::{Sandbox, repository, text};
use serde_json::Value;

const APPROVE: [&str; 3] = ["baseline", "approve", "--confirm-reviewed"];
const STRICT: [&str; 2] = ["scan", "--strict"];

impl Sandbox {
    fn scan(&self) -> Value {
        self.ok(&["scan"])
    }

    /// Approves the files named, or everything.
    #[track_caller]
    fn approve(&self, paths: &[&str]) -> Value {
        self.ok(&[&APPROVE[..], paths].concat())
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

    /// A path beside the project, for what must not be in it.
    fn outside(&self, name: &str) -> String {
        self.home().join(name).display().to_string()
    }
}

fn field(list: &Value, name: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| text(&item[name])).collect()
}

fn paths(report: &Value) -> Vec<String> {
    field(&report["records"], "path")
}

/// Sorted, each once.
fn codes(findings: &Value) -> Vec<String> {
    let codes: std::collections::BTreeSet<_> = field(findings, "code").into_iter().collect();
    codes.into_iter().collect()
}

#[track_caller]
fn record<'a>(report: &'a Value, path: &str) -> &'a Value {
    let found = report["records"].as_array().unwrap().iter().find(|record| record["path"] == path);
    found.unwrap_or_else(|| panic!("no {path} in {:?}", paths(report)))
}
