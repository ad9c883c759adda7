//! A file's text, against the version that was approved.

use std::time::Duration;

use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use crate::text;

const CONTEXT_LINES: usize = 3;

/// Past this, the diff is still right but no longer the shortest.
const DIFF_PATIENCE: Duration = Duration::from_secs(2);

/// What a reviewer is shown of a file's bytes.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum FileContent {
    /// It was not read, so nothing can be signed about it.
    NotRead,
    /// Its bytes are not text, and are not shown.
    NotText,
    /// Its text.
    Text {
        /// What it is compared with.
        base: Base,
        /// The runs of lines that differ, each with a few around it.
        hunks: Vec<Vec<DiffLine>>,
    },
}

/// What a file is compared with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Base {
    /// Nothing, since no other version was approved.
    Nothing,
    /// The approved version.
    Approved,
    /// Nothing, since the approved version is not on this machine.
    Unavailable,
}

/// A line of a diff.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct DiffLine {
    /// Which versions have it.
    pub change: LineChange,
    /// Its number in the present version, from 1.
    pub number: Option<usize>,
    /// As it stands, with any control or invisible characters, and without its line break.
    pub text: String,
}

/// Which versions have a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LineChange {
    /// Both.
    Kept,
    /// The present one.
    Added,
    /// The approved one.
    Removed,
}

impl FileContent {
    /// `approved` is none if no version was approved, and holds none if its bytes are not here.
    pub(super) fn of(bytes: &[u8], approved: Option<Option<Vec<u8>>>) -> Self {
        let folded = |bytes: &[u8]| text::decode(bytes).map(|text| text.replace("\r\n", "\n"));
        let Some(new) = folded(bytes) else { return Self::NotText };
        let (base, old) = match approved.map(|copy| folded(&copy?)) {
            Some(Some(old)) => (Base::Approved, old),
            Some(None) => (Base::Unavailable, String::new()),
            None => (Base::Nothing, String::new()),
        };
        // Split by hand: the library also ends a line at a lone CR, which has to stay in sight.
        let [old, new] = [&old, &new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_slices(&old, &new);
        let line = |change: similar::Change<&str>| DiffLine {
            change: match change.tag() {
                ChangeTag::Equal => LineChange::Kept,
                ChangeTag::Insert => LineChange::Added,
                ChangeTag::Delete => LineChange::Removed,
            },
            number: change.new_index().map(|index| index + 1),
            text: change.value().trim_end_matches('\n').to_owned(),
        };
        let hunk = |operations: &Vec<_>| {
            operations.iter().flat_map(|it| diff.iter_changes(it)).map(line).collect()
        };
        Self::Text { base, hunks: diff.grouped_ops(CONTEXT_LINES).iter().map(hunk).collect() }
    }
}
