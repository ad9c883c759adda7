//! A temporary project and home folder in which to run the real binary.
#![allow(dead_code, reason = "each test binary uses its own part")]

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use serde_json::Value;
use tempfile::TempDir;

pub struct Sandbox {
    folder: TempDir,
}

/// What a command printed, and its exit code.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// An empty git repository with no ledger.
    pub fn new() -> Self {
        let sandbox = Self::outside_git();
        sandbox.git(&["init", "--quiet", "--initial-branch=main"]);
        sandbox
    }

    pub fn outside_git() -> Self {
        let sandbox = Self { folder: TempDir::new().unwrap() };
        fs::create_dir(sandbox.root()).unwrap();
        fs::create_dir(sandbox.home()).unwrap();
        sandbox
    }

    /// A git repository with a ledger whose owner and reviewer is `owner`.
    pub fn with_ledger() -> Self {
        let sandbox = Self::new();
        sandbox.ok(&["init", "--name", "owner"]);
        sandbox
    }

    pub fn root(&self) -> PathBuf {
        self.folder.path().join("project")
    }

    pub fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    /// Writes a file of the project, making its folders.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// `program`, started in the project and cut off from the user's own settings and keys.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.root()).stdin(std::process::Stdio::null()).env_clear();
        command
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", self.home())
            .env("TZ", "UTC");
        command.env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_credence"));
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs with `--json`, requires exit code `code`, and returns what was printed.
    #[track_caller]
    pub fn exits(&self, code: i32, arguments: &[&str]) -> Value {
        let run = self.run(&[&["--json"], arguments].concat());
        assert_eq!(run.code, code, "{arguments:?}\n{}\n{}", run.stdout, run.stderr);
        serde_json::from_str(&run.stdout).unwrap()
    }

    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> Value {
        self.exits(0, arguments)
    }

    /// Requires an error with exit code `code` that gives a next step, and returns its `code` field.
    #[track_caller]
    pub fn error(&self, code: i32, arguments: &[&str]) -> String {
        let printed = self.exits(code, arguments);
        assert!(!text(&printed["error"]["hint"]).is_empty());
        text(&printed["error"]["code"])
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let run = Run::from(self.program("git").args(arguments).output().unwrap());
        assert_eq!(run.code, 0, "git {arguments:?}: {}", run.stderr);
        run.stdout
    }

    /// Makes a key with the real `ssh-keygen` and returns its path.
    pub fn ssh_key(&self, name: &str, options: &[&str]) -> String {
        let path = self.home().join(name).display().to_string();
        let mut keygen = self.program("ssh-keygen");
        keygen.args(["-q", "-t", "ed25519", "-N", "", "-f", &path]).args(options);
        assert!(keygen.status().unwrap().success());
        path
    }

    /// Enrols a new key for the principal `name` and returns its path.
    pub fn enrol(&self, name: &str, role: &str) -> String {
        let key = self.ssh_key(name, &[]);
        self.ok(&["key", "add", &format!("{key}.pub"), "--name", name, "--role", role]);
        key
    }

    /// Has the agent remember `statement`, and returns the belief's id.
    #[track_caller]
    pub fn remember(&self, statement: &str) -> String {
        text(&self.ok(&["remember", statement, "--evidence", "model_inference:chat"])["belief_id"])
    }

    /// Has the agent remember `statement` and the reviewer promote it.
    #[track_caller]
    pub fn promoted(&self, statement: &str) -> String {
        let id = self.remember(statement);
        self.ok(&["promote", &id, "--reason", "checked"]);
        id
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

#[track_caller]
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("not a string: {value}")).to_owned()
}

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path in the outside cases. Tests that use it are `#[ignore = "needs ../shared"]`.
pub fn shared(path: &str) -> PathBuf {
    repository("../shared").join(path)
}
