//! Runs the user's `git` in a bare repository of our own, which can be deleted at any time.

use std::{
    fmt::Display,
    fs,
    io::{self, BufWriter, IsTerminal, Write},
    path::{Path, PathBuf},
    process::{ChildStdout, Command, Stdio},
    thread,
    time::Duration,
};

use super::{
    process::{Stopped, complaint, git, not_started, supervise},
    settings::{Settings, ask},
};
use crate::{
    Error, Result, platform,
    remote::backend::{patience, silence},
    store::{MirrorTurn, durable},
};

/// Segments share no bytes worth a delta, hooks belong to the project, and the mirror's
/// paths can be longer than git for Windows allows by default.
const SETTINGS: [&str; 7] = [
    "core.hooksPath=/dev/null",
    "core.bigFileThreshold=256k",
    "core.compression=1",
    "core.longpaths=true",
    "fetch.unpackLimit=1",
    "maintenance.auto=false",
    "gc.autoDetach=false",
];
/// At a terminal, git may be waiting for a person to type a password.
const TERMINAL_PATIENCE_FACTOR: u32 = 4;
const SHA256_DIGITS: usize = 64;

pub(super) struct Mirror {
    project: PathBuf,
    path: PathBuf,
    url: String,
    access: Settings,
    patience: Duration,
    is_attended: bool,
}

impl Mirror {
    pub fn new(project: &Path, path: &Path, url: &str) -> Result<Self> {
        let is_attended = io::stdin().is_terminal() && io::stderr().is_terminal();
        Ok(Self {
            project: project.to_owned(),
            path: path.to_owned(),
            url: url.to_owned(),
            access: Settings::for_access(project, url),
            patience: patience()? * if is_attended { TERMINAL_PATIENCE_FACTOR } else { 1 },
            is_attended,
        })
    }

    /// Makes the mirror if need be, and keeps other processes out of it until the turn is dropped.
    pub fn take_turn(&self) -> Result<MirrorTurn> {
        let turn = MirrorTurn::take(&self.path)?;
        // A git that was killed leaves its locks behind.
        let folders = [self.path.clone(), self.path.join("refs/credence")];
        let files =
            folders.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
        files
            .filter(|file| file.extension().is_some_and(|it| it == "lock"))
            .for_each(|file| _ = fs::remove_file(file));
        let made_for = self.path.join("url");
        if fs::read(&made_for).ok().as_deref() != Some(self.url.as_bytes()) {
            self.initialise()?;
            durable::write_file(&made_for, self.url.as_bytes())?;
        }
        Ok(turn)
    }

    /// Runs a command that stays on this machine, and gives what it printed.
    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        let output = self.command(arguments).output().map_err(not_started)?;
        if !output.status.success() {
            return Err(self.broken(complaint(&output.stderr)));
        }
        Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
    }

    /// As [`Mirror::run`], streaming both ways.
    pub fn filter<T>(
        &self,
        arguments: &[&str],
        feed: impl FnOnce(&mut dyn Write) -> io::Result<()> + Send,
        drain: impl FnOnce(ChildStdout) -> Result<T>,
    ) -> Result<T> {
        let mut command = self.command(arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(not_started)?;
        let (input, output) =
            child.stdin.take().zip(child.stdout.take()).ok_or_else(|| self.broken("no pipe"))?;
        let drained = thread::scope(|scope| {
            // If git stops reading, its exit says why.
            scope.spawn(|| _ = feed(&mut BufWriter::with_capacity(64 << 10, input)));
            drain(output)
        });
        let ended = child.wait_with_output().map_err(not_started)?;
        if ended.status.success() || ended.stderr.is_empty() && drained.is_err() {
            return drained;
        }
        Err(self.broken(complaint(&ended.stderr)))
    }

    /// Runs a command that calls the remote, with one argument after the URL. Gives what it printed.
    pub fn talk(&self, options: &[&str], argument: &str) -> Result<String, Stopped> {
        let mut command = self.command(options);
        command
            .args(["--", &self.url, argument])
            .env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file");
        if options[0] == "clone" {
            command.env_remove("GIT_DIR");
        }
        let outcome = self.run_with(&self.access, command)?;
        let outcome = outcome.ok_or_else(|| Stopped::Silent(silence(&self.url, self.patience)))?;
        Ok(outcome.map_err(|said| {
            let action = if options[0] == "push" { "push to" } else { "fetch from" };
            Error::unavailable(
                "remote-failed",
                format!("git could not {action} `{}`: {}", self.url, self.access.redact(&said)),
                "nothing here is lost; check the URL, the network and your access to the branch `credence-ledger`",
            )
        })?)
    }

    /// The commit as it is, or with a signature if the user has set `commit.gpgSign`.
    pub fn signed_if_required(
        &self,
        commit: String,
        parent: &str,
        message: &str,
    ) -> Result<String> {
        let question = ["config", "--type=bool", "--default=false", "commit.gpgsign"];
        let answer = ask(&self.project, &question).or_else(|| self.run(&question).ok());
        if answer.is_none_or(|answer| answer.trim() != "true") {
            return Ok(commit);
        }
        let mut command =
            self.command(&["commit-tree", "-S", "-m", message, &format!("{commit}^{{tree}}")]);
        if !parent.is_empty() {
            command.args(["-p", parent]);
        }
        let signed = self.run_with(&Settings::for_signing(&self.project), command)?;
        let signed = signed.unwrap_or_else(|| Err("the signer gave no answer".to_owned()));
        signed.map(|commit| commit.trim().to_owned()).map_err(|said| {
            Error::unavailable(
                "remote-failed",
                format!("git could not sign the commit, as commit.gpgSign asks: {said}"),
                "nothing here is lost; check that `git commit` works in this project, and sync again",
            )
        })
    }

    /// Packs objects once there are many. It only saves space and time, so it may fail.
    pub fn tidy(&self) {
        _ = self.run(&["gc", "--auto", "--quiet"]);
    }

    /// The user's own name, which some hosts insist on, with the present time.
    pub fn committer(&self) -> String {
        let nobody = || {
            format!("Credence <credence@example.invalid> {} +0000", crate::time::now().0 / 1_000)
        };
        let question = ["var", "GIT_COMMITTER_IDENT"];
        ask(&self.project, &question)
            .or_else(|| self.run(&question).ok())
            .map_or_else(nobody, |it| it.trim().to_owned())
    }

    pub fn broken(&self, cause: impl Display) -> Error {
        Error::unavailable(
            "remote-failed",
            format!("git failed in `{}`: {cause}", self.path.display()),
            "that folder is only a copy of the remote: delete it and try again",
        )
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = git(&self.project);
        command.env("GIT_DIR", &self.path).env("GIT_DEFAULT_REF_FORMAT", "files");
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        command
    }

    fn run_with(
        &self,
        settings: &Settings,
        mut command: Command,
    ) -> Result<Option<Result<String, String>>> {
        settings.grant(&mut command);
        if !self.is_attended {
            command.env("GIT_TERMINAL_PROMPT", "0");
            platform::start_in_own_group(&mut command);
        }
        supervise(command, self.patience)
    }

    /// Makes the mirror, unless there is one in the remote's object format.
    fn initialise(&self) -> Result<()> {
        durable::make_folder(&self.path)?;
        let format = self.remote_object_format().map_err(Stopped::into_error)?;
        if self.run(&["rev-parse", "--show-object-format"]).is_ok_and(|held| held == format) {
            return Ok(());
        }
        durable::remove_folder(&self.path)?;
        durable::make_folder(&self.path)?;
        let format = format!("--object-format={format}");
        self.run(&["init", "--quiet", "--bare", "--template=", &format]).map(drop)
    }

    fn remote_object_format(&self) -> Result<String, Stopped> {
        let listed = self.talk(&["ls-remote"], "*")?;
        if let Some(object) = listed.split_whitespace().next() {
            return Ok(if object.len() == SHA256_DIGITS { "sha256" } else { "sha1" }.to_owned());
        }
        // An empty repository tells its format only to a clone.
        let probe = self.path.join("probe");
        let path = probe.to_string_lossy();
        durable::remove_folder(&probe)?;
        self.talk(&["clone", "--bare", "--template="], &path)?;
        let format = self.run(&["--git-dir", &path, "rev-parse", "--show-object-format"])?;
        Ok(durable::remove_folder(&probe).map(|()| format)?)
    }
}
