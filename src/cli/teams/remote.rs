//! `credence remote`

use super::describe_status;
use crate::{
    RemoteSettings, Result, Sensitivity,
    cli::{Outcome, Session},
    remote::resolve_url,
};

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// Accept a remote on this machine, and name it in .credence/config.toml
    Set {
        /// A git URL, a path, the name of a git remote such as origin, or postgres://USER@HOST/DATABASE
        url: String,
        #[command(flatten)]
        terms: Terms,
    },
    /// Say which remote is in use, and what it lacks
    Show,
    /// Stop using the remote
    Unset,
}

#[derive(clap::Args, Default)]
pub(in crate::cli) struct Terms {
    /// Send text up to this level: public, internal, confidential or secret [default: public]
    #[arg(long, value_name = "SENSITIVITY")]
    up_to: Option<Sensitivity>,
    /// Acknowledge a write only once PostgreSQL has it, and catch up before every read
    #[arg(long, conflicts_with = "no_write_through")]
    write_through: bool,
    /// Exchange events only on `credence sync`
    #[arg(long)]
    no_write_through: bool,
}

impl Terms {
    /// `settings`, with what the flags change.
    pub(super) fn over(&self, mut settings: RemoteSettings) -> RemoteSettings {
        settings.up_to = self.up_to.unwrap_or(settings.up_to);
        settings.write_through =
            self.write_through || settings.write_through && !self.no_write_through;
        settings
    }
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    let mut ledger = session.local_ledger()?;
    let next_step = match command {
        Command::Set { url, terms } => {
            let url = resolve_url(&url, ledger.root())?;
            let earlier = ledger.remote_status()?.remote.filter(|earlier| earlier.url == url);
            let settings = terms.over(earlier.unwrap_or_else(|| RemoteSettings::new(url)));
            ledger.set_remote(&settings)?;
            match settings.write_through {
                true => "\n\nCommit .credence/config.toml.",
                false => "\n\nCommit .credence/config.toml, and publish with: credence sync",
            }
        }
        Command::Unset => ledger.unset_remote().map(|()| "")?,
        Command::Show => "",
    };
    let status = ledger.remote_status()?;
    drop(ledger);
    session.print(&status, |status| describe_status(status) + next_step)
}
