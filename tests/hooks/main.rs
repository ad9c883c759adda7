//! `setup` and `hook`, run as each client runs them.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]

mod beliefs;
mod client;
#[path = "../common/mod.rs"]
mod common;
mod context;
mod input;
mod long_history;
mod run;
mod setup;
mod switches;
mod tools;
mod user_files;

const CLIENTS: [&str; 5] = ["claude", "codex", "cursor", "gemini", "copilot"];
