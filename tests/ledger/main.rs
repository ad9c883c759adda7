//! The ledger, through its library and its binary.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]

#[path = "../common/mod.rs"]
mod common;

mod bad_input;
mod faults;
mod firewall;
mod forger;
mod histories;
mod keys;
mod limits;
mod lodestar;
mod quorum;
mod recovery;
mod released;
mod team;
mod uses;
mod verify;
