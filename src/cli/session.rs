//! The global flags, and the project, ledger and keys that they select.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use ledger_format::{Hash, Sensitivity};

use super::{output::warn, passphrase};
use crate::{
    Error, Ledger, Pins, Result, Signer,
    project::{self, Project},
    read_public_key,
    service::{Agent, Investigator, Options, Reviewer, Service},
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
    /// Sign with this OpenSSH key; a .pub file signs through ssh-agent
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
    /// Count a pinned checkpoint only if this name, fingerprint or role:ROLE signed it; may be repeated
    #[arg(
        long,
        global = true,
        value_name = "WHO",
        env = "CREDENCE_CHECKPOINT_SIGNER",
        hide_env_values = true
    )]
    checkpoint_signer: Vec<String>,
    /// Act as this one of the ledger's repositories; CREDENCE_REPO pins the name
    #[arg(long, global = true, value_name = "NAME")]
    pub repo: Option<String>,
    #[arg(skip)]
    pub all_repos: AtomicBool,
    #[arg(skip)]
    service: OnceLock<Service>,
}

/// The flag of the commands that serve a model.
#[derive(clap::Args)]
pub(super) struct ReceiptSession {
    /// Log a receipt of what is served to this agent session, for `trace`
    #[arg(long = "session", value_name = "ID", env = "CREDENCE_SESSION", hide_env_values = true)]
    session_id: Option<String>,
}

impl ReceiptSession {
    /// An empty variable counts as none.
    pub fn id(&self) -> Option<String> {
        self.session_id.clone().filter(|id| !id.is_empty())
    }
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
        let named = self.checkpoint_signer.iter().map(|who| who.trim().to_owned());
        let checkpoint_signers = named.filter(|who| !who.is_empty()).collect();
        let mut pins =
            Pins { ledger_id: self.ledger_id, up_to, checkpoint_signers, checkpoint: None };
        checkpoint.map_or(Ok(()), |path| pins.read_checkpoint(path)).map(|()| pins)
    }

    /// The project's service, held to `--ledger-id`. Its notices become warnings.
    pub fn service(&self) -> Result<&Service> {
        match self.service.get() {
            Some(service) => Ok(service),
            None => self.service_with(self.pins(None, None)?, None),
        }
    }

    /// As [`Session::service`], for a command with pins or an export of its own. Call it first.
    pub fn service_with(&self, pins: Pins, export: Option<PathBuf>) -> Result<&Service> {
        debug_assert!(self.service.get().is_none(), "the pins would be passed over");
        let options = Options {
            pins,
            export,
            on_notice: Some(Arc::new(warn)),
            wait: None,
            repo: self.repo.clone(),
            all_repos: self.all_repos.load(Relaxed),
        };
        let service = Service::open_with(".", options)?;
        Ok(self.service.get_or_init(|| service))
    }

    /// The handle for a command that agents run.
    pub fn agent(&self) -> Result<Agent> {
        let agent = self.service()?.gated(Some(self.unlock(&self.agent_key_path()?)?));
        agent.in_session_of_command(&arguments())
    }

    /// The same for reading, which needs no key where the project has none. In an agent's
    /// session, named or found, what is served is logged.
    pub fn reader(&self, session_id: Option<String>) -> Result<Agent> {
        let agent = self.service()?.gated(self.reading_key()?);
        if session_id.is_some() {
            agent.in_session(session_id)
        } else {
            agent.in_session_of_command(&arguments())
        }
    }

    pub fn reading_key(&self) -> Result<Option<Signer>> {
        let path = self.agent_key_path()?;
        (self.key.is_some() || path.exists()).then(|| passphrase::open_key(&path)).transpose()
    }

    /// The handle for a command that people run.
    pub fn reviewer(&self) -> Result<Reviewer> {
        Ok(self.service()?.reviewer(self.unlock(&self.reviewer_key_path()?)?))
    }

    /// The same for what any key may sign: with the reviewer's key, or else the agent's.
    pub fn any_signer(&self) -> Result<Reviewer> {
        let path = self.reviewer_key_path().or_else(|_| self.agent_key_path())?;
        Ok(self.service()?.reviewer(self.unlock(&path)?))
    }

    /// The handle for reading history as the holder of `--key`.
    pub fn investigator(&self) -> Result<Investigator> {
        Ok(self.service()?.investigator(self.key.as_ref().map(read_public_key).transpose()?))
    }

    /// The handle for a command that shows no text of any belief, and so needs no key.
    pub fn auditor(&self) -> Result<Investigator> {
        Ok(self.service()?.investigator(None))
    }

    /// What was typed, respelled from the project's root if it names a file from the working folder.
    pub fn spelled_from_root(&self, typed: &str) -> Result<String> {
        Ok(self.service()?.typed_file(typed)?.unwrap_or_else(|| typed.to_owned()))
    }

    pub fn agent_key_path(&self) -> Result<PathBuf> {
        if self.key.is_some() || self.reviewer {
            return self.reviewer_key_path();
        }
        self.service()?.agent_key_path()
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

    fn unlock(&self, path: &Path) -> Result<Signer> {
        if self.key.is_none() && !path.exists() {
            let hint = "pass --key FILE, or make the key with `credence key new` and enrol it with `credence key add`";
            return Err(Error::input(
                "no-key",
                format!("there is no key at `{}`", path.display()),
                hint,
            ));
        }
        let signer = passphrase::open_key(path)?;
        let (service, key) = (self.service()?, signer.public_key());
        // A newcomer's enrolment may be among the news.
        if service.is_agents_key(&key)?.is_none() {
            service.pull_at_start();
        }
        match service.is_agents_key(&key)? {
            Some(true) => {}
            Some(false) => passphrase::warn_if_unprotected(&signer, path),
            None => warn(&format!(
                "`{}` is not enrolled here; run `credence sync` if an owner has admitted it, or else have one run `credence key add`",
                path.display()
            )),
        }
        Ok(signer)
    }

    fn pinned_id(&self) -> Result<Hash> {
        self.service()?.ledger_id()
    }
}

pub(super) fn warn_of_notices(ledger: &Ledger) {
    ledger.notices().iter().for_each(|notice| warn(notice));
}

/// What this command was run with, after the program's name.
fn arguments() -> Vec<String> {
    std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect()
}
