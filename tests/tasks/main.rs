//! Evidence tasks, through the real binary.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]

#[path = "../common/mod.rs"]
mod common;

mod builtin;
mod command;
mod endpoint;
mod ingest;
mod inputs;
mod locators;
mod real_logs;
mod schemas;
mod seeded;
mod service;
mod support;
