//! The global flags, and the project, ledger and keys that they select.

use std::path::{Path, PathBuf};

use ledger_format::{Hash, Sensitivity};

use super::{output::warn, passphrase};
use crate::{
    Error, Ledger, Pins, Result, Signer,
    context::Reviews,
    project::{self, Project},
    read_public_key, remote,
};

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub(super) struct Session {
    /// Run as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Print one JSON value
    #[arg(long, global = true)]
    pub json: bool,
    /// Sign with this OpenSSH Ed25519 key; a .pub file signs through ssh-agent
    #[arg(long, global = true, value_name = "FILE", env = "CREDENCE_KEY", hide_env_values = true)]
    pub key: Option<PathBuf>,
    /// Use your reviewer key where the project's agent key is the default
    #[arg(long, global = true)]
    pub reviewer: bool,
    /// Refuse any ledger but this one
    #[arg(
        long,
        global = true,
        value_name = "ID",
        env = "CREDENCE_LEDGER_ID",
        hide_env_values = true
    )]
    pub ledger_id: Option<Hash>,
}

impl Session {
    /// Applies `-C`, so that every relative path means what it would mean there.
    pub fn enter(&self) -> Result<()> {
        self.directory.as_ref().map_or(Ok(()), |directory| {
            std::env::set_current_dir(directory)
                .map_err(|cause| Error::unreadable(directory, cause))
        })
    }

    pub fn project(&self) -> Result<Project> {
        Project::find(".".as_ref())
    }

    /// The project's root folder, with links resolved. Needs no ledger.
    pub fn root(&self) -> Result<PathBuf> {
        self.project().map(|project| project.root().to_owned())
    }

    /// `--ledger-id`, with a command's own `--checkpoint` and `--up-to`.
    pub fn pins(&self, checkpoint: Option<&Path>, up_to: Option<Sensitivity>) -> Result<Pins> {
        let mut pins = Pins { ledger_id: self.ledger_id, up_to, checkpoint: None };
        checkpoint.map_or(Ok(()), |path| pins.read_checkpoint(path)).map(|()| pins)
    }

    /// Opens the ledger, held to `--ledger-id`, and says what opening mended.
    pub fn ledger(&self) -> Result<Ledger> {
        self.pinned_id()?;
        Ledger::open(".").inspect(warn_of_notices)
    }

    /// What the signed events say of context files. Fails where `verify` would.
    pub fn verified_reviews(&self, pins: &Pins) -> Result<Reviews> {
        let project = Some(self.project()?).filter(|project| !remote::may_be_behind(project));
        let closed = project.and_then(|project| Ledger::read_closed(&project, pins, Reviews::of));
        closed.map_or_else(|| self.ledger()?.verified_reviews(pins), Ok)
    }

    /// As [`Session::ledger`], but asks no database, even in write-through mode.
    pub fn local_ledger(&self) -> Result<Ledger> {
        self.pinned_id()?;
        Ledger::open_local(&self.project()?).inspect(warn_of_notices)
    }

    /// The ledger, and the key for a command that agents run.
    pub fn as_agent(&self) -> Result<(Ledger, Signer)> {
        self.with_key(&self.agent_key_path()?)
    }

    /// The ledger, and the key for a command that people run.
    pub fn as_reviewer(&self) -> Result<(Ledger, Signer)> {
        self.with_key(&self.reviewer_key_path()?)
    }

    /// The ledger, and the reviewer's key or else the agent's, for what any key may sign.
    pub fn as_anyone(&self) -> Result<(Ledger, Signer)> {
        if self.reviewer_key_path().is_ok() { self.as_reviewer() } else { self.as_agent() }
    }

    /// The ledger, and the key to read with. Where there is no agent key, reading needs none.
    pub fn as_reader(&self) -> Result<(Ledger, Option<Signer>)> {
        let path = self.agent_key_path()?;
        let signer = (self.key.is_some() || path.exists())
            .then(|| passphrase::open_key(&path))
            .transpose()?;
        Ok((self.ledger()?, signer))
    }

    /// Whether `--key` names a key that reads only through the gate, so history must keep its text back.
    pub fn is_agent(&self, ledger: &Ledger) -> Result<bool> {
        let key = self.key.as_ref().map(read_public_key).transpose()?;
        ledger.read(|view| Ok(key.and_then(|key| view.key(&key)).is_some_and(|key| key.is_agent())))
    }

    pub fn agent_key_path(&self) -> Result<PathBuf> {
        if self.key.is_some() || self.reviewer {
            return self.reviewer_key_path();
        }
        Ok(self.project()?.store_of(self.pinned_id()?).agent_key())
    }

    pub fn reviewer_key_path(&self) -> Result<PathBuf> {
        let id = self.pinned_id()?;
        self.key.clone().or_else(|| project::recorded_reviewer_key(id)).ok_or_else(|| {
            Error::input(
                "no-key",
                "no reviewer key is recorded for you on this ledger",
                "pass --key FILE, or set CREDENCE_KEY",
            )
        })
    }

    /// The key is unlocked first, so that nobody waits for the lock while a person types.
    fn with_key(&self, path: &Path) -> Result<(Ledger, Signer)> {
        if self.key.is_none() && !path.exists() {
            let hint = "pass --key FILE, or make the key with `credence key new` and enrol it with `credence key add`";
            return Err(Error::input(
                "no-key",
                format!("there is no key at `{}`", path.display()),
                hint,
            ));
        }
        let signer = passphrase::open_key(path)?;
        let ledger = self.ledger()?;
        match ledger.read(|view| Ok(view.key(&signer.public_key())))? {
            Some(key) if key.is_agent() => {}
            Some(_) => passphrase::warn_if_unprotected(&signer, path),
            None => warn(&format!(
                "`{}` is not enrolled here; an owner enrols it with `credence key add`, and `credence sync` brings that in",
                path.display()
            )),
        }
        Ok((ledger, signer))
    }

    fn pinned_id(&self) -> Result<Hash> {
        let (id, _) = self.project()?.existing_store()?;
        self.pins(None, None)?.check_ledger(id).map(|()| id)
    }
}

pub(super) fn warn_of_notices(ledger: &Ledger) {
    ledger.notices().iter().for_each(|notice| warn(notice));
}

/// Runs work that may rewrite the store, and says what that mended or deleted, even if it fails.
pub(super) fn rewriting<T>(mut ledger: Ledger, work: impl FnOnce(&mut Ledger) -> T) -> T {
    let told = ledger.notices().len();
    let outcome = work(&mut ledger);
    ledger.notices().iter().skip(told).for_each(|notice| warn(notice));
    outcome
}
