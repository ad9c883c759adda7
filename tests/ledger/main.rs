//! The ledger, through its library and its binary.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]

#[path = "../common/mod.rs"]
mod common;

mod bad_input;
#[cfg(target_os = "linux")]
mod faults;
mod firewall;
mod forger;
#[cfg(target_os = "linux")]
mod full_disk;
mod histories;
mod key_types;
mod keys;
mod kills;
#[cfg(unix)]
mod limits;
mod lodestar;
mod moves;
mod openssh;
#[cfg(target_os = "linux")]
mod power;
mod quorum;
mod recovery;
mod released;
mod salvage;
#[cfg(unix)]
mod ssh_agent;
mod store;
mod team;
mod upgrade;
mod uses;
mod verify;
