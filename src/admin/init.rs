//! A new ledger.

use std::path::Path;

use ledger_format::{Enrol, Extended, Extras, FORMAT_VERSION, Genesis, Role};

use super::keys::check_name;
use crate::{Error, Ledger, Result, Signer, ledger::Group, project::Project};

const FIRST_AGENT: &str = "agent";

/// The policy for one person, whose agents get their own notes at once.
pub(crate) const SOLO_POLICY: &str = "[context_policies.default]\nown_unverified = true\n";

/// The name of a founder who gives none.
pub(crate) fn login_name() -> String {
    let login = ["USER", "USERNAME"].into_iter().find_map(|variable| std::env::var(variable).ok());
    login
        .filter(|name| check_name(name).is_ok() && !name.eq_ignore_ascii_case(FIRST_AGENT))
        .unwrap_or_else(|| "owner".to_owned())
}

impl Ledger {
    /// Starts a ledger for the project that holds `directory`. `owner` becomes its owner and reviewer
    /// under the principal `name`, and a key is made and enrolled for the project's agents.
    pub fn init(directory: impl AsRef<Path>, name: &str, owner: &Signer) -> Result<Self> {
        Self::init_in_format(directory, name, owner, FORMAT_VERSION)
    }

    /// As [`Ledger::init`], in an older format for a team whose releases cannot read the newest.
    pub fn init_in_format(
        directory: impl AsRef<Path>,
        name: &str,
        owner: &Signer,
        format: u32,
    ) -> Result<Self> {
        Self::init_in(&Project::find_own(directory.as_ref())?, name, owner, format)
    }

    pub(crate) fn init_in(
        project: &Project,
        name: &str,
        owner: &Signer,
        format: u32,
    ) -> Result<Self> {
        if !(owner.public_key().first_format()..=FORMAT_VERSION).contains(&format) {
            let message = format!("this key cannot found a ledger in format {format}");
            let hint = "leave the format out, or use an Ed25519 key for format 1";
            return Err(Error::input("bad-format", message, hint));
        }
        Self::check_init(project, name)?;
        let agent = Signer::generate();
        let founder = name.trim().to_owned();
        let genesis = Group::of(|_| Genesis { format, rules: format, principal: founder.clone() });
        let (key, principal) = (agent.public_key(), FIRST_AGENT.to_owned());
        let extras = Extras { person: (format > 1).then_some(founder), ..Extras::default() };
        let enrol = Enrol { key, principal, roles: vec![Role::Agent] };
        let enrol = Group::of(|_| Extended::new(enrol, extras));
        let ledger = Self::found(project, owner, genesis, &enrol)?;
        agent.save(&project.store_of(ledger.id()).agent_key(), None)?;
        Ok(ledger)
    }

    /// What `init` would refuse, so that nobody is asked for a passphrase in vain.
    pub(crate) fn check_init(project: &Project, name: &str) -> Result<()> {
        if check_name(name)?.eq_ignore_ascii_case(FIRST_AGENT) {
            return Err(Error::input(
                "bad-name",
                "the name `agent` belongs to the project's agent key",
                "choose another with --name",
            ));
        }
        project.ledger_id()?.map_or(Ok(()), |id| {
            let message = format!("`{}` already has ledger {id}", project.root().display());
            Err(Error::input(
                "ledger-exists",
                message,
                "use it, or fetch it with `credence clone URL` or `credence restore FILE`",
            ))
        })
    }
}
