//! Commands about the ledger as a whole.

mod checkpoint;
mod export;
mod init;
mod key;
mod policy;
mod rebuild;
mod restore;
mod signature;
mod status;
mod upgrade;
mod verify;

use super::{Outcome, Session};
use crate::Result;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Start a ledger, with you as its owner and reviewer
    Init(init::Arguments),
    /// Say what the ledger holds and what waits for a person
    Status(status::Arguments),
    /// Make, enrol, list and revoke keys
    #[command(subcommand)]
    Key(key::Command),
    /// Show or set the signed policy
    #[command(subcommand)]
    Policy(policy::Command),
    /// Vote, as an owner, to move the ledger to the newest format and rules
    Upgrade(upgrade::Arguments),
    /// Audit the store, or an export: signatures, history and rules
    Verify(verify::Arguments),
    /// Write the log to a file
    Export(export::Arguments),
    /// Set the ledger up here from an export
    Restore(restore::Arguments),
    /// Recompute every projection from the log alone
    Rebuild(rebuild::Arguments),
    /// Print the signed head of the log
    Checkpoint(checkpoint::Arguments),
    /// Write one event's signature as files that ssh-keygen can check
    Signature(signature::Arguments),
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Init(arguments) => init::run(arguments, session),
        Command::Status(arguments) => status::run(arguments, session),
        Command::Key(arguments) => key::run(arguments, session),
        Command::Policy(arguments) => policy::run(arguments, session),
        Command::Upgrade(arguments) => upgrade::run(arguments, session),
        Command::Verify(arguments) => verify::run(arguments, session),
        Command::Export(arguments) => export::run(arguments, session),
        Command::Restore(arguments) => restore::run(arguments, session),
        Command::Rebuild(arguments) => rebuild::run(arguments, session),
        Command::Checkpoint(arguments) => checkpoint::run(arguments, session),
        Command::Signature(arguments) => signature::run(arguments, session),
    }
}
