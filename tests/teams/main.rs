//! Teams, through the binary, against real bare repositories and real PostgreSQL servers.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]
#![cfg_attr(not(unix), allow(unused, reason = "some tests need Unix"))]

mod automatic;
mod cluster;
#[path = "../common/mod.rs"]
mod common;
#[cfg(unix)]
mod database;
mod git;
mod hosts;
#[path = "../agent/mcp_client.rs"]
#[allow(dead_code, reason = "the agent's tests use the rest")]
mod mcp_client;
mod offline;
mod organisation;
mod outages;
mod people;
mod races;
mod read_only;
mod refusals;
mod repositories;
mod simulation;
mod team;
mod text;
mod transports;
#[cfg(unix)]
mod waiting;
