//! `credence key`

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::{
    KeyInfo, Result, Signer,
    cli::{
        Outcome, Session,
        output::{table, warn},
        passphrase,
        teams::people,
    },
    keys, project,
};

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// Make a key: in a security key, or else in a file behind a passphrase
    New {
        /// Where to write it [default: a new file in your Credence folder]
        file: Option<PathBuf>,
        /// Do not ask for a passphrase, as for a program's key
        #[arg(long)]
        no_passphrase: bool,
        /// Make it in a FIDO security key, so that each signature needs your touch
        #[arg(long)]
        security_key: bool,
    },
    /// Print your public key with proof that you hold it, for an owner to enrol
    Prove {
        /// The principal that you ask to be
        #[arg(long)]
        name: String,
    },
    /// Enrol a public key
    // The usual line puts PUB last, where it would be taken for another role.
    #[command(override_usage = "credence key add <PUB> --name <NAME> --role <ROLE>... [OPTIONS]")]
    Add(people::Add),
    /// Enrol a newcomer, with the command that their `clone --name` printed
    Admit(people::Admit),
    /// End the authority of a key, or of every key of a person and their agents
    Revoke(people::Revoke),
    /// List every key that is or was enrolled
    List,
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::New { file, no_passphrase, security_key } => {
            let path = file.or(session.key.clone()).map_or_else(project::new_key_path, Ok)?;
            let signer = match (security_key, no_passphrase) {
                (true, _) => Signer::create_in_security_key(&path)?,
                (_, true) => Signer::create(&path, None)?,
                _ => make_for_person(&path)?,
            };
            describe_new(&signer, &path, session)
        }
        Command::Prove { name } => prove(&name, session),
        Command::Add(arguments) => people::add(arguments, session),
        Command::Admit(arguments) => people::admit(arguments, session),
        Command::Revoke(arguments) => people::revoke(arguments, describe_keys, session),
        Command::List => {
            let keys = session.auditor()?.keys()?;
            session.print(&json!({"keys": keys}), |_| describe_keys(&keys))
        }
    }
}

/// Points to a stronger kind of key first, while the person can still stop at the prompt.
fn make_for_person(path: &Path) -> Result<Signer> {
    warn(&match keys::existing_security_key() {
        Some(file) => format!(
            "you already have a stronger key, which signs only when you touch it; use it with `--key {}`",
            file.display()
        ),
        None => "a key in a file cannot show that a person signed; if you have a FIDO security key, run `credence key new --security-key` instead".to_owned(),
    });
    passphrase::make_key(path).inspect(|signer| passphrase::warn_if_unprotected(signer, path))
}

/// A newcomer has no store yet, so the ledger's id comes from the pin or the project's settings.
fn prove(name: &str, session: &Session) -> Result<Outcome> {
    let ledger = match session.ledger_id.or(session.project()?.ledger_id()?) {
        Some(id) => id,
        None => session.service()?.ledger_id()?,
    };
    let path = session.key.clone().map_or_else(|| session.reviewer_key_path(), Ok)?;
    let line = passphrase::open_key(&path)?.offer(ledger, name)?.to_string();
    session.print(&json!({"ledger_id": ledger, "name": name, "line": line}), |_| line.clone())
}

fn describe_new(signer: &Signer, path: &Path, session: &Session) -> Result<Outcome> {
    let (public, fingerprint) = (keys::public_path(path), signer.public_key());
    session.print(&json!({"path": path, "public_path": public, "fingerprint": fingerprint, "type": fingerprint.key_type()}), |_| {
        format!("Made key {fingerprint}\nAn owner enrols it: credence key add {} --name NAME --role ROLE", public.display())
    })
}

fn describe_keys(keys: &[KeyInfo]) -> String {
    let row = |key: &KeyInfo| {
        let roles = key.roles.iter().map(|role| role.as_str()).collect::<Vec<_>>().join(", ");
        let standing =
            key.revoked_at.map_or("active".to_owned(), |position| format!("revoked at {position}"));
        [
            key.name.clone(),
            key.person.clone().unwrap_or_default(),
            roles,
            key.key_type.as_str().to_owned(),
            key.fingerprint.to_string(),
            key.enrolled_at.to_string(),
            standing,
        ]
    };
    table(
        ["NAME", "FOR", "ROLES", "TYPE", "FINGERPRINT", "ENROLLED AT", "STANDING"],
        keys.iter().map(row),
    )
}
