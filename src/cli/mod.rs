//! The command line: parse, call the library, print.

mod context;
mod hooks;
mod import;
mod output;
mod session;
mod task;

use std::process::ExitCode;

use clap::Parser;
use output::Outcome;
use session::Session;

use crate::Result;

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
    #[command(flatten)]
    Context(context::Command),
    #[command(flatten)]
    Import(import::Command),
    #[command(flatten)]
    Hooks(hooks::Command),
    #[command(flatten)]
    Task(task::Command),
}

/// Runs the `credence` binary. Not part of the library's interface.
pub fn run_command_line() -> ExitCode {
    let Arguments { session, command } = Arguments::parse();
    let outcome = session.enter().and_then(|()| run(command, &session));
    output::finish(outcome, session.json)
}

fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Context(command) => context::run(command, session),
        Command::Import(command) => import::run(command, session),
        Command::Hooks(command) => hooks::run(command, session),
        Command::Task(command) => task::run(command, session),
    }
}
