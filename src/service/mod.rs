//! The layer under every front end: who is asking, what they are shown, and what is logged.
//!
//! Open a [`Service`], and take the handle for the one who asks:
//!
//! | Handle | Is for | Is shown |
//! |---|---|---|
//! | [`Agent`] | A model, or a program that speaks for one | Only what the gate admits |
//! | [`Reviewer`] | Whoever signs decisions | All that a decision would let through |
//! | [`Investigator`] | Whoever reads history, or audits it | Everything, unless their key is an agent's |
//!
//! ```
#![doc = include_str!("../../examples/service.rs")]
//! ```
//!
//! A handle has the store only during a call, so it can be kept for as long as a program runs.

mod agent;
mod approvals;
mod auto_sync;
mod doctor;
pub mod import;
mod investigator;
mod lease;
mod model;
mod repository;
mod reviewer;
mod standalone;
#[cfg(feature = "tasks")]
pub mod tasks;
mod team;
mod tokens;
mod user_files;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock, atomic::AtomicBool},
    time::{Duration, Instant},
};

pub use agent::{AddedEvidence, Agent};
pub(crate) use agent::{FoundMemories, HookPolicy, Memory, MemoryHistory, MemoryPage};
pub(crate) use auto_sync::sync_in_background_with;
pub use doctor::{Check, Health};
pub use investigator::Investigator;
use lease::{Lease, Open};
use ledger_format::{Hash, PublicKey};
pub use model::{Indexed, ModelStatus};
pub use repository::Repositories;
pub use reviewer::{PreparedDecisions, Reviewer, SignedDecisions};
pub(crate) use tokens::{NewToken, TokenInfo, new_secret};

pub use crate::context::tiers::{AssetKind, AssetSummary, Found, Loaded, Match};
pub use crate::review::{
    Base, BeliefItem, Choice, CitedText, Compared, Concern, ConcernKind, ConflictItem, Decided,
    Decision, DiffLine, Excerpt, FileContent, FileItem, Item, LineChange, Matter, Offer,
    SimilarBelief, Subject, VoteItem, Waiting, Words,
};
use crate::{
    Ledger, Pins, Result, Signer,
    beliefs::RecallIndexes,
    context::{Reach, Reviews, Survey},
    ledger::View,
    project::{Project, relative_path},
    store::Patience,
};

/// An idle holder of the store that is running closes sled much sooner than this.
const IDLE_GRACE: Duration = Duration::from_millis(200);

/// The same for work that may need sled itself, and so gives a slow holder more time.
const LONG_IDLE_GRACE: Duration = Duration::from_millis(1_500);

/// How long a read of very many beliefs holds the store at a time.
const READ_STEP: Duration = Duration::from_millis(100);

/// One project's ledger. Clones share one use of the store.
#[derive(Clone)]
pub struct Service(Arc<Shared>);

/// How to open a [`Service`].
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// What the ledger must match. The id is checked on every call, and the rest by audits and loaders.
    pub pins: Pins,
    /// An export to take approvals of context files from, for a checkout that has no store.
    pub export: Option<PathBuf>,
    /// How long to wait for another process that holds the store. The default is 20 seconds.
    pub wait: Option<Duration>,
    /// Is told of what a person should know, such as what opening the store mended.
    pub on_notice: Option<OnNotice>,
    /// The repository to read and write for, in place of the checkout's own.
    pub repo: Option<String>,
    /// Whether what is written holds in every repository. Only what does is then read.
    pub all_repos: bool,
}

/// See [`Options::on_notice`].
pub type OnNotice = Arc<dyn Fn(&str) + Send + Sync>;

struct Shared {
    project: Project,
    options: Options,
    /// The first ledger that was opened. The project's settings name it, and an agent can edit those.
    opened: OnceLock<Hash>,
    lease: Lease,
    /// Whether the last decision was left unpublished.
    left_unpublished: AtomicBool,
    /// Whether a decision has pulled already, so that the next ones of a sitting need not.
    has_pulled: AtomicBool,
    approvals: approvals::Cache,
}

impl Service {
    /// The service of the project that holds `directory`. The store is not opened until it is needed.
    pub fn open(directory: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(directory, Options::default())
    }

    /// As [`Service::open`], with options.
    pub fn open_with(directory: impl AsRef<Path>, options: Options) -> Result<Self> {
        Ok(Self(Arc::new(Shared {
            project: Project::find(directory.as_ref())?,
            options,
            opened: OnceLock::new(),
            lease: Lease::default(),
            left_unpublished: AtomicBool::new(false),
            has_pulled: AtomicBool::new(false),
            approvals: approvals::Cache::default(),
        })))
    }

    /// The handle for an agent with this key. A key of any other role is refused at each call.
    pub fn agent(&self, signer: Signer) -> Agent {
        Agent::new(self.clone(), Some(signer), true)
    }

    /// The handle for the project's own agent key, which `init` or `clone` made. Where there is no
    /// such key, the handle can only read.
    pub fn project_agent(&self) -> Result<Agent> {
        let path = self.agent_key_path()?;
        Ok(Agent::new(self.clone(), path.exists().then(|| Signer::open(path)).transpose()?, true))
    }

    /// The handle for a key of any role, or for no key, that writes notes and reads through the gate.
    pub fn gated(&self, signer: Option<Signer>) -> Agent {
        Agent::new(self.clone(), signer, false)
    }

    /// The handle for signing decisions with this key. The rules judge each by the key's roles.
    pub fn reviewer(&self, signer: Signer) -> Reviewer {
        Reviewer::new(self.clone(), signer.public_key(), Some(signer))
    }

    /// The handle for a reviewer whose key signs elsewhere, such as a passkey. It reads the inbox, and
    /// prepares and submits decisions. The caller must know that the key's holder is asking.
    pub fn reviewer_with_key(&self, key: PublicKey) -> Reviewer {
        Reviewer::new(self.clone(), key, None)
    }

    /// The handle for reading history. With no key, or that of anyone but an agent, it reads past the
    /// gate. A key that is not enrolled counts as an agent's, and a revoked one is refused.
    pub fn investigator(&self, key: Option<PublicKey>) -> Investigator {
        Investigator::new(self.clone(), key)
    }

    /// The project's root folder, with links resolved.
    pub fn root(&self) -> &Path {
        self.0.project.root()
    }

    /// The id of the project's ledger, which must be on this machine and match the pins.
    pub fn ledger_id(&self) -> Result<Hash> {
        let (id, _) = self.0.project.existing_store()?;
        self.pins().check_ledger(id)?;
        let first = Some(*self.0.opened.get_or_init(|| id));
        Pins { ledger_id: first, ..Pins::default() }.check_ledger(id)?;
        Ok(id)
    }

    /// Closes the store now. It is opened again by the next call.
    pub fn close(&self) {
        self.0.lease.close();
    }

    pub(crate) fn project(&self) -> &Project {
        &self.0.project
    }

    pub(crate) fn agent_key_path(&self) -> Result<PathBuf> {
        Ok(self.0.project.store_of(self.ledger_id()?).agent_key())
    }

    /// Differs once anything has been written. It takes no turn with the store.
    pub(crate) fn change_mark(&self) -> Result<String> {
        let journal = self.project().store_of(self.ledger_id()?).journal();
        let file = journal.metadata().map_err(|cause| crate::Error::io("read", &journal, cause))?;
        Ok(format!("{} {:?}", file.len(), file.modified().ok()))
    }

    /// Whether a key is enrolled and, if so, whether it is an agent's.
    pub(crate) fn is_agents_key(&self, key: &PublicKey) -> Result<Option<bool>> {
        self.with(|ledger| ledger.read(|view| Ok(view.key(key).map(|key| key.is_agent()))))
    }

    /// The path from the root of the file that `typed` names from the working folder. None if there is
    /// no such file, or `typed` is also a belief's id, so that no file can stand in for a belief.
    pub(crate) fn typed_file(&self, typed: &str) -> Result<Option<String>> {
        let Some(path) = relative_path(self.root(), typed.as_ref()) else { return Ok(None) };
        let is_id = |ledger: &mut Ledger| ledger.read(|view| Ok(view.could_be_belief(typed)));
        Ok((!self.with(is_id)?).then_some(path))
    }

    fn pins(&self) -> &Pins {
        &self.0.options.pins
    }

    fn tell(&self, notice: &str) {
        self.0.options.on_notice.iter().for_each(|tell| tell(notice));
    }

    /// The one way to the ledger. `work` must not wait for a person, a pipe, the network or a walk of the tree.
    fn with<T>(&self, work: impl FnOnce(&mut Ledger) -> Result<T>) -> Result<T> {
        self.with_open(|open| work(&mut open.ledger))
    }

    fn with_open<T>(&self, work: impl FnOnce(&mut Open) -> Result<T>) -> Result<T> {
        let open = || Ledger::open_connected(self.project(), || self.open_local(IDLE_GRACE));
        self.0.lease.with(open, |open| self.telling(open, work))
    }

    /// Reads for each of `items`, and lets others have the store between steps. The log may grow meanwhile.
    fn read_in_steps<I>(
        &self,
        items: impl IntoIterator<Item = I>,
        mut read: impl FnMut(&View, &mut RecallIndexes, I) -> Result<()>,
    ) -> Result<()> {
        let mut items = items.into_iter().peekable();
        while items.peek().is_some() {
            self.with_open(|Open { ledger, indexes, .. }| {
                let end = Instant::now() + READ_STEP;
                ledger.read(|view| {
                    for item in items.by_ref() {
                        read(view, indexes, item)?;
                        if Instant::now() >= end {
                            break;
                        }
                    }
                    Ok(())
                })
            })?;
            self.0.lease.give_way();
        }
        Ok(())
    }

    /// For work that may replace the store's files. Beside a suspended holder, that part of it fails.
    /// It asks no database, even in write-through mode.
    fn with_local<T>(&self, work: impl FnOnce(&mut Ledger) -> Result<T>) -> Result<T> {
        self.close();
        self.telling(&mut Open::new(self.open_local(LONG_IDLE_GRACE)?), |open| {
            work(&mut open.ledger)
        })
    }

    fn open_local(&self, borrow_after: Duration) -> Result<Ledger> {
        self.ledger_id()?;
        let limit = self.0.options.wait.unwrap_or(Patience::default().limit);
        let mut ledger = Ledger::open_local_with(
            &self.0.project,
            Patience { limit, borrow_after: Some(borrow_after) },
        )?;
        ledger.act_for(self.0.options.repository()?);
        Ok(ledger)
    }

    /// Passes on what opening the ledger, and `work`, mended or deleted, even if the work fails.
    fn telling<T>(&self, open: &mut Open, work: impl FnOnce(&mut Open) -> T) -> T {
        let tell_new = |open: &mut Open| {
            let notices = open.ledger.notices();
            notices.iter().skip(open.notices_told).for_each(|notice| self.tell(notice));
            open.notices_told = notices.len();
        };
        tell_new(open);
        let outcome = work(open);
        tell_new(open);
        outcome
    }

    /// What the projections say of context files, which is quick but not verified.
    fn reviews(&self) -> Result<Reviews> {
        self.with(|ledger| ledger.reviews())
    }

    /// Reads and judges the project's context files, with the store free for others.
    fn survey(&self, reach: &Reach) -> Result<Survey> {
        Survey::take(self.root(), &self.reviews()?, reach)
    }
}

impl std::fmt::Debug for Service {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Service").field(&self.root()).finish()
    }
}
