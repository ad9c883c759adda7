//! `credence run`

use std::{ffi::OsString, path::Path};

use clap::ValueEnum;
use serde::Serialize;

use super::accept;
use crate::{
    Error, Result,
    cli::{Outcome, Session, context::render, output::warn},
    clients::Client,
    context::{Report, ScanOptions, user_files::UserFiles},
    platform,
    text::tokens,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The client and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "CLIENT")]
    command: Vec<OsString>,
}

/// Why nothing was started.
#[derive(Serialize)]
struct Refusal {
    #[serde(flatten)]
    report: Report,
    user_files: UserFiles,
}

pub(super) fn run(Arguments { command }: Arguments, session: &Session) -> Result<Outcome> {
    tokens::preload();
    let program = Path::new(command.first().map_or("".as_ref(), OsString::as_os_str));
    let name = program.file_stem().unwrap_or_default().to_string_lossy();
    // A wrapper, such as `npx`, could start any client.
    let provider = Client::from_str(&name, true).ok().map(Client::name);
    let report = session.auditor()?.scan(&ScanOptions::default())?;
    let mut user_files = session.service()?.user_files(provider)?;
    session.service()?.close();
    if !report.passed() || user_files.files.iter().any(|file| file.concern.is_unapproved()) {
        // `accept` goes by the list for all clients.
        user_files = session.service()?.user_files(None)?;
        session.print(&Refusal { report, user_files }, |refusal| describe(refusal, &name))?;
        return Ok(Outcome::passed(false));
    }
    if !user_files.files.is_empty() {
        warn("your user-level files have changed; `credence accept` lists them");
    }
    let mut client = platform::command(program);
    // With it, every `credence` command of the agent's would sign as the person.
    client.args(command.iter().skip(1)).env_remove("CREDENCE_KEY");
    let cause = platform::hand_over(&mut client);
    let message = format!("cannot start `{}`: {cause}", program.display());
    Err(Error::input("no-client", message, "check that it is installed and on PATH"))
}

fn describe(Refusal { report, user_files }: &Refusal, name: &str) -> String {
    let reasons = match report.passed() {
        true => accept::describe(user_files),
        false => render::report(report, render::DEFAULT_LIMIT),
    };
    format!("{reasons}\n`{name}` was not started.")
}
