//! The search indexes over beliefs, and how they keep up with the log.
//!
//! BM25 weighs a word by how rare it is in the whole index, so whatever is indexed sways the order
//! of everything else. Hence an index for each sensitivity ceiling, which text above that ceiling
//! never enters, and one of promoted beliefs alone, which no flood of notes can sway.

use std::{
    collections::{BTreeSet, HashMap},
    fs,
    path::Path,
    time::SystemTime,
};

use ledger_format::{Body, Hash, Level, Scope, Sensitivity};

use super::{screen::escaped_strings, vectors::vectors_up_to, wording};
use crate::{
    Error, Ledger, Result,
    ledger::View,
    rules::Belief,
    store::{Folder, durable},
    text::search::{
        Bounds, Document, Hits, Index, Meaning, SHARED, Scoring, Vectors, vectors::Place,
    },
};

/// A statement, and its predicate, which mostly repeats it. Notes are all short, and a longer one
/// says more, so neither repetition nor length counts for much.
const SCORING: Scoring = Scoring { weights: &[1.0, 0.5], repetition: 0.6, length_penalty: 0.2 };

/// The newest events are read again on each opening, until this many make it worth saving the index.
const MAX_UNSAVED_EVENTS: u64 = 500;

/// Which beliefs an index has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Coverage {
    /// Those that have been promoted, whatever became of them since.
    Promoted,
    All,
}

/// The indexes and vectors that have been read so far. They check themselves against the log at
/// each search, so they may be kept while the ledger is closed. The default has no vectors, and
/// saves nothing.
#[derive(Default)]
pub(crate) struct RecallIndexes {
    store: Option<Folder>,
    saves: bool,
    open: HashMap<(Coverage, Sensitivity), OpenIndex>,
    /// The model that `vectors` are of.
    model_id: String,
    vectors: HashMap<Sensitivity, Vectors>,
}

pub(crate) struct Matches {
    /// Each keyed by the position of its belief.
    pub hits: Hits,
    /// How many of the beliefs that were searched have a vector, and how many have none.
    pub with_vector: usize,
    pub without_vector: usize,
}

#[derive(Default)]
struct OpenIndex {
    index: Index,
    /// Names the events that `index` covers.
    stamp: String,
    /// The size of the log when it was last saved, or read from its file.
    saved_size: Option<u64>,
    file: Option<FileVersion>,
    /// Of each document's vector.
    places: Vec<Option<Place>>,
}

type FileVersion = (u64, SystemTime);

impl RecallIndexes {
    pub fn of(ledger: &Ledger) -> Self {
        Self::default().reopened(ledger)
    }

    /// The same indexes, for another opening of their ledger.
    pub fn reopened(self, ledger: &Ledger) -> Self {
        Self { store: ledger.folder().cloned(), saves: ledger.is_writable(), ..self }
    }

    /// For a view of the past, which the saved indexes do not describe.
    pub(super) fn unsaved(ledger: &Ledger) -> Self {
        Self { saves: false, ..Self::of(ledger) }
    }

    pub(crate) fn search(
        &mut self,
        view: &View,
        (coverage, ceiling): (Coverage, Sensitivity),
        text: &str,
        bounds: Bounds,
        meaning: Option<&Meaning>,
    ) -> Matches {
        if let Some(meaning) = meaning {
            self.vectors(&meaning.model_id, ceiling);
        }
        self.catch_up(view, coverage, ceiling);
        let open = self.open.entry((coverage, ceiling)).or_default();
        let vectors = meaning.and(self.vectors.get(&ceiling));
        let with_vector = vectors.map_or(0, |vectors| open.find_vectors(vectors));
        let vector_of = |number: usize| vectors?.at((*open.places.get(number)?)?);
        let meaning = meaning.filter(|_| with_vector > 0).map(|meaning| (meaning, vector_of));
        let matches = Matches {
            hits: open.index.search(&SCORING, text, bounds, meaning),
            with_vector,
            without_vector: open.index.keys().len() - with_vector,
        };
        // What was read past a failed row is not complete.
        if view.has_failed() {
            self.open.clear();
        }
        matches
    }

    /// The positions of the beliefs within `bounds` whose text is here, oldest first.
    pub(super) fn positions(
        &mut self,
        view: &View,
        ceiling: Sensitivity,
        bounds: Bounds,
    ) -> Vec<u64> {
        let index = self.catch_up(view, Coverage::All, ceiling);
        let mut positions: Vec<_> = index.keys_within(bounds).collect();
        positions.sort_unstable();
        if view.has_failed() {
            self.open.clear();
        }
        positions
    }

    fn catch_up(&mut self, view: &View, coverage: Coverage, ceiling: Sensitivity) -> &Index {
        let name = format!("keywords-{coverage:?}-{ceiling}").to_lowercase();
        let file = self.store.as_ref().filter(|_| self.saves).map(|it| it.derived().join(name));
        let open = self.open.entry((coverage, ceiling)).or_default();
        open.catch_up(&Contents { view, coverage, ceiling }, file.as_deref());
        &open.index
    }

    /// The vectors of the beliefs up to `ceiling`, as they are on disk now.
    pub(super) fn vectors(&mut self, model_id: &str, ceiling: Sensitivity) -> &Vectors {
        let is_other_model = self.model_id != model_id;
        if is_other_model {
            (self.model_id, self.vectors) = (model_id.to_owned(), HashMap::new());
        }
        let unread = || vectors_up_to(self.store.as_ref(), model_id, ceiling);
        let vectors = self.vectors.entry(ceiling).or_insert_with(unread);
        if vectors.refresh() || is_other_model {
            self.open.values_mut().for_each(|open| open.places.clear());
        }
        vectors
    }
}

impl OpenIndex {
    fn catch_up(&mut self, contents: &Contents, file: Option<&Path>) {
        let (view, size) = (contents.view, contents.view.head.size);
        // Whatever rewrites the journal deletes the file, since text may have come or gone.
        if let Some(file) = file.filter(|file| version_of(file) != self.file) {
            *self = Self::read(file, view);
        }
        match stamped_size(view, &self.stamp).and_then(|covered| contents.since(covered)) {
            Some(additions) => self.index.extend(additions),
            None => {
                *self = Self { file: self.file, ..Self::default() };
                self.index.extend(contents.everything());
            }
        }
        self.stamp = format!("{size}:{}", view.head.root);
        let is_due = self.saved_size.is_none_or(|saved| size > saved + MAX_UNSAVED_EVENTS);
        if let Some(file) = file.filter(|_| is_due && !view.has_failed()) {
            // A full disk should slow reading down, not stop it.
            if let Err(error) = self.save(file) {
                tracing::warn!("searching in memory instead, because {error}");
            }
            (self.saved_size, self.file) = (Some(size), version_of(file));
        }
    }

    /// Empty if the file is missing or damaged.
    fn read(file: &Path, view: &View) -> Self {
        let saved = fs::read(file).ok().and_then(|bytes| Index::decode_with_stamp(&bytes));
        let (stamp, index) = saved.unwrap_or_default();
        let saved_size = stamped_size(view, &stamp);
        Self { index, stamp, saved_size, file: version_of(file), places: Vec::new() }
    }

    /// It needs no sync: its checksum shows what a crash cut short.
    fn save(&mut self, file: &Path) -> Result<()> {
        file.parent().map_or(Ok(()), durable::make_folder)?;
        let bytes = self.index.encode_with(&self.stamp);
        fs::write(file, bytes).map_err(|cause| Error::io("write", file, cause))
    }

    /// Gives the number of documents that have one.
    fn find_vectors(&mut self, vectors: &Vectors) -> usize {
        self.places.resize(self.index.keys().len(), None);
        for (place, (_, key)) in self.places.iter_mut().zip(self.index.keys()) {
            *place = place.or_else(|| vectors.place_of(key));
        }
        self.places.iter().flatten().count()
    }
}

/// What belongs in one index.
struct Contents<'a> {
    view: &'a View<'a>,
    coverage: Coverage,
    ceiling: Sensitivity,
}

impl Contents<'_> {
    fn everything(&self) -> impl Iterator<Item = Document<2>> {
        self.view.rows().filter_map(|belief| self.document(&belief, 0))
    }

    /// What came in from position `start` on, or none if the index has to start again.
    fn since(&self, start: u64) -> Option<Vec<Document<2>>> {
        let mut touched = BTreeSet::new();
        for (_, record) in self.view.records(start..self.view.head.size) {
            match record.body() {
                Some(Body::Adopt(_)) => touched.insert(record.envelope().id),
                Some(Body::Transition(transition)) => touched.insert(transition.belief),
                // An index can only grow, and the first two take promotions and text away.
                Some(Body::Revoke(_) | Body::Erase(_) | Body::Genesis(_)) => return None,
                _ => continue,
            };
        }
        let beliefs = touched.into_iter().filter_map(|id| self.view.belief(id));
        Some(beliefs.filter_map(|belief| self.document(&belief, start)).collect())
    }

    fn document(&self, belief: &Belief, start: u64) -> Option<Document<2>> {
        let entered = match self.coverage {
            Coverage::Promoted => belief.promoted_at,
            Coverage::All => Some(belief.position),
        };
        entered.filter(|position| *position >= start)?;
        let claim = self.view.claim(belief.claim)?;
        let (statement, predicate) = wording(self.view, &claim, self.ceiling)?;
        // In JSON, a word after `\n` would begin with an n.
        let unescaped = Some(escaped_strings(&statement).join(" ")).filter(|it| !it.is_empty());
        let texts =
            [unescaped.unwrap_or(statement), predicate.map(|it| it.join(" ")).unwrap_or_default()];
        let partition = partition_of(&claim.scope);
        Some(Document { key: belief.position, vector: belief.claim.0, partition, texts })
    }
}

/// Each scope is searched apart, so that one user's notes neither crowd out nor betray another's.
pub(crate) fn bounds_of(scope: Option<&Scope>) -> Bounds {
    Bounds { partition: scope.map(partition_of), ..Bounds::default() }
}

fn partition_of(scope: &Scope) -> u64 {
    if scope.level == Level::Global {
        return SHARED;
    }
    let Hash(digest) = Hash::of(&[scope.to_string().as_bytes()]);
    u64::from_le_bytes(std::array::from_fn(|index| digest[index]))
}

/// How much of this log a stamp covers. None if it is of another history.
fn stamped_size(view: &View, stamped: &str) -> Option<u64> {
    let size = stamped.split(':').next()?.parse().ok()?;
    (size <= view.head.size && stamped == format!("{size}:{}", view.root_at(size))).then_some(size)
}

fn version_of(file: &Path) -> Option<FileVersion> {
    file.metadata().and_then(|it| Ok((it.len(), it.modified()?))).ok()
}
