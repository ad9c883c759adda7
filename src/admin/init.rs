//! A new ledger.

use std::path::Path;

use ledger_format::{Enrol, FORMAT_VERSION, Genesis, RULES_VERSION, Role};

use super::keys::check_name;
use crate::{Error, Ledger, Result, Signer, ledger::Group, project::Project};

const FIRST_AGENT: &str = "agent";

impl Ledger {
    /// Starts a ledger for the project that holds `directory`. `owner` becomes its owner and reviewer
    /// under the principal `name`, and a key is made and enrolled for the project's agents.
    pub fn init(directory: impl AsRef<Path>, name: &str, owner: &Signer) -> Result<Self> {
        let project = Project::find(directory.as_ref())?;
        Self::check_init(&project, name)?;
        let agent = Signer::generate();
        let genesis = Group::of(|_| Genesis {
            format: FORMAT_VERSION,
            rules: RULES_VERSION,
            principal: name.trim().to_owned(),
        });
        let enrol = Group::of(|_| Enrol {
            key: agent.public_key(),
            principal: FIRST_AGENT.to_owned(),
            roles: vec![Role::Agent],
        });
        let ledger = Self::found(&project, owner, genesis, &enrol)?;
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
