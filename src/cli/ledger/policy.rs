//! `credence policy`

use std::path::PathBuf;

use crate::{
    Result, Tally,
    cli::{
        Outcome, Session,
        output::{print_json, print_text, warn},
    },
    project::MAX_CONFIG_BYTES,
    text,
};

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// Print the policy in force, as TOML
    Show,
    /// Replace the whole policy with a TOML file; what it leaves out takes its default
    Set {
        /// The file; start from what `policy show` prints
        file: PathBuf,
    },
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Show if session.json => {
            print_json(&session.ledger()?.policy_file()?).map(|()| Outcome::Done)
        }
        Command::Show => print_text(&session.ledger()?.policy()?).map(|()| Outcome::Done),
        Command::Set { file } => {
            let toml = text::read_text(&file, MAX_CONFIG_BYTES)?;
            let (mut ledger, signer) = session.as_reviewer()?;
            let resets = ledger.policy_resets(&toml)?.join(", ");
            let tally = ledger.set_policy(&signer, &toml)?;
            if !resets.is_empty() {
                warn(&format!(
                    "the file leaves these out, so they go back to the default: {resets}"
                ));
            }
            session.print(&tally, Tally::describe)
        }
    }
}
