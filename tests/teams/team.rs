//! Two people with a ledger and a remote in common.

use std::fs;

use serde_json::Value;

use crate::common::{Sandbox, column, text};

/// `owner` founded the ledger. `reviewer` cloned it, and has an agent key that is not enrolled.
pub struct Team {
    pub owner: Sandbox,
    pub reviewer: Sandbox,
    pub url: String,
    pub id: String,
    pub reviewer_key: String,
}

impl Team {
    /// Over git, sharing `internal` text.
    pub fn new() -> Self {
        Self::on(None, &["--up-to", "internal"])
    }

    /// Over `url` or a new bare repository, with these flags for `remote set` and `clone`.
    pub fn on(url: Option<&str>, terms: &[&str]) -> Self {
        let (owner, reviewer) = (Sandbox::new(), Sandbox::new());
        let id = text(&owner.ok(&["init", "--name", "owner"])["ledger_id"]);
        let url = url.map_or_else(|| bare_repository(&owner, "remote.git"), str::to_owned);
        let key = owner.enrol("reviewer", "reviewer");
        owner.ok(&[&["remote", "set", &url], terms].concat());
        owner.ok(&["sync"]);
        reviewer
            .ok(&[&["clone", &url, "--ledger-id", &id, "--key", &key, "--no-enrol"], terms]
                .concat());
        Self { owner, reviewer, url, id, reviewer_key: key }
    }

    /// Over git, with these flags for `init` and `clone`. The reviewer's agent key is enrolled.
    pub fn joined(founding: &[&str], cloning: &[&str]) -> Self {
        let (owner, reviewer) = (Sandbox::new(), Sandbox::new());
        let id = text(&owner.ok(&[&["init", "--name", "owner"], founding].concat())["ledger_id"]);
        let (url, key) =
            (bare_repository(&owner, "remote.git"), owner.enrol("reviewer", "reviewer"));
        owner.ok(&["remote", "set", &url, "--up-to", "internal"]);
        owner.ok(&["sync"]);
        reviewer.ok(&[&["clone", &url, "--key", &key, "--up-to", "internal"], cloning].concat());
        Self { owner, reviewer, url, id, reviewer_key: key }
    }

    /// Syncs `first`, `second` and `first` again. Gives the report of the one that had to merge.
    #[track_caller]
    pub fn settle(first: &Sandbox, second: &Sandbox) -> Value {
        first.ok(&["sync"]);
        let (merged, caught_up) = (second.ok(&["sync"]), first.ok(&["sync"]));
        assert_eq!(merged["root"], caught_up["root"]);
        merged
    }

    /// Enrols an owner whom both machines know, and gives the key's path.
    pub fn second_owner(&self) -> String {
        let key = self.owner.enrol("second", "owner");
        Self::settle(&self.owner, &self.reviewer);
        key
    }

    /// A machine with no key.
    pub fn visitor(&self) -> Sandbox {
        let visitor = Sandbox::new();
        visitor.ok(&["clone", &self.url, "--ledger-id", &self.id]);
        visitor
    }

    /// Runs git in the bare repository.
    pub fn remote_git(&self, arguments: &[&str]) -> String {
        self.owner.git(&[&["-C", &self.url], arguments].concat()).trim().to_owned()
    }
}

pub fn bare_repository(sandbox: &Sandbox, name: &str) -> String {
    let path = sandbox.home().canonicalize().unwrap().join(name).display().to_string();
    sandbox.git(&["init", "--quiet", "--bare", "--initial-branch=main", &path]);
    path
}

pub fn journal(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.path_of("journal")).unwrap()
}

/// The statements that agents are given.
pub fn served(sandbox: &Sandbox) -> Vec<String> {
    column(&sandbox.ok(&["recall"])["accepted"], "statement")
}

/// The kinds of the events that a report lists as void.
pub fn void_kinds(report: &Value) -> Vec<String> {
    column(&report["void"], "kind")
}

/// The code and message of an error with exit code `code`.
#[track_caller]
pub fn failure(sandbox: &Sandbox, code: i32, arguments: &[&str]) -> (String, String) {
    let error = &sandbox.exits(code, arguments)["error"];
    (text(&error["code"]), text(&error["message"]))
}
