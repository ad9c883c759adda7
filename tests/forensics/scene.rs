//! Setting up histories, and reading answers about them.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use ed25519_dalek::SigningKey;
use ledger_format::{Body, Envelope, EventId, PublicKey, Record, Role, Verified, merkle::Frontier};
use serde_json::{Value, json};

use crate::common::{Sandbox, text};

impl Sandbox {
    /// Has the agent remember `statement` from `source`, with more flags.
    #[track_caller]
    pub fn note(&self, statement: &str, source: &str, flags: &[&str]) -> String {
        let evidence = format!("external_document:{source}");
        text(
            &self.ok(&[&["remember", statement, "--evidence", &evidence], flags].concat())["belief_id"],
        )
    }

    #[track_caller]
    pub fn promote(&self, id: &str) {
        self.ok(&["promote", id, "--reason", "checked"]);
    }

    /// The newest position.
    pub fn tip(&self) -> String {
        self.ok(&["log", "-n", "1"])["events"][0]["position"].to_string()
    }

    pub fn path_of(&self, name: &str) -> PathBuf {
        text(&self.ok(&["status"])["paths"][name]).into()
    }

    /// Starts an agent session, which is served the promoted beliefs and signs a receipt.
    pub fn start_session(&self, id: &str) {
        let input =
            json!({"hook_event_name": "SessionStart", "session_id": id, "cwd": self.root()});
        let file = self.home().join("hook.json");
        fs::write(&file, input.to_string()).unwrap();
        let output =
            self.command(&["hook", "claude"]).stdin(fs::File::open(file).unwrap()).output();
        assert!(output.unwrap().status.success());
    }

    /// Appends an event that is well signed by a key nobody enrolled, and gives its position.
    pub fn add_violation(&self, body: impl Into<Body>) -> String {
        let file = self.home().join("forged.jsonl").display().to_string();
        self.ok(&["export", &file]);
        let mut lines = fs::read(&file).unwrap();
        let records = lines
            .split_inclusive(|byte| *byte == b'\n')
            .map(|line| Record::from_line(line).unwrap());
        let (records, mut tree): (Vec<_>, _) = (records.collect(), Frontier::default());
        tree.extend(records.iter().map(Record::leaf));
        let key = SigningKey::from_bytes(&[7; 32]);
        let envelope = Envelope {
            ledger: records[0].leaf(),
            id: EventId(uuid::Uuid::now_v7().into_bytes()),
            signer: PublicKey::Ed25519(key.verifying_key().to_bytes()),
            role: Role::Reviewer,
            time: records.last().unwrap().envelope().time,
            prior: tree.head(),
            following: 0,
            content: Vec::new(),
            body: body.into().to_bytes(),
        };
        lines.extend(Verified::sign(&envelope, Vec::new(), &key).unwrap().to_line());
        fs::write(&file, lines).unwrap();
        self.ok(&["restore", &file]);
        tree.size().to_string()
    }
}

/// One field of every item of a list, as text.
#[track_caller]
pub fn column(list: &Value, field: &str) -> Vec<String> {
    let cell =
        |item: &Value| item[field].as_str().map_or_else(|| item[field].to_string(), str::to_owned);
    list.as_array().unwrap().iter().map(cell).collect()
}

#[track_caller]
pub fn ids(list: &Value) -> Vec<String> {
    column(list, "belief_id")
}

/// Every file under `folder`, with its bytes.
pub fn files_under(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries =
        ignore::WalkBuilder::new(folder).standard_filters(false).build().map(Result::unwrap);
    let files = entries.map(ignore::DirEntry::into_path).filter(|path| path.is_file());
    files.map(|path| (fs::read(&path).unwrap(), path)).map(|(bytes, path)| (path, bytes)).collect()
}
