//! The investigator's commands, run as a user would run them.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]
#![cfg_attr(not(unix), allow(unused, reason = "some tests need Unix"))]

#[path = "../common/mod.rs"]
mod common;

mod agents;
mod damage;
mod erase;
mod incident;
mod prove;
mod revoke;
mod scene;
mod sessions;
mod sources;
mod time_travel;
mod timeline;
mod trace;
mod why;
