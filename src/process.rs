//! Runs another program with no shell, within a time and an output limit.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    process::{Child, Command},
    time::{Duration, Instant},
};

use wait_timeout::ChildExt;

use crate::{platform, text::shorten::shorten};

const POLL: Duration = Duration::from_millis(20);
const COMPLAINT_LIMIT_BYTES: u64 = 4096;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    pub time: Duration,
    pub output_bytes: u64,
}

#[derive(Debug)]
pub(crate) enum Failure {
    NotInstalled(String),
    /// What went wrong, and the program's own words, which may repeat its input.
    Failed {
        cause: String,
        complaint: String,
        /// Only if it ended by itself.
        exit_code: Option<i32>,
    },
}

/// Runs `command` on `input` and returns its output, in a file that has no name.
///
/// Files stand in for pipes, so that neither a program that reads nothing nor a child that it
/// leaves behind can make us wait.
pub(crate) fn run(command: &mut Command, input: &[u8], limits: Limits) -> Result<File, Failure> {
    let program = command.get_program().to_string_lossy().into_owned();
    let failed = |cause: String, complaint: String, exit_code| Failure::Failed {
        cause: format!("`{program}` {cause}"),
        complaint,
        exit_code,
    };
    let broken =
        |cause: io::Error| failed(format!("could not be run: {cause}"), String::new(), None);
    let (mut output, mut errors) = connect(command, input).map_err(broken)?;
    let mut child = command.spawn().map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound => Failure::NotInstalled(program.clone()),
        _ => broken(cause),
    })?;
    let trouble = watch(&mut child, [&output, &errors], limits);
    let exit_code = child.try_wait().ok().flatten().and_then(|status| status.code());
    stop(&mut child);
    if let Some(cause) = trouble.map_err(broken)? {
        let mut complaint = Vec::new();
        errors.rewind().map_err(broken)?;
        errors.take(COMPLAINT_LIMIT_BYTES).read_to_end(&mut complaint).map_err(broken)?;
        return Err(failed(cause, String::from_utf8_lossy(&complaint).trim().into(), exit_code));
    }
    output.rewind().map_err(broken)?;
    Ok(output)
}

impl Failure {
    /// The cause, with at most `limit_chars` characters of what the program said.
    pub fn describe(&self, limit_chars: usize) -> String {
        match self {
            Self::NotInstalled(program) => format!("`{program}` is not installed"),
            Self::Failed { cause, complaint, .. } => match complaint.lines().last() {
                Some(last) => format!("{cause}: {}", shorten(last, limit_chars)),
                None => cause.clone(),
            },
        }
    }
}

fn connect(command: &mut Command, input: &[u8]) -> io::Result<(File, File)> {
    let (mut given, output, errors) =
        (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    given.write_all(input)?;
    given.rewind()?;
    command.stdin(given).stdout(output.try_clone()?).stderr(errors.try_clone()?);
    platform::start_in_own_group(command);
    Ok((output, errors))
}

/// Waits for the end or for a limit, and says what was wrong, if anything.
fn watch(child: &mut Child, written: [&File; 2], limits: Limits) -> io::Result<Option<String>> {
    let started = Instant::now();
    loop {
        let status = child.wait_timeout(POLL)?;
        for file in written {
            if file.metadata()?.len() > limits.output_bytes {
                return Ok(Some(format!("wrote more than {} bytes", limits.output_bytes)));
            }
        }
        if let Some(status) = status {
            return Ok((!status.success()).then(|| format!("ended with {status}")));
        }
        if started.elapsed() > limits.time {
            return Ok(Some(format!("took more than {} s", limits.time.as_secs())));
        }
    }
}

/// Ends the program and whatever it started. Failing means that they have ended already.
fn stop(child: &mut Child) {
    platform::kill_group(child);
    _ = child.kill();
    _ = child.wait();
}
