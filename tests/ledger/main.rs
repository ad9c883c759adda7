//! The ledger, through its library and its binary.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]

#[path = "../common/mod.rs"]
mod common;

mod bad_input;
mod faults;
mod firewall;
mod forger;
mod full_disk;
mod histories;
mod key_types;
mod keys;
mod kills;
mod limits;
mod lodestar;
mod moves;
mod openssh;
mod power;
mod quorum;
mod recovery;
mod released;
mod salvage;
mod ssh_agent;
mod store;
mod team;
mod upgrade;
mod uses;
mod verify;
