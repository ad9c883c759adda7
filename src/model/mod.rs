//! The embedding model that a user has installed, which gives recall its sense of meaning.

#[cfg(not(feature = "search"))]
mod absent;
#[cfg(feature = "search")]
mod catalogue;
#[cfg(feature = "search")]
mod download;
#[cfg(feature = "search")]
mod install;

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::SystemTime,
};

#[cfg(not(feature = "search"))]
use absent::{Embedder, FILES};
use etcetera::BaseStrategy;
#[cfg(feature = "search")]
pub(crate) use install::{install, remove};
#[cfg(feature = "search")]
use ledger_embed::{Embedder, FILES};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Error, Result, text::search::Meaning};

const MANIFEST: &str = "installed.json";

/// Loading takes longer than many queries, so a process does it once.
static LOADED: Mutex<Option<Arc<Model>>> = Mutex::new(None);

/// What was installed. It says nothing of whether the files are still whole.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Installed {
    pub name: String,
    /// One for each of [`FILES`].
    files: [ModelFile; 3],
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct ModelFile {
    sha256: String,
    bytes: u64,
    modified: SystemTime,
}

pub(crate) struct Model {
    pub installed: Installed,
    embedder: Embedder,
}

/// Why a search goes by keywords alone.
#[derive(Debug, Clone, Default)]
pub(crate) enum NoModel {
    /// The caller made no use of one.
    #[default]
    NotAsked,
    NotInstalled,
    Unusable(String),
}

impl NoModel {
    /// For the reader of an answer, who may be a model.
    pub fn notice(&self) -> Option<String> {
        match self {
            Self::NotAsked => None,
            Self::NotInstalled => Some(
                "Only shared words match. To match by meaning too, the user can run `credence model install`."
                    .to_owned(),
            ),
            Self::Unusable(cause) => Some(format!(
                "Only shared words match, because {cause}. The user can mend that with `credence model install`."
            )),
        }
    }
}

/// What the user's model makes of `text`. It can take a tenth of a second, so hold no ledger meanwhile.
pub(crate) fn meaning_of(text: &str) -> Result<Meaning, NoModel> {
    let unusable = |error: Error| NoModel::Unusable(error.message().to_owned());
    Model::load().map_err(unusable)?.ok_or(NoModel::NotInstalled)?.embed(text).map_err(unusable)
}

impl Model {
    /// None if the user has installed none.
    pub fn load() -> Result<Option<Arc<Self>>> {
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = loaded.take();
        let Some(installed) = Installed::read()? else { return Ok(None) };
        let installed = installed.checked()?;
        *loaded = Some(match kept.filter(|model| model.installed == installed) {
            Some(model) => model,
            None => {
                let embedder = Embedder::load(&installed.folder()?).map_err(damaged)?;
                Arc::new(Self { installed, embedder })
            }
        });
        Ok(loaded.clone())
    }

    pub fn embed(&self, text: &str) -> Result<Meaning> {
        let embedding = self.embedder.embed(text).map_err(damaged)?;
        let model_id = self.installed.id();
        Ok(Meaning { model_id, whole: embedding.whole, words: embedding.words })
    }
}

impl Installed {
    pub fn read() -> Result<Option<Self>> {
        let folder = models_folder().ok().filter(|_| cfg!(feature = "search"));
        let Some(folder) = folder else { return Ok(None) };
        match fs::read(folder.join(MANIFEST)) {
            Ok(bytes) => serde_json::from_slice(&bytes).map(Some).map_err(damaged),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(damaged(cause)),
        }
    }

    /// The same for the same files, whatever they are called.
    pub fn id(&self) -> String {
        let digests = self.files.each_ref().map(|file| file.sha256.as_str()).concat();
        hex::encode(&Sha256::digest(digests)[..8])
    }

    pub fn folder(&self) -> Result<PathBuf> {
        Ok(models_folder()?.join(self.id()))
    }

    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }

    /// Reads every file, and compares its digest.
    pub fn verify(&self) -> Result<()> {
        let folder = self.folder()?;
        let mut files = FILES.iter().zip(&self.files);
        files.try_for_each(|(name, file)| file.read_again(&folder, name).map(drop))
    }

    /// Hashing takes longer than loading, so only a file that has been touched is hashed again.
    fn checked(mut self) -> Result<Self> {
        let (folder, before) = (self.folder()?, self.clone());
        for (name, file) in FILES.iter().zip(&mut self.files) {
            let now = folder.join(name).metadata().and_then(|it| Ok((it.len(), it.modified()?)));
            if now.ok() != Some((file.bytes, file.modified)) {
                *file = file.read_again(&folder, name)?;
            }
        }
        if self != before
            && let Err(error) = self.write()
        {
            tracing::debug!("the model will be hashed again, because {error}");
        }
        Ok(self)
    }

    fn write(&self) -> Result<()> {
        let json = serde_json::to_vec_pretty(self).map_err(damaged)?;
        crate::store::durable::write_file(&models_folder()?.join(MANIFEST), &json)
    }
}

impl ModelFile {
    fn read(path: &Path) -> io::Result<Self> {
        let (mut file, mut digest) = (io::BufReader::new(fs::File::open(path)?), Sha256::new());
        let metadata = file.get_ref().metadata()?;
        while let part @ [_, ..] = io::BufRead::fill_buf(&mut file)? {
            digest.update(part);
            let length = part.len();
            io::BufRead::consume(&mut file, length);
        }
        let sha256 = hex::encode(digest.finalize());
        Ok(Self { sha256, bytes: metadata.len(), modified: metadata.modified()? })
    }

    fn read_again(&self, folder: &Path, name: &str) -> Result<Self> {
        let now = Self::read(&folder.join(name)).map_err(|it| damaged(format!("{name}: {it}")))?;
        let changed = || damaged(format!("{name} has changed since it was installed"));
        (now.sha256 == self.sha256).then_some(now).ok_or_else(changed)
    }
}

fn models_folder() -> Result<PathBuf> {
    let strategy = etcetera::choose_base_strategy()
        .map_err(|cause| Error::unavailable("no-home", cause.to_string(), "set HOME"))?;
    Ok(strategy.data_dir().join("credence").join("models"))
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::unavailable(
        "model-damaged",
        format!("the installed model is damaged ({cause})"),
        "install it again with `credence model install`",
    )
}
