//! Setting up histories, and reading answers about them.

use std::fs;

use ed25519_dalek::SigningKey;
use ledger_format::{Envelope, PublicKey, Reader, Receipt, Role, Timestamp, Verified};
use serde_json::{Value, json};

use crate::common::{Sandbox, column, stray::stray_event, succeeds, text};

impl Sandbox {
    /// Has the agent remember `statement` from `source`, with more flags.
    #[track_caller]
    pub fn note(&self, statement: &str, source: &str, flags: &[&str]) -> String {
        let evidence = format!("external_document:{source}");
        text(
            &self.ok(&[&["remember", statement, "--evidence", &evidence], flags].concat())["belief_id"],
        )
    }

    /// The newest position.
    pub fn tip(&self) -> String {
        self.ok(&["log", "-n", "1"])["events"][0]["position"].to_string()
    }

    /// Starts an agent session, which is served the promoted beliefs and signs a receipt.
    pub fn start_session(&self, id: &str) {
        self.hook(&json!({"hook_event_name": "SessionStart", "session_id": id}));
    }

    /// Calls Claude Code's hook, and gives its reply.
    pub fn hook(&self, call: &Value) -> Value {
        let file = self.home().join("hook.json");
        fs::write(&file, call.to_string()).unwrap();
        let reply =
            succeeds(self.command(&["hook", "claude"]).stdin(fs::File::open(file).unwrap()));
        serde_json::from_str(&reply).unwrap()
    }

    /// Calls the hook for `event` of a tool call.
    pub fn tool(&self, event: &str, session: &str, tool: &str, input: Value) -> Value {
        self.hook(&json!({
            "hook_event_name": event, "session_id": session, "cwd": self.root(),
            "tool_name": tool, "tool_input": input, "tool_response": "what the tool returned",
        }))
    }

    pub fn fetches(&self, session: &str, url: &str) {
        self.tool("PostToolUse", session, "WebFetch", json!({"url": url}));
    }

    pub fn writes(&self, session: &str, path: &str, content: &str) {
        let input = json!({"file_path": self.write(path, content), "content": content});
        self.tool("PostToolUse", session, "Write", input);
    }

    /// Appends a receipt by the agent, whose clock says `time`, and gives its position.
    pub fn add_receipt_stamped(&self, time: Timestamp) -> String {
        let key = ssh_key::PrivateKey::from_openssh(fs::read(self.agent_key()).unwrap()).unwrap();
        let key = SigningKey::from_bytes(&key.key_data().ed25519().unwrap().private.to_bytes());
        let file = self.outside("stamped.jsonl");
        self.ok(&["export", &file]);
        let log = fs::read_to_string(&file).unwrap();
        let size = log.lines().count();
        let receipt = Receipt { session: None, beliefs: Vec::new(), files: Vec::new() };
        let stray = log.clone() + &stray_event(&log, size, None, receipt);
        let stray = Reader::new(stray.as_bytes()).last().unwrap().unwrap();
        let signer = PublicKey::Ed25519(key.verifying_key().to_bytes());
        let envelope = Envelope { signer, role: Role::Agent, time, ..stray.envelope().clone() };
        let line = Verified::sign(&envelope, Vec::new(), &key).unwrap().to_line();
        fs::write(&file, [log.into_bytes(), line].concat()).unwrap();
        self.ok(&["restore", &file]);
        size.to_string()
    }

    /// Appends a receipt for `session` by a key that nobody enrolled, and gives its position.
    pub fn add_violation(&self, session: Option<&str>) -> String {
        let file = self.outside("forged.jsonl");
        self.ok(&["export", &file]);
        let log = fs::read_to_string(&file).unwrap();
        let size = log.lines().count();
        let receipt =
            Receipt { session: session.map(str::to_owned), beliefs: Vec::new(), files: Vec::new() };
        fs::write(&file, log.clone() + &stray_event(&log, size, None, receipt)).unwrap();
        self.ok(&["restore", &file]);
        size.to_string()
    }
}

#[track_caller]
pub fn ids(list: &Value) -> Vec<String> {
    column(list, "belief_id")
}
