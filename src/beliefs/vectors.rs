//! The vectors of beliefs: which are missing, and where they are kept.
//!
//! There is a file for each model and sensitivity, and a search opens none above its ceiling. Making
//! a vector is slow, so it happens in three steps, with the ledger free during the second.

use ledger_format::{EventId, Sensitivity};
use rayon::prelude::*;

use super::{QueryMeaning, RecallIndexes};
use crate::{
    Error, Ledger, Result,
    model::Model,
    rules::Belief,
    store::{Folder, durable},
    text::search::{Meaning, Vectors, vectors},
};

/// A statement that has no vector yet. It has not been through the gate.
pub(crate) struct Unembedded {
    claim: EventId,
    statement: String,
}

pub(crate) struct Embedded {
    pub claim: EventId,
    pub meaning: Meaning,
}

impl Ledger {
    /// Step 1: the statements that lack a vector of this model, promoted ones first and then the
    /// newest, and how many have one.
    pub(crate) fn unembedded(
        &self,
        indexes: &mut RecallIndexes,
        model_id: &str,
    ) -> Result<(Vec<Unembedded>, usize)> {
        let vectors = indexes.vectors(model_id, Sensitivity::Secret);
        self.read(|view| {
            let (mut lacking, mut embedded) = (Vec::new(), 0);
            for belief in view.rows::<Belief>() {
                if vectors.place_of(&belief.claim.0).is_some() {
                    embedded += 1;
                } else if let Some(statement) = view.statement(&view.claim_of(&belief)?) {
                    let rank = std::cmp::Reverse((belief.promoted_at.is_some(), belief.position));
                    lacking.push((rank, Unembedded { claim: belief.claim, statement }));
                }
            }
            lacking.sort_unstable_by_key(|(rank, _)| *rank);
            Ok((lacking.into_iter().map(|(_, it)| it).collect(), embedded))
        })
    }

    /// For a note that was embedded before it was written. The note stands even if this fails.
    pub(crate) fn keep_vector_of(&self, claim: EventId, QueryMeaning(meaning): QueryMeaning) {
        if let Ok(meaning) = meaning
            && let Err(error) = self.keep_vectors(&[Embedded { claim, meaning }])
        {
            tracing::warn!("the note matches only by its words, because {error}");
        }
    }

    /// Step 3. It leaves out what has been erased meanwhile.
    pub(crate) fn keep_vectors(&self, embedded: &[Embedded]) -> Result<()> {
        let Some(first) = embedded.first() else { return Ok(()) };
        let Some(store) = self.folder() else { return Ok(()) };
        let sensitivities = self.read(|view| {
            let of = |id| view.claim(id).filter(|_| !view.is_erased(id)).map(|it| it.sensitivity);
            Ok(embedded.iter().map(|it| of(it.claim)).collect::<Vec<_>>())
        })?;
        durable::make_folder(&store.vectors())?;
        Sensitivity::ALL.iter().try_for_each(|level| {
            let of_level = embedded.iter().zip(&sensitivities).filter(|it| *it.1 == Some(*level));
            let rows: Vec<_> =
                of_level.map(|(it, _)| (it.claim.0, &it.meaning.whole[..])).collect();
            let file = file_of(store, &first.meaning.model_id, *level);
            vectors::append(&file, &rows).map_err(|cause| Error::io("write", &file, cause))
        })
    }
}

/// Step 2, on every core.
pub(crate) fn embed_all(model: &Model, statements: &[Unembedded]) -> Result<Vec<Embedded>> {
    let embed = |it: &Unembedded| {
        let meaning = Meaning { words: Vec::new(), ..model.embed(&it.statement)? };
        Ok(Embedded { claim: it.claim, meaning })
    };
    statements.par_iter().map(embed).collect()
}

pub(super) fn vectors_up_to(
    store: Option<&Folder>,
    model_id: &str,
    ceiling: Sensitivity,
) -> Vectors {
    let levels = Sensitivity::ALL.iter().filter(|level| **level <= ceiling);
    Vectors::new(levels.filter_map(|level| Some(file_of(store?, model_id, *level))))
}

fn file_of(store: &Folder, model_id: &str, level: Sensitivity) -> std::path::PathBuf {
    store.vectors().join(format!("{model_id}-{level}"))
}
