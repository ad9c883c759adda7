//! `credence policy`

use std::path::PathBuf;

use serde_json::json;

use crate::{
    Result, Tally,
    admin::ProposedPolicy,
    cli::{Outcome, Session},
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
            let policy = session.auditor()?.policy(proposal.as_deref())?;
            let toml = policy.to_toml()?;
            session.print(&policy, |_| toml)
        }
        Command::Proposals => {
            let proposals = session.auditor()?.proposed_policies()?;
            session.print(&json!({"proposals": proposals}), |_| match proposals.is_empty() {
                true => "No policy waits for votes.".to_owned(),
                false => proposals.iter().map(describe).collect(),
            })
        }
        Command::Set { file } => {
            let toml = text::read_text(&file, MAX_CONFIG_BYTES)?;
            session.print(&session.reviewer()?.set_policy(&toml)?, Tally::describe)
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
