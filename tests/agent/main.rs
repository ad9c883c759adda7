//! The daily loop: recall, the MCP server, sweep, probe and review.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]
#![cfg_attr(not(unix), allow(unused, reason = "some tests need Unix"))]

#[path = "../common/mod.rs"]
mod common;

#[path = "../ledger/forger.rs"]
#[allow(dead_code, reason = "each test binary uses its own part")]
mod forger;

#[path = "../serve/server.rs"]
mod server;

mod as_shown;
#[cfg(unix)]
mod deciding;
mod forged;
mod mcp;
mod mcp_client;
mod mcp_context;
mod mcp_real_clients;
mod mcp_tasks;
mod model;
mod notes;
mod owners;
mod planted;
mod probe;
mod recall;
#[cfg(unix)]
mod review;
mod sweep;
#[cfg(unix)]
mod terminal;
mod turns;

use common::{Sandbox, column, text};

impl Sandbox {
    /// Has the agent remember `statement` with these flags, and gives the belief's id.
    #[track_caller]
    fn note(&self, statement: &str, flags: &[&str]) -> String {
        let evidence: &[_] =
            if flags.contains(&"--evidence") { &[] } else { &["--evidence", "tool_result:chat"] };
        text(&self.ok(&[&["remember", statement], flags, evidence].concat())["belief_id"])
    }

    /// As [`Sandbox::note`], and has the reviewer promote it.
    #[track_caller]
    fn belief(&self, statement: &str, flags: &[&str]) -> String {
        let id = self.note(statement, flags);
        self.promote(&id);
        id
    }

    /// The four axes of a belief.
    #[track_caller]
    fn axes(&self, id: &str) -> String {
        let shown = self.ok(&["show", id]);
        ["truth", "retrieval", "security", "freshness"].map(|axis| text(&shown[axis])).join(" ")
    }
}

/// The flags that say "the database is `object`".
fn database_is(object: &str) -> [&str; 6] {
    ["--subject", "database", "--relation", "is", "--object", object]
}
