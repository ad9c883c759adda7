//! Sharing the ledger: its remote, syncs, merges and clones. None of these shows a belief's text.

use std::path::Path;

use super::Service;
use crate::remote::WriteThrough;
use crate::{
    Ledger, RemoteSettings, RemoteStatus, Result, Signer, SyncOptions, Synced, ledger::NotMerged,
    remote::StartedSync,
};

impl Service {
    /// Pulls, merges and pushes. See [`Ledger::sync`].
    pub fn sync(&self, signer: Option<&Signer>, options: &SyncOptions) -> Result<Synced> {
        let mut sync = self.start_sync(options)?;
        self.finish_sync(&mut sync, signer, false).map(Option::unwrap_or_default)
    }

    /// Accepts a remote for this machine. See [`Ledger::set_remote`].
    pub fn set_remote(&self, settings: &RemoteSettings) -> Result<RemoteStatus> {
        self.with_local(|ledger| ledger.set_remote(settings).and_then(|()| ledger.remote_status()))
    }

    /// Stops using the remote.
    pub fn unset_remote(&self) -> Result<RemoteStatus> {
        self.with_local(|ledger| ledger.unset_remote().and_then(|()| ledger.remote_status()))
    }

    /// Says what is unpublished, and when this copy last synced. It makes no connection.
    pub fn remote_status(&self) -> Result<RemoteStatus> {
        self.with_local(|ledger| ledger.remote_status())
    }

    /// Sets the project's ledger up from its remote, held to the service's pins. See
    /// [`Ledger::clone_remote`]. With `last_seen`, the remote must extend the head in that file, if
    /// there is one, and its own head is then noted there.
    pub fn clone_remote(
        &self,
        settings: &RemoteSettings,
        last_seen: Option<&Path>,
    ) -> Result<Synced> {
        self.close();
        let (ledger, synced) = Ledger::clone_since(self.root(), settings, self.pins(), last_seen)?;
        ledger.notices().iter().for_each(|notice| self.tell(notice));
        Ok(synced)
    }

    /// Makes a sync's first read, with the store closed.
    pub(crate) fn start_sync(&self, options: &SyncOptions) -> Result<StartedSync> {
        self.ledger_id()?;
        StartedSync::new(self.project(), options)
    }

    /// See [`StartedSync::finish`].
    pub(crate) fn finish_sync(
        &self,
        sync: &mut StartedSync,
        signer: Option<&Signer>,
        has_another_key: bool,
    ) -> Result<Option<Synced>> {
        self.with_local(|ledger| sync.finish(ledger, signer, has_another_key))
    }

    /// Takes in an export. Gives none if the merge takes another key, and the caller has one.
    pub(crate) fn merge_file(
        &self,
        export: &Path,
        signer: Option<&Signer>,
        has_another_key: bool,
    ) -> Result<Option<Synced>> {
        let started = WriteThrough::start(self.project())?;
        self.with_local(|ledger| {
            ledger.connect(started)?;
            match ledger.try_merge_file(signer, export) {
                Err(NotMerged::NeedsKey(_)) if has_another_key => Ok(None),
                merged => Ok(Some(merged?)),
            }
        })
    }
}
