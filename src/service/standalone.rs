//! A ledger for an application, which starts with no set-up.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use ledger_format::FORMAT_VERSION;

use super::Service;
use crate::{
    Error, Ledger, Result, Signer,
    admin::{SOLO_POLICY, login_name},
    project::{self, Project},
};

impl Service {
    /// Starts a ledger with the solo policy in `folder` itself, unless it has one. Gives the file of the
    /// new reviewer's key, which has no passphrase, since nobody is there to ask for one.
    pub(crate) fn found_if_absent(folder: &Path) -> Result<Option<PathBuf>> {
        let project = Project::standalone(folder)?;
        let own = project.root().join(".credence");
        let (lock, unfinished) = (own.join("founding.lock"), own.join("founding"));
        // The configuration is written while `unfinished` exists, so this order sees any founding.
        let is_founded = || project.config_path().exists() && !unfinished.exists();
        if is_founded() {
            return Ok(None);
        }
        // Two processes may start on one new folder.
        let turn = fs::create_dir_all(&own).and_then(|()| File::create(&lock));
        let _turn = turn
            .and_then(|it| it.lock().map(|()| it))
            .map_err(|it| Error::io("lock", &lock, it))?;
        if is_founded() {
            return Ok(None);
        }
        // A founding that was killed has acknowledged nothing, so it is begun again.
        fs::write(&unfinished, "").map_err(|cause| Error::io("write", &unfinished, cause))?;
        _ = fs::remove_file(project.config_path());
        let key = project::new_key_path()?;
        let owner = Signer::create(&key, None)?;
        let mut ledger = Ledger::init_in(&project, &login_name(), &owner, FORMAT_VERSION)?;
        ledger.set_policy(&owner, SOLO_POLICY)?;
        project::record_reviewer_key(ledger.id(), &key)?;
        fs::remove_file(&unfinished).map_err(|cause| Error::io("remove", &unfinished, cause))?;
        crate::store::durable::sync_folder(&own).map(|()| Some(key))
    }
}
