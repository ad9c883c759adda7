//! `credence key`

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::{
    KeyInfo, Result, Revoked, Role, Signer, Tally,
    cli::{Outcome, Session, output::table, passphrase},
    keys, project, read_public_key,
};

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// Make an OpenSSH Ed25519 key, asking for its passphrase
    New {
        /// Where to write it [default: a new file in your Credence folder]
        file: Option<PathBuf>,
        /// Do not ask for a passphrase, as for a program's key
        #[arg(long)]
        no_passphrase: bool,
    },
    /// Enrol a public key
    // The usual line puts PUB last, where it would be taken for another role.
    #[command(override_usage = "credence key add <PUB> --name <NAME> --role <ROLE>... [OPTIONS]")]
    Add {
        /// The .pub file
        #[arg(value_name = "PUB")]
        file: PathBuf,
        /// The principal that the key belongs to
        #[arg(long)]
        name: String,
        /// owner, reviewer, probe, sentinel, reflection, policy, observer, system or agent
        #[arg(long = "role", value_name = "ROLE", required = true, num_args = 1.., value_delimiter = ',')]
        roles: Vec<Role>,
    },
    /// End the authority of a key, or of every key of a principal
    Revoke {
        /// A principal's name, or a key's fingerprint
        name_or_fingerprint: String,
        /// Why
        #[arg(long)]
        reason: String,
        /// Also withdraw what it raised, approved, cleared or enrolled from this position on
        #[arg(long, value_name = "POSITION")]
        since: Option<u64>,
    },
    /// List every key that is or was enrolled
    List,
}

pub(super) fn run(command: Command, session: &Session) -> Result<Outcome> {
    match command {
        Command::New { file, no_passphrase } => {
            let path = file.or(session.key.clone()).map_or_else(project::new_key_path, Ok)?;
            make(&path, no_passphrase, session)
        }
        Command::Add { file, name, roles } => {
            let key = read_public_key(file)?;
            let (mut ledger, signer) = session.as_reviewer()?;
            session.print(&ledger.enrol(&signer, key, &name, &roles)?, Tally::describe)
        }
        Command::Revoke { name_or_fingerprint, reason, since } => {
            let (mut ledger, signer) = session.as_reviewer()?;
            session.print(
                &ledger.revoke(&signer, &name_or_fingerprint, since, &reason)?,
                describe_revoked,
            )
        }
        Command::List => {
            let keys = session.ledger()?.keys()?;
            session.print(&json!({"keys": keys}), |_| describe_keys(&keys))
        }
    }
}

fn make(path: &Path, no_passphrase: bool, session: &Session) -> Result<Outcome> {
    let signer =
        if no_passphrase { Signer::create(path, None)? } else { passphrase::make_key(path)? };
    if !no_passphrase {
        passphrase::warn_if_unprotected(&signer, path);
    }
    let (public, fingerprint) = (keys::public_path(path), signer.public_key());
    session.print(&json!({"path": path, "public_path": public, "fingerprint": fingerprint}), |_| {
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
            roles,
            key.key_type.as_str().to_owned(),
            key.fingerprint.to_string(),
            key.enrolled_at.to_string(),
            standing,
        ]
    };
    table(["NAME", "ROLES", "TYPE", "FINGERPRINT", "ENROLLED AT", "STANDING"], keys.iter().map(row))
}

fn describe_revoked(Revoked { revoked, cancelled, policy_to_check }: &Revoked) -> String {
    let mut lines = Vec::from_iter((!revoked.is_empty()).then(|| describe_keys(revoked)));
    lines.extend(
        cancelled.iter().map(|key| {
            format!("Cancelled the enrolment of {key}, which can never be enrolled now.")
        }),
    );
    lines.extend(policy_to_check.map(|position| {
        format!("The policy in force was signed by a revoked key, at position {position}: read `credence policy show`.")
    }));
    lines.join("\n")
}
