//! The daily loop: recall, the MCP server, sweep, probe and review.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "tests")]

#[path = "../common/mod.rs"]
mod common;

mod mcp;
mod mcp_client;
mod mcp_context;
mod mcp_tasks;
mod owners;
mod probe;
mod recall;
mod review;
mod sweep;

use common::{Sandbox, text};
use serde_json::Value;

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
        self.ok(&["promote", &id, "--reason", "checked"]);
        id
    }

    #[track_caller]
    fn set_policy(&self, toml: &str) {
        let file = self.home().join("policy.toml");
        std::fs::write(&file, toml).unwrap();
        self.ok(&["policy", "set", file.to_str().unwrap()]);
    }

    /// The four axes of a belief.
    #[track_caller]
    fn axes(&self, id: &str) -> String {
        let shown = self.ok(&["show", id]);
        ["truth", "retrieval", "security", "freshness"].map(|axis| text(&shown[axis])).join(" ")
    }

    fn events(&self) -> u64 {
        self.ok(&["status"])["events"].as_u64().unwrap()
    }

    fn agent_key(&self) -> String {
        text(&self.ok(&["status"])["paths"]["agent_key"])
    }
}

/// One field of each entry of a list.
#[track_caller]
fn column(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|entry| text(&entry[field])).collect()
}

/// The flags that say "the database is `object`".
fn database_is(object: &str) -> [&str; 6] {
    ["--subject", "database", "--relation", "is", "--object", object]
}
