//! `credence task`: evidence tasks.

mod ingest;
mod new;
mod run;
mod save;
mod verify;

use std::path::{Path, PathBuf};

use super::{Outcome, Session, output::print_json};
use crate::{
    Result,
    tasks::{DOCUMENT_LIMIT_BYTES, Document, TaskSpec},
    text::{read_standard_input, read_text},
};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Turn large inputs into short claims whose citations can be checked
    #[command(subcommand)]
    Task(Task),
}

#[derive(clap::Subcommand)]
pub(super) enum Task {
    /// Print a TaskSpec.v1
    New(Box<new::Arguments>),
    /// Read a task's inputs and print a SubResult.v1
    Run(Box<run::Arguments>),
    /// Read a result's citations again and print a VerifyReport.v1
    Verify(verify::Arguments),
    /// Check a result, and record its claims, coverage and report in the ledger
    Ingest(ingest::Arguments),
    /// Keep a tool's output, so that a task can read it and cite it
    Save(save::Arguments),
    /// Print the JSON Schema of a document
    Schema { document: Document },
}

pub(super) fn run(Command::Task(command): Command, session: &Session) -> Result<Outcome> {
    let tasks = || session.service()?.tasks();
    match command {
        Task::New(arguments) => new::run(*arguments, tasks()?.workspace()),
        Task::Run(arguments) => run::run(*arguments, &tasks()?),
        Task::Verify(arguments) => verify::run(arguments, &tasks()?),
        Task::Ingest(arguments) => ingest::run(arguments, &tasks()?, session),
        Task::Save(arguments) => save::run(arguments, &tasks()?, session),
        Task::Schema { document } => print_json(&document.schema()).map(|()| Outcome::Done),
    }
}

/// The text of a file or, for `-`, of standard input.
fn read_document(path: &Path) -> Result<String> {
    if path == Path::new("-") {
        read_standard_input(DOCUMENT_LIMIT_BYTES)
    } else {
        read_text(path, DOCUMENT_LIMIT_BYTES)
    }
}

fn read_spec(path: Option<PathBuf>) -> Result<Option<TaskSpec>> {
    path.map(|path| TaskSpec::parse(&read_document(&path)?)).transpose()
}
