//! Running git, and giving up on one that has fallen silent.

use std::{
    io::{self, Read},
    path::Path,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use wait_timeout::ChildExt;

use crate::{Error, Result, platform};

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
const EXIT_CHECK_INTERVAL: Duration = Duration::from_millis(100);
const MAX_COMPLAINT_BYTES: usize = 8 << 10;

/// Why a call to the remote did not succeed.
pub(super) enum Stopped {
    Silent(Error),
    Failed(Error),
}

impl Stopped {
    pub fn into_error(self) -> Error {
        let (Self::Silent(error) | Self::Failed(error)) = self;
        error
    }
}

impl From<Error> for Stopped {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) fn git(project: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(project).stdin(Stdio::null());
    REPOSITORY_VARIABLES.iter().for_each(|variable| _ = command.env_remove(variable));
    command
}

/// Runs `command`, which may take any time so long as it reports progress. Gives what it printed, or
/// its complaint; none if it was silent for longer than `patience`.
pub(super) fn supervise(
    mut command: Command,
    patience: Duration,
) -> Result<Option<Result<String, String>>> {
    let no_file = |cause| Error::io("keep git's answer in", &std::env::temp_dir(), cause);
    let printed = tempfile::NamedTempFile::new().map_err(no_file)?;
    command.stdout(printed.reopen().map_err(no_file)?).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(not_started)?;
    let said = listen(&mut child, patience);
    let ended = said.as_ref().and_then(|_| child.wait_timeout(patience).ok().flatten());
    Ok(match said.zip(ended) {
        Some((_, status)) if status.success() => Some(Ok(String::from_utf8_lossy(
            &std::fs::read(printed).map_err(no_file)?,
        )
        .into_owned())),
        Some((said, _)) => Some(Err(complaint(&said))),
        None => {
            stop(child);
            None
        }
    })
}

/// The end of what git says. None if it falls silent for too long.
fn listen(child: &mut Child, patience: Duration) -> Option<Vec<u8>> {
    let (mut stream, (sender, pieces)) = (child.stderr.take()?, mpsc::channel());
    thread::spawn(move || {
        let mut piece = [0; 4_096];
        while let Ok(length @ 1..) = stream.read(&mut piece)
            && sender.send(piece[..length].to_vec()).is_ok()
        {}
    });
    let (mut said, mut silent) = (Vec::new(), Duration::ZERO);
    while silent < patience {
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

/// Ends git, and the ssh or HTTP helper in its process group if it has one of its own.
fn stop(mut child: Child) {
    platform::terminate_group(&mut child);
    _ = child.kill();
    _ = child.wait();
}

/// What git said, less its progress lines.
pub(super) fn complaint(said: &[u8]) -> String {
    let said = String::from_utf8_lossy(said);
    let is_progress = |line: &str| {
        ["% (", " objects:", "Total ", "Delta compression"].iter().any(|it| line.contains(it))
    };
    let lines = said.split(['\r', '\n']).map(str::trim);
    lines.filter(|line| !line.is_empty() && !is_progress(line)).collect::<Vec<_>>().join(" ")
}

pub(super) fn not_started(cause: io::Error) -> Error {
    Error::unavailable(
        "no-git",
        format!("cannot run git: {cause}"),
        "install git, and put it on PATH",
    )
}
