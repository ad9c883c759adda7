//! A cited file as it is now, and whether it still says what was cited.

use std::path::Path;

use ledger_format::{Evidence, Hash, Locator};

use super::citation::{MAX_CITED_FILE_BYTES, span_digest};
use crate::{Error, Result, project::relative_path, text};

/// Every place that is tried hashes the whole span, so a long span is sought only near its old place.
const MAX_LINES_HASHED: usize = 5_000_000;

pub(crate) struct CitedFile {
    digest: Hash,
    /// With CRLF folded. None if it is not text.
    text: Option<String>,
}

impl CitedFile {
    /// None if `path` is no longer a file of the project. A link that leaves it is not followed.
    pub fn read(root: &Path, path: &str) -> Result<Option<Self>> {
        let file = root.join(path);
        if let Err(cause) = file.metadata()
            && cause.kind() == std::io::ErrorKind::PermissionDenied
        {
            return Err(Error::unreadable(path.as_ref(), cause));
        }
        if !file.is_file() || relative_path(root, &file).is_none() {
            return Ok(None);
        }
        let bytes = text::read_bytes(&file, MAX_CITED_FILE_BYTES)?;
        let text = text::decode(&bytes).map(|text| text.replace("\r\n", "\n"));
        Ok(Some(Self { digest: Hash(text::digest(&bytes)), text }))
    }

    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// Whether the file is unchanged, or else has the cited lines, or else the quote, anywhere.
    pub fn still_holds(&self, evidence: &Evidence, quote: Option<&str>) -> bool {
        if evidence.source_digest == Some(self.digest) {
            return true;
        }
        let text = self.text.as_deref();
        match (&evidence.locator, evidence.span_digest, quote.filter(|it| !it.trim().is_empty())) {
            (Some(Locator::LineRange { start, end }), Some(digest), _) => {
                text.is_some_and(|text| find_span(text, *start, *end, digest).is_some())
            }
            (.., Some(quote)) => {
                text.is_some_and(|text| text.contains(&quote.replace("\r\n", "\n")))
            }
            _ => evidence.source_digest.is_none(),
        }
    }

    /// The lines that `evidence` cites, wherever they are now.
    pub fn cited_lines(&self, evidence: &Evidence) -> Option<Vec<&str>> {
        let Some(Locator::LineRange { start, end }) = evidence.locator else { return None };
        find_span(self.text.as_deref()?, start, end, evidence.span_digest?)
    }
}

fn find_span(text: &str, start: u64, end: u64, digest: Hash) -> Option<Vec<&str>> {
    let lines: Vec<_> = text.lines().collect();
    let length =
        usize::try_from(end.saturating_sub(start)).map_or(usize::MAX, |it| it.saturating_add(1));
    let last = lines.len().checked_sub(length)?;
    let old = usize::try_from(start.saturating_sub(1)).map_or(last, |old| old.min(last));
    let nearest_first = (0..=last).flat_map(|distance| {
        [Some(old + distance).filter(|it| *it <= last), old.checked_sub(distance + 1)]
    });
    let places = nearest_first.flatten().take(MAX_LINES_HASHED / length + 1);
    let mut spans = places.map(|place| &lines[place..place + length]);
    spans.find(|span| span_digest(span.iter().copied()) == digest).map(<[_]>::to_vec)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_is_found_from_any_old_place_to_any_new_one() {
        let digest = span_digest(["x", "y"]);
        for (old, new) in (1..9).flat_map(|old| (0..5).map(move |new| (old, new))) {
            let text = format!("{}x\ny\n{}", "x\n".repeat(new), "y\n".repeat(4 - new));
            assert_eq!(find_span(&text, old, old + 1, digest).unwrap(), ["x", "y"]);
            assert_eq!(find_span(&text.replace("x\ny", "x\n\ny"), old, old + 1, digest), None);
        }
        assert_eq!(find_span("x\ny\n", 1, u64::MAX, digest), None);
    }
}
