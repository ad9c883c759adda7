//! Compares citations with the files of a work tree. It may walk the tree and run git.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use ledger_format::{Hash, Locator};

use super::{SourceChange, WatchedCitation, earlier, edits, renames::Renames};
use crate::{Result, beliefs::CitedFile, project::Project};

pub(crate) struct Checkout {
    root: PathBuf,
    /// Where copies of cited versions, and their new paths, are kept.
    cache: Option<PathBuf>,
    renames: Renames,
    is_for_recall: bool,
}

#[derive(Default)]
pub(crate) struct Comparison {
    pub changes: Vec<SourceChange>,
    /// Cited files that are there but could not be read, each with the cause.
    pub unread: BTreeMap<String, String>,
    /// The new path of each cited file that was moved.
    pub renamed: BTreeMap<String, String>,
}

/// A cited version, and what stands in its place now.
struct Versions<'a> {
    earlier: Option<String>,
    now: Option<&'a CitedFile>,
    renamed_to: Option<String>,
}

impl Checkout {
    pub fn at(root: &Path) -> Self {
        let store = Project::find(root).and_then(|project| project.existing_store());
        let cache = store.ok().map(|(_, store)| earlier::cache_in(&store));
        Self { root: root.to_owned(), cache, renames: Renames::default(), is_for_recall: false }
    }

    /// It does not ask git again for a version that git lacked a moment ago.
    pub fn for_recall(root: &Path) -> Self {
        Self { is_for_recall: true, ..Self::at(root) }
    }

    pub fn compare(&self, citations: &[WatchedCitation]) -> Comparison {
        let mut by_version: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for citation in citations {
            let version = (citation.path.as_str(), citation.evidence.source_digest);
            by_version.entry(version).or_default().push(citation);
        }
        let mut comparison = Comparison::default();
        for ((path, digest), citations) in by_version {
            if let Err(error) = self.compare_version(path, digest, citations, &mut comparison) {
                comparison.unread.insert(path.to_owned(), error.message().to_owned());
            }
        }
        comparison
    }

    fn compare_version(
        &self,
        path: &str,
        digest: Option<Hash>,
        mut citations: Vec<&WatchedCitation>,
        comparison: &mut Comparison,
    ) -> Result<()> {
        let mut file = CitedFile::read(&self.root, path)?;
        citations.retain(|citation| !file.as_ref().is_some_and(|file| citation.is_in(file)));
        if citations.is_empty() {
            return Ok(());
        }
        let cache = self.cache.as_deref();
        let earlier = digest.and_then(|it| {
            earlier::find(&self.root, cache, path, it, file.as_ref(), self.is_for_recall)
        });
        let mut renamed_to = None;
        if let (None, Some(digest)) = (&file, digest) {
            renamed_to = self.renames.follow(&self.root, cache, path, digest, earlier.as_deref());
            file = renamed_to.as_ref().map_or(Ok(None), |to| CitedFile::read(&self.root, to))?;
            comparison.renamed.extend(renamed_to.clone().map(|to| (path.to_owned(), to)));
        }
        let versions = Versions { earlier, now: file.as_ref(), renamed_to };
        comparison.changes.extend(citations.into_iter().filter_map(|it| it.change_in(&versions)));
        Ok(())
    }
}

impl WatchedCitation {
    fn is_in(&self, file: &CitedFile) -> bool {
        file.still_holds(&self.evidence, self.quote.as_deref())
    }

    fn change_in(&self, versions: &Versions) -> Option<SourceChange> {
        let (path, renamed_to) = (&self.path, versions.renamed_to.as_deref());
        let change = |reason, diff| {
            let (path, renamed_to) = (path.clone(), versions.renamed_to.clone());
            Some(SourceChange {
                belief_id: self.belief_id,
                evidence: self.id,
                path,
                renamed_to,
                reason,
                diff,
            })
        };
        let Some(file) = versions.now else { return change(format!("`{path}` is gone"), None) };
        if let Some(new_path) = renamed_to.filter(|new_path| self.names_old_path(new_path)) {
            return change(format!("it names `{path}`, which is now `{new_path}`"), None);
        }
        if self.is_in(file) {
            return None;
        }
        let reason = match self.evidence.locator {
            Some(Locator::LineRange { start, end }) => {
                format!("the lines cited as `{path}#L{start}-L{end}` have changed")
            }
            _ => format!("`{path}` has changed"),
        };
        let (Some(earlier), Some(now)) = (versions.earlier.as_deref(), file.text()) else {
            return change(reason, None);
        };
        let lines = match (&self.evidence.locator, &self.quote) {
            (Some(Locator::LineRange { start, end }), _) => {
                let count = earlier.lines().count();
                ((*start as usize).saturating_sub(1)..count.min(*end as usize)).collect()
            }
            (_, Some(quote)) if earlier.contains(quote) => edits::lost_lines(quote, earlier, now),
            _ => Some(edits::lost_lines(&self.statement, earlier, now))
                .filter(|it| !it.is_empty())?,
        };
        let may_show = [earlier, now].iter().all(|text| earlier::may_be_copied(path, text));
        change(reason, may_show.then(|| edits::diff(earlier, now, &lines)).flatten())
    }

    /// Whether the statement spells the old path, or an end of it, that the new path does not have.
    fn names_old_path(&self, new_path: &str) -> bool {
        let starts = [0].into_iter().chain(self.path.match_indices('/').map(|(at, _)| at + 1));
        let new_path = format!("/{new_path}");
        let mut ends = starts.map(|start| &self.path[start..]);
        ends.any(|end| self.statement.contains(end) && !new_path.ends_with(&format!("/{end}")))
    }
}
