//! A temporary project and home folder in which to run the real binary.
#![allow(dead_code, reason = "each test binary uses its own part")]

mod data;
pub mod stray;

use std::{
    fs,
    path::PathBuf,
    process::{Command, Output},
};

pub use data::*;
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
        // On macOS the temporary folder is behind a link, and the program prints real paths.
        let temporary = dunce::canonicalize(std::env::temp_dir()).unwrap();
        let sandbox = Self { folder: TempDir::new_in(temporary).unwrap() };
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

    /// A path beside the project, for what must not be in it.
    pub fn outside(&self, name: &str) -> String {
        self.home().join(name).display().to_string()
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root().join(path)).unwrap()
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
        if cfg!(windows) {
            let needed = ["SystemRoot", "ProgramData", "ComSpec", "PATHEXT", "TEMP", "USERNAME"];
            command.envs(needed.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
            command.env("USERPROFILE", self.home()).env("APPDATA", self.home().join(".config"));
            command.env("LOCALAPPDATA", self.home().join(".cache"));
        }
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

    /// Runs a command that an answer tells the user to run.
    #[track_caller]
    pub fn as_told(&self, command: &Value) -> Value {
        let words = shlex::split(&text(command)).unwrap();
        assert_eq!(words[0], "credence");
        self.ok(&words[1..].iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// One of the paths that `status` gives.
    #[track_caller]
    pub fn path_of(&self, name: &str) -> PathBuf {
        text(&self.ok(&["status"])["paths"][name]).into()
    }

    #[track_caller]
    pub fn agent_key(&self) -> String {
        self.path_of("agent_key").display().to_string()
    }

    #[track_caller]
    pub fn events(&self) -> u64 {
        self.ok(&["status"])["events"].as_u64().unwrap()
    }

    /// Has the owner sign a policy, from a file outside the project.
    #[track_caller]
    pub fn set_policy(&self, toml: &str) {
        let file = self.outside("policy.toml");
        fs::write(&file, toml).unwrap();
        self.ok(&["policy", "set", &file]);
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        succeeds(self.program("git").args(arguments))
    }

    /// Makes a key with the real `ssh-keygen` and returns its path.
    pub fn ssh_key(&self, name: &str, options: &[&str]) -> String {
        let path = self.outside(name);
        let mut keygen = self.program("ssh-keygen");
        succeeds(keygen.args(["-q", "-t", "ed25519", "-N", "", "-f", &path]).args(options));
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
        self.promote(&id);
        id
    }

    #[track_caller]
    pub fn promote(&self, id: &str) {
        self.ok(&["promote", id, "--reason", "checked"]);
    }

    /// Approves the files named, or everything.
    #[track_caller]
    pub fn approve(&self, paths: &[&str]) -> Value {
        self.ok(&[&["baseline", "approve", "--confirm-reviewed"], paths].concat())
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

/// Runs `command`, requires success, and returns its standard output.
#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let run = Run::from(command.output().unwrap());
    assert_eq!(run.code, 0, "{command:?}: {}{}", run.stdout, run.stderr);
    run.stdout
}
