//! `setup` and `hook`, run as each client runs them.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]

mod beliefs;
mod client;
#[path = "../common/mod.rs"]
mod common;
mod context;
mod input;
mod setup;
mod tools;

const CLIENTS: [&str; 4] = ["claude", "codex", "cursor", "gemini"];
