//! The agent's handle: who it is, and the receipts for what it is served.

mod activity;
mod beliefs;
mod context;
mod given;
mod memories;
mod recall;
mod repeats;
mod scope;

use std::{
    collections::HashSet,
    sync::{Arc, Mutex, PoisonError},
};

pub use beliefs::AddedEvidence;
pub(crate) use context::HookPolicy;
use ledger_format::{EventId, FileRef, PublicKey, Receipt, Scope, Target, is_name};
pub(crate) use memories::{Found as FoundMemories, Memory, MemoryHistory, MemoryPage};

use super::{Open, Service};
use crate::{Error, Ledger, Result, Signer, ledger::Group};

/// Writes notes, and reads through the gate. No method gives text that the gate withholds.
#[derive(Debug, Clone)]
pub struct Agent {
    service: Service,
    signer: Option<Arc<Signer>>,
    /// Whether a key of another role is refused.
    needs_agent_role: bool,
    /// None outside a session, where reading writes nothing.
    session: Option<Session>,
    /// The one scope that it writes, and the only one besides `global` that it reads.
    scope: Option<Scope>,
}

#[derive(Debug, Clone)]
struct Session {
    id: Option<String>,
    /// What this handle and its clones have logged as served.
    receipted: Arc<Mutex<HashSet<Target>>>,
}

impl Agent {
    pub(super) fn new(service: Service, signer: Option<Signer>, needs_agent_role: bool) -> Self {
        Self { service, signer: signer.map(Arc::new), needs_agent_role, session: None, scope: None }
    }

    /// The same agent in a session, whose id may be unknown. Its claims carry the id, and whatever
    /// it is served is first logged in a receipt, unless the policy turns receipts off. If the
    /// receipt cannot be logged, nothing is served.
    pub fn in_session(&self, id: Option<String>) -> Result<Self> {
        if id.as_deref().is_some_and(|id| !is_name(id)) {
            let message = "a session's id must be 1 to 128 bytes, with no control character";
            return Err(Error::input("usage", message, "give another id, or leave it out"));
        }
        let same = self.session.clone().filter(|session| session.id == id);
        let session = same.unwrap_or(Session { id, receipted: Arc::default() });
        Ok(Self { session: Some(session), ..self.clone() })
    }

    /// The id of its session, if it has one.
    pub fn session_id(&self) -> Option<&str> {
        self.session.as_ref()?.id.as_deref()
    }

    /// The service that it came from.
    pub(crate) fn service(&self) -> &Service {
        &self.service
    }

    /// Fails unless its key is enrolled and has not been revoked.
    pub(crate) fn require_active(&self) -> Result<()> {
        let key = self.signer()?.public_key();
        self.with(|ledger| ledger.read(|view| view.active_key(&key).map(drop)))
    }

    fn signer(&self) -> Result<&Signer> {
        self.signer.as_deref().ok_or_else(|| {
            Error::input(
                "no-key",
                "this project has no agent key to sign with",
                "pass --key FILE, or make the key with `credence key new` and enrol it with `credence key add`",
            )
        })
    }

    /// The key is judged on every call, since it may have been enrolled or revoked since the last.
    fn with_open<T>(&self, work: impl FnOnce(&mut Open) -> Result<T>) -> Result<T> {
        self.service.with_open(|open| {
            open.ledger.require_undamaged()?;
            if let Some(signer) = self.signer.as_ref().filter(|_| self.needs_agent_role) {
                require_no_other_role(&open.ledger, &signer.public_key())?;
            }
            work(open)
        })
    }

    fn with<T>(&self, work: impl FnOnce(&mut Ledger) -> Result<T>) -> Result<T> {
        self.with_open(|open| work(&mut open.ledger))
    }

    pub(crate) fn write<T>(
        &self,
        work: impl FnOnce(&mut Ledger, &Signer) -> Result<T>,
    ) -> Result<T> {
        let signer = self.signer()?;
        self.with(|ledger| work(ledger, signer))
    }

    /// Logs what the session is about to be served for the first time.
    fn log_receipt(
        &self,
        ledger: &mut Ledger,
        beliefs: impl IntoIterator<Item = EventId>,
        files: impl IntoIterator<Item = FileRef>,
    ) -> Result<()> {
        let Some(session) = &self.session else { return Ok(()) };
        let mut receipted = session.receipted.lock().unwrap_or_else(PoisonError::into_inner);
        let served =
            beliefs.into_iter().map(Target::Belief).chain(files.into_iter().map(Target::File));
        let mut new: Vec<_> = served.filter(|target| !receipted.contains(target)).collect();
        if new.is_empty() || !ledger.read(|view| Ok(view.policy().terms.receipts))? {
            return Ok(());
        }
        new.sort_unstable();
        new.dedup();
        let mut receipt =
            Receipt { session: session.id.clone(), beliefs: Vec::new(), files: Vec::new() };
        for target in &new {
            match target {
                Target::Belief(id) => receipt.beliefs.push(*id),
                Target::File(file) => receipt.files.push(file.clone()),
                _ => debug_assert!(false, "only beliefs and files are served"),
            }
        }
        let logged = self.signer().and_then(|signer| ledger.write(signer, Group::of(|_| receipt)));
        logged.map_err(|error| {
            let hint = error.hint().to_owned();
            error.reworded(
                |cause| format!("no receipt could be logged, so nothing is served: {cause}"),
                &hint,
            )
        })?;
        receipted.extend(new);
        Ok(())
    }
}

/// A key that is not enrolled yet counts as an agent's.
fn require_no_other_role(ledger: &Ledger, key: &PublicKey) -> Result<()> {
    let other = ledger.read(|view| Ok(view.key(key).filter(|key| !key.is_agent())))?;
    other.map_or(Ok(()), |key| Err(not_an_agents_key(&key.principal)))
}

fn not_an_agents_key(principal: &str) -> Error {
    Error::refused(
        "authority",
        format!("this takes only an agent's key, and that of {principal} is not one"),
        "leave out --key and --reviewer, and unset CREDENCE_KEY, to use the project's agent key",
    )
}

impl Service {
    /// As [`Service::agent`], but a key of another role is refused now, before it is unlocked.
    pub(crate) fn agent_with_key_file(&self, path: &std::path::Path) -> Result<Agent> {
        let key = crate::read_public_key(path)?;
        self.with(|ledger| require_no_other_role(ledger, &key))?;
        Ok(self.agent(Signer::open(path)?))
    }
}
