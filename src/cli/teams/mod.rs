use super::{Outcome, Session};
use crate::Result;

#[derive(clap::Subcommand)]
pub(super) enum Command {}

pub(super) fn run(command: Command, _session: &Session) -> Result<Outcome> {
    match command {}
}
