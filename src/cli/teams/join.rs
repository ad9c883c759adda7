//! After a clone: enrolling the checkout's agent key, or saying how a teammate does.

use std::path::Path;

use super::report::quoted;
use crate::{
    OfferedKey, Result,
    cli::{Session, output::warn, passphrase},
    keys, project, read_public_key,
    service::Reviewer,
};

/// What a clone leaves to be done about keys.
#[derive(Default)]
pub(super) struct Joining {
    /// The command that a teammate must run; none if the agent key is enrolled.
    pub command: Option<String>,
    /// Whether that command enrols the user too, which takes an owner.
    pub is_newcomer: bool,
    /// The user's key, if it had to be unlocked.
    pub unlocked: Option<Reviewer>,
}

/// With a `name`, a user who has no key for this ledger is made one.
pub(super) fn join(name: Option<&str>, enrols: bool, session: &Session) -> Result<Joining> {
    let service = session.service()?;
    let (id, agent_file) = (service.ledger_id()?, service.agent_key_path()?);
    let (mut own_file, mut unlocked) = (session.reviewer_key_path().ok(), None);
    if own_file.is_none() && name.is_some() {
        let file = own_file.insert(project::new_key_path()?);
        passphrase::warn_if_unprotected(unlocked.insert(passphrase::make_key(file)?), file);
    }
    if let Some(Err(error)) = own_file.as_ref().map(|file| project::record_reviewer_key(id, file)) {
        warn(&format!("{error}; pass --key to reviewer commands"));
    }
    let (agent_key, keys) = (read_public_key(&agent_file)?, session.auditor()?.keys()?);
    let enrolled = |key| keys.iter().find(|known| known.fingerprint == key);
    if enrolled(agent_key).is_some() {
        return Ok(Joining::default());
    }
    let by_teammate = Joining { command: Some(agent_command(&agent_file)?), ..Joining::default() };
    let Some(own_file) = own_file.filter(|_| enrols) else { return Ok(by_teammate) };
    let own_key = read_public_key(&own_file)?;
    let signer = unlocked.map_or_else(|| passphrase::open_key(&own_file), Ok);
    if enrolled(own_key).is_some() {
        let reviewer = signer.map(|signer| service.reviewer(signer));
        return Ok(match reviewer.and_then(|it| it.enrol_own_agent().map(|_| it)) {
            Ok(reviewer) => Joining { unlocked: Some(reviewer), ..Joining::default() },
            Err(error) => {
                warn(&format!("your key could not enrol this checkout's agent key: {error}"));
                by_teammate
            }
        });
    }
    let login = || ["USER", "USERNAME"].into_iter().find_map(|it| std::env::var(it).ok());
    let file_name = || own_file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let name = name.map(str::to_owned).or_else(login).unwrap_or_else(file_name);
    // A key that cannot sign now can still be enrolled, as a .pub file can.
    let offer = signer.and_then(|signer| signer.offer(id, name.trim())).unwrap_or(own_key.into());
    let words =
        [name.trim().to_owned(), offer.to_string(), OfferedKey::from(agent_key).to_string()];
    let [name, own, agent] = words.map(|word| quoted(&word));
    let command =
        format!("credence key admit --name {name} --public-key {own} --agent-key {agent}");
    Ok(Joining { command: Some(command), is_newcomer: true, unlocked: None })
}

fn agent_command(key_file: &Path) -> Result<String> {
    let suffix = hex::encode(&read_public_key(key_file)?.as_bytes()[..3]);
    let file = quoted(&keys::public_path(key_file).display().to_string());
    Ok(format!("credence key add {file} --name agent-{suffix} --role agent"))
}
