//! `credence task`: evidence tasks.

mod ingest;
mod new;
mod run;
mod save;
mod verify;

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use super::{Outcome, Session, output::print_json};
use crate::{
    Error, Result,
    evidence::{DOCUMENT_LIMIT_BYTES, Document, Project, TaskSpec},
    text::{decode, read_text},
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
    let project = || Project::open(&session.root()?);
    match command {
        Task::New(arguments) => new::run(*arguments, &project()?),
        Task::Run(arguments) => run::run(*arguments, &project()?),
        Task::Verify(arguments) => verify::run(arguments, &project()?),
        Task::Ingest(arguments) => ingest::run(arguments, &project()?, session),
        Task::Save(arguments) => save::run(arguments, &project()?, session),
        Task::Schema { document } => print_json(&document.schema()).map(|()| Outcome::Done),
    }
}

/// The text of a file or, for `-`, of standard input.
fn read_document(path: &Path) -> Result<String> {
    if path != Path::new("-") {
        return read_text(path, DOCUMENT_LIMIT_BYTES);
    }
    let unreadable =
        |cause: &dyn std::fmt::Display| Error::unreadable("standard input".as_ref(), cause);
    let mut bytes = Vec::new();
    std::io::stdin()
        .take(DOCUMENT_LIMIT_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| unreadable(&cause))?;
    if bytes.len() as u64 > DOCUMENT_LIMIT_BYTES {
        return Err(unreadable(&format!("it is over the limit of {DOCUMENT_LIMIT_BYTES} bytes")));
    }
    decode(&bytes).map(String::from).ok_or_else(|| unreadable(&"it is not UTF-8 text"))
}

fn read_spec(path: Option<PathBuf>) -> Result<Option<TaskSpec>> {
    path.map(|path| TaskSpec::parse(&read_document(&path)?)).transpose()
}
