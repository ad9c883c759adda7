//! A remote's head, kept in a file by a machine that keeps no store, such as a CI runner.

use std::path::Path;

use ledger_format::{Hash, Head, Record, merkle::Frontier};

use super::backend::{Spool, for_each_line};
use crate::{Error, Result, store::durable, text};

const MAX_BYTES: u64 = 1_024;

/// Refuses `events` unless they begin with the history noted in `file`. A missing file passes, and so
/// does one about another ledger than the `pinned` one.
pub(super) fn require_extended(
    file: &Path,
    pinned: Option<Hash>,
    events: &mut Spool,
) -> Result<()> {
    if !file.exists() {
        return Ok(());
    }
    let (ledger, seen) = parse(&text::read_text(file, MAX_BYTES)?)
        .ok_or_else(|| Error::unreadable(file, "it is not what `clone --last-seen` writes"))?;
    if pinned.is_some_and(|pinned| pinned != ledger) {
        return Ok(());
    }
    let mut tree = Frontier::default();
    for_each_line(events.read()?, |line| {
        if tree.size() < seen.size {
            tree.push(Record::from_line(line).map(|event| event.leaf()).unwrap_or_default());
        }
        Ok(())
    })?;
    (tree.head() == seen).then_some(()).ok_or_else(|| {
        Error::refused(
            if tree.size() < seen.size { "remote-rolled-back" } else { "remote-rewritten" },
            format!(
                "the remote no longer begins with the {} events that were last seen",
                seen.size
            ),
            format!(
                "have it put back; if the team has accepted the change, delete `{}`",
                file.display()
            ),
        )
    })
}

pub(super) fn note(file: &Path, ledger: Hash, head: Head) -> Result<()> {
    durable::write_file(file, format!("{ledger} {} {}\n", head.size, head.root).as_bytes())
}

fn parse(note: &str) -> Option<(Hash, Head)> {
    let [ledger, size, root] = note.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    Some((ledger.parse().ok()?, Head { size: size.parse().ok()?, root: root.parse().ok()? }))
}
