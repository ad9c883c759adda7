//! `credence policy`

use std::path::PathBuf;

use serde_json::json;

use crate::{
    Result, Tally,
    admin::ProposedPolicy,
    cli::{Outcome, Session, output::warn},
    project::MAX_CONFIG_BYTES,
    text,
};

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// Print the policy in force, as TOML
    Show {
        /// Print this proposed policy instead; `policy set` on the output votes for it
        #[arg(long, value_name = "ID")]
        proposal: Option<String>,
    },
    /// List the policies that wait for votes, each as a diff from the one in force
    Proposals,
    /// Replace the whole policy with a TOML file; what it leaves out takes its default
    Set {
        /// The file; start from what `policy show` prints
        file: PathBuf,
    },
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::Show { proposal } => {
            let policy = match proposal {
                Some(id) => session.ledger()?.proposed_policy(&id)?,
                None => session.ledger()?.policy_file()?,
            };
            let toml = policy.to_toml()?;
            session.print(&policy, |_| toml)
        }
        Command::Proposals => {
            let proposals = session.ledger()?.proposed_policies()?;
            session.print(&json!({"proposals": proposals}), |_| match proposals.is_empty() {
                true => "No policy waits for votes.".to_owned(),
                false => proposals.iter().map(describe).collect(),
            })
        }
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

fn describe(ProposedPolicy { id, votes, needed, diff, .. }: &ProposedPolicy) -> String {
    format!(
        "Proposal {id} has {} of {needed} votes ({}).\n{diff}\
         To vote for it: credence policy show --proposal {id} > policy.toml && credence policy set policy.toml\n\n",
        votes.len(),
        text::printable(&votes.join(", "))
    )
}
