//! `credence clone`

use std::path::PathBuf;

use serde::Serialize;

use super::{remote::Terms, report};
use crate::{
    Hash, Ledger, Paths, RemoteSettings, Result, Synced,
    cli::{Outcome, Session, output::warn, session::warn_of_notices},
    keys, project, read_public_key,
    remote::{proposed_settings, resolve_url},
};

#[derive(clap::Args, Default)]
pub(in crate::cli) struct Arguments {
    /// A git URL, a path, the name of a git remote such as origin, or postgres://USER@HOST/DATABASE
    url: String,
    #[command(flatten)]
    terms: Terms,
    /// Refuse a remote that does not hold this signed head
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
}

impl Arguments {
    pub(super) fn of(url: String) -> Self {
        Self { url, ..Self::default() }
    }
}

#[derive(Serialize)]
struct Cloned {
    ledger_id: Hash,
    #[serde(flatten)]
    synced: Synced,
    remote: RemoteSettings,
    paths: Paths,
    /// The command with which a reviewer enrols the agent key; none if it is enrolled.
    enrol: Option<String>,
}

pub(super) fn run(
    Arguments { url, terms, checkpoint }: Arguments,
    session: &Session,
) -> Result<Outcome> {
    let project = session.project()?;
    session.key.as_ref().map(read_public_key).transpose()?;
    let mut settings = RemoteSettings::new(resolve_url(&url, project.root())?);
    // Write-through sends nothing that a sync would not, so the team's choice of it can be followed.
    let proposed = proposed_settings(&project).filter(|proposed| proposed.url == settings.url);
    settings.write_through =
        proposed.as_ref().is_some_and(|it| it.write_through && it.url.starts_with("postgres"));
    let settings = terms.over(settings);
    let was_named =
        session.ledger_id.is_some() || checkpoint.is_some() || project.ledger_id()?.is_some();

    let (ledger, synced) = Ledger::clone_remote(
        project.root(),
        &settings,
        &session.pins(checkpoint.as_deref(), None)?,
    )?;
    let (ledger_id, paths) = (ledger.id(), Paths::of(&project.store_of(ledger.id())));
    warn_of_notices(&ledger);
    let enrol = enrolment(&ledger, &paths)?;
    drop(ledger);
    if let Some(Err(error)) =
        session.key.as_ref().map(|key| project::record_reviewer_key(ledger_id, key))
    {
        warn(&format!("{error}; pass --key to reviewer commands"));
    }
    if !was_named {
        warn(
            "nothing pinned the ledger's id, so compare it with a teammate's; --ledger-id does that for you",
        );
    }
    if let Some(proposed) = proposed.filter(|proposed| proposed.up_to > settings.up_to) {
        warn(&format!(
            "the project proposes to share {} text. {}",
            proposed.up_to,
            report::how_to_share(&settings.url, proposed.up_to)
        ));
    }
    report::warn_of_violations(&synced);
    session.print(&Cloned { ledger_id, synced, remote: settings, paths, enrol }, describe)
}

fn enrolment(ledger: &Ledger, paths: &Paths) -> Result<Option<String>> {
    let key = read_public_key(&paths.agent_key)?;
    let file = report::quoted(&keys::public_path(&paths.agent_key).display().to_string());
    let command = format!(
        "credence key add {file} --name agent-{} --role agent",
        hex::encode(&key.as_bytes()[..3])
    );
    ledger.read(|view| Ok(view.key(&key).is_none().then_some(command)))
}

fn describe(cloned: &Cloned) -> String {
    let summary = format!("Cloned {} events of ledger {}", cloned.synced.events, cloned.ledger_id);
    match &cloned.enrol {
        Some(command) => format!(
            "{summary}\n\nAgents here can write once a reviewer enrols their key and syncs:\n  {command}"
        ),
        None => summary,
    }
}
