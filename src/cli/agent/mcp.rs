//! `credence mcp`

use std::{io::IsTerminal, path::PathBuf};

use crate::{
    Result,
    cli::{Outcome, Session, output::warn},
    mcp,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The id to put on this server's claims and receipts [default: a new one]
    #[arg(long = "session", value_name = "ID", env = "CREDENCE_SESSION", hide_env_values = true)]
    session_id: Option<String>,
    /// The task workers that agents may choose, in a file outside the project
    #[arg(long, value_name = "FILE")]
    workers: Option<PathBuf>,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let Arguments { session_id, workers } = arguments;
    let agent = session.service()?.agent_with_key_file(&session.agent_key_path()?)?;
    let context = mcp::Context::new(&agent, session_id, workers.as_deref())?;
    if std::io::stdin().is_terminal() {
        warn(
            "this waits for an MCP client; `credence setup CLIENT` registers it, and Ctrl-D ends it",
        );
    }
    mcp::serve(context).map(|()| Outcome::Done)
}
