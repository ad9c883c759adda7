//! What every tool works with: the key, the session, and the ledger when it is needed.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use ledger_format::{EventId, FileRef, PublicKey, Receipt, Target, is_name};

use super::{approvals::Approvals, keeper::Keeper};
use crate::{
    Error, Ledger, Result, Signer,
    beliefs::RecallIndexes,
    ledger::{Group, View},
    tasks::{Workers, Workspace},
};

pub(crate) struct Context {
    pub(super) signer: Signer,
    /// Put on this server's claims and receipts, for `trace`.
    pub(super) session: String,
    pub(super) root: PathBuf,
    pub(super) keeper: Keeper,
    pub(super) approvals: Approvals,
    /// Read once, so that nothing an agent writes later can add a command to run.
    pub(super) workers: Result<Workers>,
    receipted: Mutex<HashSet<Target>>,
}

impl Context {
    /// Takes over from `ledger`. Refuses a key of any role but `agent`, before unlocking it.
    pub fn new(
        ledger: Ledger,
        key: &Path,
        session: Option<String>,
        workers_file: Option<&Path>,
    ) -> Result<Self> {
        let public_key = crate::read_public_key(key)?;
        ledger.read(|view| refuse_other_roles(view, &public_key))?;
        let (root, ledger_id) = (ledger.root().to_owned(), ledger.id());
        drop(ledger);
        let session = session.unwrap_or_else(|| format!("mcp-{}", uuid::Uuid::now_v7()));
        if !is_name(&session) {
            let message = "a session's id must be 1 to 128 bytes, with no control character";
            return Err(Error::input("usage", message, "leave --session out to have one made"));
        }
        let workers = Workspace::confined(&root).and_then(|it| Workers::load(&it, workers_file));
        // A broken file that nobody named should fail tasks, and leave memory working.
        if let (Some(_), Err(error)) = (workers_file, &workers) {
            return Err(error.clone());
        }
        Ok(Self {
            signer: Signer::open(key)?,
            session,
            keeper: Keeper::new(root.clone(), ledger_id)?,
            approvals: Approvals::default(),
            root,
            workers,
            receipted: Mutex::default(),
        })
    }

    /// The one way to the ledger. The key is judged on every call, since it may have been enrolled
    /// or revoked since the last.
    pub(super) fn with_ledger<T>(
        &self,
        work: impl FnOnce(&mut Ledger, &mut RecallIndexes) -> Result<T>,
    ) -> Result<T> {
        self.keeper.with(|ledger, indexes| {
            let key = self.signer.public_key();
            ledger.read(|view| view.active_key(&key).and(refuse_other_roles(view, &key)))?;
            work(ledger, indexes)
        })
    }

    /// Logs what this session is about to be served for the first time, unless policy says not to.
    /// If that fails, nothing may be served.
    pub(super) fn log_receipt(
        &self,
        ledger: &mut Ledger,
        beliefs: impl IntoIterator<Item = EventId>,
        files: impl IntoIterator<Item = FileRef>,
    ) -> Result<()> {
        let mut receipted = self.receipted.lock().unwrap_or_else(PoisonError::into_inner);
        let served =
            beliefs.into_iter().map(Target::Belief).chain(files.into_iter().map(Target::File));
        let mut new: Vec<_> = served.filter(|target| !receipted.contains(target)).collect();
        if new.is_empty() || !ledger.read(|view| Ok(view.policy().terms.receipts))? {
            return Ok(());
        }
        new.sort_unstable();
        new.dedup();
        let session = Some(self.session.clone());
        let mut receipt = Receipt { session, beliefs: Vec::new(), files: Vec::new() };
        for target in &new {
            match target {
                Target::Belief(id) => receipt.beliefs.push(*id),
                Target::File(file) => receipt.files.push(file.clone()),
                _ => {}
            }
        }
        ledger.write(&self.signer, Group::of(|_| receipt))?;
        receipted.extend(new);
        Ok(())
    }
}

/// A key that is not enrolled yet may start a server, whose tools then say what is missing.
fn refuse_other_roles(view: &View, key: &PublicKey) -> Result<()> {
    view.key(key).filter(|key| !key.is_agent()).map_or(Ok(()), |key| {
        Err(Error::refused(
            "authority",
            format!("the MCP server takes only an agent's key, and that of {} is not one", key.principal),
            "leave out --key and --reviewer, and unset CREDENCE_KEY, to use the project's agent key",
        ))
    })
}
