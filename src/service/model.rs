//! Keeps a ledger's vectors up with its beliefs. The model never runs while the store is held.

use std::path::PathBuf;

use serde::Serialize;

use super::Service;
use crate::{
    Error, Result,
    beliefs::{Unembedded, embed_all},
    context::tiers::Library,
    model::{Installed, Model},
    progress,
};

/// So many vectors are made between two turns with the store. An interruption loses no more.
const BATCH: usize = 256;

/// So many take a few seconds, which a command that brought them in can add unasked.
const MAX_ARRIVALS: usize = 1_000;

/// The user's model, and how far this ledger is indexed with it.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct ModelStatus {
    /// A model is installed, and its files are whole.
    pub installed: bool,
    /// What it is called.
    pub name: Option<String>,
    /// Made from the digests of its files.
    pub id: Option<String>,
    /// Where its files are.
    pub path: Option<PathBuf>,
    /// Their size.
    pub bytes: u64,
    /// Why it cannot be used.
    pub problem: Option<String>,
    /// How many beliefs have a vector. None with no model, or no ledger.
    pub vectors: Option<usize>,
    /// How many have none.
    pub missing_vectors: Option<usize>,
}

/// The vectors that [`Service::index_vectors`] made.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Indexed {
    /// For beliefs.
    pub embedded: usize,
    /// For approved skills, rules and other assets.
    pub assets: usize,
}

impl Service {
    /// Checks the digests of the user's model, and counts this ledger's vectors.
    pub fn model_status(&self) -> Result<ModelStatus> {
        let problem = |error: Error| Some(error.message().to_owned());
        let installed = match Installed::read() {
            Ok(Some(installed)) => installed,
            other => {
                return Ok(ModelStatus {
                    problem: other.err().and_then(problem),
                    ..Default::default()
                });
            }
        };
        let problem = installed.verify().err().and_then(problem);
        let is_countable = problem.is_none() && !self.project().lacks_ledger();
        let counts = is_countable.then(|| self.unembedded(&installed.id())).transpose()?;
        Ok(ModelStatus {
            installed: problem.is_none(),
            id: Some(installed.id()),
            path: Some(installed.folder()?),
            bytes: installed.bytes(),
            name: Some(installed.name),
            problem,
            vectors: counts.as_ref().map(|(_, embedded)| *embedded),
            missing_vectors: counts.map(|(lacking, _)| lacking.len()),
        })
    }

    /// Makes every vector that the beliefs and the approved assets lack. Others can use the ledger meanwhile.
    pub fn index_vectors(&self) -> Result<Indexed> {
        let model = Model::load()?.ok_or_else(|| {
            Error::input(
                "no-model",
                "no model is installed",
                "get one with `credence model install`",
            )
        })?;
        let (lacking, _) = self.unembedded(&model.installed.id())?;
        self.embed(&model, &lacking)?;
        let assets = Library::open(self.root(), &self.reviews()?)?.embed_assets(&model)?;
        Ok(Indexed { embedded: lacking.len(), assets })
    }

    /// Makes the vectors of the notes that have just come in, unless they are many. Nothing is lost
    /// if it fails, so that is only a notice. Says how many it made.
    pub(crate) fn embed_arrivals(&self) -> usize {
        let embed = || {
            let installed = Installed::read()?.filter(|_| !self.project().lacks_ledger());
            let Some(installed) = installed else { return Ok(0) };
            let (lacking, _) = self.unembedded(&installed.id())?;
            if lacking.len() > MAX_ARRIVALS {
                let missing = lacking.len();
                self.tell(&format!("{missing} beliefs have no vector; run `credence model index`"));
            } else if !lacking.is_empty()
                && let Some(model) = Model::load()?
            {
                return self.embed(&model, &lacking).map(|()| lacking.len());
            }
            Ok(0)
        };
        embed().unwrap_or_else(|error: Error| {
            self.tell(&format!("new notes match only by their words, because {}", error.message()));
            0
        })
    }

    /// For a server, when an answer lacked a few vectors, such as those of a teammate's notes.
    pub(crate) fn embed_in_background(&self, missing: usize) {
        use std::sync::atomic::{AtomicBool, Ordering};
        static IS_RUNNING: AtomicBool = AtomicBool::new(false);
        if (1..=BATCH).contains(&missing) && !IS_RUNNING.swap(true, Ordering::AcqRel) {
            let service = self.clone();
            _ = std::thread::Builder::new().spawn(move || {
                // After a failure it stays set, so that no later answer tries in vain.
                IS_RUNNING.store(service.embed_arrivals() == 0, Ordering::Release);
            });
        }
    }

    fn unembedded(&self, model_id: &str) -> Result<(Vec<Unembedded>, usize)> {
        self.with_open(|open| open.ledger.unembedded(&mut open.indexes, model_id))
    }

    fn embed(&self, model: &Model, statements: &[Unembedded]) -> Result<()> {
        let bar = progress::bar("making vectors", statements.len() as u64);
        statements.chunks(BATCH).try_for_each(|batch| {
            let embedded = embed_all(model, batch)?;
            bar.inc(batch.len() as u64);
            self.with(|ledger| ledger.keep_vectors(&embedded))
        })
    }
}
