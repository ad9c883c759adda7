//! Runs one command of a probe, and says what its ending shows.

use std::{path::Path, time::Duration};

use ledger_format::Probe;
use serde::Serialize;

use crate::{
    platform,
    process::{self, Failure, Limits},
};

const MAX_OUTPUT_BYTES: u64 = 64 << 20;
const MAX_COMPLAINT_CHARS: usize = 200;

/// What shells exit with when they cannot run a program. That says nothing of the belief.
const COULD_NOT_RUN: [i32; 2] = [126, 127];

/// In rising order of weight: a belief's result is the highest of its commands'.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ProbeResult {
    Passed,
    Inconclusive,
    Failed,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Run {
    pub command: Vec<String>,
    pub result: ProbeResult,
    /// How it ended. This is all of it that the ledger keeps.
    pub ending: String,
    /// The last line of its standard error, if it did not pass.
    pub complaint: Option<String>,
}

impl ProbeResult {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Inconclusive => "inconclusive",
            Self::Failed => "failed",
        }
    }
}

pub(super) fn run(probe: &Probe, root: &Path) -> Run {
    let (program, arguments) = probe.command.split_first().unzip();
    let program = program.map_or("", String::as_str);
    // Whether a relative program is found from the child's folder or ours differs by system.
    let mut command =
        platform::command(if program.contains('/') { root.join(program) } else { program.into() });
    command.args(arguments.unwrap_or_default()).current_dir(root).env_remove("CREDENCE_KEY");
    let time = Duration::from_secs(probe.timeout_seconds.into());
    let limits = Limits { time, output_bytes: MAX_OUTPUT_BYTES };
    let (result, ending, complaint) = match process::run(&mut command, b"", limits) {
        Ok(_) => (ProbeResult::Passed, "exit code 0".to_owned(), None),
        Err(Failure::NotInstalled(_)) => {
            (ProbeResult::Inconclusive, format!("`{program}` is not installed"), None)
        }
        Err(Failure::Failed { cause, complaint, exit_code }) => {
            let last =
                complaint.lines().last().map(|it| it.chars().take(MAX_COMPLAINT_CHARS).collect());
            match exit_code.filter(|code| *code != 0 && !COULD_NOT_RUN.contains(code)) {
                Some(code) => (ProbeResult::Failed, format!("exit code {code}"), last),
                None => (ProbeResult::Inconclusive, cause, last),
            }
        }
    };
    Run { command: probe.command.clone(), result, ending, complaint }
}
