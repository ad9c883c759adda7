//! `credence remote`

use dialoguer::Confirm;

use super::{can_ask, describe_status, report, unanswered};
use crate::{
    RemoteSettings, Result, Sensitivity,
    cli::{Outcome, Session},
    remote::resolve_url,
};

const SHARING_QUESTION: &str = "Share the text of beliefs, so that teammates' agents are served them? All who can read the remote will see it";
const AUTO_SYNC_QUESTION: &str =
    "Sync automatically, so that a quarantine reaches everyone without `credence sync`?";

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
    /// Write here first, and exchange events when syncing
    #[arg(long)]
    no_write_through: bool,
    /// Publish decisions when they are signed, and pull as agents' sessions start and run
    #[arg(long, conflicts_with = "no_auto_sync")]
    auto_sync: bool,
    /// Call the remote only on `credence sync`
    #[arg(long)]
    no_auto_sync: bool,
}

impl Terms {
    /// `settings`, with what the flags change.
    pub(super) fn over(&self, mut settings: RemoteSettings) -> RemoteSettings {
        settings.up_to = self.up_to.unwrap_or(settings.up_to);
        settings.write_through =
            self.write_through || settings.write_through && !self.no_write_through;
        settings.auto_sync = self.auto_sync || settings.auto_sync && !self.no_auto_sync;
        settings
    }

    /// As [`Terms::over`] for a remote that is new here. A person is asked what the flags leave open.
    pub(super) fn ask(
        &self,
        settings: RemoteSettings,
        session: &Session,
    ) -> Result<RemoteSettings> {
        let mut settings = self.over(settings);
        if self.up_to.is_none() && confirm(session, SHARING_QUESTION)? {
            settings.up_to = Sensitivity::Internal;
        }
        if !(self.auto_sync || self.no_auto_sync || settings.write_through) {
            settings.auto_sync = confirm(session, AUTO_SYNC_QUESTION)?;
        }
        Ok(settings)
    }
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    let service = session.service()?;
    match command {
        Command::Set { url, terms } => {
            let url = resolve_url(&url, service.root())?;
            let settings = match service.remote_status()?.remote.filter(|it| it.url == url) {
                Some(earlier) => terms.over(earlier),
                None => terms.ask(RemoteSettings::new(url), session)?,
            };
            let next_step = match settings.write_through {
                true => "Commit .credence/config.toml.",
                false => "Commit .credence/config.toml, and publish with: credence sync",
            };
            session.print(&service.set_remote(&settings)?, |status| {
                [&describe_status(status), &report::explain_terms(&settings), next_step]
                    .join("\n\n")
            })
        }
        Command::Unset => session.print(&service.unset_remote()?, describe_status),
        Command::Show => session.print(&service.remote_status()?, describe_status),
    }
}

/// No, unless a person is there to say yes.
fn confirm(session: &Session, question: &str) -> Result<bool> {
    if !can_ask(session) {
        return Ok(false);
    }
    Confirm::new().with_prompt(question).default(true).interact().map_err(unanswered)
}
