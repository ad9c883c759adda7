//! `credence context load`

use std::io::IsTerminal;

use super::{ApprovalSource, Outcome, ReceiptSession, Session};
use crate::{Result, cli::output::print_verbatim};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// An id from `credence context find` or a quickref, or a path from the project's root
    id: String,
    /// Only the part under this heading; `ID#HEADING` says the same
    #[arg(long, value_name = "HEADING")]
    section: Option<String>,
    #[command(flatten)]
    approvals: ApprovalSource,
    #[command(flatten)]
    receipt: ReceiptSession,
}

pub(super) fn run(arguments: &Arguments, session: &Session) -> Result<Outcome> {
    let agent = arguments.approvals.agent(session, &arguments.receipt)?;
    let loaded = agent.load_context(&arguments.id, arguments.section.as_deref())?;
    if session.json || std::io::stdout().is_terminal() {
        return session
            .print(&loaded, |it| it.text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
    }
    // A pipe gets the signed bytes and nothing else, so that its reader can hash them too.
    print_verbatim(&loaded.text).map(|()| Outcome::Done)
}
