//! `credence init`

use std::io::IsTerminal;

use ledger_format::FORMAT_VERSION;
use serde_json::json;

use crate::{
    Ledger, Result,
    admin::{Paths, SOLO_POLICY, login_name},
    cli::{Outcome, Session, passphrase, teams},
    project,
    service::Repositories,
};

#[derive(clap::Args)]
pub(in crate::cli) struct Arguments {
    /// The name of your principal, which can never change [default: your login name]
    #[arg(long)]
    name: Option<String>,
    /// Give 1 if releases that know only format 1 must be able to read the ledger
    #[arg(long, default_value_t = FORMAT_VERSION, value_parser = clap::value_parser!(u32).range(1..=i64::from(FORMAT_VERSION)))]
    format: u32,
    /// For one person: agents get their own notes at once, marked as not reviewed [default: ask, at a terminal]
    #[arg(long)]
    solo: bool,
    /// Use the ledger that is stored in this repository, whose configuration is gone
    #[arg(long, conflicts_with_all = ["name", "solo", "new"])]
    stored: bool,
    /// Start a second ledger, although one is stored in this repository
    #[arg(long)]
    new: bool,
}

pub(super) fn run(arguments: Arguments, session: &Session) -> Result<Outcome> {
    let project = project::Project::find_own(".".as_ref())?;
    if arguments.stored {
        let id = project.name_stored_ledger()?;
        let named = json!({"ledger_id": id, "paths": Paths::of(&project.store_of(id))});
        return session.print(&named, |_| {
            format!("This project uses ledger {id} again. Commit .credence/config.toml.")
        });
    }
    let name = arguments.name.unwrap_or_else(login_name);
    Ledger::check_init(&project, &name)?;
    if !arguments.new {
        project.require_no_orphaned_store()?;
    }
    let repo = Repositories::first_name(session.repo.as_deref(), arguments.format)?;
    if let Some(pinned) = session.ledger_id {
        let message = format!("a new ledger would not be the pinned {pinned}");
        return Err(crate::Error::refused(
            "ledger-id",
            message,
            "fetch that ledger with `credence clone URL`, or drop the pin",
        ));
    }
    let (owner, key) = match &session.key {
        Some(path) => (passphrase::open_key(path)?, path.clone()),
        None => {
            let path = project::new_key_path()?;
            (passphrase::make_key(&path)?, path)
        }
    };
    let is_solo = arguments.solo || !session.json && wants_solo();
    let id = Ledger::init_in_format(project.root(), &name, &owner, arguments.format)?.id();
    if let Err(error) = project::record_reviewer_key(id, &key) {
        crate::cli::output::warn(&format!("{error}; pass --key to reviewer commands"));
    }
    passphrase::warn_if_unprotected(&owner, &key);
    let owner = session.service()?.reviewer(owner);
    if is_solo {
        owner.set_policy(SOLO_POLICY)?;
    }
    if let Some(repo) = &repo {
        teams::repo::set(repo, Some(owner), session)?;
    }
    let made = json!({"ledger_id": id, "name": name, "solo": is_solo, "repo": repo, "format": arguments.format, "reviewer_key": key, "paths": Paths::of(&project.store_of(id))});
    session.print(&made, |_| {
        format!(
            "Started ledger {id}\nfor the project in {}\n{name} is its owner and reviewer, with the key {}\n\n\
             Commit .credence/config.toml, connect your agent with `credence setup CLIENT`,\n\
             and sign what it loads here with `credence review`.",
            project.root().display(),
            key.display()
        )
    })
}

fn wants_solo() -> bool {
    let question = "Do you work alone here, and want agents to get their own notes before you have reviewed them?";
    let question = dialoguer::Confirm::new().with_prompt(question).default(false);
    std::io::stdin().is_terminal() && question.interact().unwrap_or(false)
}
