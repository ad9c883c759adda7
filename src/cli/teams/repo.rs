//! `credence repo`

use crate::{
    Result,
    cli::{Outcome, Session, output::warn, passphrase},
    read_public_key,
    service::{Repositories, Reviewer},
    text::printable,
};

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// Say which of the ledger's repositories this checkout is
    Set {
        /// Such as web or payments; letter case does not count
        name: String,
    },
    /// Print this checkout's name, and the ledger's other repositories
    Show,
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    let repositories = match command {
        Command::Set { name } => set(&name, None, session)?,
        Command::Show => session.service()?.repositories()?,
    };
    session.print(&repositories, |Repositories { repo, repos }| {
        let all = if repos.is_empty() { "none".to_owned() } else { printable(&repos.join(", ")) };
        format!("This checkout  {}\nAll names      {all}", repo.as_deref().unwrap_or("no name"))
    })
}

/// Names the checkout. A name that is new to the ledger is signed, if the user has an enrolled key.
pub(in crate::cli) fn set(
    name: &str,
    unlocked: Option<Reviewer>,
    session: &Session,
) -> Result<Repositories> {
    let (service, name) = (session.service()?, Repositories::check_name(name)?);
    let named = service.name_repository(&name)?;
    if named.repos.contains(&name) {
        return Ok(named);
    } else if !named.repos.is_empty() {
        let known = printable(&named.repos.join(", "));
        warn(&format!(
            "{name} is a new repository beside {known}; `credence repo set` corrects a slip"
        ));
    }
    let Ok(path) = session.reviewer_key_path() else { return Ok(named) };
    if service.is_agents_key(&read_public_key(&path)?)? != Some(false) {
        return Ok(named);
    }
    let unlock = || passphrase::open_key(&path).map(|signer| service.reviewer(signer));
    let announced = unlocked.map_or_else(unlock, Ok).and_then(|it| it.announce_repository());
    if let Err(error) = announced {
        warn(&format!("the team learns of this name only with its first approval, since {error}"));
    }
    service.repositories()
}
