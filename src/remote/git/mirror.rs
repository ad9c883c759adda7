//! Runs the user's `git` in a bare repository of our own, which can be deleted at any time.

use std::{
    fmt::Display,
    fs::{self, File},
    io::{self, BufWriter, IsTerminal, Read, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdout, Command, Stdio},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use wait_timeout::ChildExt;

use crate::{
    Error, Result,
    remote::backend::{patience, silence},
    store::{durable, take_mirror_turn},
};

/// A git hook that runs Credence has these set for the project's repository.
const REPOSITORY_VARIABLES: [&str; 9] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_NAMESPACE",
    "GIT_SHALLOW_FILE",
];
/// The settings of the project's repository that reach a host. CI checkouts keep their token there.
const ACCESS_SETTINGS: &str = r"^(http|credential|url|ssh)\.|^core\.(sshcommand|askpass)$";
/// Segments share no bytes worth a delta, and hooks belong to the project.
const SETTINGS: [&str; 6] = [
    "core.hooksPath=/dev/null",
    "core.bigFileThreshold=256k",
    "core.compression=1",
    "fetch.unpackLimit=1",
    "maintenance.auto=false",
    "gc.autoDetach=false",
];
/// At a terminal, git may be waiting for a person to type a password.
const TERMINAL_PATIENCE_FACTOR: u32 = 4;
const EXIT_CHECK_INTERVAL: Duration = Duration::from_millis(100);
const MAX_COMPLAINT_BYTES: usize = 8 << 10;

pub(super) struct Mirror {
    project: PathBuf,
    path: PathBuf,
    /// Each a name and a value.
    access: Vec<(String, String)>,
    patience: Duration,
    is_attended: bool,
}

impl Mirror {
    pub fn new(project: &Path, path: &Path) -> Result<Self> {
        let listed = ask(
            project,
            &["config", "--local", "--includes", "--null", "--get-regexp", ACCESS_SETTINGS],
        );
        let setting = |entry: &str| {
            let (name, value) = entry.split_once('\n').unwrap_or((entry, "true"));
            (name.to_owned(), value.to_owned())
        };
        let is_attended = io::stdin().is_terminal() && io::stderr().is_terminal();
        Ok(Self {
            project: project.to_owned(),
            path: path.to_owned(),
            access: listed.unwrap_or_default().split_terminator('\0').map(setting).collect(),
            patience: patience()? * if is_attended { TERMINAL_PATIENCE_FACTOR } else { 1 },
            is_attended,
        })
    }

    /// Makes the mirror if need be, and keeps other processes out of it until the file is dropped.
    pub fn take_turn(&self) -> Result<File> {
        let turn = take_mirror_turn(&self.path)?;
        durable::make_folder(&self.path)?;
        // A git that was killed leaves its locks behind.
        let folders = [self.path.clone(), self.path.join("refs/credence")];
        let files =
            folders.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
        files
            .filter(|file| file.extension().is_some_and(|it| it == "lock"))
            .for_each(|file| _ = fs::remove_file(file));
        if !self.path.join("objects/info").exists() {
            self.run(&["init", "--quiet", "--bare", "--template="])?;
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

    /// Fetches or pushes. A transfer may take any time, so long as git reports progress.
    pub fn talk(&self, options: &[&str], url: &str, refspec: &str) -> Result<()> {
        let mut command = self.command(options);
        command.args(["--", url, refspec]).stdout(Stdio::null()).stderr(Stdio::piped());
        command.env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file");
        self.grant_access(&mut command);
        if !self.is_attended {
            command.env("GIT_TERMINAL_PROMPT", "0");
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        let mut child = command.spawn().map_err(not_started)?;
        let said = self.listen(&mut child);
        let ended = said.as_ref().and_then(|_| child.wait_timeout(self.patience).ok().flatten());
        match said.zip(ended) {
            Some((_, status)) if status.success() => Ok(()),
            Some((said, _)) => Err(Error::unavailable(
                "remote-failed",
                format!(
                    "git could not {} `{url}`: {}",
                    if options[0] == "push" { "push to" } else { "fetch from" },
                    complaint(&said)
                ),
                "nothing here is lost; check the URL, the network and your access to the branch `credence-ledger`",
            )),
            None => {
                stop(child);
                Err(silence(url, self.patience))
            }
        }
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
        command.env("GIT_DIR", &self.path);
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        command
    }

    /// Tokens go by the environment, since other users can read a command line.
    fn grant_access(&self, command: &mut Command) {
        let taken =
            std::env::var("GIT_CONFIG_COUNT").ok().and_then(|it| it.parse().ok()).unwrap_or(0_u16);
        for (index, (name, value)) in (usize::from(taken)..).zip(&self.access) {
            command
                .env(format!("GIT_CONFIG_KEY_{index}"), name)
                .env(format!("GIT_CONFIG_VALUE_{index}"), value);
            command.env("GIT_CONFIG_COUNT", (index + 1).to_string());
        }
    }

    /// The end of what git says. None if it falls silent for too long.
    fn listen(&self, child: &mut Child) -> Option<Vec<u8>> {
        let (mut stream, (sender, pieces)) = (child.stderr.take()?, mpsc::channel());
        thread::spawn(move || {
            let mut piece = [0; 4_096];
            while let Ok(length @ 1..) = stream.read(&mut piece)
                && sender.send(piece[..length].to_vec()).is_ok()
            {}
        });
        let (mut said, mut silent) = (Vec::new(), Duration::ZERO);
        while silent < self.patience {
            match pieces.recv_timeout(EXIT_CHECK_INTERVAL) {
                Ok(piece) => {
                    said.extend(piece);
                    said.drain(..said.len().saturating_sub(MAX_COMPLAINT_BYTES));
                    silent = Duration::ZERO;
                }
                // A shared ssh connection can keep the pipe open after git has ended.
                Err(RecvTimeoutError::Timeout) if matches!(child.try_wait(), Ok(None)) => {
                    silent += EXIT_CHECK_INTERVAL
                }
                Err(_) => return Some(said),
            }
        }
        None
    }
}

/// The URL of the project's git remote `name`, if it has one.
pub(in crate::remote) fn url_of_remote(project: &Path, name: &str) -> Option<String> {
    ask(project, &["config", "--get", &format!("remote.{name}.url")])
        .map(|url| url.trim().to_owned())
}

fn git(project: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(project).stdin(Stdio::null());
    REPOSITORY_VARIABLES.iter().for_each(|variable| _ = command.env_remove(variable));
    command
}

/// Asks the project's own repository, if there is one. From a folder below its top, git would take
/// for a repository any files that look like one, and a pull request can add those.
fn ask(project: &Path, arguments: &[&str]) -> Option<String> {
    let top = project.ancestors().find(|folder| folder.join(".git").exists())?;
    let output = git(top).args(arguments).output().ok().filter(|output| output.status.success())?;
    String::from_utf8(output.stdout).ok()
}

/// Ends git, and the ssh or HTTP helper in its process group if it has one of its own.
fn stop(mut child: Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        _ = kill_process_group(Pid::from_child(&child), Signal::TERM);
    }
    _ = child.kill();
    _ = child.wait();
}

/// What git said, less its progress lines.
fn complaint(said: &[u8]) -> String {
    let said = String::from_utf8_lossy(said);
    let is_progress = |line: &str| {
        ["% (", " objects:", "Total ", "Delta compression"].iter().any(|it| line.contains(it))
    };
    let lines = said.split(['\r', '\n']).map(str::trim);
    lines.filter(|line| !line.is_empty() && !is_progress(line)).collect::<Vec<_>>().join(" ")
}

fn not_started(cause: io::Error) -> Error {
    Error::unavailable(
        "no-git",
        format!("cannot run git: {cause}"),
        "install git, and put it on PATH",
    )
}
