//! Audits an export of a Credence ledger without trusting the code that wrote it.

use std::{
    env,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    time::{SystemTime, UNIX_EPOCH},
};

use clap::Parser;
use ledger_audit::{Error, Pins, Reading, Report, audit_and_read_file};
use ledger_format::{Hash, Sensitivity, Timestamp};
use serde_json::json;

/// Audit an export of a Credence ledger: signatures, history and rules
#[derive(Parser)]
#[command(
    name = "ledger-audit",
    version,
    after_help = "Exit codes: 0 passed, 1 failed, 2 bad usage or input, 3 written by a newer release"
)]
struct Arguments {
    /// The export, as `credence export` writes it
    file: PathBuf,
    /// Fail unless this is the ledger's id
    #[arg(long, value_name = "ID", env = "CREDENCE_LEDGER_ID")]
    ledger_id: Option<Hash>,
    /// Fail unless the log holds this signed head
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Count the checkpoint only if this name, fingerprint or role:ROLE signed it; may be repeated
    #[arg(long, value_name = "WHO", env = "CREDENCE_CHECKPOINT_SIGNER")]
    checkpoint_signer: Vec<String>,
    /// Fail if text up to this sensitivity is missing: public, internal, confidential or secret
    #[arg(long, value_name = "SENSITIVITY")]
    up_to: Option<Sensitivity>,
    /// Also list the beliefs that an agent is served, and why each other is withheld, when its clock
    /// says this: `now`, or a time in UTC such as 2027-01-31T09:00:00Z
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    served_at: Option<Timestamp>,
    /// The repository that the agent works in [default: it sees only shared beliefs]
    #[arg(long, value_name = "NAME", requires = "served_at")]
    repo: Option<String>,
    /// Print one JSON value
    #[arg(long)]
    json: bool,
}

fn main() -> ExitCode {
    let (json, result) = match Arguments::try_parse() {
        Ok(arguments) => (arguments.json, run(arguments)),
        Err(help) if !help.use_stderr() => help.exit(),
        Err(cause) => (env::args_os().any(|word| word == "--json"), Err(Error::usage(&cause))),
    };
    let printed = match (&result, json) {
        (Ok(report), true) => writeln!(io::stdout(), "{:#}", json!(report)),
        (Ok(report), false) => write!(io::stdout(), "{report}"),
        (Err(error), true) => writeln!(io::stdout(), "{:#}", json!({ "error": error })),
        (Err(error), false) => writeln!(io::stderr(), "{error}"),
    };
    // A reader that stops early, such as `head`, does not change the verdict.
    let is_lost = printed.is_err_and(|cause| cause.kind() != io::ErrorKind::BrokenPipe);
    ExitCode::from(match result {
        Err(error) => error.exit_code(),
        Ok(report) if !report.ok => 1,
        Ok(_) if is_lost => 3,
        Ok(_) => 0,
    })
}

fn run(arguments: Arguments) -> Result<Report, Error> {
    let checkpoint = arguments.checkpoint.as_deref().map(Pins::read_checkpoint).transpose()?;
    let Arguments { ledger_id, checkpoint_signer: checkpoint_signers, up_to, repo, .. } = arguments;
    let pins = Pins { ledger_id, checkpoint, checkpoint_signers, up_to };
    audit_and_read_file(
        &arguments.file,
        &pins,
        arguments.served_at.map(|time| Reading { time, repo }),
    )
}

fn parse_time(text: &str) -> Result<Timestamp, &'static str> {
    let time = match text.trim().to_ascii_uppercase().as_str() {
        "NOW" => Some(SystemTime::now()),
        text => humantime::parse_rfc3339_weak(text).ok(),
    };
    time.and_then(|time| time.duration_since(UNIX_EPOCH).ok()?.as_millis().try_into().ok())
        .map(Timestamp)
        .ok_or("expected `now`, or a time in UTC such as 2027-01-31T09:00:00Z")
}
