//! What a cited file says now, which is more to go on than its signer's word. It is not what is signed.

use std::path::Path;

use ledger_format::{EventId, Evidence, Record, Source};
use serde::Serialize;

use crate::beliefs::CitedFile;

const MAX_FILES_READ: usize = 10;
const MAX_LINES: usize = 12;
const MAX_LINE_CHARACTERS: usize = 300;

/// The file that a piece of evidence cites.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Excerpt {
    /// The evidence.
    pub evidence_id: EventId,
    /// What the file says.
    #[serde(flatten)]
    pub text: CitedText,
}

/// What a cited file says now.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
#[non_exhaustive]
pub enum CitedText {
    /// It still says what was cited.
    Holds {
        /// The first of the cited lines, each cut short. None if the whole file was cited.
        lines: Vec<String>,
        /// How many lines were cited.
        cited_lines: usize,
    },
    /// It has changed since.
    Changed,
    /// It is gone.
    Gone,
    /// It could not be read.
    Unreadable {
        /// Why.
        cause: String,
    },
}

pub(super) fn excerpts(root: &Path, evidence: &[(Record, Evidence)]) -> Vec<Excerpt> {
    let excerpt = |(record, evidence): &(Record, Evidence)| {
        let Source::File(path) = &evidence.source else { return None };
        let quote = evidence.quote.and_then(|slot| record.text(slot));
        let text = match CitedFile::read(root, path) {
            Ok(Some(file)) if file.still_holds(evidence, quote) => {
                let cited = file.cited_lines(evidence).unwrap_or_default();
                let lines = cited.iter().take(MAX_LINES).map(|line| cut_short(line)).collect();
                CitedText::Holds { lines, cited_lines: cited.len() }
            }
            Ok(Some(_)) => CitedText::Changed,
            Ok(None) => CitedText::Gone,
            Err(error) => CitedText::Unreadable { cause: error.to_string() },
        };
        Some(Excerpt { evidence_id: record.envelope().id, text })
    };
    evidence.iter().filter_map(excerpt).take(MAX_FILES_READ).collect()
}

fn cut_short(line: &str) -> String {
    let end = line.char_indices().nth(MAX_LINE_CHARACTERS);
    end.map_or_else(|| line.to_owned(), |(end, _)| format!("{}…", &line[..end]))
}
