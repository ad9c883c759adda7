//! `credence context`: the three tiers.

mod build;
mod check;
mod demote;
mod find;
mod load;

use std::path::PathBuf;

use super::{Outcome, ReceiptSession, Session, output::count};
use crate::{
    Result,
    service::{Agent, Service},
};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Keep start-up context small, and load the detail only as a reviewer signed it
    #[command(subcommand)]
    Context(Context),
}

#[derive(clap::Subcommand)]
pub(super) enum Context {
    /// Write the bridge (Tier 1) and the quickrefs (Tier 2) from the approved assets
    Build(build::Arguments),
    /// Rank the approved skills, rules, agents, commands and references for a task
    Find(find::Arguments),
    /// Print an asset (Tier 3), if a reviewer's signature covers its bytes
    Load(load::Arguments),
    /// Find what does not belong in the first two tiers, and what is worth moving down
    Check(check::Arguments),
    /// Move an always-loaded file or section to Tier 3, and leave a route to it
    Demote(demote::Arguments),
}

/// Where approvals come from, for a checkout that has no store.
#[derive(clap::Args)]
struct ApprovalSource {
    /// Read approvals from this export rather than the store
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Refuse a ledger that does not extend this checkpoint
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
}

pub(super) fn run(Command::Context(command): Command, session: &Session) -> Result<Outcome> {
    match command {
        Context::Build(arguments) => build::run(&arguments, session),
        Context::Find(arguments) => find::run(&arguments, session),
        Context::Load(arguments) => load::run(&arguments, session),
        Context::Check(arguments) => check::run(&arguments, session),
        Context::Demote(arguments) => demote::run(arguments, session),
    }
}

impl ApprovalSource {
    fn service<'a>(&self, session: &'a Session) -> Result<&'a Service> {
        session.service_with(session.pins(self.checkpoint.as_deref(), None)?, self.from.clone())
    }

    /// An agent that needs a key only to log a receipt.
    fn agent(&self, session: &Session, receipt: &ReceiptSession) -> Result<Agent> {
        let service = self.service(session)?;
        // A checkout with no store has no key, and nowhere to log.
        let is_keyless =
            receipt.id().is_none() && (self.from.is_some() || service.ledger_id().is_err());
        if is_keyless { Ok(service.gated(None)) } else { session.reader(receipt.id()) }
    }
}
