//! `credence clone`

use std::path::PathBuf;

use dialoguer::{Confirm, Input};
use serde::Serialize;

use super::{
    can_ask,
    join::{Joining, join},
    remote::Terms,
    repo, report, unanswered,
};
use crate::{
    Hash, Paths, RemoteSettings, Result, Synced,
    cli::{Outcome, Session, output::warn},
    read_public_key,
    remote::{proposed_settings, resolve_url},
    service::Repositories,
    text::printable,
};

#[derive(clap::Args, Default)]
pub(in crate::cli) struct Arguments {
    /// A git URL, a path, the name of a git remote such as origin, or postgres://USER@HOST/DATABASE
    url: String,
    /// Join under this name: make a key if you have none, and print the command that admits you
    #[arg(long)]
    name: Option<String>,
    /// Do not enrol this checkout's agent key with your own key
    #[arg(long, conflicts_with = "name")]
    no_enrol: bool,
    #[command(flatten)]
    terms: Terms,
    /// Refuse a remote that does not hold this signed head
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Refuse a remote that has gone back from the head noted in FILE, and note the new one there
    #[arg(long, value_name = "FILE")]
    last_seen: Option<PathBuf>,
}

impl Arguments {
    pub(super) fn of(url: String) -> Self {
        Self { url, ..Self::default() }
    }
}

#[derive(Serialize)]
struct Cloned {
    ledger_id: Hash,
    repo: Option<String>,
    #[serde(flatten)]
    synced: Synced,
    remote: RemoteSettings,
    paths: Paths,
    /// The command with which a teammate enrols the keys here; none if they are enrolled.
    enrol: Option<String>,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let Arguments { url, name, no_enrol, terms, checkpoint, last_seen } = arguments;
    let project = session.project()?;
    session.key.as_ref().map(read_public_key).transpose()?;
    session.repo.as_deref().map(Repositories::check_name).transpose()?;
    let mut settings = RemoteSettings::new(resolve_url(&url, project.root())?);
    // Write-through sends nothing that a sync would not, so the team's choice of it can be followed.
    let proposed = proposed_settings(&project).filter(|proposed| proposed.url == settings.url);
    settings.write_through =
        proposed.as_ref().is_some_and(|it| it.write_through && it.url.starts_with("postgres"));
    let settings = terms.ask(settings, session)?;
    let was_pinned =
        session.ledger_id.is_some() || checkpoint.is_some() || project.ledger_id()?.is_some();

    let service = session.service_with(session.pins(checkpoint.as_deref(), None)?, None)?;
    let synced = service.clone_remote(&settings, last_seen.as_deref())?;
    if !was_pinned {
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
    let Joining { command, is_newcomer, unlocked } = join(name.as_deref(), !no_enrol, session)?;
    let repo = match choose_name(session)? {
        Some(name) => repo::set(&name, unlocked, session)?.repo,
        None => None,
    };
    let ledger_id = service.ledger_id()?;
    let paths = Paths::of(&project.store_of(ledger_id));
    let cloned = Cloned { ledger_id, repo, synced, remote: settings, paths, enrol: command };
    session.print(&cloned, |cloned| describe(cloned, is_newcomer))
}

/// The checkout's name, which is asked for if the ledger has names.
fn choose_name(session: &Session) -> Result<Option<String>> {
    let known = session.service()?.repositories()?;
    let names = printable(&known.repos.join(", "));
    if known.repo.is_some() || names.is_empty() {
        return Ok(known.repo);
    } else if !can_ask(session) {
        warn(&format!(
            "this ledger has named repositories ({names}); say which this is with `credence repo set NAME`"
        ));
        return Ok(None);
    }
    let question = format!("Which repository is this? The ledger has {names}");
    loop {
        let name: String =
            Input::new().with_prompt(&question).interact_text().map_err(unanswered)?;
        let is_known = known.repos.iter().any(|it| it.eq_ignore_ascii_case(name.trim()));
        let is_new =
            Confirm::new().with_prompt(format!("Is {} a new repository?", printable(&name)));
        if is_known || is_new.default(false).interact().map_err(unanswered)? {
            return Ok(Some(name));
        }
    }
}

fn describe(cloned: &Cloned, is_newcomer: bool) -> String {
    let place = cloned.repo.as_ref().map(|name| format!(", as {name}")).unwrap_or_default();
    let next = match &cloned.enrol {
        Some(command) if is_newcomer => {
            format!(
                "To join, have an owner run this, and then run `credence sync` yourself:\n  {command}"
            )
        }
        Some(command) => format!(
            "Agents here can write once a reviewer enrols their key and syncs:\n  {command}\nAdding --for PERSON makes the key theirs, so that it is revoked when they leave.\nTo join as a reviewer, run this again with --name NAME."
        ),
        None => "The key of this checkout's agents is enrolled.".to_owned(),
    };
    let (events, id, terms) =
        (cloned.synced.events, cloned.ledger_id, report::explain_terms(&cloned.remote));
    format!("Cloned {events} events of ledger {id}{place}\n\n{terms}\n\n{next}")
}
