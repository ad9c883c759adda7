//! The vectors of what approved assets say of themselves. Each is filed under its text's digest.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::{
    Error, Result,
    model::Model,
    project::Project,
    store::durable,
    text::{
        self,
        search::{VectorKey, Vectors, vectors},
    },
};

pub(super) struct AssetVectors {
    /// None where the project has no store, as in CI.
    file: Option<PathBuf>,
    pub vectors: Vectors,
}

impl AssetVectors {
    pub fn read(root: &Path, model_id: &str) -> Self {
        let store = Project::find(root).and_then(|project| project.existing_store()).ok();
        let file = store.map(|(_, store)| store.vectors().join(format!("{model_id}-assets")));
        let mut vectors = Vectors::new(file.clone());
        vectors.refresh();
        Self { file, vectors }
    }

    /// Those of `summaries` that have no vector and could be given one, each once.
    pub fn lacking<'a>(&self, summaries: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        let is_lacking = |it: &&str| self.file.is_some() && self.vectors.get(&key_of(it)).is_none();
        let lacking: std::collections::BTreeSet<_> = summaries.filter(is_lacking).collect();
        lacking.into_iter().collect()
    }

    /// Two processes that add at once may write over each other's vectors, which are then missing again.
    pub fn add(&mut self, model: &Model, summaries: &[&str]) -> Result<()> {
        let Some(file) = self.file.as_ref().filter(|_| !summaries.is_empty()) else {
            return Ok(());
        };
        let meanings: Vec<_> =
            summaries.par_iter().map(|it| model.embed(it)).collect::<Result<_>>()?;
        let rows = summaries.iter().zip(&meanings).map(|(text, it)| (key_of(text), &it.whole[..]));
        file.parent().map_or(Ok(()), durable::make_folder)?;
        vectors::append(file, &rows.collect::<Vec<_>>())
            .map_err(|it| Error::io("write", file, it))?;
        self.vectors.refresh();
        Ok(())
    }
}

pub(super) fn key_of(summary: &str) -> VectorKey {
    let digest = text::digest(summary.as_bytes());
    std::array::from_fn(|index| digest[index])
}
