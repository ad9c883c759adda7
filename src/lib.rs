//! Credence decides what an AI agent may believe and load, and proves who decided.
//!
//! Every claim, promotion, approval and clearance is a signed event in an append-only log. Open a
//! [`Ledger`], sign with a [`Signer`], and read through [`Ledger::recall`]:
//!
//! ```
#![doc = include_str!("../examples/review_loop.rs")]
//! ```
//!
//! Methods that name a belief take its id, or a unique start or end of it.
//!
//! The features `cli`, `mcp`, `postgres`, `search`, `serve` and `tasks` are on by default. A program
//! that only embeds the ledger can leave them all out.

// What only a feature calls is unused without it.
#![cfg_attr(not(all(feature = "serve", feature = "postgres")), allow(dead_code, unused_imports))]

mod activity;
mod admin;
mod beliefs;
#[cfg(feature = "cli")]
mod cli;
mod clients;
pub mod context;
mod error;
mod forensics;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod hooks;
#[cfg(feature = "serve")]
mod http;
mod import;
mod keys;
mod ledger;
mod local_git;
#[cfg(feature = "mcp")]
mod mcp;
mod model;
mod open;
mod plan_id;
mod platform;
mod process;
mod progress;
mod project;
mod quarantine;
mod remote;
mod review;
mod rules;
pub mod service;
mod store;
mod tasks;
mod text;
mod time;
mod web;

pub use activity::{Action, ActionKind, Reading};
pub use admin::{
    DetachedSignature, Enrolment, KeyInfo, LedgerStatus, Paths, Revoked, Tally, Upgraded, Withdrawn,
};
pub use beliefs::*;
#[doc(hidden)]
#[cfg(feature = "cli")]
pub use cli::run_command_line;
pub use error::{Error, ErrorKind, Result};
pub use forensics::*;
pub use keys::{OfferedKey, Signer, read_public_key};
pub use ledger::{
    Audit, Breach, CheckpointSigner, Exported, Finding, Invariant, Ledger, Pins, Prepared, Signed,
};
pub use ledger_format::{
    Axis, EventId, FileRef, Freshness, Hash, KeyType, Kind, Label, Level, Origin, PublicKey,
    Quality, Relation, Retrieval, Role, Scope, Security, Sensitivity, Status, Target, Timestamp,
    Truth, signature::Signature,
};
pub use quarantine::Containment;
pub use remote::{Ineffective, Protection, RemoteSettings, RemoteStatus, SyncOptions, Synced};
