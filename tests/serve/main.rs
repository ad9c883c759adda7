//! `credence serve`: the agents' API, the review app, and the Python package on top of them.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]
#![cfg_attr(not(unix), allow(unused, reason = "some tests need Unix"))]

#[path = "../common/mod.rs"]
mod common;

mod agents;
mod browser;
mod memories;
mod outside_clients;
mod reviewers;
mod safety;
mod server;

use common::Sandbox;

impl Sandbox {
    fn solo() -> Self {
        let sandbox = Self::new();
        sandbox.ok(&["init", "--name", "owner", "--solo"]);
        sandbox
    }

    /// What `credence recall` gives, sorted.
    fn statements(&self) -> Vec<String> {
        let mut statements = common::column(&self.ok(&["recall"])["accepted"], "statement");
        statements.sort();
        statements
    }
}
