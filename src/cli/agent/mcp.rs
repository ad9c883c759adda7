//! `credence mcp`

use std::{
    io::IsTerminal,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    Result,
    cli::{Outcome, Session, output::warn},
    mcp,
    service::{Options, Service},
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
    let options = Options {
        pins: session.pins(None, None)?,
        on_notice: Some(Arc::new(warn)),
        repo: session.repo.clone(),
        ..Options::default()
    };
    let key =
        if session.reviewer { Some(session.reviewer_key_path()?) } else { session.key.clone() };
    let opener: mcp::Opener = Arc::new(move |folder: &Path| {
        let service = Service::open_with(folder, options.clone())?;
        service.pull_at_start();
        let key = key.clone().map_or_else(|| service.agent_key_path(), Ok)?;
        mcp::Context::new(
            &service.agent_with_key_file(&key)?,
            session_id.clone(),
            workers.as_deref(),
        )
    });
    let opens_now = session.project()?.config_path().exists() || std::io::stdin().is_terminal();
    let context = opens_now.then(|| opener(".".as_ref())).transpose()?;
    if std::io::stdin().is_terminal() {
        warn(
            "this waits for an MCP client; `credence setup CLIENT` registers it, and Ctrl-D ends it",
        );
    }
    mcp::serve(context, opener).map(|()| Outcome::Done)
}
