//! `credence hook`

use crate::{
    Result,
    cli::{Outcome, Session, output::print_json},
    clients::Client,
    hooks::Hook,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The client that is calling
    #[arg(ignore_case = true)]
    client: Client,
    /// Block on unapproved context and on a missing ledger, whatever the signed policy says
    #[arg(long)]
    strict: bool,
}

pub(super) fn run(Arguments { client, strict }: Arguments, session: &Session) -> Result<Outcome> {
    let reply = Hook { client, strict, pins: session.pins(None, None)? }.answer()?;
    print_json(&reply).map(|()| Outcome::Done)
}
