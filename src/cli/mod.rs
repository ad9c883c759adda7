//! The command line: parse, call the library, print.

mod agent;
mod beliefs;
mod completions;
mod context;
mod demo;
mod examples;
mod forensics;
mod groups;
mod hooks;
mod import;
mod ledger;
mod output;
mod passphrase;
#[cfg(test)]
mod reference;
mod review;
mod session;
#[cfg(feature = "tasks")]
mod task;
mod teams;
mod tiers;

use std::{panic, process::ExitCode};

use clap::{CommandFactory, FromArgMatches, Parser};
use output::Outcome;
use session::{ReceiptSession, Session};

use crate::{Error, Result, platform};

/// After these commands, the notes that came in get their vectors. `remember` makes its own.
const BRINGING_NOTES: [&str; 6] = ["adopt", "clone", "import", "merge", "restore", "sync"];

#[derive(Parser)]
#[command(name = "credence", version, about)]
struct Arguments {
    #[command(flatten)]
    session: Session,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Watch a note go from an agent, through review, to quarantine, in a temporary folder
    Demo,
    #[command(flatten)]
    Ledger(ledger::Command),
    #[command(flatten)]
    Beliefs(beliefs::Command),
    #[command(flatten)]
    Agent(agent::Command),
    #[command(flatten)]
    Context(context::Command),
    #[command(flatten)]
    Forensics(forensics::Command),
    #[command(flatten)]
    Import(import::Command),
    #[command(flatten)]
    Hooks(hooks::Command),
    #[command(flatten)]
    #[cfg(feature = "tasks")]
    Task(task::Command),
    #[command(flatten)]
    Tiers(tiers::Command),
    #[command(flatten)]
    Teams(teams::Command),
    /// Print a script that completes commands in your shell
    Completions(completions::Arguments),
}

/// Runs the `credence` binary. Not part of the library's interface.
pub fn run_command_line() -> ExitCode {
    platform::with_full_stack(parse_and_run)
}

fn parse_and_run() -> ExitCode {
    start_diagnostics();
    // Finding each command's examples takes a share of a short command's time, and only help shows them.
    let parsed = without_examples().try_get_matches().or_else(|_| parser().try_get_matches());
    let name = parsed.as_ref().ok().and_then(|matches| matches.subcommand_name());
    let may_bring_notes = name.is_some_and(|name| BRINGING_NOTES.contains(&name));
    let parsed = parsed.and_then(|matches| {
        crate::store::name_process(format!(
            "`credence {}`",
            matches.subcommand_name().unwrap_or("")
        ));
        Arguments::from_arg_matches(&matches)
    });
    let Arguments { session, command } = match parsed {
        Ok(arguments) => arguments,
        Err(usage) => return output::finish_usage(&usage),
    };
    let caught = panic::catch_unwind(panic::AssertUnwindSafe(|| {
        session.enter()?;
        let outcome = run(command, &session)?;
        if may_bring_notes && let Ok(service) = session.service() {
            service.embed_arrivals();
        }
        Ok(outcome)
    }));
    let outcome = caught.unwrap_or_else(|_| {
        let hint = "run it again with CREDENCE_LOG=debug, and report what that prints";
        Err(Error::bug(hint))
    });
    output::finish(outcome, session.json)
}

fn parser() -> clap::Command {
    groups::add_to(examples::add_to(without_examples()))
}

/// An empty pin is refused, except by the MCP server: Gemini CLI forwards an unset variable as empty.
fn without_examples() -> clap::Command {
    let is_unset = std::env::var_os("CREDENCE_LEDGER_ID").is_some_and(|id| id.is_empty())
        && std::env::args_os().nth(1).is_some_and(|command| command == "mcp");
    match is_unset {
        true => Arguments::command().mut_arg("ledger_id", |pin| pin.env(None)),
        false => Arguments::command(),
    }
}

fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Completions(arguments) => completions::run(arguments, session),
        Command::Demo => demo::run(session),
        Command::Ledger(command) => ledger::run(command, session),
        Command::Beliefs(command) => beliefs::run(command, session),
        Command::Agent(command) => agent::run(command, session),
        Command::Context(command) => context::run(command, session),
        Command::Forensics(command) => forensics::run(command, session),
        Command::Import(command) => import::run(command, session),
        Command::Hooks(command) => hooks::run(command, session),
        #[cfg(feature = "tasks")]
        Command::Task(command) => task::run(command, session),
        Command::Tiers(command) => tiers::run(command, session),
        Command::Teams(command) => teams::run(command, session),
    }
}

fn start_diagnostics() {
    let level = std::env::var("CREDENCE_LOG").ok().and_then(|level| level.parse().ok());
    let logger = tracing_subscriber::fmt().with_writer(std::io::stderr).without_time();
    _ = logger.with_max_level(level.unwrap_or(tracing::Level::WARN)).try_init();
    // sled panics on damaged files. The store catches that and rebuilds, so it is no news to the user.
    panic::set_hook(Box::new(|panic| tracing::debug!(%panic)));
    crate::progress::enable();
    std::env::current_exe().into_iter().for_each(crate::service::sync_in_background_with);
}
